"""Everything that the tracker knows about one target."""

import math
from bisect import bisect_left
from collections import deque
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal, NamedTuple

import numpy as np

from ..appearance.look import Look
from ..geometry.boxes import Array, centre, clip, placed, relative
from ..objects import Track
from .history import MOST_FRAMES
from .motion import Motion
from .sizing import Sizing

WHOLE = np.array([0.0, 0.0, 1.0, 1.0])


class Footprint(NamedTuple):
    stamp: float
    box: Array
    held: bool


@dataclass(eq=False)
class Target:
    id: int
    label: str
    box: Array
    """It may reach past the image's edge."""
    born: float
    belief: float
    """What the detector's hits and misses say of its being real."""
    pinned: bool = False
    state: Literal["tracking", "coasting", "lost"] = "tracking"
    confidence: float = 1.0
    """What the pixels say of its being in the box."""
    motion: Motion = field(default_factory=Motion)
    sizing: Sizing = field(default_factory=Sizing)
    last_seen: Array = field(init=False)
    trail: deque[Footprint] = field(default_factory=lambda: deque(maxlen=MOST_FRAMES))

    look: Look | None = None
    anchor: Array = field(default_factory=lambda: WHOLE)
    """The box that the model learned, relative to `box`. A correction moves this, not the model."""
    lesson: float | None = None
    """The stamp of the frame to learn from, while it waits its turn."""

    hits: int = 1
    misses: int = 0
    searches: int = 0
    dismissed: bool = False
    """Withdrawn on the detector's word, so that only the detector can bring it back."""

    # Stamps of the last time that each thing happened.
    held_at: float = -math.inf
    detected_at: float = -math.inf
    missed_at: float = -math.inf
    withdrawn_at: float = -math.inf
    taught_at: float = -math.inf
    adapted_at: float = -math.inf
    searched_at: float = -math.inf
    doubted_at: float = -math.inf
    alone_at: float = -math.inf

    def __post_init__(self) -> None:
        self.last_seen = self.box

    def withdraw(self, now: float, *, dismissed: bool = False) -> None:
        if self.state != "lost":
            self.withdrawn_at = now
        self.state, self.lesson = "lost", None
        self.dismissed |= dismissed

    def leave_footprint(self, stamp: float) -> None:
        while self.trail and self.trail[-1].stamp >= stamp:
            self.trail.pop()
        self.trail.append(Footprint(stamp, self.box, self.state == "tracking"))

    def footprint(self, stamp: float) -> Footprint:
        """Where it was at this stamp, between two tracked frames if need be."""
        index = bisect_left(self.trail, stamp, key=attrgetter("stamp"))
        after = self.trail[min(index, len(self.trail) - 1)]
        if index in (0, len(self.trail)) or after.stamp == stamp:
            return after
        before = self.trail[index - 1]
        share = (stamp - before.stamp) / (after.stamp - before.stamp)
        return Footprint(stamp, before.box + share * (after.box - before.box), before.held and after.held)

    def correct(self, stamp: float, box: Array) -> None:
        """Put it at `box` on an earlier frame, and keep all the motion that was seen since."""
        old = self.footprint(stamp).box
        change = relative(box, old)
        self.anchor = relative(placed(self.anchor, old), box)
        self.box = placed(change, self.box)
        for index in range(len(self.trail) - 1, -1, -1):
            step = self.trail[index]
            self.trail[index] = step._replace(box=placed(change, step.box))
            if step.stamp <= stamp:
                break

    def threat(self, size: tuple[int, int]) -> float:
        """Larger for what is near, ahead and closing."""
        aside = abs(centre(self.box)[0] / size[0] - 0.5)
        closing = max(self.motion.looming.inverse_ttc, 0)
        return float(self.box[3] * max(1 - aside, 0.25) * (1 + 2 * closing))

    def as_track(self, now: float, size: tuple[int, int]) -> Track:
        return Track(
            id=self.id,
            box=tuple(clip(self.box, size).tolist()),
            label=self.label,
            score=float(self.confidence * self.belief),
            state="tracking" if self.state == "tracking" else "coasting",
            velocity=(float(self.motion.velocity[0]), float(self.motion.velocity[1])),
            inverse_ttc=self.motion.looming.inverse_ttc,
            inverse_ttc_std=self.motion.looming.std,
            age=now - self.born,
            pinned=self.pinned,
        )
