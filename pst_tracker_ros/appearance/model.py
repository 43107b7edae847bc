"""What the tracker asks of a box model, and the default one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ..geometry.boxes import Array
from .kernels import squared_lengths, unit_rows
from .window import GRID


class Model(Protocol):
    def distances(self, candidates: Array) -> Array:
        """How unlike the target each unit row of pooled features is."""


Learner = Callable[[Array, Array, np.random.Generator], Model]
"""Makes a model from unit rows of target samples and of background samples."""

Scorer = Callable[[Sequence[Any], Array], Array]
"""Gives the distances of models × candidates × features, whose rows may have any length."""


def score_each(models: Sequence[Model], candidates: Array) -> Array:
    """For models that are too large to gain from stacking, or differ in shape."""
    return np.array(
        [model.distances(rows) for model, rows in zip(models, unit_rows(candidates), strict=True)]
    )


@dataclass(frozen=True)
class Template:
    """Plain distance to the mean target sample. From one picture, no learner sizes a box better.

    A box's own mean is left out, since it is purest in a box that is too small and so would shrink it.
    """

    direction: Array

    def distances(self, candidates: Array) -> Array:
        return score_templates([self], candidates[None])[0]


def learn_template(targets: Array, background: Array, _: np.random.Generator) -> Template:
    points = ((1 / _lengths(targets)) @ targets).reshape(GRID**2, -1)
    return Template(unit_rows((points - points.mean(0)).ravel()))


def score_templates(models: Sequence[Template], candidates: Array) -> Array:
    directions = np.array([model.direction for model in models])
    return 1 - (candidates @ directions[..., None])[..., 0] / _lengths(candidates)


def _lengths(samples: Array) -> Array:
    """Without each box's own mean."""
    sums = np.ones(GRID**2, np.float32) @ samples.reshape(*samples.shape[:-1], GRID**2, -1)
    squares = squared_lengths(samples)
    return np.sqrt(np.maximum(squares - squared_lengths(sums) / GRID**2, 1e-4 * squares + 1e-20))
