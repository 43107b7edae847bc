"""Under a parent that sets the vehicle's parameters on every node, as Autoware's launch files do."""

from dataclasses import replace

from launch_ros.actions import SetParameter

from pst_tracker_ros.testing import boxes, drive
from pst_tracker_ros.testing.launching import TestCleanExit, WithRos, describe, include

__all__ = ["TestCleanExit"]  # launch_testing runs every test case that it finds here

VEHICLE = "wheel_base wheel_radius wheel_width wheel_tread front_overhang vehicle_height max_steer_angle"
TOPICS = {"detections": "/tracks", "tracks": "/refined"}


def generate_test_description():
    settings = "class_names=coco classes=0,2 without=[] detector_timeout=3"
    tracker = include("tracker.launch.py", settings=settings, **TOPICS)
    return describe(*(SetParameter(name, 1.5) for name in VEHICLE.split()), tracker)


class TestParent(WithRos):
    def test_it_warns_and_refines_another_trackers_numbered_boxes(self, proc_output):
        rig = self.rig(**TOPICS).connect()

        def detect(frame):
            rig.player.detections.publish(boxes(frame, [replace(frame.detections()[0], label="2")]))

        (track,) = rig.follow(drive()[:6], detect=detect)[-1]
        assert track.label == "car"
        assert rig.node.count_subscribers("/refined") == 1  # the rig
        proc_output.assertWaitFor("'wheel_base'", timeout=60)
