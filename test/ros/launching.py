"""What the launch_testing tests share. They run in an empty folder of their own."""

import os
import sys
import unittest
from pathlib import Path

import launch_testing
import rclpy
import yaml
from ament_index_python import get_package_share_directory
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_testing.actions import ReadyToTest
from launch_testing.asserts import assertExitCodes
from rig import Rig

from launch import LaunchDescription
from pst_tracker_ros.ros.environment import PROFILE

GIVEN = dict(word.split(":=") for word in sys.argv if ":=" in word)


def describe(launch_file, parameters=None, **arguments):
    """The installed launch file, with a parameter file that holds `parameters`."""
    if parameters:
        Path("parameters.yaml").write_text(yaml.safe_dump({"/**": {"ros__parameters": parameters}}))
        arguments["params_file"] = "parameters.yaml"
    source = PythonLaunchDescriptionSource(
        f"{get_package_share_directory('pst_tracker_ros')}/launch/{launch_file}"
    )
    return LaunchDescription(
        [IncludeLaunchDescription(source, launch_arguments=arguments.items()), ReadyToTest()]
    )


class WithRos(unittest.TestCase):
    def setUp(self):
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(PROFILE)  # as the docs tell a camera to
        rclpy.init()
        self.addCleanup(rclpy.shutdown)

    def rig(self, namespace=None, **options):
        rig = Rig(namespace or GIVEN["namespace"], **options)
        self.addCleanup(rig.close)
        return rig


@launch_testing.post_shutdown_test()
class TestCleanExit(unittest.TestCase):
    def test_every_process_exits_0_without_a_traceback(self, proc_info, proc_output):
        assertExitCodes(proc_info, allowable_exit_codes=[0])
        assert not any(b"Traceback" in line.text for line in proc_output)
