"""Ways to move. A route gives the middle of a footprint at any time, in road coordinates.

Those are metres to the right of the lane's centre, metres along it from the camera, and yaw against it.
"""

import math
from collections.abc import Callable

from .camera import Pose

Route = Callable[[float], Pose]


def steady(x: float, z: float, closing: float, yaw: float = 0.0) -> Route:
    return lambda time: Pose(x, z - closing * time, yaw)


def changing_lane(old: float, new: float, start: float, z: float, closing: float, speed: float) -> Route:
    seconds = 3.0

    def route(time: float) -> Pose:
        phase = math.pi * min(max((time - start) / seconds, 0), 1)
        sideways = (new - old) * math.sin(phase) * math.pi / 2 / seconds
        x = old + (new - old) * (1 - math.cos(phase)) / 2
        return Pose(x, z - closing * time, math.atan2(sideways, speed - closing))

    return route


def turning_right(time: float) -> Pose:
    """A quarter circle between two straights, seen from a camera that waits."""
    speed, radius, start = 3.5, 5.0, 0.6
    along = speed * (time - start)
    yaw = min(max(along / radius, 0), math.pi / 2)
    x = radius * (1 - math.cos(yaw)) + max(along - radius * math.pi / 2, 0)
    return Pose(x - 2, 13 + radius * math.sin(yaw) + min(along, 0), yaw)


def crossing(x: float, z: float, pace: float, closing: float = 0.0, start: float = -math.inf) -> Route:
    """Straight across, to the right if the pace is positive. It waits where it would be at `start`."""
    yaw = math.copysign(math.pi / 2, pace)
    return lambda time: Pose(x + pace * max(time, start), z - closing * time, yaw)


def braking(x: float, z: float, speed: float, start: float, deceleration: float) -> Route:
    """As fast as the camera until `start`, and then slowing to a stop."""

    def route(time: float) -> Pose:
        since = max(time - start, 0)
        slowing = min(since, speed / deceleration)
        return Pose(x, z - deceleration * slowing**2 / 2 - speed * (since - slowing))

    return route
