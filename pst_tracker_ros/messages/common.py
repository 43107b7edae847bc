"""What messages of every type share: how one is made, its stamp and its poses."""

from collections.abc import Callable, Iterable
from typing import Any

Make = Callable[..., Any]
"""`make("std_msgs/msg/Header", **fields)` constructs a message. Bytes come as an `array.array`."""


def stamp_nanoseconds(stamp: Any) -> int:
    return int(stamp.sec) * 10**9 + int(stamp.nanosec)


def stamp_seconds(stamp: Any) -> float:
    return stamp_nanoseconds(stamp) / 10**9


def pose_parts(make: Make, kind: str, place: Iterable[float], quaternion: Iterable[float]) -> tuple[Any, Any]:
    """A `Point` or a `Vector3`, and a `Quaternion`, whose w is given last."""
    return (
        make(f"geometry_msgs/msg/{kind}", **dict(zip("xyz", map(float, place), strict=True))),
        make("geometry_msgs/msg/Quaternion", **dict(zip("xyzw", map(float, quaternion), strict=True))),
    )


def pose_message(make: Make, place: Iterable[float], quaternion: Iterable[float]) -> Any:
    position, orientation = pose_parts(make, "Point", place, quaternion)
    return make("geometry_msgs/msg/Pose", position=position, orientation=orientation)
