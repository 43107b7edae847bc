"""The launch file with a reliable camera on a topic of its own, and late detections."""

import sys

from pst_tracker_ros.testing import drive, score
from pst_tracker_ros.testing.launching import TestCleanExit, WithRos, describe, include

GIVEN = dict(word.split(":=") for word in sys.argv if ":=" in word)

__all__ = ["TestCleanExit"]  # launch_testing runs every test case that it finds here


def generate_test_description():
    return describe(include("tracker.launch.py", settings=f"method={GIVEN['method']}", image="camera/rect"))


class TestTracking(WithRos):
    def test_steady_ids_and_overlap_on_the_rendered_drive(self, proc_output):
        rig = self.rig(transport=GIVEN.get("transport", "raw"), image="camera/rect").connect()
        # The published method takes seconds to learn each target, so it gets a drive with one.
        frames = drive("closing" if GIVEN["method"] == "pst-paper" else "traffic", size=(1242, 375))
        overlap, ids = score(frames[3:], rig.follow(frames))

        assert overlap > 0.6
        assert all(len(given) == 1 for given in ids.values()), ids
        assert len(set.union(*ids.values())) == len(ids)
        proc_output.assertWaitFor(f"with {GIVEN['method']};", timeout=60)
