"""The error of the time to collision, against a series of true distances."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from .scores import Closing

SETTLING = 0.5  # seconds at the start of a track, which are not scored
_HALF_WINDOW = 0.2  # seconds either side, over which the true rate is taken
_CLOSING = 1 / 20  # 1/s
_STEADY, _STEADY_FOR = 0.01, 1.0  # 1/s, seconds


@dataclass
class CollisionErrors:
    stamps: Mapping[int, float]
    relative: list[float] = field(default_factory=list)
    """Of the time to collision, on frames where the true one is under 20 s."""
    at_rest: list[float] = field(default_factory=list)
    """Each target's largest |inverse_ttc| while its distance has been steady for a second."""

    def __post_init__(self) -> None:
        self._soonest: dict[int, tuple[float, float]] = {}
        steps = np.diff(list(self.stamps.values()))
        self.interval = float(np.median(steps[steps > 0])) if (steps > 0).any() else 1.0

    def add(self, distances: Mapping[int, float], estimates: Mapping[int, float]) -> None:
        """One target's true distances and estimated inverse times to collision, by frame."""
        truth = self.true_rates(distances)
        steady_frames = round(_STEADY_FOR / self.interval)
        at_rest = []
        for frame, estimate in estimates.items():
            if frame not in truth or math.isnan(estimate):
                continue
            self._soonest[frame] = max(self._soonest.get(frame, (-math.inf, 0.0)), (truth[frame], estimate))
            if truth[frame] > _CLOSING:
                self.relative.append(round(abs(truth[frame] / max(estimate, 1e-6) - 1), 5))
            elif all(abs(truth.get(frame - back, math.inf)) < _STEADY for back in range(steady_frames)):
                at_rest.append(abs(estimate))
        if at_rest:
            self.at_rest.append(max(at_rest))

    @property
    def closing(self) -> list[Closing]:
        """On each frame, of the target that truly closes soonest."""
        frames = sorted(self._soonest.keys() & self.stamps.keys())
        return [
            Closing(self.stamps[frame], self._soonest[frame][1], truth=self._soonest[frame][0])
            for frame in frames
        ]

    def true_rates(self, distances: Mapping[int, float]) -> dict[int, float]:
        """One over the true time to collision, by frame."""
        reach = max(round(_HALF_WINDOW / self.interval), 1)
        rates = {}
        for before in distances.keys() & self.stamps.keys():
            after = before + 2 * reach
            if (
                after in distances
                and (seconds := self.stamps.get(after, -math.inf) - self.stamps[before]) > 0
            ):
                rates[before + reach] = math.log(distances[before] / distances[after]) / seconds
        return rates
