"""The scene's metric: the PST paper's Eq. 2, with one covariance pooled over the sets of all tracks.

What changes within a set is pose and light, so it counts for little. What all sets share, such as being a
pedestrian on this street, counts for nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import Array
from .kernels import unit_rows
from .scatter import leading_components

RIDGE = 1.0  # times the mean variance
DIRECTIONS = 64  # that are whitened: those in which the sets vary most
SURROUNDINGS_SPREAD = 0.3  # weight of how the surroundings vary, against how a target does
SURROUNDINGS_SETS = 3.0  # that they count for in the centre, which one target alone would otherwise be


@dataclass(frozen=True)
class SceneMetric:
    centre: Array | float = 0.0
    shrinking: Array | None = None
    """S, for which I − SᵀS whitens: each row shrinks one direction in which the sets vary."""

    def whitened(self, descriptions: Array) -> Array:
        offsets = descriptions - self.centre
        if self.shrinking is not None:
            rows = offsets.reshape(-1, offsets.shape[-1])
            rows -= rows @ self.shrinking.T @ self.shrinking
        return offsets

    def embed(self, descriptions: Array) -> Array:
        """Unit rows, whose products are similarities."""
        return unit_rows(self.whitened(descriptions))


def plain_cosine(sets: Sequence[Array], surroundings: Sequence[Array]) -> SceneMetric:
    """The baseline, which learns nothing."""
    return SceneMetric()


def centred_cosine(sets: Sequence[Array], surroundings: Sequence[Array]) -> SceneMetric:
    shared = SURROUNDINGS_SETS * np.concatenate(surroundings).mean(0) + sum(rows.mean(0) for rows in sets)
    return SceneMetric(shared / np.float32(len(sets) + SURROUNDINGS_SETS))


def learn_scene_metric(sets: Sequence[Array], surroundings: Sequence[Array]) -> SceneMetric:
    """Each has an array of descriptions for each track."""
    offsets = np.concatenate(
        [rows - rows.mean(0) for rows in sets]
        + [np.float32(SURROUNDINGS_SPREAD) * (rows - rows.mean(0)) for rows in surroundings]
    )
    ridge = RIDGE * float(np.vdot(offsets, offsets)) / offsets.shape[1] + 1e-6
    components, scatters = leading_components(offsets, DIRECTIONS)
    gains = (ridge + scatters + np.sqrt(ridge * (ridge + scatters))) ** -0.5
    return SceneMetric(centred_cosine(sets, surroundings).centre, components * gains[:, None])


@dataclass(frozen=True)
class MetricRecipe:
    """How a metric is learned, and the scale of its cosines."""

    learn: Callable[[Sequence[Array], Sequence[Array]], SceneMetric]
    neutral: float
    """The cosine that is as likely for a stranger as for the target."""
    unit: float
    """From there to the target's usual cosine."""


LEARNED = MetricRecipe(learn_scene_metric, neutral=0.35, unit=0.4)
CENTRED_COSINE = MetricRecipe(centred_cosine, neutral=0.47, unit=0.4)
PLAIN_COSINE = MetricRecipe(plain_cosine, neutral=0.8, unit=0.13)
