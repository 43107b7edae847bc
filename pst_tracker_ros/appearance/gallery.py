"""The sets of all tracks, the metric that is learned from them, and how near a point is to each set."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array
from .description import COPIES, described
from .scene import MetricRecipe, SceneMetric
from .window import View

# The bounds on one track's sets.
MOST_VIEWS = 8
MOST_SURROUNDINGS = 16
MOST_FALSE_PEAKS = 12
MOST_TEACHERS = 32  # tracks, those with the newest views, that the metric is learned from
RELEARN_EVERY = 0.5  # seconds
PROBATION = 2.0  # seconds without a new view, after which the target itself is taken to have changed
TOLERANCE = 8.0  # times as fast as its views had been changing, which a lost target may
LEAST_TOLERANCE = 0.1  # of similarity, for a target that has not changed at all

_RING = 0.75 * np.array([(x, y, 0, 0) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
"""The poses round a target."""


@dataclass
class Sets:
    """Of one track, as descriptions. The newest come first."""

    views: Array
    """Views × shifted copies × description, headed by the last detected view."""
    surroundings: Array
    """Whatever comes to cover the target is here before it does."""
    false_peaks: Array
    """What else a search for the target has found."""
    started_at: float
    joined_at: float
    provisional: bool = False
    """Its one view was covered, and goes when another comes."""
    embedded: tuple[Array, Array, Array] | None = None
    """The three groups of `Similarities`, in the present metric."""


class Similarities(NamedTuple):
    """Tracks × descriptions, to the nearest member of each set.

    They are cosines, scaled to be about 1 for the same object and under 0 for another.
    """

    views: Array
    rivals: Array
    """The surroundings, and the false peaks that are unlike the target."""
    look_alikes: Array
    """The other false peaks."""


class Gallery:
    """By track id. A track keeps its sets while it is lost, and when its appearance model is replaced."""

    def __init__(self, recipe: MetricRecipe) -> None:
        self._recipe, self._metric = recipe, SceneMetric()
        self._sets: dict[int, Sets] = {}
        self._learned_at, self._changed = -math.inf, False

    def __contains__(self, key: int) -> bool:
        return key in self._sets

    def __getitem__(self, key: int) -> Sets:
        return self._sets[key]

    def keep(self, keys: Collection[int]) -> None:
        self._sets = {key: sets for key, sets in self._sets.items() if key in keys}

    def add_view(self, key: int, view: View, stamp: float, *, detected: bool, covered: bool = False) -> None:
        copies, ring = np.split(described(view, np.concatenate([COPIES, _RING])), [-len(_RING)])
        sets = self._sets.get(key)
        if sets and not sets.provisional and self._is_stranger(key, copies, stamp):
            return
        self._changed = True
        if not sets:
            self._learned_at = -math.inf
        if not sets or sets.provisional:
            self._sets[key] = Sets(copies[None], ring, ring[:0], stamp, stamp, covered)
            return
        views = np.insert(sets.views, 0 if detected else 1, copies, axis=0)
        if len(views) > MOST_VIEWS:  # the one goes that is most like a newer one
            points = self._metric.embed(views[1:, 0])
            views = np.delete(views, 1 + np.triu(points @ points.T + 1, 1).max(0).argmax(), axis=0)
        sets.views, sets.joined_at, sets.embedded = views, stamp, None
        sets.surroundings = np.concatenate([ring, sets.surroundings])[:MOST_SURROUNDINGS]

    def add_false_peaks(self, key: int, descriptions: Array) -> None:
        if len(descriptions):
            sets = self._sets[key]
            sets.false_peaks = np.concatenate(
                [descriptions, sets.false_peaks[: MOST_FALSE_PEAKS - len(descriptions)]]
            )
            sets.embedded = None

    def learn(self, stamp: float) -> None:
        """At once for a new target, and now and then for new views."""
        if not (self._sets and self._changed) or 0 <= stamp - self._learned_at < RELEARN_EVERY:
            return
        teachers = sorted(self._sets.values(), key=lambda sets: -sets.joined_at)[:MOST_TEACHERS]
        self._metric = self._recipe.learn(
            [np.concatenate(sets.views) for sets in teachers],
            [sets.surroundings for sets in teachers],
        )
        self._learned_at, self._changed = stamp, False
        for sets in self._sets.values():
            sets.embedded = None

    def similarities(
        self, keys: Sequence[int], descriptions: Array, lost: Collection[int] = (), stamp: float = 0.0
    ) -> Similarities:
        """The targets that are `lost` at this stamp may need more than usual."""
        points, rows = self._metric.embed(descriptions).T, []
        for key in keys:
            sets = self._sets[key]
            rows.append([(part @ points).max(0, initial=-1) for part in self._embedded(sets)])
        found = self._scaled(np.array(rows))
        found[:, 0] -= np.array([self._strictness(key, stamp) if key in lost else 0 for key in keys])[:, None]
        return Similarities(*found.swapaxes(0, 1))

    def _strictness(self, key: int, stamp: float) -> float:
        """How much more similarity than usual a lost target needs, since it had hardly changed.

        With few sets the metric tells little but objects from background, so any stranger has some.
        """
        sets = self._sets[key]
        if (watched := sets.joined_at - sets.started_at) <= 0:
            return 0.0
        views = self._embedded(sets)[0]
        spread = (1 - views @ views.T).sum() / (len(views) * (len(views) - 1))
        change = TOLERANCE * spread * (stamp - sets.started_at) / watched
        return max(float(self._scaled(1 - change)) - LEAST_TOLERANCE, 0.0)

    def _is_stranger(self, key: int, copies: Array, stamp: float) -> bool:
        """One view of a neighbour or a cover would make the set recognise that from then on."""
        sets = self._sets[key]
        if stamp - sets.joined_at >= min(PROBATION, sets.joined_at - sets.started_at):
            return False
        return bool(self.similarities([key], copies).views.max() < 0)

    def _embedded(self, sets: Sets) -> tuple[Array, Array, Array]:
        if sets.embedded is None:
            groups = sets.views[:, 0], sets.surroundings, sets.false_peaks
            views, surroundings, peaks = map(self._metric.embed, groups)
            alike = self._scaled((peaks @ views.T).max(1)) > 0
            sets.embedded = views, np.concatenate([surroundings, peaks[~alike]]), peaks[alike]
        return sets.embedded

    def _scaled(self, cosines: Array) -> Array:
        return (cosines - self._recipe.neutral) / self._recipe.unit
