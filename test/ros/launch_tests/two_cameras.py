"""Two trackers side by side, one with a reliable camera and one with a best-effort camera."""

from launch_ros.actions import PushRosNamespace

from pst_tracker_ros.testing import BEST_EFFORT, drive, score
from pst_tracker_ros.testing.launching import TestCleanExit, WithRos, describe, include

__all__ = ["TestCleanExit"]  # launch_testing runs every test case that it finds here


def generate_test_description():
    return describe(PushRosNamespace("car"), include("two_cameras.launch.py"))


class TestTwoCameras(WithRos):
    def test_each_tracks_its_own_camera(self):
        front = self.rig("/car/front", image="image_rect").connect()
        rear = self.rig("/car/rear", image="image_rect", qos=BEST_EFFORT).connect()
        for rig, frames in [(front, drive("closing")), (rear, drive("passing"))]:
            overlap, ids = score(frames[3:], rig.follow(frames))
            assert overlap > 0.6
            assert ids == {1: {1}}
        front.wait(lambda: front.node.count_publishers("collision_warning"))
