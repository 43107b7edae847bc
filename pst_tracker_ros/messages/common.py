"""What messages of every type share: how one is made, and its stamp."""

from collections.abc import Callable
from typing import Any

Make = Callable[..., Any]
"""`make("std_msgs/msg/Header", **fields)` constructs a message. Bytes come as an `array.array`."""


def stamp_nanoseconds(stamp: Any) -> int:
    return int(stamp.sec) * 10**9 + int(stamp.nanosec)


def stamp_seconds(stamp: Any) -> float:
    return stamp_nanoseconds(stamp) / 10**9
