"""replay.launch.py on a looping recording."""

from pathlib import Path

import numpy as np
from vision_msgs.msg import Detection2DArray

from pst_tracker_ros.geometry.boxes import overlap
from pst_tracker_ros.messages.common import stamp_seconds
from pst_tracker_ros.messages.detectors import read_detections
from pst_tracker_ros.testing import drive, write_recording
from pst_tracker_ros.testing.launching import TestCleanExit, WithRos, describe, include

FRAMES = drive()


__all__ = ["TestCleanExit"]  # launch_testing runs every test case that it finds here


def generate_test_description():
    folder, detections = write_recording(FRAMES, Path("the drive"))
    play_args = f"--fps 15 --detections '{detections}' --detector-delay 0.1 --detect-every 3"
    return describe(
        include("replay.launch.py", input=str(folder), loop="true", play_args=play_args, image="camera")
    )


class TestReplay(WithRos):
    def test_every_pass_is_tracked_under_a_new_id(self):
        rig, good = self.rig(image="unused", watch=False, detector=False), set()

        def judge(message):
            frame = FRAMES[round((stamp_seconds(message.header.stamp) - 1) * 15)]
            for found, box in zip(message.detections, read_detections(message), strict=True):
                if overlap(np.array(box.box), np.array(frame.objects[0].box)) > 0.6:
                    good.add(found.id)

        rig.node.create_subscription(Detection2DArray, "tracks", judge, 100)
        rig.wait(lambda: len(good) >= 3)
        figures = rig.report(lambda status: status.figures.get("time_jump", 0) >= 2).figures
        assert figures["latency_p50_ms"] < 60_000  # so the node is on the player's clock, not the wall's
