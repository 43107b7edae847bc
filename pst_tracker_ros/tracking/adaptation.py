"""What the models and the sets learn from a frame's matches, between detections."""

import math
from collections.abc import Mapping
from dataclasses import replace

from ..appearance.gallery import Gallery
from ..appearance.target import AppearanceModel
from ..appearance.window import WIDE_CELLS
from ..geometry.boxes import Array, overlap
from .executor import Executor
from .frame import Frame
from .occlusion import crowded_share, hidden_share, occluders
from .search import NEIGHBOUR_OVERLAP, Match, Searcher
from .tracks import boxes_of, is_reported

# The presence, in log-odds, of a match that is learned from. The sets ask for more, since they have to
# notice when the correlation filter has learned the wrong thing.
ADAPT = -0.5
JOIN = 1.2

CLEAR = 0.25  # share of a box that another may cover
ADAPT_EVERY = 0.12  # seconds, and twice that while the target is unchanged
UNCHANGED = 0.9  # strength
JOIN_EVERY = 0.15  # seconds
SURVEY_EVERY = 2.0


class Adapter:
    def __init__(
        self,
        executor: Executor,
        models: Mapping[int, AppearanceModel],
        gallery: Gallery,
        search: Searcher,
        surveys: int,
    ) -> None:
        self._executor, self._models, self._gallery, self._search = executor, models, gallery, search
        self._surveys = surveys
        self._surveyed_at: dict[int, float] = {}

    def __call__(self, tracks: Array, matches: Mapping[int, Match], frame: Frame) -> None:
        """`matches` are those that confirmed a track."""
        if not matches:
            return
        now, gallery, due, sure = frame.stamp, self._gallery, {}, {}
        ages, hidden = now - tracks["born_at"], hidden_share(boxes_of(tracks), occluders(tracks))
        for key, age, covered, crowded in zip(
            tracks["id"].tolist(), ages, hidden, crowded_share(tracks), strict=True
        ):
            match = matches.get(key)
            if not match or match.presence < ADAPT or covered > CLEAR:
                continue
            if match.presence > JOIN:
                sure[key] = match
            # A new filter has seen one view, so it learns from more of the first frames.
            every = min(ADAPT_EVERY * (2 if match.cues.strength > UNCHANGED else 1), age / 3)
            if now - self._models[key].adapted_at < every:
                continue
            due[key], self._models[key].adapted_at = match.view, now
            if key in sure:
                gallery.add_false_peaks(key, match.false_peaks)
                if crowded < CLEAR and now - gallery[key].joined_at >= JOIN_EVERY:
                    gallery.add_view(key, match.view, now, detected=False)
        self._executor.each(due, lambda key, view: self._models[key].adapt(view))
        self._survey(sure, tracks, frame)

    def _survey(self, sure: Mapping[int, Match], tracks: Array, frame: Frame) -> None:
        """Meets a target's look-alikes while it is plain which one it is, for the time when it is not."""
        last = self._surveyed_at = {key: self._surveyed_at.get(key, -math.inf) for key in self._models}
        due = sorted((key for key in sure if frame.stamp - last[key] > SURVEY_EVERY), key=last.__getitem__)
        windows = {
            key: replace(sure[key].window, box=sure[key].patch, cells=WIDE_CELLS)
            for key in due[: self._surveys]
        }
        for key, match in self._search(windows, frame, tracks[is_reported(tracks)]).items():
            last[key] = frame.stamp
            if overlap(match.patch, sure[key].patch) > NEIGHBOUR_OVERLAP:
                self._gallery.add_false_peaks(key, match.false_peaks)
