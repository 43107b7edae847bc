"""Who drives and walks where."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from . import people
from .road import LANE
from .routes import Route, braking, changing_lane, crossing, steady, turning_right
from .vehicles import SHAPES

OUR_WIDTH, OUR_LENGTH = 1.8, 4.5  # with the camera in the middle of the front
_KMH = 1 / 3.6
_WALK = 5 * _KMH
_TAIL = SHAPES["hatchback"].length / 2  # behind the middle of the car that is the target
_BESIDE = OUR_WIDTH / 2 + 0.7 + SHAPES["hatchback"].width / 2


@dataclass(frozen=True)
class Scene:
    duration: float
    speed: float
    """Ours, in metres a second. We never brake."""
    vehicles: tuple[tuple[str, Route], ...]
    """The kind and the route of each, people included. Their ids count from 1 in this order."""
    contact: float = math.inf
    """When our footprint would first touch another, if the drive went on."""
    course_from: float = math.inf
    """When that became a collision course: 0 if it always was, and inf for a miss."""


def _twins(
    name: str, speed: float, kind: str, hit: Route, miss: Route, contact: float, course_from: float = 0.0
) -> dict[str, Scene]:
    """A drive that ends just short of contact, and a near miss that lasts until the target is behind."""
    return {
        name: Scene(round(contact - 0.5, 1), speed, ((kind, hit),), contact, course_from),
        f"{name}-miss": Scene(round(contact + 0.5, 1), speed, ((kind, miss),)),
    }


def _catching_up(name: str, ours: float, theirs: float) -> dict[str, Scene]:
    """Euro NCAP's CCRs and CCRm."""
    contact, closing = 4.5, ours - theirs
    hit, miss = (steady(x, closing * contact + _TAIL, closing) for x in (0, _BESIDE))
    return _twins(name, ours, "hatchback", hit, miss, contact)


def _braking_ahead(name: str, gap: float, deceleration: float) -> dict[str, Scene]:
    """Euro NCAP's CCRb, in which the target is still moving at contact."""
    speed, start = 50 * _KMH, 2.0
    hit, miss = (braking(x, gap + _TAIL, speed, start, deceleration) for x in (0, LANE))
    return _twins(name, speed, "hatchback", hit, miss, start + math.sqrt(2 * gap / deceleration), start)


def _walking(pace: float, speed: float, level: float, x: float = 0.0, start: float = -math.inf) -> Route:
    """A pedestrian who is at x at the time when our front draws level."""
    return crossing(x - pace * level, speed * level + people.WIDTH / 2, pace, speed, start)


def _nearside_adult(name: str) -> dict[str, Scene]:
    """Euro NCAP's CPNA-50."""
    speed, contact, clear = 30 * _KMH, 4.0, OUR_WIDTH / 2 + 1 + people.DEPTH / 2
    hit, miss = (_walking(-_WALK, speed, contact, x) for x in (0, -clear))
    return _twins(name, speed, "person", hit, miss, contact)


def _junction(name: str) -> dict[str, Scene]:
    """Euro NCAP's CCCscp: a car from the far side, whose flank we would hit, or which is over in time."""
    speed, pace, contact, shape = 30 * _KMH, 20 * _KMH, 4.0, SHAPES["saloon"]
    hit, miss = (
        crossing(x - pace * contact, speed * contact + shape.width / 2, pace, speed)
        for x in (0, (OUR_WIDTH + shape.length) / 2 + 2)
    )
    return _twins(name, speed, "saloon", hit, miss, contact)


def _town() -> Scene:
    speed, steps_off, contact = 10.0, 3.0, 7.8
    parked = ("suv", 15), ("saloon", 29), ("van", 46), ("hatchback", 65), ("saloon", 90)
    cast = (
        ("person", _walking(_WALK, speed, contact, start=steps_off)),
        ("hatchback", steady(0, 15, -4.5)),
        ("saloon", steady(-LANE, 44, speed + 9, math.pi)),
        ("suv", steady(-LANE, 82, speed + 9, math.pi)),
        *((kind, steady(4.5, z, speed)) for kind, z in parked),
    )
    return Scene(7.0, speed, cast, contact, steps_off)


SCENES: Mapping[str, Scene] = {
    "traffic": Scene(
        8.0,
        11.0,
        (
            ("hatchback", steady(0, 40 + _TAIL, 3.9)),
            ("van", steady(LANE, 21, 2.9)),
            ("saloon", changing_lane(-LANE, LANE, 1.15, 12, -2.0, 11.0)),
            ("suv", steady(-LANE, 105, 19, math.pi)),
            ("truck", steady(-LANE, 150, 19, math.pi)),
        ),
        contact=40 / 3.9,
        course_from=0.0,
    ),
    "closing": Scene(3.5, 14.0, (("hatchback", steady(0, 42 + _TAIL, 10)),), contact=4.2, course_from=0.0),
    "passing": Scene(4.5, 14.0, (("saloon", steady(LANE, 36, 9)),)),
    "hiding": Scene(
        4.5,
        0.0,
        (("hatchback", steady(0, 21 + _TAIL, 0.3)), ("truck", crossing(-12, 15, 5.5))),
        contact=21 / 0.3,
        course_from=0.0,
    ),
    "turning": Scene(4.0, 0.0, (("saloon", turning_right),)),
    **_catching_up("standing", 50 * _KMH, 0),
    **_catching_up("slower", 60 * _KMH, 20 * _KMH),
    **_braking_ahead("braking", 12, 6),
    **_braking_ahead("braking-gently", 40, 2),
    **_nearside_adult("crossing"),
    **_junction("junction"),
    "town": _town(),
}
