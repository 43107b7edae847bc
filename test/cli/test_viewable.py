"""What `track` draws: the bag for Foxglove, and the annotated video."""

import json
import re
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import pytest
from recording_samples import EPOCH, TICK, boxes_message, image_message, vehicle_messages, write_bag
from rosbags.highlevel import AnyReader

from pst_tracker_ros.drawing.style import URGENT
from pst_tracker_ros.messages.common import stamp_nanoseconds
from pst_tracker_ros.messages.detectors import read_detections
from pst_tracker_ros.recordings.recording import open_recording
from pst_tracker_ros.rendering import render_drive

LAYOUT = Path(__file__).parents[2] / "config/foxglove_bag.json"


@pytest.fixture(scope="module")
def frames():
    return list(render_drive("closing", size=(620, 188), rate=10))[-14:-4]


def by_topic(path):
    topics = defaultdict(list)
    with AnyReader([path]) as bag:
        for connection, _, data in bag.messages():
            topics[connection.topic].append(bag.deserialize(data, connection.msgtype))
    return topics


def test_one_bag_shows_the_whole_result_and_its_blindness(run, frames, tmp_path):
    messages = []
    for index, frame in enumerate([*frames, frames[-1]]):
        stamp, image = EPOCH + index * TICK, frame.image * (index < len(frames))
        messages += vehicle_messages(stamp, frame.camera, frame.speed, frame.yaw_rate)
        messages += [
            ("/image", stamp, image_message(stamp, image)),
            ("/found", stamp, boxes_message(stamp, frame.detections())),
        ]
    run("track", write_bag(tmp_path / "bag", messages), "--out", tmp_path / "a.mcap", "--viewable")

    topics = by_topic(tmp_path / "a.mcap")
    counts = dict.fromkeys(["/tracks", "/kinematics", "/objects", "/markers"], 10) | {"/tf_static": 1}
    counts |= dict.fromkeys(["/image/compressed", "/camera_info", "/annotations", "/status"], 11)
    assert {topic: len(sent) for topic, sent in topics.items()} == counts
    assert set(re.findall(r'"(/[\w/]+)', LAYOUT.read_text())) <= topics.keys()
    assert json.loads(LAYOUT.read_text())["configById"]
    *_, last, blind = topics["/annotations"]
    left, top, width, height = read_detections(topics["/tracks"][-1])[0].box
    corners = [(point.x, point.y) for point in last.points[0].points]
    np.testing.assert_allclose(corners[::2], [(left, top), (left + width, top + height)])
    assert stamp_nanoseconds(last.timestamp) == stamp_nanoseconds(
        topics["/image/compressed"][-2].header.stamp
    )
    assert "impact" in last.texts[0].text
    assert blind.texts[0].text.startswith("BLIND")
    assert [(one.status[0].name, one.status[0].level) for one in topics["/status"][-2:]] == [
        ("complete", 0),
        ("blind", 2),
    ]
    cube = topics["/markers"][-1].markers[1]
    assert (cube.type, cube.pose) == (cube.CUBE, topics["/objects"][-1].detections[0].bbox.center)

    again = next(open_recording(tmp_path / "a.mcap").frames())
    assert cv2.absdiff(again.image, frames[0].image).mean() < 4
    assert again.camera.position == pytest.approx(frames[0].camera.position)


@pytest.mark.parametrize("rate", [(), ("--fps", 10)])
def test_no_time_to_impact_is_drawn_on_a_guessed_rate(run, frames, tmp_path, rate):
    for index, frame in enumerate(frames):
        cv2.imwrite(str(tmp_path / f"{index}.png"), frame.image)
    box, out = ",".join(map(str, frames[0].objects[0].box)), tmp_path / "out"
    printed = run(
        "track",
        tmp_path,
        "--box",
        box,
        *rate,
        "--video",
        out / "a.mp4",
        "--out",
        out / "a.mcap",
        "--viewable",
    )
    captions = " ".join(text.text for text in by_topic(out / "a.mcap")["/annotations"][-1].texts)
    *_, last = open_recording(out / "a.mp4").frames()
    red = (np.abs(last.image.astype(int) - URGENT).max(axis=2) < 25).sum()
    assert [
        "30 Hz is assumed" not in printed.err,
        bool(re.search(r"impact \d\.\d", captions)),
        red > 300,
    ] == [bool(rate)] * 3


def test_viewable_needs_a_bag(run, tmp_path):
    (tmp_path / "a.mp4").touch()
    assert "needs an --out that ends in .mcap" in run("track", tmp_path / "a.mp4", "--viewable", code=1).err
