"""An example: a tracker for each of two cameras, and a collision warning for the front one."""

from pathlib import Path

from launch.actions import GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

from launch import LaunchDescription


def tracker(camera: str) -> GroupAction:
    """Reads CAMERA/image_rect and CAMERA/detections, and publishes CAMERA/tracks."""
    source = PythonLaunchDescriptionSource(str(Path(__file__).with_name("tracker.launch.py")))
    arguments = {"namespace": camera, "image": "image_rect"}
    # The group keeps one camera's arguments from the other's.
    return GroupAction([IncludeLaunchDescription(source, launch_arguments=arguments.items())])


def generate_launch_description() -> LaunchDescription:
    warning = Node(
        package="pst_tracker_ros", executable="collision_warning", namespace="front", output="screen"
    )
    return LaunchDescription([tracker("front"), tracker("rear"), warning])
