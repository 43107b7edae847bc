"""The node's optional inputs, and what it says without them."""

from dataclasses import replace

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import CameraInfo
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from pst_tracker_ros.messages.calibration import calibration_message
from pst_tracker_ros.messages.transforms import mount_message
from pst_tracker_ros.ros.messages import header_message, make
from pst_tracker_ros.testing import drive, header

PLACE = {"camera_x": 1.5, "camera_z": 1.55}


def unplaced(frame):
    return replace(frame, camera=replace(frame.camera, position=None))


def test_objects_and_markers_come_with_a_place_from_the_parameters(start):
    rig, markers = (
        start(PLACE | {"base_frame": "footprint"}, ["-r", "image:=cam/image"], image="cam/image"),
        [],
    )
    rig.node.create_subscription(MarkerArray, "markers", markers.append, 100)
    frames = list(map(unplaced, drive("standing", 2.5)))
    rig.follow(frames, vehicle=True)
    objects = rig.objects(frames[-1])
    assert objects.header.frame_id == "footprint"
    assert objects.detections[0].bbox.center.position.x == pytest.approx(
        frames[-1].objects[0].position[0], rel=0.15
    )
    rig.wait(lambda: markers and markers[-1].markers[0].header.stamp == objects.header.stamp)
    assert markers[-1].markers[0].action == Marker.DELETEALL
    assert markers[-1].markers[1].pose == objects.detections[0].bbox.center
    assert "impact" in markers[-1].markers[2].text
    assert rig.answer(frames[-1])[0].body.over_ground


def test_a_place_on_the_moving_transforms_is_found_too(start, namespace):
    rig = start({"base_frame": namespace})
    publisher, frames = rig.node.create_publisher(TFMessage, "/tf", 10), list(map(unplaced, drive()))
    rig.follow(frames[:5], vehicle=True)
    rig.told(f"TF does not join {namespace} to 'front_optical'")
    assert not rig.placed
    rig.wait(publisher.get_subscription_count)
    publisher.publish(mount_message(make, header_message(1, namespace), "front_optical", drive()[0].camera))
    rig.follow(frames[5:], vehicle=True)
    assert rig.objects(frames[-1]).detections


def test_without_a_camera_tracks_go_on_and_no_objects_claim_a_clear_road(start):
    rig = start(PLACE)
    assert rig.follow(drive())[-1][0].time_to_impact < 3
    assert not rig.placed


@pytest.mark.parametrize(
    ("size", "words"), [(None, "not been calibrated"), ((640, 480), "it is for 640 × 480")]
)
def test_a_wrong_calibration_is_named_and_not_used(start, size, words):
    rig, frame = start(PLACE, ["-r", "camera_info:=elsewhere"]), drive()[0]
    message = (
        calibration_message(make, header(frame), replace(frame.camera, size=size)) if size else CameraInfo()
    )
    rig.node.create_publisher(CameraInfo, "elsewhere", 10).publish(message)
    assert rig.follow(drive()[:8])[-1][0].body is None
    assert words in rig.report().message
    assert not rig.placed


def test_stale_odometry_is_named_and_not_used(start):
    rig, frames = start(PLACE), list(map(unplaced, drive()))
    rig.follow(frames[:5], vehicle=True)
    assert not rig.follow(frames[5:])[-1][0].body.over_ground
    status = rig.told("older than the image")
    assert status.message.count("odometry is not used") == 1
    assert status.level != DiagnosticStatus.OK
