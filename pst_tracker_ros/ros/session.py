"""The life of one node in one process. Can be imported where there is no ROS."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any

from ..errors import TrackerError


def require_ros() -> None:
    for package in ("rclpy", "vision_msgs"):
        if find_spec(package) is None:
            raise TrackerError(
                f"this needs ROS 2, and its {package} was not found: source an installation that has it, "
                "or run `make setup` in a clone and activate .venv"
            )


@contextmanager
def ros_session(create_node: Callable[[], Any], args: list[str] | None = None) -> Iterator[tuple[Any, Any]]:
    """The node and an executor that holds it. Signals are left to the caller."""
    require_ros()

    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    with ExitStack() as stack:
        try:
            rclpy.init(args=args, signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise TrackerError(f"ROS cannot start with these arguments: {error}") from None
        stack.callback(rclpy.try_shutdown)
        node = create_node()
        stack.callback(node.destroy_node)
        executor = SingleThreadedExecutor()
        stack.callback(executor.shutdown)
        executor.add_node(node)
        yield node, executor
