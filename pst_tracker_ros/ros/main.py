"""The executables. Each exits 0, with no traceback, on SIGINT and SIGTERM."""

import os
import signal
import sys
from collections.abc import Callable
from importlib import import_module
from types import FrameType

from ..errors import TrackerError, needing
from ..memory import reuse_large_allocations
from .environment import large_image_environment
from .process import exit_within
from .session import ros_session

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_PATIENCE = 4  # seconds; launch sends its next signal after 5


def tracker_node() -> None:
    os.environ.update(large_image_environment())
    _run(lambda: import_module(".node", __package__).TrackerNode().started())


def collision_warning() -> None:
    _run(lambda: import_module(".collision_warning", __package__).CollisionWarning())


def autoware_bridge() -> None:
    _run(lambda: import_module(".autoware_bridge", __package__).AutowareBridge())


def _run(create_node: Callable[[], object]) -> None:
    stopping = False

    def stop(_number: int, _frame: FrameType | None) -> None:
        nonlocal stopping
        stopping = True

    # Before the slow imports, and in place of rclpy's handlers, which end the context under a callback.
    for number in _STOP_SIGNALS:
        signal.signal(number, stop)
    reuse_large_allocations()

    try:
        with needing("the node"), ros_session(create_node) as (_, executor):
            while not stopping:
                executor.spin_once(timeout_sec=0.2)  # Python runs a signal handler only between waits
            exit_within(_PATIENCE)  # Fast DDS can deadlock as it removes a node
    except TrackerError as error:
        sys.exit(f"error: {error}")
    finally:
        # Python restores the default handlers as it exits, and launch repeats a terminal's Ctrl-C.
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
