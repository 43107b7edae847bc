"""What goes into a Tracker and what comes out of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

Box = tuple[float, float, float, float]
"""Left, top, width and height in pixels, where pixel i covers [i, i + 1)."""

State = Literal["tracking", "coasting"]

WARNING_SECONDS = 2.5
"""The time to impact under which pictures, scores and the example take a track for a warning."""


@dataclass(frozen=True)
class Detection:
    """A box from a detector or a person."""

    box: Box
    score: float = 1.0
    label: str = ""


@dataclass(frozen=True)
class Body:
    """A target in metres and seconds. The vehicle's axes are x forward, y left and z up from the road."""

    position: tuple[float, float, float]
    """The middle of its footprint."""
    velocity: tuple[float, float, float]
    size: tuple[float, float, float]
    """Length, width and height."""
    heading: float
    """Of its length, in radians to the left of x. Its front is not told from its rear."""
    heading_std: float
    distance: float
    """The x of its nearest point."""
    distance_std: float
    standing: float
    """The probability that its velocity is under 1 m/s along both x and y."""
    over_ground: bool
    """Whether the velocity is over the ground, as it is while odometry comes, or relative to our vehicle."""
    covariance: Any = field(compare=False, repr=False)
    """A 9 × 9 array, of position, velocity and size."""


@dataclass(frozen=True)
class Track:
    """One target on one frame."""

    id: int
    """From 1, and never reused by the same Tracker."""
    box: Box
    """The part of the target that lies inside the image."""
    label: str
    score: float
    """The probability that the box is on a real target."""
    state: State
    """`coasting` while the pixels do not confirm the box, which is then a prediction."""
    velocity: tuple[float, float]
    """Of the box's centre, in pixels a second."""
    inverse_ttc: float
    """One over the time to collision, in 1/s; positive when closing."""
    inverse_ttc_std: float
    age: float
    """Seconds since the frame that started the track."""
    pinned: bool = False
    time_to_impact: float = math.inf
    """Seconds until it hits our vehicle; infinite unless it is on a collision course."""
    impact_probability: float = 0.0
    """That it is real and will hit us within 10 s, if neither reacts."""
    body: Body | None = None
    """None until the camera and its place on the vehicle are known."""


@dataclass(frozen=True)
class Vehicle:
    """Our own, in metres and seconds."""

    front: float
    """The x of its front."""
    length: float
    width: float
    height: float
    speed: float | None
    """None without odometry."""
    yaw_rate: float


@dataclass(frozen=True)
class Problem:
    """Input that the tracker set aside, or an event that cost it state."""

    kind: str
    """A stable key, under which `Tracker.counts` counts it."""
    message: str


Report = Callable[[str, str], None]
"""Takes the kind and the message of a Problem."""
