import math
from array import array
from dataclasses import replace

import cv2
import numpy as np
import pytest
from builtin_interfaces.msg import Time
from sensor_msgs.msg import CompressedImage, Image

from pst_tracker_ros import Detection, Tracker
from pst_tracker_ros.geometry.boxes import overlap
from pst_tracker_ros.limits import MAX_DETECTIONS
from pst_tracker_ros.messages.encodings import decode_image
from pst_tracker_ros.ros.messages import image_message
from pst_tracker_ros.testing import SIZE, boxes, drive, header, nanoseconds, score

WIDTH, HEIGHT = 64, 48
BLUE, GREEN, RED = ORANGE = (40, 120, 220)
Y, U, V = 136, 77, 179  # the same colour in BT.601


def flat(*samples):
    return np.tile(np.uint8(samples), (HEIGHT, WIDTH))


def mosaic(pattern):
    tile = np.uint8([{"b": BLUE, "g": GREEN, "r": RED}[letter] for letter in pattern]).reshape(2, 2)
    return np.tile(tile, (HEIGHT // 2, WIDTH // 2))


def words(rows, gain):
    """With a black and a white band at the bottom, so that the whole range is in use."""
    rows = rows.astype(np.uint16)
    rows[-16:-8], rows[-8:] = 0, 255
    return rows * np.uint16(gain)


EIGHT_BIT = {
    "rgb": flat(RED, GREEN, BLUE),
    "bgr": flat(*ORANGE),
    "rgba": flat(RED, GREEN, BLUE, 255),
    "bgra": flat(*ORANGE, 255),
    "mono": flat(GREEN),
    **{f"bayer_{pattern}": mosaic(pattern) for pattern in ("rggb", "bggr", "gbrg", "grbg")},
}
ROWS = {
    **{f"{name}8": rows for name, rows in EIGHT_BIT.items()},
    **{f"{name}16": words(rows, 257) for name, rows in EIGHT_BIT.items()},
    "8UC1": flat(GREEN),
    "8UC3": flat(*ORANGE),
    "16UC1": words(flat(GREEN), 257),
    **dict.fromkeys(["yuv422", "uyvy"], flat(U, Y, V, Y)[:, : 2 * WIDTH]),
    **dict.fromkeys(["yuv422_yuy2", "yuyv"], flat(Y, U, Y, V)[:, : 2 * WIDTH]),
    "nv12": np.vstack([flat(Y), flat(U, V)[: HEIGHT // 2, :WIDTH]]),
    "nv21": np.vstack([flat(Y), flat(V, U)[: HEIGHT // 2, :WIDTH]]),
    "nv24": np.vstack([flat(Y), flat(U, V).reshape(-1, WIDTH)]),
}


def raw(frame, encoding, rows, padding=0, big=False):
    rows = rows.astype(rows.dtype.newbyteorder(">" if big else "<")).view(np.uint8)
    rows = np.pad(rows, [(0, 0), (0, padding)], constant_values=7)
    layout = {"width": WIDTH, "height": HEIGHT, "step": rows.shape[1], "is_bigendian": int(big)}
    return Image(header=header(frame), encoding=encoding, data=array("B", rows.tobytes()), **layout)


def colour_seen(rig, frame, message):
    rig.step(frame, message)
    picture = decode_image(rig.pictures[nanoseconds(frame)])
    assert np.ptp(picture[:-18], axis=(0, 1)).max() <= 2
    return tuple(picture[20, 20].tolist())


def test_every_encoding_gives_the_right_colours(start):
    rig = start()
    for frame, (encoding, rows) in zip(drive(), ROWS.items(), strict=False):
        grey = encoding.startswith("mono") or encoding.endswith("UC1")
        expected = (GREEN,) * 3 if grey else ORANGE
        assert colour_seen(rig, frame, raw(frame, encoding, rows)) == pytest.approx(expected, abs=3), encoding
    assert len(rig.pictures) == len(ROWS)


@pytest.mark.parametrize("big", [False, True])
def test_padded_rows_of_twelve_bit_words_in_either_byte_order(start, big):
    rig, frame = start(), drive()[0]
    message = raw(frame, "rgb16", words(EIGHT_BIT["rgb"], 16), padding=10, big=big)
    with_headroom = np.divide(ORANGE, 1.2)
    assert colour_seen(rig, frame, message) == pytest.approx(with_headroom, abs=1)


def test_every_compressed_format_gives_the_right_colours(start):
    rig = start({"transport": "compressed"}, transport="compressed")
    colour = flat(*ORANGE).reshape(HEIGHT, WIDTH, 3)
    pictures = dict.fromkeys(["", "jpg", "jpeg", "png", "rgb8; jpeg compressed bgr8"], colour)
    pictures["bayer_rggb8; png compressed "] = mosaic("rggb")
    for frame, (described, picture) in zip(drive(), pictures.items(), strict=False):
        data = cv2.imencode(".png" if "png" in described else ".jpg", picture)[1].tobytes()
        message = CompressedImage(header=header(frame), format=described, data=array("B", data))
        assert colour_seen(rig, frame, message) == pytest.approx(ORANGE, abs=3), described


def test_a_bad_message_costs_only_itself(start, capfd):
    rig, frames = start(), drive()
    (before,) = rig.follow(frames[:4])[-1]
    spoilt = [{"data": array("B", bytes(100))}, {"encoding": "32FC1"}, {"width": 30000, "height": 30000}]
    for count, (frame, damage) in enumerate(zip(frames[4:], spoilt, strict=False), 1):
        message = image_message(header(frame), frame.image)
        for name, value in damage.items():
            setattr(message, name, value)
        rig.player.images.publish(message)
        status = rig.counted(frames_malformed=count)
    assert "/image: the image is 30000 x 30000 pixels; the limit is 40 megapixels" in status.message
    assert "is truncated" in capfd.readouterr().err

    rig.player.detections.publish(boxes(frames[3], frames[3].detections() * (MAX_DETECTIONS + 1)))
    rig.step(frames[7])
    assert [track.id for track in rig.answer(frames[7])] == [before.id]
    assert "the limit is 1000" in rig.counted(detections_malformed=1).message


def test_a_bad_box_costs_only_itself_and_is_logged_once(start, capfd):
    rig, frames = start(), drive()
    width, height = SIZE
    bad = [(math.nan, 5, 20, 20), (5, 5, 20, 0), (5, 5, math.inf, 20), (width + 50, 5, 20, 20)]
    at_the_edge = Detection((width - 15, height - 15, 40, 40), label="edge")
    rig.step(frames[0])
    rig.player.detections.publish(
        boxes(frames[0], [*map(Detection, bad), at_the_edge, *frames[0].detections()])
    )
    rig.step(frames[1])

    assert "car" in [track.label for track in rig.answer(frames[1])]
    rig.counted(bad_box=3, outside_image=1)
    logged = [line for line in capfd.readouterr().err.splitlines() if "WARN" in line and "box" in line]
    assert len(logged) == 2  # one of each kind


def test_a_failure_inside_the_tracker_costs_only_that_frame(start, monkeypatch):
    rig, frames = start(), drive()
    (before,) = rig.follow(frames[:4])[-1]
    with monkeypatch.context() as patch:
        patch.setattr(Tracker, "update", lambda *_: 1 / 0)
        rig.send(frames[4])
        assert "/image raised ZeroDivisionError" in rig.counted(internal_error=1).message
    rig.step(frames[5])
    assert [track.id for track in rig.answer(frames[5])] == [before.id]


@pytest.mark.parametrize(("letterbox", "padding"), [(False, "both"), (True, "both"), (False, "bottom_right")])
def test_boxes_in_the_detectors_own_pixels(start, letterbox, padding):
    rig = start(
        {
            "detector_width": 320,
            "detector_height": 320,
            "detector_letterbox": letterbox,
            "detector_padding": padding,
        }
    )
    first, second = drive()[:2]
    scale = np.array([320 / SIZE[0], 320 / SIZE[0 if letterbox or padding != "both" else 1]] * 2)
    box = first.objects[0].box * scale + [0, letterbox * (320 - SIZE[1] * scale[1]) / 2, 0, 0]
    message = boxes(first, [Detection(tuple(box))])
    message.header.frame_id = ""
    rig.step(first)
    rig.player.detections.publish(message)
    rig.step(second)
    assert score([second], [rig.answer(second)])[0] > 0.7


def test_late_boxes_are_applied_to_their_own_frame(start):
    rig, frames = start(), drive("passing", 3.0)[33:42]
    (tracks,) = rig.follow(frames, late=7)
    assert overlap(np.array(frames[0].objects[0].box), np.array(frames[-1].objects[0].box)) < 0.3
    assert score(frames[-1:], [tracks])[0] > 0.5


def test_boxes_without_a_stamp_or_nearly_on_one_find_a_frame(start):
    rig, frames = start(), drive("traffic")
    first, second = frames[0].detections()[:2]
    rig.step(frames[0])
    rig.step(frames[1])
    unstamped = boxes(frames[1], [first])
    unstamped.header.stamp = Time()
    rig.player.detections.publish(unstamped)
    rig.player.detections.publish(boxes(replace(frames[0], stamp=frames[0].stamp + 0.01), [second]))
    rig.player.detections.publish(boxes(replace(frames[0], stamp=50.0)))
    rig.step(frames[2])

    assert sorted(track.label for track in rig.answer(frames[2])) == sorted([first.label, second.label])
    rig.counted(unplaced_detections=1)


def test_a_camera_that_stamps_nothing_is_still_tracked(start):
    rig, frames = start(), [replace(frame, stamp=0.0) for frame in drive()[:6]]
    rig.step(frames[0])
    rig.player.targets.publish(boxes(frames[0]))
    for frame in frames[1:]:
        rig.step(frame)
    assert score(frames[-1:], [rig.answer(frames[-1])])[0] > 0.5
    assert "has no stamp" in rig.counted(frames_unstamped=6).message
