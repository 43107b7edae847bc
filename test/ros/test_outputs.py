import os
from dataclasses import replace

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from diagnostic_msgs.srv import AddDiagnostics
from std_srvs.srv import Trigger

from pst_tracker_ros import Config, Tracker
from pst_tracker_ros.drawing.style import threat_colour
from pst_tracker_ros.messages.detectors import read_detections
from pst_tracker_ros.messages.encodings import decode_image
from pst_tracker_ros.messages.kinematics import read_kinematics
from pst_tracker_ros.testing import SIZE, boxes, drive, header, nanoseconds


def test_fed_one_frame_at_a_time_the_node_agrees_with_tracker(start):
    frames = drive("traffic")
    answers = start().follow(frames, every=5, late=2)

    tracker, expected = Tracker(Config()), []
    for index, frame in enumerate(frames):
        expected.append(tracker.update(frame.image, nanoseconds(frame) / 10**9))
        if index % 5 == 2:
            seen = frames[index - 2]
            tracker.add_detections(read_detections(boxes(seen)), nanoseconds(seen) / 10**9)
    assert all(answers)
    for published, direct in zip(answers, expected[3:], strict=True):
        assert [(t.id, t.label, t.state) for t in published] == [(t.id, t.label, t.state) for t in direct]
        np.testing.assert_allclose([t.box for t in published], [t.box for t in direct], atol=1e-9)
        np.testing.assert_allclose(
            [t.inverse_ttc for t in published], [t.inverse_ttc for t in direct], atol=1e-5
        )


def test_tracks_follow_vision_msgs_and_kinematics_go_row_for_row(start):
    rig, frames = start(), drive("traffic")[:6]
    rig.follow(frames)
    last = frames[-1]
    array, cloud = rig.listener.arrays[nanoseconds(last)], rig.listener.clouds[nanoseconds(last)]
    rows = read_kinematics(cloud)

    assert array.header == cloud.header == header(last)
    assert sorted(found.results[0].hypothesis.class_id for found in array.detections) == sorted(
        found.label for found in frames[0].detections()
    )
    for found, row in zip(array.detections, rows, strict=True):
        bbox = found.bbox
        assert (found.header, found.id, bbox.center.theta) == (array.header, str(row.id), 0.0)
        assert 0 < found.results[0].hypothesis.score <= 1
        place = (bbox.center.position.x, bbox.center.position.y, bbox.size_x, bbox.size_y)
        assert place == pytest.approx((row.u, row.v, row.width, row.height), abs=1e-3)


def test_the_message_type_is_upstreams(start):
    rig = start()
    (endpoint,) = rig.node.get_publishers_info_by_topic("tracks")
    assert endpoint.topic_type == "vision_msgs/msg/Detection2DArray"
    if os.environ.get("ROS_DISTRO") != "humble":  # which has no type hashes
        upstream = "RIHS01_214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968"
        assert str(endpoint.topic_type_hash) == upstream


def test_an_empty_array_needs_a_detector_that_saw_nothing(start):
    rig, frames = start({"detector_timeout": 0.3}), drive()
    rig.step(frames[0])
    status = rig.told("/detections and nothing tracked")
    assert status.level == DiagnosticStatus.ERROR

    rig.player.detections.publish(boxes(frames[0], []))
    for frame in frames[1:10]:
        rig.step(frame)
    answered = [rig.listener.answered(nanoseconds(frame)) for frame in frames[:10]]
    assert answered[:5] == [False, True, True, True, True]
    assert not any(answered[7:])
    assert rig.answer(frames[1]) == []


@pytest.mark.parametrize(("name", "level"), [("black", 0), ("white", 255)])
def test_nothing_is_published_for_a_blank_picture(start, name, level):
    rig, frames = start(), drive()
    rig.follow(frames[:4])
    rig.step(replace(frames[4], image=np.full_like(frames[4].image, level)))
    assert rig.told(f"/image is {name}").level == DiagnosticStatus.ERROR

    rig.step(frames[5])
    assert rig.answer(frames[5])
    assert nanoseconds(frames[4]) not in {*rig.listener.arrays, *rig.listener.clouds}


@pytest.mark.parametrize(("timeout", "answered"), [(0.3, False), (0, True)])
def test_a_frozen_picture_is_blindness_unless_turned_off(start, timeout, answered):
    rig, frames = start({"frozen_timeout": timeout}), drive()
    rig.follow(frames[:4])
    for frame in frames[4:14]:
        rig.step(replace(frame, image=frames[3].image))
    assert rig.listener.answered(nanoseconds(frames[13])) == answered


def test_the_debug_image_is_drawn_only_while_someone_listens(start):
    rig, frames = start(watch=False), drive()
    rig.send(frames[0])
    rig.player.detections.publish(boxes(frames[0]))
    rig.answer(frames[0])
    rig.watch()
    rig.step(frames[1])

    rig.counted(frames_tracked=2, frames_drawn=1)
    message = rig.pictures[nanoseconds(frames[1])]
    assert (message.header, message.width, message.height) == (header(frames[1]), *SIZE)
    left, top, _, height = map(round, rig.answer(frames[1])[0].box)
    drawn = (decode_image(message) != frames[1].image).any(axis=2)
    assert drawn[top : top + height, left].all()
    assert drawn.mean() < 0.1


def test_targets_outlast_the_detectors_silence_until_a_service_ends_them(start):
    rig, frames = start(), drive("traffic")
    rig.step(frames[0])
    rig.player.targets.publish(boxes(frames[0], frames[0].detections()[:2]))
    for frame in frames[1:20]:
        rig.player.detections.publish(boxes(frame, []))
        rig.step(frame)
    first, second = (track.id for track in rig.answer(frames[19]))

    assert rig.call(AddDiagnostics, "remove_track", load_namespace=str(first)).success
    for unknown in (str(first), "car", ""):
        refusal = rig.call(AddDiagnostics, "remove_track", load_namespace=unknown)
        assert (refusal.success, refusal.message) == (False, f"there is no track {unknown!r}")
    rig.step(frames[20])
    assert [track.id for track in rig.answer(frames[20])] == [second]

    assert rig.call(Trigger, "reset").success
    rig.player.detections.publish(boxes(frames[21], []))
    rig.step(frames[21])
    assert rig.answer(frames[21]) == []


def test_the_debug_image_of_a_large_camera_is_shrunk_with_its_boxes(start):
    rig, frames = start(), drive(duration=0.2, size=(2560, 400))
    rig.send(frames[0])
    rig.player.detections.publish(boxes(frames[0]))
    rig.answer(frames[0])
    rig.step(frames[1])

    rig.counted(frames_drawn=2)
    drawn = decode_image(rig.pictures[nanoseconds(frames[1])])
    assert drawn.shape == (300, 1920, 3)
    track = rig.answer(frames[1])[0]
    left, top, _, height = (round(0.75 * part) for part in track.box)
    assert (drawn[top : top + height, left] == threat_colour(track)).all()
