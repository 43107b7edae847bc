"""The wide search: for targets that are missing, and for those whose match leaves a doubt."""

import math

import numpy as np

from ..appearance.models import Models
from ..appearance.presence import Cues
from ..appearance.window import CELLS, WIDE_CELLS
from ..geometry.boxes import Array, area, around, centre, overlap, placed, relative, visible_share
from .frame import Frame
from .search import Matches, Reported, Searcher
from .tracks import boxes_of, is_reported, patches_of

SEARCH_EVERY = 0.02  # seconds
BACKING_OFF = 0.02  # more seconds between searches, for each second of doubt
ROAMING, FURTHEST = 2.0, 4.0  # sizes a second by which the windows spread out, and sizes at most
TAKEN_OVERLAP = 0.4
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

# In log-odds of presence:
SURE = 1.0  # a target that is held with less is looked for
FOUND = -0.3  # what a find needs
MARGIN = 1.0  # by which it must beat the box that is held
PER_SPEED = 0.5  # more for each size a second that the target would have had to move
LEAST_SECONDS = 0.5  # which that move is allowed
PER_LEAD = 15.0  # and for each size and unit of lead, since only the place tells look-alikes apart
COARSE = 1.5  # by which the match in the wide window may fall short


class WideSearch:
    def __init__(self, search: Searcher, models: Models, per_frame: int) -> None:
        self._search, self._models, self._per_frame = search, models, per_frame
        self.searched_at = -math.inf

    def __call__(
        self, tracks: Array, sought: Array, held_with: Array, taken: Array, frame: Frame
    ) -> list[tuple[Matches, Array]]:
        """Search for the `sought` rows that have waited longest, then look closely at the best place.

        `held_with` is the presence of a match that confirmed a track, and `taken` marks the rows that are on
        something. Returns batches of matches, each with a mask of those that are finds.
        """
        rows = self._due(tracks, sought & (held_with < SURE), held_with > -np.inf, frame.stamp)
        if not len(rows):
            return []
        ids, boxes, self.searched_at = tracks["id"], boxes_of(tracks), frame.stamp
        windows = self._windows(tracks[rows], held_with[rows] > -np.inf, frame)
        reported, needed, finds = Reported.of(tracks), np.zeros(len(ids)), []
        for wide in self._search(ids[rows], windows, WIDE_CELLS, frame, reported):
            rows = ids.searchsorted(wide.ids)
            needed[rows] = _needed(tracks[rows], wide, held_with[rows], frame.stamp)
            others = taken & (wide.ids[:, None] != ids)
            free = ~(others & (overlap(wide.patches[:, None], boxes) > TAKEN_OVERLAP)).any(1)
            likely = free & (wide.presence > needed[rows] - COARSE)
            finds += self._search(wide.ids[likely], wide.patches[likely], CELLS, frame, reported)
        return [(close, close.presence > needed[ids.searchsorted(close.ids)]) for close in finds]

    def _due(self, tracks: Array, doubted: Array, held: Array, now: float) -> Array:
        """The rows. The reported go before the lost, and the missing before the held."""
        models, rows = self._models, doubted.nonzero()[0]
        slots = models.slots(tracks["id"][rows])
        new = slots[~models["doubted"][slots]]
        models["doubted"][:] = False
        if not len(rows):
            return rows
        models["doubted"][slots] = True
        models["doubted_at"][new], models["searched_at"][new], models["searches"][new] = now, -np.inf, 0
        searched_at = models["searched_at"][slots]
        due = now - searched_at >= SEARCH_EVERY + BACKING_OFF * (now - models["doubted_at"][slots])
        order = np.lexsort((searched_at, held[rows], ~is_reported(tracks)[rows]))
        return rows[order[due[order]][: self._per_frame]]

    def _windows(self, tracks: Array, held: Array, frame: Frame) -> Array:
        """In turn where each should be and where it was last plain, and ever further round those two."""
        models, size, boxes, patches = self._models, frame.picture.size, boxes_of(tracks), patches_of(tracks)
        slots = models.slots(tracks["id"])
        turns = models["searches"][slots]
        models["searched_at"][slots], models["searches"][slots] = frame.stamp, turns + 1
        back = (turns % 2 == 1) | (visible_share(boxes, size) == 0)
        starts = np.where(back[:, None], placed(relative(patches, boxes), tracks["last_plain"]), patches)
        furthest = np.minimum(ROAMING * (frame.stamp - models["doubted_at"][slots]), FURTHEST)
        reach, angles = furthest * (turns // 2 % 3) / 2, GOLDEN_ANGLE * turns
        ways = reach * [np.cos(angles), np.sin(angles) / 2]  # most motion is across
        middles = (centre(starts) + ways.T * starts[:, 2:]).clip(0, size)
        return np.where(held[:, None], patches, around(middles, starts[:, 2:]))


def _needed(tracks: Array, finds: Matches, held_with: Array, now: float) -> Array:
    """The presence for a find. Its distance is from where the target should be or was last plain."""
    ways = centre(np.array([boxes_of(tracks), tracks["last_plain"]])) - centre(finds.patches)
    distances = np.hypot(ways[..., 0], ways[..., 1]).min(0) / np.sqrt(area(finds.patches))
    seconds, lead = LEAST_SECONDS + now - tracks["seen_at"], Cues(*finds.cues.T).lead
    return np.maximum(FOUND, held_with + MARGIN) + distances * (PER_SPEED / seconds + PER_LEAD * lead)
