"""What the tracker asks of an appearance model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..geometry.boxes import Array
from .kernels import unit_rows
from .window import GRID


class Model(Protocol):
    def distances(self, candidates: Array) -> Array:
        """How unlike the target each row of pooled features is."""


Learner = Callable[[Array, Array, np.random.Generator], Model]
"""Makes a model from rows of target samples and of background samples."""


@dataclass(frozen=True)
class Template:
    """Plain distance to the mean target sample. From one picture, no learner sizes a box better."""

    direction: Array

    def distances(self, candidates: Array) -> Array:
        return 1 - _layouts(candidates) @ self.direction


def learn_template(targets: Array, background: Array, _: np.random.Generator) -> Template:
    return Template(unit_rows(_layouts(targets).mean(0)))


def _layouts(samples: Array) -> Array:
    """Without each box's own mean, which is purest in a box that is too small and so would shrink it."""
    points = samples.reshape(len(samples), GRID**2, -1)
    return unit_rows((points - points.mean(1, keepdims=True)).reshape(samples.shape))
