"""Plays a recording to a tracker, and ends with it. Takes the arguments of tracker.launch.py too."""

import shlex
from pathlib import Path

from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    IncludeLaunchDescription,
    OpaqueFunction,
    Shutdown,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.substitutions import ExecutableInPackage

from launch import LaunchContext, LaunchDescription


def replay(context: LaunchContext) -> list[ExecuteProcess]:
    given = context.launch_configurations
    command = [ExecutableInPackage("pst-tracker", "pst_tracker_ros"), "play", f"--rate={given['rate']}"]
    command += [f"--namespace={given['namespace']}", f"--transport={given['transport']}"]
    command += [
        f"--remap={topic}:={given[topic]}"
        for topic in ("image", "detections", "targets", "camera_info", "odometry")
    ]
    command += [f"--config={Path(given['params_file']).expanduser()}"]
    command += [f"--set={setting}" for setting in shlex.split(given["settings"])]
    command += ["--loop"] if given["loop"].lower() == "true" else []
    command += [*shlex.split(given["play_args"]), "--", str(Path(given["input"]).expanduser())]
    return [ExecuteProcess(cmd=command, name="pst_player", output="screen", on_exit=Shutdown())]


def generate_launch_description() -> LaunchDescription:
    tracker = PythonLaunchDescriptionSource(str(Path(__file__).with_name("tracker.launch.py")))
    return LaunchDescription(
        [
            DeclareLaunchArgument("input", description="A bag, a video, a folder of images or a data set"),
            DeclareLaunchArgument("rate", default_value="1.0", description="1 plays it as it was recorded"),
            DeclareLaunchArgument("loop", default_value="false", choices=["true", "false", "True", "False"]),
            DeclareLaunchArgument("play_args", default_value="", description="More for `pst-tracker play`"),
            # Never left to the parameter file, since the player must send what the node reads.
            DeclareLaunchArgument("transport", default_value="raw", choices=["raw", "compressed"]),
            IncludeLaunchDescription(tracker, launch_arguments={"use_sim_time": "true"}.items()),
            OpaqueFunction(function=replay),
        ]
    )
