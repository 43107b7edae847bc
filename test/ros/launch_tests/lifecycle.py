"""A lifecycle manager takes the node through every state."""

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState

from pst_tracker_ros.testing import drive
from pst_tracker_ros.testing.launching import TestCleanExit, WithRos, describe, include

__all__ = ["TestCleanExit"]  # launch_testing runs every test case that it finds here


def generate_test_description():
    return describe(include("tracker.launch.py", settings="autostart=false", use_sim_time="true"))


class TestLifecycle(WithRos):
    def test_transitions(self):
        rig = self.rig()

        def change(name):
            transition = Transition(id=getattr(Transition, f"TRANSITION_{name}"))
            success = rig.call(ChangeState, "change_state", transition=transition).success
            return success, rig.call(GetState, "get_state").current_state.label

        def ends():
            return rig.node.count_subscribers("image"), rig.node.count_publishers("tracks")

        rig.told("not configured")
        rig.wait(lambda: rig.node.count_subscribers("/clock"))
        assert change("ACTIVATE") == (False, "unconfigured")
        for _ in range(2):
            assert change("CONFIGURE") == (True, "inactive")
            rig.wait(lambda: ends() == (0, 1))
            assert change("ACTIVATE") == (True, "active")
            assert change("ACTIVATE") == (False, "active")
            assert rig.connect().follow(drive()[:5])[-1]
            assert change("DEACTIVATE") == (True, "inactive")
            rig.wait(lambda: ends() == (0, 1))
            assert change("CLEANUP") == (True, "unconfigured")
            rig.wait(lambda: ends() == (0, 0))
        assert change("UNCONFIGURED_SHUTDOWN") == (True, "finalized")
