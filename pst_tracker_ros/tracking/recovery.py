"""The wide search: for targets that are missing, and for held ones that no longer look like themselves.

The correlation filter learns whatever it is on, so it cannot tell that it has slid onto an occluder. The
metric, which knows only the detected views, can.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..appearance.target import AppearanceModel, Match
from ..appearance.window import CELLS, WIDE_CELLS, Window
from ..geometry.boxes import Array, around, centre, overlap, placed, relative, visible_share
from .executor import Executor
from .frame import Frame
from .search import Search, search
from .tracks import boxes_of, is_reported, patches_of

SEARCH_EVERY = 0.06  # seconds
BACKING_OFF = 0.05  # more seconds between searches, for each second unseen
FADING = 0.72  # presence under which a held target is looked for at once
FADING_EVERY = 0.12
DOUBTFUL_SIMILARITY = 0.4
DOUBTFUL_EVERY = (0.4, 2.0)  # at first, and at most
SETTLING = 0.4  # more seconds between those searches, for each second in which nothing else was wrong
# What a find must show, and by how much it must beat the box that is held.
PRESENCE = 0.75
PRESENCE_MARGIN = 0.15
LEAST_PRESENCE = 0.62
SIMILARITY = 0.5
SIMILARITY_MARGIN = 0.18
COARSE_ALLOWANCE = 0.08  # by which the match in the wide window may fall short of all these
TAKEN_OVERLAP = 0.4
ZOOMS = (1, 1.4, 1, 0.7)  # tried in turn for a held target, whose size may be what is wrong


@dataclass
class _Schedule:
    searches: int = 0
    searched_at: float = -math.inf
    doubted_at: float = -math.inf


class WideSearch:
    def __init__(self, executor: Executor, models: Mapping[int, AppearanceModel], per_frame: int) -> None:
        self._executor, self._models, self._per_frame = executor, models, per_frame
        self._schedules: dict[int, _Schedule] = {}

    def __call__(
        self, tracks: Array, row_of: Mapping[int, int], held: Mapping[int, Search], taken: Array, frame: Frame
    ) -> dict[int, Search]:
        """Search for those in `row_of` that have waited longest, then look closely at the best place.

        `held` has the matches that confirmed a track, and `taken` marks the rows that are on something.
        """
        now = frame.stamp
        self._schedules = {key: self._schedules.get(key) or _Schedule() for key in self._models}
        for key, found in held.items():
            if found.match.presence < FADING or found.match.cues.similarity >= DOUBTFUL_SIMILARITY:
                self._schedules[key].doubted_at = now
        due = [key for key, row in row_of.items() if self._is_due(key, tracks[row], held.get(key), now)]
        if not due:
            return {}
        lost = ~is_reported(tracks)
        due.sort(key=lambda key: (lost[row_of[key]], key in held, self._schedules[key].searched_at))
        windows = {
            key: self._window(key, tracks[row_of[key], None], frame, key in held)
            for key in due[: self._per_frame]
        }
        closer = {}
        for key, found in search(self._executor, self._models, windows, frame.picture).items():
            others = boxes_of(tracks)[taken & (tracks["id"] != key)]
            is_free = not (overlap(others, found.patch) > TAKEN_OVERLAP).any()
            if is_free and _is_better(found.match, held.get(key), COARSE_ALLOWANCE):
                closer[key] = replace(found.window, box=found.patch, cells=CELLS)
        close = search(self._executor, self._models, closer, frame.picture)
        return {key: found for key, found in close.items() if _is_better(found.match, held.get(key), 0)}

    def _is_due(self, key: int, track: np.void, held: Search | None, now: float) -> bool:
        schedule = self._schedules[key]
        waited = now - schedule.searched_at
        if held is None:
            return track["seen"] or waited >= SEARCH_EVERY + BACKING_OFF * (now - track["seen_at"])
        if held.match.presence < FADING:
            return waited >= FADING_EVERY
        every = min(DOUBTFUL_EVERY[0] + SETTLING * (now - schedule.doubted_at), DOUBTFUL_EVERY[1])
        return held.match.cues.similarity < DOUBTFUL_SIMILARITY and waited >= every

    def _window(self, key: int, track: Array, frame: Frame, held: bool) -> Window:
        """In turn where it should be and where it was last seen."""
        schedule, box, patch = self._schedules[key], boxes_of(track)[0], patches_of(track)[0]
        schedule.searched_at, schedule.searches = frame.stamp, schedule.searches + 1
        if held:
            patch = around(centre(patch), patch[2:] * ZOOMS[schedule.searches % len(ZOOMS)])
        elif schedule.searches % 2 or not visible_share(box, frame.picture.size):
            patch = placed(relative(patch, box), track["last_seen"][0])
        return Window(patch, self._models[key].view.span, WIDE_CELLS)


def _is_better(match: Match, held: Search | None, allowance: float) -> bool:
    presence, similarity = (held.match.presence, held.match.cues.similarity) if held else (0, 0)
    stronger = match.presence + allowance > max(PRESENCE, presence + PRESENCE_MARGIN)
    liker = match.cues.similarity + allowance > max(SIMILARITY, similarity + SIMILARITY_MARGIN)
    return stronger or (liker and match.presence + allowance > LEAST_PRESENCE)
