"""The launch file with a calibration beside the image, odometry, and the camera's place in TF."""

from dataclasses import replace
from importlib.util import find_spec

import pytest
from geometry_msgs.msg import TransformStamped
from scipy.spatial.transform import Rotation
from tf2_msgs.msg import TFMessage

from pst_tracker_ros.messages.common import pose_parts
from pst_tracker_ros.ros.messages import make
from pst_tracker_ros.ros.vehicle import STATIC_QOS
from pst_tracker_ros.testing import drive
from pst_tracker_ros.testing.launching import TestCleanExit, WithRos, describe, include

__all__ = ["TestCleanExit"]  # launch_testing runs every test case that it finds here


def generate_test_description():
    return describe(include("tracker.launch.py", image="camera/image_raw"))


def link(parent, child, place, degrees):
    message = TransformStamped(child_frame_id=child)
    turn = Rotation.from_euler("xyz", degrees, degrees=True).as_quat()
    message.header.frame_id = parent
    message.transform.translation, message.transform.rotation = pose_parts(make, "Vector3", place, turn)
    return message


def broadcast(node, links):
    if find_spec("tf2_ros"):  # which ROS's wheels lack
        from tf2_ros import StaticTransformBroadcaster

        StaticTransformBroadcaster(node).sendTransform(links)
    else:
        node.create_publisher(TFMessage, "/tf_static", STATIC_QOS).publish(TFMessage(transforms=links))


class TestObjects(WithRos):
    def test_a_parked_car_stands_in_base_link(self):
        rig = self.rig(image="camera/image_raw")
        links = [
            link("base_link", "windscreen", (1.5, 0.4, 1.2), (0, 0, 90)),
            link("windscreen", "camera", (-0.4, 0, 0.35), (0, 0, -90)),
            link("camera", "front_optical", (0, 0, 0), (-90, 0, -90)),
        ]
        broadcast(rig.node, links)
        frames = drive("standing-miss", 3.0, (1242, 375))
        frames = [replace(frame, camera=replace(frame.camera, position=None)) for frame in frames]
        *_, (track,) = rig.connect().follow(frames, vehicle=True)

        objects, (truth,) = rig.objects(frames[-1]), frames[-1].objects
        (found,) = objects.detections
        centre = found.bbox.center.position
        assert (objects.header.frame_id, found.id) == ("base_link", str(track.id))
        assert (centre.x, centre.y, centre.z) == pytest.approx((*truth.position, truth.size[2] / 2), rel=0.12)
        assert track.body.over_ground
        assert track.body.standing > 0.5
        assert track.time_to_impact == float("inf")
