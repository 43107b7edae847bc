"""The wide search: for targets that are missing, and for those whose match leaves a doubt."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..appearance.target import AppearanceModel
from ..appearance.window import CELLS, WIDE_CELLS, Window
from ..geometry.boxes import Array, area, around, centre, overlap, placed, relative, visible_share
from .frame import Frame
from .search import Match, Searcher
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


@dataclass
class _Schedule:
    doubted_at: float
    searches: int = 0
    searched_at: float = -math.inf


class WideSearch:
    def __init__(self, search: Searcher, models: Mapping[int, AppearanceModel], per_frame: int) -> None:
        self._search, self._models, self._per_frame = search, models, per_frame
        self._schedules: dict[int, _Schedule] = {}

    def __call__(
        self, tracks: Array, sought: Array, held: Mapping[int, Match], taken: Array, frame: Frame
    ) -> dict[int, Match]:
        """Search for the `sought` rows that have waited longest, then look closely at the best place.

        `held` has the matches that confirmed a track, and `taken` marks the rows that are on something.
        """
        if not (due := self._due(tracks, sought, held, frame.stamp)):
            return {}
        windows = {key: self._window(key, track, frame, key in held) for key, track in due.items()}
        closer, needed, neighbours = {}, {}, tracks[is_reported(tracks)]
        for key, match in self._search(windows, frame, neighbours).items():
            needed[key] = _needed(due[key], match, held.get(key), frame.stamp)
            others = boxes_of(tracks)[taken & (tracks["id"] != key)]
            is_free = not (overlap(others, match.patch) > TAKEN_OVERLAP).any()
            if is_free and match.presence > needed[key] - COARSE:
                closer[key] = replace(match.window, box=match.patch, cells=CELLS)
        close = self._search(closer, frame, neighbours)
        return {key: match for key, match in close.items() if match.presence > needed[key]}

    def _due(self, tracks: Array, sought: Array, held: Mapping[int, Match], now: float) -> dict[int, Array]:
        """A table of one row for each. The reported go before the lost, and the missing before the held."""
        doubted = {
            key: row
            for row, key in enumerate(tracks["id"].tolist())
            if sought[row] and (key not in held or held[key].presence < SURE)
        }
        schedules = self._schedules = {key: self._schedules.get(key) or _Schedule(now) for key in doubted}
        due = [
            key
            for key, schedule in schedules.items()
            if now - schedule.searched_at >= SEARCH_EVERY + BACKING_OFF * (now - schedule.doubted_at)
        ]
        lost = ~is_reported(tracks)
        due.sort(key=lambda key: (lost[doubted[key]], key in held, schedules[key].searched_at))
        return {key: tracks[doubted[key], None] for key in due[: self._per_frame]}

    def _window(self, key: int, track: Array, frame: Frame, held: bool) -> Window:
        """In turn where it should be and where it was last plain, and ever further round those two."""
        schedule, box, patch = self._schedules[key], boxes_of(track)[0], patches_of(track)[0]
        turn, middle = schedule.searches, centre(patch)
        if not held:
            if turn % 2 or not visible_share(box, frame.picture.size):
                patch = placed(relative(patch, box), track["last_plain"][0])
            reach = min(ROAMING * (frame.stamp - schedule.doubted_at), FURTHEST) * (turn // 2 % 3) / 2
            way = math.cos(GOLDEN_ANGLE * turn), math.sin(GOLDEN_ANGLE * turn) / 2  # most motion is across
            middle = (centre(patch) + reach * patch[2:] * way).clip(0, frame.picture.size)
        schedule.searched_at, schedule.searches = frame.stamp, turn + 1
        return Window(around(middle, patch[2:]), self._models[key].view.span, WIDE_CELLS)


def _needed(track: Array, find: Match, held: Match | None, now: float) -> float:
    """The presence for a find. Its distance is from where the target should be or was last plain."""
    ways = centre(np.concatenate([boxes_of(track), track["last_plain"]])) - centre(find.patch)
    distance = float(np.hypot(*ways.T).min() / np.sqrt(area(find.patch)))
    seconds = LEAST_SECONDS + now - float(track["seen_at"][0])
    least = max(FOUND, held.presence + MARGIN) if held else FOUND
    return least + distance * (PER_SPEED / seconds + PER_LEAD * find.cues.lead)
