import os
from itertools import count

import pytest

from pst_tracker_ros.ros.environment import keep_private, large_image_environment

keep_private()
os.environ.update(large_image_environment())
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # or an int in a float field is silently corrupted
rclpy = pytest.importorskip("rclpy", reason="needs ROS 2")

_numbers = count()


@pytest.fixture(scope="session")
def ros():
    rclpy.init(signal_handler_options=rclpy.signals.SignalHandlerOptions.NO)
    yield
    rclpy.shutdown()


@pytest.fixture
def namespace():
    return f"/test_{os.getpid()}_{next(_numbers)}"


@pytest.fixture
def attach(ros, namespace):
    """Makes a Rig in this test's namespace, for a tracker in another process."""
    from pst_tracker_ros.testing import Rig

    rigs = []

    def attach(**options):
        rigs.append(Rig(namespace, **options))
        return rigs[-1]

    yield attach
    for rig in rigs:
        rig.close()


@pytest.fixture
def start(attach):
    """Makes a Rig with a tracker on the same executor, so that the test decides when the node runs."""
    from rclpy.parameter import Parameter

    from pst_tracker_ros.ros.node import TrackerNode

    def start(parameters=(), arguments=(), **options):
        rig = attach(**options)
        rig.tracker = TrackerNode(
            namespace=rig.node.get_namespace(),
            parameter_overrides=[Parameter(name, value=value) for name, value in dict(parameters).items()],
            cli_args=["--ros-args", *arguments],
        ).started()
        rig.executor.add_node(rig.tracker)
        return rig

    return start
