"""Those who take part in a scene."""

import math
from dataclasses import dataclass

from .bodies import Body
from .camera import Pose
from .people import Figure
from .routes import Route
from .vehicles import build_vehicle


@dataclass(frozen=True)
class Actor:
    body: Body
    """The solid that the truth describes."""
    route: Route

    def look(self, pose: Pose, stamp: float, travelled: float) -> tuple[Body, Pose]:
        """What to draw, and where, when it is at this pose and the camera has driven this far."""
        return self.body, pose


@dataclass(frozen=True)
class Pedestrian(Actor):
    figure: Figure

    def look(self, pose: Pose, stamp: float, travelled: float) -> tuple[Body, Pose]:
        start, now = self.route(0), self.route(stamp)
        walked = math.hypot(now.x - start.x, now.z - start.z + travelled)
        # The picture is flat, so it turns to the camera in order never to be seen edge on.
        facing = pose._replace(yaw=math.atan2(pose.x, pose.z))
        return self.figure.picture(walked, leftwards=now.yaw < 0), facing


def build_actor(kind: str, route: Route, number: int, seed: int) -> Actor:
    """The kind is "person", or one of the vehicles' `SHAPES`."""
    if kind != "person":
        return Actor(build_vehicle(kind, number, seed), route)
    figure = Figure(number, seed)
    return Pedestrian(figure.solid, route, figure)
