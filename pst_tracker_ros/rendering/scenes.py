"""Who drives where. A route gives a vehicle's centre, relative to the camera, at any time."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from .camera import Pose
from .road import LANE
from .vehicles import SHAPES

Route = Callable[[float], Pose]


@dataclass(frozen=True)
class Scene:
    duration: float
    speed: float
    """The camera's, in metres a second."""
    vehicles: tuple[tuple[str, Route], ...]
    """The kind and the route of each. Their ids count from 1 in this order."""


def _steady(x: float, z: float, closing: float, yaw: float = 0.0) -> Route:
    return lambda time: Pose(x, z - closing * time, yaw)


def _changing_lane(old: float, new: float, start: float, z: float, closing: float, speed: float) -> Route:
    seconds = 3.0

    def route(time: float) -> Pose:
        phase = math.pi * min(max((time - start) / seconds, 0), 1)
        sideways = (new - old) * math.sin(phase) * math.pi / 2 / seconds
        x = old + (new - old) * (1 - math.cos(phase)) / 2
        return Pose(x, z - closing * time, math.atan2(sideways, speed - closing))

    return route


def _turning_right(time: float) -> Pose:
    """A quarter circle between two straights, seen from a camera that waits."""
    speed, radius, start = 3.5, 5.0, 0.6
    along = speed * (time - start)
    yaw = min(max(along / radius, 0), math.pi / 2)
    x = radius * (1 - math.cos(yaw)) + max(along - radius * math.pi / 2, 0)
    return Pose(x - 2, 13 + radius * math.sin(yaw) + min(along, 0), yaw)


def _crossing(x: float, z: float, speed: float) -> Route:
    return lambda time: Pose(x + speed * time, z, math.copysign(math.pi / 2, speed))


SCENES: Mapping[str, Scene] = {
    "traffic": Scene(
        8.0,
        11.0,
        (
            ("hatchback", _steady(0, 42, 3.9)),
            ("van", _steady(LANE, 21, 2.9)),
            ("saloon", _changing_lane(-LANE, LANE, 1.15, 12, -2.0, 11.0)),
            ("suv", _steady(-LANE, 105, 19, math.pi)),
            ("truck", _steady(-LANE, 150, 19, math.pi)),
        ),
    ),
    # The tail starts 42 m ahead, so contact would come at 4.2 s.
    "closing": Scene(3.5, 14.0, (("hatchback", _steady(0, 42 + SHAPES["hatchback"].length / 2, 10)),)),
    "passing": Scene(4.5, 14.0, (("saloon", _steady(LANE, 36, 9)),)),
    "hiding": Scene(4.5, 0.0, (("hatchback", _steady(0, 23, 0.3)), ("truck", _crossing(-12, 15, 5.5)))),
    "turning": Scene(4.0, 0.0, (("saloon", _turning_right),)),
}
