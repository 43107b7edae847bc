"""The sets of all tracks, the metric that is learned from them, and how near a point is to each set."""

import math
from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array
from .description import COPIES, described
from .kernels import squared_lengths
from .scene import MetricRecipe, SceneMetric
from .table import Table
from .window import Views

# The bounds on one track's sets.
MOST_VIEWS = 8
RINGS = 2  # of surroundings: whatever comes to cover the target is there before it does
MOST_FALSE_PEAKS = 12  # what else a search for the target has found
MOST_TEACHERS = 32  # tracks, those with the newest views, that the metric is learned from
RELEARN_EVERY = 0.5  # seconds for one track, and the root of their number times that for more
PROBATION = 2.0  # seconds without a new view, after which the target itself is taken to have changed
TOLERANCE = 8.0  # times as fast as its views had been changing, which a lost target may
LEAST_TOLERANCE = 0.1  # of similarity, for a target that has not changed at all
PAIRS = 16  # compared at once, since each takes a copy of its track's sets

_RING = 0.75 * np.array([(x, y, 0, 0) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
"""The poses round a target."""
_POSES = np.concatenate([COPIES, _RING])

# The places of a track's members. That of one view is always free, for the next.
VIEWS = slice(0, MOST_VIEWS + 1)
SURROUNDINGS = slice(VIEWS.stop, VIEWS.stop + RINGS * len(_RING))
FALSE_PEAKS = slice(SURROUNDINGS.stop, SURROUNDINGS.stop + MOST_FALSE_PEAKS)
# What a place holds.
FREE, VIEW, RIVAL, LOOK_ALIKE = range(4)
_GROUPS = np.array([[VIEW], [RIVAL], [LOOK_ALIKE]])


class Similarities(NamedTuple):
    """For each pair of a track and a point, to the nearest member of each of the track's sets.

    They are cosines, scaled to be about 1 for the same object and under 0 for another.
    """

    views: Array
    rivals: Array
    """The surroundings, and the false peaks that are unlike the target."""
    look_alikes: Array
    """The other false peaks."""


class Gallery(Table):
    """A track keeps its sets while it is lost, and when its appearance model is replaced."""

    def __init__(self, recipe: MetricRecipe, length: int) -> None:
        super().__init__(
            [
                ("members", np.float32, (FALSE_PEAKS.stop, length)),  # as descriptions
                ("points", np.float32, (FALSE_PEAKS.stop, length)),  # and in the present metric
                ("kinds", np.int8, FALSE_PEAKS.stop),
                ("copies", np.float32, (VIEWS.stop, len(COPIES), length)),  # of each view
                ("turns", int, VIEWS.stop),  # in which the views joined
                ("detected_view", int),  # the place of the last, which is never dropped
                ("joined", int),  # how many views have
                ("met", int),  # and how many false peaks
                ("spread", float),  # the mean cosine distance between the views
                ("started_at", float),
                ("joined_at", float),
                ("provisional", bool),  # its one view was covered, and goes when another comes
            ]
        )
        self._recipe, self.metric = recipe, SceneMetric()
        self._learned_at, self._changed = -math.inf, False
        self._teachers = self._newcomers = 0

    def add_views(self, ids: Array, views: Views, stamp: float, covered: Array, *, detected: bool) -> None:
        """A `covered` view stands for a target only until there is a clear one."""
        new = self.add(ids[~self.has(ids)])  # first, since it may replace the columns
        self["provisional"][new] = True
        self._newcomers += len(new)
        slots = self.slots(ids)
        if (fresh := self["provisional"][slots]).any():
            again = slots[fresh]
            for field in ("kinds", "joined", "met", "detected_view"):
                self[field][again] = 0
            self["started_at"][again] = self["joined_at"][again] = stamp
            self["provisional"][again] = covered[fresh]
        if (wanted := fresh | ~covered).any():
            self._join(slots[wanted], views if wanted.all() else views[wanted], stamp, detected=detected)

    def _join(self, slots: Array, views: Views, stamp: float, *, detected: bool) -> None:
        members = described(views, np.arange(len(slots)), _POSES)
        points = self.metric.embed(members)
        # One view of a neighbour or a cover would make the set recognise that from then on.
        joined_at = self["joined_at"][slots]
        wary = stamp - joined_at < np.minimum(PROBATION, joined_at - self["started_at"][slots])
        if wary.any():
            known = ~wary | (self.similarities(slots, points[:, : len(COPIES)]).views >= 0)
            slots, members, points = slots[known], members[known], points[known]
        if not len(slots):
            return
        turns, places = self["joined"][slots], self["kinds"][slots, VIEWS].argmin(1)
        ring = SURROUNDINGS.start + (turns % RINGS)[:, None] * len(_RING) + np.arange(len(_RING))
        for field, rows in (("members", members), ("points", points)):
            self[field][slots, places], self[field][slots[:, None], ring] = rows[:, 0], rows[:, len(COPIES) :]
        self["kinds"][slots, places], self["kinds"][slots[:, None], ring] = VIEW, RIVAL
        self["copies"][slots, places], self["turns"][slots, places] = members[:, : len(COPIES)], turns
        self["joined"][slots], self["joined_at"][slots], self._changed = turns + 1, stamp, True
        if detected:
            self["detected_view"][slots] = places
        self._drop_redundant(slots[turns >= MOST_VIEWS])
        self._review(slots)

    def add_false_peaks(self, slots: Array, descriptions: Array, apart: Array) -> None:
        """`descriptions` is tracks × places × description, of which those `apart` are not the target."""
        if not apart.any():
            return
        met, owners = self["met"][slots, None] + apart.cumsum(1), slots[apart.nonzero()[0]]
        places, members = FALSE_PEAKS.start + met[apart] % MOST_FALSE_PEAKS, descriptions[apart]
        self["members"][owners, places], self["points"][owners, places] = members, self.metric.embed(members)
        self["kinds"][owners, places], self["met"][slots] = RIVAL, met[:, -1]
        self._review(slots[apart.any(1)])

    def learn(self, stamp: float) -> None:
        """At once if the targets are half as many again, and now and then for new views."""
        due = not 0 <= stamp - self._learned_at < RELEARN_EVERY * math.sqrt(self._teachers)
        grown = 2 * self._newcomers >= min(self._teachers, len(self))
        if not (self._changed and len(self) and (due or grown)):
            return
        slots = self.slots(self.ids)
        teachers = slots[(-self["joined_at"][slots]).argsort(kind="stable")[:MOST_TEACHERS]].tolist()
        held, members = self["kinds"] != FREE, self["members"]
        self.metric = self._recipe.learn(
            [self["copies"][slot, held[slot, VIEWS]].reshape(-1, members.shape[-1]) for slot in teachers],
            [members[slot, SURROUNDINGS][held[slot, SURROUNDINGS]] for slot in teachers],
        )
        self._learned_at, self._changed, self._teachers, self._newcomers = stamp, False, len(teachers), 0
        self["points"][held] = self.metric.embed(members[held])
        self._review(slots)

    def similarities(self, slots: Array, points: Array) -> Similarities:
        """`points` is pairs × copies × embedded description, and the nearest copy counts."""
        cosines = np.empty((len(slots), 1, FALSE_PEAKS.stop), np.float32)
        for first in range(0, len(slots), PAIRS):
            pairs = slice(first, first + PAIRS)
            cosines[pairs, 0] = (points[pairs] @ self["points"][slots[pairs]].swapaxes(1, 2)).max(1)
        nearest = np.where(self["kinds"][slots, None] == _GROUPS, cosines, -1).max(2)
        return Similarities(*self._scaled(nearest.astype(float)).T)

    def strictness(self, slots: Array, stamp: float) -> Array:
        """How much more similarity than usual lost targets need, since they had hardly changed.

        With few sets the metric tells little but objects from background, so any stranger has some.
        """
        started_at = self["started_at"][slots]
        watched = self["joined_at"][slots] - started_at
        change = TOLERANCE * self["spread"][slots] * (stamp - started_at) / np.maximum(watched, 1e-9)
        return np.maximum(self._scaled(1 - change) - LEAST_TOLERANCE, 0) * (watched > 0)

    def _drop_redundant(self, slots: Array) -> None:
        """The view goes that is most like a newer one."""
        views, turns = self["points"][slots, VIEWS], self["turns"][slots]
        tracked = np.arange(VIEWS.stop) != self["detected_view"][slots, None]
        newer = (turns[..., None] > turns[:, None]) & tracked[..., None] & tracked[:, None]
        places = np.where(newer, views @ views.swapaxes(1, 2), -np.inf).max(1).argmax(1)
        self["kinds"][slots, places] = FREE

    def _review(self, slots: Array) -> None:
        """Brings what follows from the points up to date."""
        kinds = self["kinds"][slots]
        held, peaks = kinds[:, VIEWS] != FREE, kinds[:, FALSE_PEAKS]
        views, count = self["points"][slots, VIEWS] * held[..., None], held.sum(1)
        pairs = np.maximum(count * (count - 1), 1)
        self["spread"][slots] = (count**2 - squared_lengths(views.sum(1))) / pairs
        alike = (self["points"][slots, FALSE_PEAKS] @ views.swapaxes(1, 2)).max(2) > self._recipe.neutral
        self["kinds"][slots, FALSE_PEAKS] = np.where(alike, LOOK_ALIKE, RIVAL) * (peaks != FREE)

    def _scaled(self, cosines: Array) -> Array:
        return (cosines - self._recipe.neutral) / self._recipe.unit
