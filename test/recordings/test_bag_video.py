"""Bags whose camera sends H.264 or H.265."""

import sqlite3
from contextlib import closing, suppress

import numpy as np
import pytest
from recording_samples import EPOCH, TICK, camera, detector, drive, vehicle_messages, write_bag
from video_samples import number_of, packets

from pst_tracker_ros import InputError
from pst_tracker_ros.recordings.bags.definitions import COMPRESSED_IMAGE, FFMPEG_PACKET
from pst_tracker_ros.recordings.bags.messages import make_header, make_message
from pst_tracker_ros.recordings.events import Frame
from pst_tracker_ros.recordings.recording import open_recording

FOXGLOVE = "foxglove_msgs/msg/CompressedVideo"


def video(sent, kind=FOXGLOVE, name="h264", topic="/video"):
    messages = []
    for place, (index, data) in enumerate(sent):
        header, fields = make_header(EPOCH + index * TICK, "front"), {"data": np.frombuffer(data, np.uint8)}
        fields |= {"timestamp": header.stamp, "frame_id": "front"} if kind == FOXGLOVE else {"header": header}
        fields["encoding" if kind == FFMPEG_PACKET else "format"] = name
        messages.append((topic, EPOCH + place * TICK, make_message(kind, **fields)))
    return messages


def readable(recording):
    """Each frame that has a picture: its stamp in tenths of a second, and the number on it."""
    found = []
    for frame in recording.frames():
        with suppress(InputError):
            found.append(((frame.stamp_ns - EPOCH) // TICK, number_of(frame)))
    return found


@pytest.mark.parametrize(
    ("kind", "codec", "name"),
    [
        (FOXGLOVE, "libx264", "h264"),
        (FOXGLOVE, "libx265", "h265"),
        (FFMPEG_PACKET, "libx264", "libx264"),
        (FFMPEG_PACKET, "libx265", "hevc;yuv420p;bgr8;bgr8"),
        (COMPRESSED_IMAGE, "libx264", "H264"),
        (COMPRESSED_IMAGE, "libx265", "hevc"),
    ],
)
def test_each_message_is_a_frame_in_its_place_among_the_boxes(tmp_path, kind, codec, name):
    messages = video(packets(12, codec), kind, name) + detector(12, late=TICK // 2)
    recording = open_recording(write_bag(tmp_path / "bag", messages))
    assert readable(recording) == [(n, n) for n in range(12)]
    assert [isinstance(event, Frame) for event in recording] == [True, False] * 12
    assert next(recording.frames()).frame_id == "front"


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
@pytest.mark.parametrize("stamped_when_sent", [False, True])
def test_pictures_that_are_sent_out_of_order_come_in_order(tmp_path, codec, stamped_when_sent):
    sent = packets(24, codec, "bframes=3:b-adapt=0")
    assert sent != sorted(sent)
    sent = [(place, data) for place, (_, data) in enumerate(sent)] if stamped_when_sent else sent
    recording = open_recording(write_bag(tmp_path / "bag", video(sent, name=codec) + detector(24, late=5)))
    assert readable(recording) == [(n, n) for n in range(24)]
    assert [isinstance(event, Frame) for event in recording] == [True, False] * 24


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_a_bag_that_starts_between_key_frames_loses_only_those_frames(tmp_path, codec):
    recording = open_recording(write_bag(tmp_path / "bag", video(packets(14, codec)[6:], name=codec)))
    assert readable(recording) == [(n, n) for n in range(10, 14)]
    assert [frame.index for frame in recording.frames()] == list(range(8))
    with pytest.raises(InputError, match="key frame has come yet"):
        number_of(next(recording.frames()))


@pytest.mark.parametrize("junk", [b"", b"junk", b"\0\0\0\1\x41\xff\xff\xff"])
def test_a_damaged_packet_costs_no_later_frame_its_stamp(tmp_path, junk):
    sent = packets(14)
    sent[4] = 4, junk
    found = readable(open_recording(write_bag(tmp_path / "bag", video(sent))))
    assert found == [(n, n) for n in (*range(4), *range(10, 14))]


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_frames_that_build_on_a_dropped_message_are_unreadable_but_a_pause_costs_none(tmp_path, codec):
    sent = packets(14, codec)
    dropped = open_recording(write_bag(tmp_path / "a", video(sent[:4] + sent[5:], name=codec)))
    assert readable(dropped) == [(n, n) for n in (*range(4), *range(10, 14))]
    paused = [(index + 3 * (index > 4), data) for index, data in sent]
    assert len(readable(open_recording(write_bag(tmp_path / "b", video(paused, name=codec))))) == 14


def test_a_bag_with_no_definitions_has_its_video_and_its_calibration(tmp_path):
    lens = drive()[0].camera
    messages = video(packets(2), FFMPEG_PACKET, topic="/front/image/ffmpeg")
    bag = write_bag(
        tmp_path / "bag", messages + vehicle_messages(EPOCH, lens, 0, 0, info="/front/camera_info"), "SQLITE3"
    )
    with closing(sqlite3.connect(bag / "bag.db3")) as database, database:
        database.execute("UPDATE message_definitions SET encoded_message_definition = ''")
    assert readable(open_recording(bag)) == [(0, 0), (1, 1)]
    assert next(open_recording(bag).frames()).camera.size == lens.size


def test_beside_pictures_video_is_read_only_when_named(tmp_path):
    bag = write_bag(tmp_path / "bag", video(packets(3)) + camera(2))
    assert [open_recording(bag, image_topic=topic).length for topic in (None, "/video")] == [2, 3]


def test_an_unknown_codec_is_named(tmp_path):
    bag = write_bag(tmp_path / "bag", video(packets(1), FFMPEG_PACKET, "mpeg4"))
    with pytest.raises(InputError, match="'mpeg4' is none of"):
        number_of(next(open_recording(bag).frames()))
