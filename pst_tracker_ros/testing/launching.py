"""What a launch_testing test of the tracker needs. It keeps the test on loopback, in a domain of its own."""

import os
import unittest
from pathlib import Path
from typing import Any

import launch_testing
import rclpy
from ament_index_python import get_package_share_directory
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch_testing.actions import ReadyToTest
from launch_testing.asserts import assertExitCodes

from launch import LaunchDescription

from ..ros.environment import keep_private, large_image_environment
from .rig import Rig


def include(launch_file: str, package: str = "pst_tracker_ros", /, **arguments: str) -> Any:
    """An installed package's launch file."""
    path = Path(get_package_share_directory(package), "launch", launch_file)
    return IncludeLaunchDescription(AnyLaunchDescriptionSource(str(path)), launch_arguments=arguments.items())


def describe(*actions: Any) -> Any:
    """What `generate_test_description` returns."""
    keep_private()
    return LaunchDescription([*actions, ReadyToTest()])


class WithRos(unittest.TestCase):
    def setUp(self) -> None:
        keep_private()
        os.environ.update(large_image_environment())  # the rig is a camera
        rclpy.init()
        self.addCleanup(rclpy.shutdown)

    def rig(self, namespace: str = "/", **options: Any) -> Rig:
        rig = Rig(namespace, **options)
        self.addCleanup(rig.close)
        return rig


@launch_testing.post_shutdown_test()
class TestCleanExit(unittest.TestCase):
    def test_every_process_exits_0_without_a_traceback(self, proc_info: Any, proc_output: Any) -> None:
        assertExitCodes(proc_info, allowable_exit_codes=[0])
        assert not any(b"Traceback" in line.text for line in proc_output), "a process printed a traceback"
