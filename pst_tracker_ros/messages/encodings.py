"""ROS image messages and picture files as BGR or grey arrays, of 8 or 16 bits.

The arrays are read-only, which lets a `Tracker` keep them without a copy. It takes 8 bits: see `scaling`.
"""

import re
import warnings
from io import BytesIO
from typing import Any

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from ..geometry.boxes import Array
from ..limits import MAX_IMAGE_SIDE, MAX_PIXELS

# ROS names a mosaic by its first row, OpenCV by its second.
_MOSAICS = {
    "bayer_rggb": cv2.COLOR_BayerBG2BGR,
    "bayer_bggr": cv2.COLOR_BayerRG2BGR,
    "bayer_gbrg": cv2.COLOR_BayerGR2BGR,
    "bayer_grbg": cv2.COLOR_BayerGB2BGR,
}
_CHANNELS: dict[str, tuple[int, int | None]] = {
    "mono": (1, None),
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    **{name: (1, conversion) for name, conversion in _MOSAICS.items()},
}
# Encoding: bytes in a sample, samples in a pixel, and the conversion to BGR.
_PACKED = {
    **{f"{name}{8 * size}": (size, *layout) for name, layout in _CHANNELS.items() for size in (1, 2)},
    **{
        f"{8 * size}uc{n}": (size, *_CHANNELS[name])
        for n, name in [(1, "mono"), (3, "bgr"), (4, "bgra")]
        for size in (1, 2)
    },
    **dict.fromkeys(["yuv422", "uyvy"], (1, 2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(["yuv422_yuy2", "yuyv"], (1, 2, cv2.COLOR_YUV2BGR_YUY2)),
}
_PLANAR = {"nv12": cv2.COLOR_YUV2BGR_NV12, "nv21": cv2.COLOR_YUV2BGR_NV21}
_PICTURE_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "PPM")
_NOT_PICTURES = re.compile(r"compresseddepth|zstd|h\.?26[45]|hevc|av1|vp[89]|theora|ffmpeg")

# BT.601 with studio swing, which OpenCV uses for the subsampled encodings but does not offer for 4:4:4.
_YUV_GAINS = np.array([[1.164, 2.018, 0.0], [1.164, -0.391, -0.813], [1.164, 0.0, 1.596]])
_YUV_TO_BGR = np.c_[_YUV_GAINS, -_YUV_GAINS @ [16, 128, 128]]


def decode_image(msg: Any) -> Array:
    """A `sensor_msgs/Image`."""
    check_size(msg.width, msg.height)
    encoding = msg.encoding.lower()
    if encoding in _PACKED:
        return _read_only(_packed(msg, *_PACKED[encoding]))
    if encoding in (*_PLANAR, "nv24"):
        return _read_only(_planar(msg, encoding))
    raise InputError(
        f"the image encoding {msg.encoding[:40]!r} is not supported; "
        "use an 8- or 16-bit colour, mono, Bayer or YUV encoding, such as bgr8"
    )


def decode_compressed(msg: Any) -> Array:
    """A `sensor_msgs/CompressedImage`, whose format may read `ORIGINAL; CODEC compressed STORED`."""
    described = msg.format.lower()
    if _NOT_PICTURES.search(described):
        raise InputError(f"the format {msg.format[:60]!r} is not a picture; use the JPEG or PNG topic")
    image = decode_picture(bytes(msg.data), upright=False)
    # Where it says that it stored grey, image_transport has demosaiced already.
    is_raw = image.ndim == 2 and "compressed mono" not in described
    if is_raw and (mosaic := _MOSAICS.get(described[: len("bayer_rggb")])) is not None:
        return _read_only(cv2.cvtColor(image, mosaic))
    if image.ndim == 3 and "compressed rgb" in described:
        return _read_only(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
    return image


def decode_picture(data: bytes, *, upright: bool = True) -> Array:
    """The bytes of a picture file. `upright` applies its EXIF orientation."""
    _check_picture(data)
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR | (0 if upright else cv2.IMREAD_IGNORE_ORIENTATION)
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        image = None
    if image is None:
        raise InputError("the picture is truncated or damaged")
    if image.dtype.kind != "u" or image.itemsize > 2:
        raise InputError(f"the picture has {image.dtype} samples; only 8- and 16-bit ones are supported")
    return _read_only(image)


def check_size(width: int, height: int) -> None:
    if min(width, height) <= 0 or width * height == 1:  # OpenCV 4.5 cannot convert a lone pixel
        raise InputError(f"the image is empty: {width} x {height} pixels")
    if width * height > MAX_PIXELS or max(width, height) > MAX_IMAGE_SIDE:
        raise InputError(
            f"the image is {width} x {height} pixels; "
            f"the limit is {MAX_PIXELS // 10**6} megapixels, and {MAX_IMAGE_SIDE} on a side"
        )


def _check_picture(data: bytes) -> None:
    """Pillow reads the header alone, so a small file cannot unpack into gigabytes."""
    stream = BytesIO(data)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            header = Image.open(stream, formats=_PICTURE_FORMATS)
    except Image.DecompressionBombError:
        raise InputError(f"the picture is far past the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except (OSError, ValueError):
        raise InputError(f"the {len(data)} bytes are not a JPEG, PNG or other known picture") from None
    check_size(*header.size)
    # Some OpenCV versions invent the missing rows of a JPEG that has no end marker.
    if header.format == "JPEG" and data.find(b"\xff\xd9", stream.tell()) < 0:
        raise InputError("the JPEG picture is truncated")


def _packed(msg: Any, size: int, channels: int, conversion: int | None) -> Array:
    if channels == 2 and msg.width % 2:
        raise InputError(f"a {msg.encoding} image needs an even width, not {msg.width}")
    rows = _plane(msg, 0, msg.height, msg.width * channels * size, msg.step)
    if size == 2:
        words = np.ascontiguousarray(rows).view(">u2" if msg.is_bigendian else "<u2")
        rows = words.astype(np.uint16, copy=False)
    image = rows if channels == 1 else rows.reshape(msg.height, msg.width, channels)
    return image if conversion is None else cv2.cvtColor(image, conversion)


def _planar(msg: Any, encoding: str) -> Array:
    width, height, step = msg.width, msg.height, msg.step
    bytes_per_pixel = 3 if encoding == "nv24" else 1.5
    if len(msg.data) == step * height and step >= width * bytes_per_pixel:
        step = int(step / bytes_per_pixel)  # this driver counts the colour plane into `step`
    if encoding == "nv24":
        colour = _plane(msg, step * height, height, 2 * width, 2 * step).reshape(height, width, 2)
        return cv2.transform(np.dstack([_plane(msg, 0, height, width, step), colour]), _YUV_TO_BGR)
    if width % 2 or height % 2:
        raise InputError(f"a {msg.encoding} image needs an even width and height, not {width} x {height}")
    return cv2.cvtColor(_plane(msg, 0, height * 3 // 2, width, step), _PLANAR[encoding])


def _plane(msg: Any, start: int, rows: int, row_bytes: int, step: int) -> Array:
    """Rows of bytes, without their padding."""
    name = f"the {msg.width} x {msg.height} {msg.encoding} image"
    if step < row_bytes:
        raise InputError(f"{name} has a step of {msg.step} bytes, which is less than one row")
    end = start + rows * step
    if len(msg.data) < end:
        raise InputError(f"{name} is truncated: it has {len(msg.data)} of {end} bytes")
    return np.frombuffer(msg.data, np.uint8)[start:end].reshape(rows, step)[:, :row_bytes]


def _read_only(image: Array) -> Array:
    image = np.ascontiguousarray(image)
    image.flags.writeable = False
    return image
