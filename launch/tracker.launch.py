"""One tracker for one camera."""

import shlex
from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription
from pst_tracker_ros.recordings.parameters import read_overrides

TOPICS = ("image", "detections", "targets", "camera_info", "odometry")
TOPICS += ("tracks", "kinematics", "objects", "status", "markers", "debug_image")
DEFAULTS = Path(__file__).parents[1] / "config" / "tracker.yaml"
BOOLEANS = {"": None, "true": True, "false": False}


def tracker(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    parameter_file = Path(given["params_file"]).expanduser()
    if not parameter_file.is_file():  # launch_ros would only warn, and run with the defaults
        raise FileNotFoundError(f"params_file: there is no file {parameter_file}")
    # An argument that is left empty leaves the parameter file's value alone.
    overrides = {
        "transport": given["transport"] or None,
        "use_sim_time": BOOLEANS[given["use_sim_time"].lower()],
    }
    overrides = {name: value for name, value in overrides.items() if value is not None}
    for name, value in read_overrides(shlex.split(given["settings"])).items():
        # Typed, or launch_ros would read each text as YAML again. ROS cannot type an empty list.
        kind = list[str] if isinstance(value, tuple) else type(value)
        overrides.setdefault(
            name, ParameterValue((list(value) or [""]) if kind == list[str] else value, value_type=kind)
        )
    node = Node(
        package="pst_tracker_ros",
        executable="tracker_node",
        name="pst_tracker",
        namespace=given["namespace"],
        parameters=[str(parameter_file), *([overrides] if overrides else [])],
        remappings=[(topic, given[topic]) for topic in TOPICS],
        output="screen",
    )
    return [node]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("namespace", default_value="", description="Of the node and its topics"),
            *(DeclareLaunchArgument(name, default_value=name, description="Topic") for name in TOPICS),
            DeclareLaunchArgument("params_file", default_value=str(DEFAULTS), description="The settings"),
            DeclareLaunchArgument(
                "settings", default_value="", description="NAME=VALUE ..., over the file's"
            ),
            DeclareLaunchArgument("transport", default_value="", choices=["", "raw", "compressed"]),
            DeclareLaunchArgument("use_sim_time", default_value="", choices=[*BOOLEANS, "True", "False"]),
            OpaqueFunction(function=tracker),
        ]
    )
