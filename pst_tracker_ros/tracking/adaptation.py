"""What the models and the sets learn from a frame's matches, between detections."""

import math

import numpy as np

from ..appearance.gallery import Gallery
from ..appearance.models import Models
from ..appearance.window import WIDE_CELLS
from ..geometry.boxes import Array, overlap
from .executor import Executor
from .frame import Frame
from .occlusion import crowded_share, hidden_share, occluders
from .search import NEIGHBOUR_OVERLAP, Lessons, Matches, Reported, Searcher
from .tracks import boxes_of

# The presence, in log-odds, of a match that is learned from. The sets ask for more, since they have to
# notice when the correlation filter has learned the wrong thing.
ADAPT = -0.5
JOIN = 1.2

CLEAR = 0.25  # share of a box that another may cover
ADAPT_EVERY = 0.12  # seconds, and twice that while the target is unchanged
LEAST_ADAPTED, TURNS = 4, 8  # a frame has room for so many targets, or one in so many
UNCHANGED = 0.9  # strength
JOIN_EVERY = 0.15  # seconds
SURVEY_EVERY, SURVEYS = 2.0, 8  # seconds for each target, and the most that such a time has room for


def turns(models: Models, tracks: Array, eligible: Array, now: float) -> Array:
    """Marks those of the `eligible` tracks that are to learn from their match on this frame."""
    rows, chosen = eligible.nonzero()[0], np.zeros(len(tracks), bool)
    slots = models.slots(tracks["id"][rows])
    every = ADAPT_EVERY * (1 + (models["strength"][slots] > UNCHANGED))
    # A new filter has seen one view, so it learns from more of the first frames.
    due = now - models["adapted_at"][slots] >= np.minimum(every, (now - tracks["born_at"][rows]) / 3)
    if len(tracks) > 1 and due.any():
        due &= hidden_share(boxes_of(tracks)[rows], occluders(tracks)) <= CLEAR
    # A turn counts even if its match is too weak to learn from, or weak targets would take every turn.
    rows, slots = rows[due], slots[due]
    first = models["tried_at"][slots].argsort(kind="stable")[: max(LEAST_ADAPTED, len(due) // TURNS)]
    chosen[rows[first]], models["tried_at"][slots[first]] = True, now
    return chosen


class Adapter:
    def __init__(self, executor: Executor, models: Models, gallery: Gallery, search: Searcher) -> None:
        self._executor, self._models, self._gallery, self._search = executor, models, gallery, search
        self._surveyed_at = -math.inf

    def __call__(self, tracks: Array, lessons: Lessons, frame: Frame, *, surveying: bool) -> None:
        surveying &= not 0 <= frame.stamp - self._surveyed_at < SURVEY_EVERY / SURVEYS
        for matches, usable in lessons:
            if len(rows := (usable & (matches.presence >= ADAPT)).nonzero()[0]):
                sure = rows[matches.presence[rows] > JOIN]
                self._adapt_models(matches, rows, frame.stamp)
                self._add_to_sets(matches, sure, tracks, frame.stamp)
                waited = frame.stamp - self._models["surveyed_at"][self._models.slots(matches.ids[sure])]
                if surveying and waited.max(initial=0) > SURVEY_EVERY:
                    row, surveying = sure[waited.argmax()], False
                    self._survey(matches.ids[row], matches.patches[row], tracks, frame)

    def _adapt_models(self, matches: Matches, rows: Array, now: float) -> None:
        models, ids, views = self._models, matches.ids[rows], matches.views
        slots = models.slots(ids)
        models["adapted_at"][slots] = now
        self._executor.run(
            ids, np.arange(len(ids)), lambda part: models.adapt(slots[part], views[rows[part]])
        )

    def _add_to_sets(self, matches: Matches, rows: Array, tracks: Array, now: float) -> None:
        gallery, ids = self._gallery, matches.ids[rows]
        slots = gallery.slots(ids)
        gallery.add_false_peaks(slots, matches.places[rows], matches.apart[rows])
        joining = now - gallery["joined_at"][slots] >= JOIN_EVERY
        if len(tracks) > 1:
            joining &= crowded_share(tracks)[tracks["id"].searchsorted(ids)] < CLEAR
        if joining.any():
            gallery.add_views(
                ids[joining], matches.views[rows[joining]], now, np.zeros(joining.sum(), bool), detected=False
            )

    def _survey(self, identity: int, patch: Array, tracks: Array, frame: Frame) -> None:
        """Meets a target's look-alikes while it is plain which one it is, for the time when it is not."""
        ids, reported = np.array([identity]), Reported.of(tracks)
        self._models["surveyed_at"][self._models.slots(ids)] = self._surveyed_at = frame.stamp
        for wide in self._search(ids, patch[None], WIDE_CELLS, frame, reported):
            if overlap(wide.patches[0], patch) > NEIGHBOUR_OVERLAP:
                self._gallery.add_false_peaks(self._gallery.slots(ids), wide.places, wide.apart)
