"""What the tracker asks of an appearance model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..geometry.boxes import Array


class Model(Protocol):
    def distances(self, candidates: Array) -> Array:
        """How unlike the target each row of pooled features is."""


Learner = Callable[[Array, Array, np.random.Generator], Model]
"""Makes a model from rows of target samples and of background samples."""


@dataclass(frozen=True)
class MeanSample:
    """The baseline that a learned model has to beat: plain distance to the mean target sample."""

    direction: Array

    @classmethod
    def of(cls, targets: Array) -> "MeanSample":
        mean = targets.mean(0)
        return cls(mean / max(float(np.linalg.norm(mean)), 1e-6))

    def distances(self, candidates: Array) -> Array:
        return 1 - candidates @ self.direction
