"""Looks for targets in windows of one frame, and has the scene's metric choose among the places."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..appearance.gallery import Gallery
from ..appearance.models import Models
from ..appearance.presence import presence
from ..appearance.window import CELLS, Views, Windows, boxes_at
from ..geometry.boxes import Array, overlap
from .executor import Executor
from .frame import Frame
from .tracks import boxes_of, is_reported

MERIT = 3.0  # log-odds for each unit of a proposer's merit
NEIGHBOUR_OVERLAP = 0.1  # under which two boxes are on different things
RIVAL_MARGIN = 0.2  # similarity by which a rival may trail the target and still raise a doubt


class Reported(NamedTuple):
    """The reported tracks. A box might slide onto one, and any other target is lost."""

    ids: Array
    boxes: Array

    @classmethod
    def of(cls, tracks: Array) -> "Reported":
        shown = is_reported(tracks)
        return cls(tracks["id"][shown], boxes_of(tracks)[shown])


@dataclass(frozen=True)
class Matches:
    """The best place in each of a batch of windows."""

    ids: Array
    views: Views
    """Their poses are the chosen boxes."""
    patches: Array
    """Those boxes, in the picture."""
    cues: Array
    """Rows of `Cues`."""
    presence: Array
    """The log-odds that each is on its target."""
    places: Array
    """Windows × places × description, for all that were proposed."""
    apart: Array
    """Marks the places that lie apart from the best, and so are false peaks."""


Lessons = list[tuple[Matches, Array]]
"""Batches of matches, each with a mask of those that the models may learn from."""


class Searcher:
    def __init__(self, executor: Executor, models: Models, gallery: Gallery) -> None:
        self._executor, self._models, self._gallery = executor, models, gallery

    def __call__(
        self,
        ids: Array,
        boxes: Array,
        cells: Array | int,
        frame: Frame,
        reported: Reported,
        flowed: Array | bool = False,
    ) -> list[Matches]:
        """In windows of so many cells round these boxes. A track has no match if its search failed.

        Flow has followed the targets `flowed` into their windows, so they have not jumped to a look-alike.
        """
        models, sizes, looks = self._models, np.full(len(ids), cells), []
        slots, followed = models.slots(ids), np.full(len(ids), flowed)

        def begin(rows: Array) -> tuple[Array, Callable[[], Views | None]]:
            windows = Windows(boxes[rows], models["span"][slots[rows]], int(sizes[rows[0]]))
            contexts = models["context"][slots[rows]] if windows.cells < CELLS else None
            return rows, self._executor.look(frame.picture, windows, contexts)

        # The backbone goes on with the later batches while the earlier ones are scored.
        for size in sorted(set(sizes.tolist())):
            looks += self._executor.run(ids, (sizes == size).nonzero()[0], begin)

        def score(rows: Array, views: Views, part: Array) -> Matches:
            rows, views = rows[part], views if len(part) == len(views) else views[part]
            return self._matches(ids[rows], boxes[rows], views, reported, followed[rows], frame.stamp)

        return [
            matches
            for rows, look in looks
            if (views := look())
            for matches in self._executor.run(ids[rows], np.arange(len(rows)), partial(score, rows, views))
        ]

    def _matches(
        self, ids: Array, boxes: Array, views: Views, reported: Reported, flowed: Array, stamp: float
    ) -> Matches:
        models = self._models
        owners, poses, strengths, fits, merits, descriptions = models.propose(models.slots(ids), views)
        patches = boxes_at(poses, boxes[owners])
        identity = self._identity(ids[owners], descriptions, patches, reported, flowed[owners], stamp)
        cues = np.array([strengths, fits, *identity]).T
        log_odds = presence(cues)

        # Windows × places, with the last of a window's places repeated to fill its row.
        counts = np.bincount(owners)[:, None]
        ranks = np.arange(counts.max())
        places = counts.cumsum(0) - counts + np.minimum(ranks, counts - 1)
        best = places[:, 0] + (log_odds + MERIT * merits)[places].argmax(1)
        apart = (ranks < counts) & (overlap(patches[places], patches[best, None]) < NEIGHBOUR_OVERLAP)
        chosen = views.posed(poses[best]), patches[best], cues[best], log_odds[best]
        return Matches(ids, *chosen, descriptions[places], apart)

    def _identity(
        self, ids: Array, descriptions: Array, patches: Array, reported: Reported, flowed: Array, stamp: float
    ) -> tuple[Array, Array, Array]:
        """The scene metric's three cues, for places that were proposed for the tracks `ids`."""
        gallery, own = self._gallery, ids[:, None] == reported.ids
        slots, points = gallery.slots(ids), gallery.metric.embed(descriptions)[:, None]
        similarity, rival, look_alike = gallery.similarities(slots, points)
        if (lost := ~own.any(1)).any():
            # The look-alikes' too, or the target itself would seem more like them than like its own set.
            strictness = gallery.strictness(slots, stamp) * lost
            similarity, look_alike = similarity - strictness, look_alike - strictness
        rival = np.where(flowed, rival, np.maximum(rival, look_alike))
        # Where a box is like nothing, its rivals are no evidence either.
        lead = np.maximum(rival - np.maximum(similarity - RIVAL_MARGIN, 0), 0)
        if not own.all():
            near = (overlap(patches[:, None], reported.boxes) > NEIGHBOUR_OVERLAP) & ~own
            places, others = (near & gallery.has(reported.ids)).nonzero()
            to_others = gallery.similarities(gallery.slots(reported.ids[others]), points[places]).views
            np.maximum.at(lead, places, to_others - similarity[places])
        return similarity, rival, lead
