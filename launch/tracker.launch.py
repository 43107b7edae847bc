"""One tracker for one camera."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription
from pst_tracker_ros.ros.environment import large_image_environment

TOPICS = ("image", "detections", "targets", "camera_info", "odometry")
TOPICS += ("tracks", "kinematics", "objects", "markers", "debug_image")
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
    node = Node(
        package="pst_tracker_ros",
        executable="tracker_node",
        name="pst_tracker",
        namespace=given["namespace"],
        parameters=[str(parameter_file), *([overrides] if overrides else [])],
        remappings=[(topic, given[topic]) for topic in TOPICS],
        additional_env=large_image_environment(),
        output="screen",
    )
    return [node]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("namespace", default_value="", description="Of the node and its topics"),
            *(DeclareLaunchArgument(name, default_value=name, description="Topic") for name in TOPICS),
            DeclareLaunchArgument("params_file", default_value=str(DEFAULTS), description="The settings"),
            DeclareLaunchArgument("transport", default_value="", choices=["", "raw", "compressed"]),
            DeclareLaunchArgument("use_sim_time", default_value="", choices=[*BOOLEANS, "True", "False"]),
            OpaqueFunction(function=tracker),
        ]
    )
