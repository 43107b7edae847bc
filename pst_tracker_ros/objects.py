"""What goes into a Tracker and what comes out of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Box = tuple[float, float, float, float]
"""Left, top, width and height in pixels, where pixel i covers [i, i + 1)."""

State = Literal["tracking", "coasting"]


@dataclass(frozen=True)
class Detection:
    """A box from a detector or a person."""

    box: Box
    score: float = 1.0
    label: str = ""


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


@dataclass(frozen=True)
class Problem:
    """Input that the tracker set aside, or an event that cost it state."""

    kind: str
    """A stable key, under which `Tracker.counts` counts it."""
    message: str


Report = Callable[[str, str], None]
"""Takes the kind and the message of a Problem."""
