"""The real `tracker_node`, which on exit also writes when it was inside `Tracker`. Started by node.py."""

import sys
import time
from array import array
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from pst_tracker_ros import Tracker
from pst_tracker_ros.ros.main import tracker_node

spans = array("d")  # start, end, start, end, ... on the clock that all processes share


def timed(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(*arguments: Any) -> Any:
        start = time.monotonic()
        try:
            return method(*arguments)
        finally:
            spans.extend((start, time.monotonic()))

    return call


if __name__ == "__main__":
    for name in ("update", "add_detections", "add_targets"):
        setattr(Tracker, name, timed(getattr(Tracker, name)))
    tracker_node()
    Path(sys.argv[1]).write_bytes(spans.tobytes())
