import struct
import zlib
from array import array
from contextlib import suppress
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from pst_tracker_ros import InputError
from pst_tracker_ros.messages.encodings import decode_compressed, decode_image

WIDTH, HEIGHT = 16, 12
COLOUR = {"r": 200, "g": 120, "b": 40, "a": 255}
BGR = [40, 120, 200]
Y, U, V = 132, 81, 169  # that colour in BT.601, studio swing


def message(encoding, pixels, padding=0, big_endian=False, **changes):
    pixels = pixels.astype(pixels.dtype.newbyteorder(">" if big_endian else "<"))
    rows = np.frombuffer(pixels.tobytes(), np.uint8).reshape(len(pixels), -1)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=7)
    fields = {"width": WIDTH, "height": HEIGHT, "step": rows.shape[1], "is_bigendian": big_endian}
    return SimpleNamespace(**{**fields, "encoding": encoding, "data": array("B", rows.tobytes()), **changes})


def mosaic(pattern):
    tile = np.array([COLOUR[letter] for letter in pattern], np.uint8).reshape(2, 2)
    return np.tile(tile, (HEIGHT // 2, WIDTH // 2))


def compressed(described, image, suffix=".png"):
    return SimpleNamespace(format=described, data=array("B", cv2.imencode(suffix, image)[1].tobytes()))


def assert_colour(image, tolerance=0):
    assert image.shape == (HEIGHT, WIDTH, 3)
    assert image.dtype == np.uint8
    assert np.abs(image.astype(int) - BGR).max() <= tolerance


def widened(pixels):
    """Sixteen bits whose two bytes differ, so that a wrong byte order shows."""
    return np.maximum(pixels.astype(np.uint16) * 257, 60) - 60


@pytest.mark.parametrize(("padding", "big_endian"), [(0, False), (5, False), (6, True)])
@pytest.mark.parametrize("bits", [8, 16])
class TestPackedEncodings:
    @pytest.mark.parametrize("order", ["rgb", "bgr", "rgba", "bgra", "mono"])
    def test_every_pixel_comes_back(self, order, bits, padding, big_endian):
        truth = np.random.default_rng(0).integers(0, 2**bits, (HEIGHT, WIDTH, 4), f"uint{bits}")
        pixels = truth[..., [0] if order == "mono" else ["bgra".index(letter) for letter in order]]
        sent = message(f"{order}{bits}", pixels, padding, big_endian)
        np.testing.assert_array_equal(
            decode_image(sent), truth[..., 0] if order == "mono" else truth[..., :3]
        )

    @pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
    def test_mosaics(self, pattern, bits, padding, big_endian):
        pixels = widened(mosaic(pattern)) if bits == 16 else mosaic(pattern)
        colour = np.full((HEIGHT, WIDTH, 3), BGR, np.uint8)
        image = decode_image(message(f"bayer_{pattern}{bits}", pixels, padding, big_endian))
        np.testing.assert_array_equal(image, widened(colour) if bits == 16 else colour)


@pytest.mark.parametrize("padding", [0, 4])
@pytest.mark.parametrize(
    ("encoding", "pair"),
    [("yuv422", [U, Y, V, Y]), ("uyvy", [U, Y, V, Y]), ("yuv422_yuy2", [Y, U, Y, V]), ("yuyv", [Y, U, Y, V])],
)
def test_packed_yuv(encoding, pair, padding):
    assert_colour(decode_image(message(encoding, np.tile(np.uint8(pair), (HEIGHT, WIDTH // 2)), padding)), 2)


@pytest.mark.parametrize(("padding", "step_counts_colour"), [(0, False), (4, False), (0, True)])
@pytest.mark.parametrize(("encoding", "pair"), [("nv12", [U, V]), ("nv21", [V, U]), ("nv24", [U, V])])
def test_planar_yuv(encoding, pair, padding, step_counts_colour):
    full = encoding == "nv24"
    colour = np.tile(np.uint8(pair), (HEIGHT, WIDTH) if full else (HEIGHT // 2, WIDTH // 2))
    sent = message(encoding, np.full((HEIGHT, WIDTH), Y, np.uint8), padding)
    sent.data += message(encoding, colour, padding * (2 if full else 1)).data
    if step_counts_colour:
        sent.step = len(sent.data) // HEIGHT
    assert_colour(decode_image(sent), 2)


def test_generic_encodings():
    assert_colour(decode_image(message("8UC3", np.full((HEIGHT, WIDTH, 3), BGR, np.uint8))))
    grey = np.full((HEIGHT, WIDTH), 90, np.uint8)
    np.testing.assert_array_equal(decode_image(message("8UC1", grey)), grey)
    np.testing.assert_array_equal(decode_image(message("16UC1", widened(grey))), widened(grey))


def test_a_png_keeps_its_sixteen_bits():
    pixels = np.random.default_rng(0).integers(0, 65536, (HEIGHT, WIDTH), np.uint16)
    np.testing.assert_array_equal(decode_compressed(compressed("mono16; png compressed ", pixels)), pixels)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"encoding": "32FC1"}, "'32FC1' is not supported"),
        ({"data": b"\0" * 100}, "truncated: it has 100 of 576 bytes"),
        ({"step": WIDTH}, "less than one row"),
        ({"height": 0}, "empty"),
        ({"width": 8000, "height": 6000}, "limit is 40 megapixels"),
        ({"encoding": "yuyv", "width": 15}, "even width"),
        ({"encoding": "nv12", "height": 3}, "even width and height"),
    ],
)
def test_an_unusable_image_names_its_fault(changes, cause):
    sent = message("bgr8", np.zeros((HEIGHT, WIDTH, 3), np.uint8))
    with pytest.raises(InputError, match=cause):
        decode_image(SimpleNamespace(**vars(sent) | changes))


def test_any_geometry_is_decoded_or_refused():
    random = np.random.default_rng(0)
    encodings = ["rgb8", "bgra16", "mono16", "bayer_rggb8", "bayer_grbg16", "uyvy", "nv12", "nv24"]
    for _ in range(3000):
        width, height, step, size = map(int, random.integers(0, [6, 6, 40, 200]))
        geometry = {"width": width, "height": height, "step": step, "is_bigendian": size % 2}
        with suppress(InputError):
            image = decode_image(
                SimpleNamespace(encoding=random.choice(encodings), data=bytes(size), **geometry)
            )
            assert image.shape[:2] == (height, width)


@pytest.mark.parametrize(
    ("described", "suffix"),
    [
        ("", ".jpg"),
        ("jpg", ".jpg"),
        ("jpeg", ".jpg"),
        ("png", ".png"),
        ("rgb8; jpeg compressed bgr8", ".jpg"),
        ("bgr8; tiff compressed bgr8", ".tiff"),
    ],
)
def test_compressed_formats(described, suffix):
    assert_colour(
        decode_compressed(compressed(described, np.full((HEIGHT, WIDTH, 3), BGR, np.uint8), suffix)), 2
    )


def test_compressed_in_rgb_order_or_as_a_mosaic():
    swapped = np.full((HEIGHT, WIDTH, 3), BGR[::-1], np.uint8)
    assert_colour(decode_compressed(compressed("rgb8; png compressed rgb8", swapped)))
    assert_colour(decode_compressed(compressed("bayer_rggb8; jpeg compressed ", mosaic("rggb"), ".jpg")), 12)


def test_a_mosaic_that_was_stored_as_grey_is_not_demosaiced_again():
    grey = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH), np.uint8)
    assert (
        decode_compressed(compressed("bayer_rggb8; jpeg compressed mono8", grey, ".jpg")).shape == grey.shape
    )


@pytest.mark.parametrize("described", ["16UC1; compressedDepth png", "zstd", "h264"])
def test_what_is_not_a_picture_is_refused(described):
    with pytest.raises(InputError, match="not a picture"):
        decode_compressed(compressed(described, mosaic("rggb")))


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.95])
def test_a_truncated_picture_is_refused(suffix, kept):
    sent = compressed("", np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8), suffix)
    sent.data = sent.data[: int(kept * len(sent.data))]
    with pytest.raises(InputError, match=r"truncated|not a JPEG"):
        decode_compressed(sent)


def test_padding_after_a_jpeg_is_harmless():
    sent = compressed("jpeg", np.full((HEIGHT, WIDTH, 3), BGR, np.uint8), ".jpg")
    sent.data.extend(bytes(500))
    assert_colour(decode_compressed(sent), 2)


@pytest.mark.parametrize("side", [7000, 12_000, 30_000])
def test_a_huge_picture_is_refused_from_its_header(side):
    sent = compressed("png", mosaic("rggb"))
    header = b"IHDR" + struct.pack(">II", side, side) + bytes(sent.data[24:29])
    sent.data[12:33] = array("B", header + struct.pack(">I", zlib.crc32(header)))
    with pytest.raises(InputError, match="40 megapixels"):
        decode_compressed(sent)
