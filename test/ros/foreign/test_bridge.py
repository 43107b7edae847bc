"""The bridge to Autoware as a process of its own, behind a real tracker."""

import math
import signal
import subprocess

import numpy as np
import pytest

from pst_tracker_ros.messages.autoware import UNKNOWN_VARIANCE
from pst_tracker_ros.messages.common import stamp_nanoseconds
from pst_tracker_ros.ros.listener import node_process
from pst_tracker_ros.ros.messages import message_type
from pst_tracker_ros.testing import TIMEOUT, drive, nanoseconds

BRIDGE = "-c", "from pst_tracker_ros.ros.main import autoware_bridge; autoware_bridge()"


def bridged(rig, frames):
    """The last two frames' messages."""
    heard = {}
    kind = message_type("autoware_perception_msgs/msg/TrackedObjects")
    rig.node.create_subscription(
        kind, "tracked_objects", lambda one: heard.update({stamp_nanoseconds(one.header.stamp): one}), 100
    )
    with node_process(["-r", f"__ns:={rig.node.get_namespace()}"], BRIDGE) as process:
        rig.wait(
            lambda: rig.node.count_subscribers("kinematics") == rig.node.count_subscribers("objects") == 2
        )
        rig.follow(frames, every=3, vehicle=True)
        rig.wait(lambda: nanoseconds(frames[-1]) in heard)
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 0
    return [heard[nanoseconds(frame)] for frame in frames[-2:]]


def yaw(kinematics):
    turn = kinematics.pose_with_covariance.pose.orientation
    return 2 * math.atan2(turn.z, turn.w)


@pytest.mark.parametrize(("scene", "label"), [("junction", 1), ("crossing", 7)])
def test_a_moving_target_points_where_it_goes_and_has_its_twist_in_its_own_axes(start, scene, label):
    rig, frames = start(), drive(scene, 3.0, (1242, 375))
    before, last = bridged(rig, frames)
    (found,), (placed,), (truth,) = last.objects, rig.objects(frames[-1]).detections, frames[-1].objects
    assert (last.header, found.shape.dimensions) == (placed.header, placed.bbox.size)
    assert (found.classification[0].label, found.kinematics.orientation_availability) == (label, 2)
    assert found.kinematics.pose_with_covariance.pose.position == placed.bbox.center.position
    assert found.existence_probability == pytest.approx(placed.results[0].hypothesis.score)
    assert found.object_id == before.objects[0].object_id

    twist = found.kinematics.twist_with_covariance
    velocity = complex(twist.twist.linear.x, twist.twist.linear.y) * np.exp(1j * yaw(found.kinematics))
    assert twist.twist.linear.x > 0
    assert abs(velocity - complex(*truth.velocity)) < 1
    assert 0 < twist.covariance[0] < 4
    assert not found.kinematics.is_stationary


def test_without_odometry_a_parked_car_is_not_said_to_drive_at_us(start):
    rig = start(arguments=["-r", "odometry:=elsewhere"])
    (found,) = bridged(rig, drive("standing"))[-1].objects
    twist = found.kinematics.twist_with_covariance
    assert (twist.twist.linear.x, twist.covariance[0]) == (0, UNKNOWN_VARIANCE)
    assert not found.kinematics.is_stationary


def test_without_autoware_it_says_what_to_source(monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    with node_process([], BRIDGE, stderr=subprocess.PIPE, text=True) as process:
        _, said = process.communicate(timeout=TIMEOUT)
    assert process.returncode == 1
    assert said.startswith("error: the bridge needs autoware_perception_msgs")
