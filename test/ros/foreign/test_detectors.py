"""Other projects' detectors: over DDS, and in bags."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from rclpy.serialization import serialize_message
from recording_samples import image_message, write_bag

from pst_tracker_ros import InputError
from pst_tracker_ros.recordings.events import Boxes
from pst_tracker_ros.recordings.recording import Recording
from pst_tracker_ros.ros.listener import node_process
from pst_tracker_ros.ros.messages import make, message_type
from pst_tracker_ros.testing import BEST_EFFORT, boxes, drive, header, nanoseconds, score


def yolo_ros(frame):
    found, box = (
        make("yolo_msgs/msg/Found", class_id=2, class_name="car", score=0.75),
        boxes(frame).detections[0].bbox,
    )
    found.bbox.center, found.bbox.size.x, found.bbox.size.y = box.center, box.size_x, box.size_y
    return make("yolo_msgs/msg/DetectionArray", header=header(frame), detections=[found])


def ultralytics(frame):
    """It stamps the outer message alone."""
    (found,) = boxes(frame).detections
    found.header, found.results[0].hypothesis.score = make("std_msgs/msg/Header"), 0.75
    array = make("vision_msgs/msg/Detection2DArray", detections=[found])
    return make("ultralytics_ros/msg/YoloResult", header=header(frame), detections=array)


def autoware(frame):
    found = make("tier4_perception_msgs/msg/Found")
    roi, found.object.existence_probability = found.feature.roi, 0.75
    roi.x_offset, roi.y_offset, roi.width, roi.height = map(round, frame.objects[0].box)
    found.object.classification = [
        make("autoware_perception_msgs/msg/ObjectClassification", label=1, probability=1.0)
    ]
    kind = "tier4_perception_msgs/msg/DetectedObjectsWithFeature"
    return make(kind, header=header(frame), feature_objects=[found])


DETECTORS = {
    "yolo_msgs/msg/DetectionArray": yolo_ros,
    "ultralytics_ros/msg/YoloResult": ultralytics,
    "tier4_perception_msgs/msg/DetectedObjectsWithFeature": autoware,
}


def assert_it_is_followed(rig, publisher, detector):
    rig.wait(publisher.get_subscription_count)
    rig.connect()
    for frame in drive()[:20]:  # the node may learn of the publisher later than that of the node
        publisher.publish(detector(frame))
        rig.step(frame)
    frames = drive()[20:]
    answers = rig.follow(frames, every=3, detect=lambda frame: publisher.publish(detector(frame)))
    assert score(frames[3:], answers)[0] > 0.7
    assert [track.label for track in answers[-1]] == ["car"]
    assert rig.verdict(frames[-1]).name == "complete"


@pytest.mark.parametrize("kind", DETECTORS)
def test_a_detector_that_is_there_first_is_read_by_its_type(attach, namespace, kind):
    rig = attach(detector=False)
    publisher = rig.node.create_publisher(message_type(kind), "detections", 10)
    with node_process(["-r", f"__ns:={namespace}"]):
        assert_it_is_followed(rig, publisher, DETECTORS[kind])


def test_detectors_that_come_later_and_take_turns_are_too(attach, namespace):
    rig = attach(detector=False)
    with node_process(["-r", f"__ns:={namespace}"]):
        rig.connect()
        for kind, qos in zip(DETECTORS, (10, BEST_EFFORT, 10), strict=True):
            publisher = rig.node.create_publisher(message_type(kind), "detections", qos)
            assert_it_is_followed(rig, publisher, DETECTORS[kind])
            rig.node.destroy_publisher(publisher)


def test_a_type_that_the_node_cannot_import_is_named(attach, namespace, monkeypatch):
    rig = attach(detector=False)
    rig.node.create_publisher(message_type("yolo_msgs/msg/DetectionArray"), "detections", 10)
    monkeypatch.delenv("PYTHONPATH")
    with node_process(["-r", f"__ns:={namespace}"]):
        rig.told("published as yolo_msgs/msg/DetectionArray, which is not installed here")
        rig.connect().step(drive()[0])
        assert rig.verdict(drive()[0]).name == "blind"


def humble_bag(folder, kind, frames):
    """As Humble records it: what rclpy serialised, and no definitions."""
    write_bag(
        folder,
        [("/image", nanoseconds(one), image_message(nanoseconds(one), one.image)) for one in frames],
        "SQLITE3",
    )
    (file,) = folder.glob("*.db3")
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("DELETE FROM message_definitions")
        database.execute("DELETE FROM schema")
        database.execute("INSERT INTO schema VALUES (3, 'humble')")
        database.execute("INSERT INTO topics VALUES (9, ?, ?, 'cdr', '', '')", [f"/{folder.name}", kind])
        rows = [(nanoseconds(one) + 1, serialize_message(DETECTORS[kind](one))) for one in frames]
        database.executemany("INSERT INTO messages (topic_id, timestamp, data) VALUES (9, ?, ?)", rows)
    return shutil.move(file, folder.with_suffix(".db3"))


@pytest.mark.parametrize("kind", DETECTORS)
def test_a_bag_without_definitions_is_read_by_those_installed(tmp_path, kind):
    frames = drive()[:3]
    events = [one for one in Recording(humble_bag(tmp_path / "bag", kind, frames)) if isinstance(one, Boxes)]
    for event, frame in zip(events, frames, strict=True):
        (found,) = event.detections
        assert (event.stamp_ns, found.label, found.score) == (nanoseconds(frame), "car", 0.75)
        assert found.box == pytest.approx(frame.objects[0].box, abs=0.5)


def test_where_they_are_not_installed_it_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    with pytest.raises(
        InputError, match=r"does not define yolo_msgs/msg/DetectionArray.*source its workspace"
    ):
        list(Recording(humble_bag(tmp_path / "elsewhere", "yolo_msgs/msg/DetectionArray", drive()[:3])))
