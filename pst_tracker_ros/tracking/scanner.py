"""Turns one message of a detector into an update of the tracks, and learns the detector from it."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from scipy.special import expit

from ..appearance.target import AppearanceModel
from ..appearance.window import Window, target_cells
from ..estimation.detector import DetectorModel
from ..geometry.boxes import Array, clip, visible_share
from ..limits import MAX_TRACKS
from ..objects import Detection, Report
from .association import associate
from .clock import SAME_STAMP
from .executor import Executor
from .frame import Frame
from .scan import ScanUpdate, new_tracks, objects_in
from .tracks import CUT, boxes_of, is_reported

MOST_DESCRIBED = 6  # detections that go through the backbone for one message


class Scanner:
    def __init__(self, executor: Executor, models: Mapping[int, AppearanceModel], report: Report) -> None:
        self._executor, self._models, self._report = executor, models, report
        self._detector = DetectorModel()
        self._last_id = 0

    def __call__(
        self,
        tracks: Array,
        detections: Sequence[Detection],
        frame: Frame,
        start_score: float,
        *,
        pinned: bool,
    ) -> ScanUpdate:
        size, objects = frame.picture.size, objects_in(detections, self._detector, pinned=pinned)
        similarities = partial(self._similarities, tracks, clip(objects.boxes, size), frame)
        rows, columns = associate(tracks, objects, size, similarities)
        alive = ~np.isin(tracks["id"][rows], list(self._executor.failed))
        rows, columns = rows[alive], columns[alive]
        detected, unmatched = np.zeros(len(tracks), bool), np.ones(len(objects.boxes), bool)
        detected[rows], unmatched[columns] = True, False

        # Seeing nothing in a picture that shows nothing is no miss.
        judged = ~tracks["pinned"] & (not pinned and not frame.fault)
        missed, heights = judged & ~detected, clip(boxes_of(tracks), size)[:, 3].clip(1)
        recall = self._detector.recall(tracks["label"][missed], heights[missed])
        taught = judged[rows]
        found, real = tracks[rows[taught]], expit(objects.log_odds[columns[taught]])
        self._detector.learn_recall(found["label"], heights[rows[taught]], found["misses"], real)
        in_view = judged & (visible_share(boxes_of(tracks), size) >= CUT)
        self._learn_scores(tracks[in_view], detected[in_view], set(objects.labels), frame.stamp)

        starting = np.flatnonzero(unmatched & (pinned | (objects.scores >= start_score)))
        room = max(MAX_TRACKS - np.count_nonzero(is_reported(tracks)), 0)
        for box in objects.boxes[starting[room:]].tolist():
            self._report(
                "too_many_tracks", f"the box {tuple(box)} starts no track: there are {MAX_TRACKS} already"
            )
        born = new_tracks(objects[starting[:room]], self._last_id + 1, frame.stamp)
        self._last_id += len(born)
        ids = tracks["id"]
        return ScanUpdate(frame.stamp, size, ids[rows], objects[columns], ids[missed], recall, born)

    def _learn_scores(self, tracks: Array, detected: Array, labels: set[str], stamp: float) -> None:
        # A message with no box of a class may be another detector's.
        spoken_of = detected | np.array([label in labels for label in tracks["label"]], bool)
        trial = spoken_of & (tracks["misses"] == 0) & (tracks["detected_at"] < stamp - SAME_STAMP)
        tried = tracks[trial]
        self._detector.learn_scores(
            tried["label"], tried["last_score"], detected[trial], stamp - tried["detected_at"]
        )

    def _similarities(self, tracks: Array, boxes: Array, frame: Frame, doubtful: Array) -> Array:
        """How much each detection looks like each track, for the doubtful pairs. The largest go first."""
        similarities, ids = np.full(doubtful.shape, math.nan), tracks["id"].tolist()
        doubtful = doubtful & np.array([key in self._models for key in ids])[:, None] & (not frame.blank)
        columns = sorted(np.flatnonzero(doubtful.any(0)).tolist(), key=lambda column: -boxes[column, 3])
        windows = {
            column: Window(boxes[column], target_cells(boxes[column])) for column in columns[:MOST_DESCRIBED]
        }
        views = self._executor.views(frame.picture, windows)

        def compare(key: int, row: int) -> None:
            for column, view in views.items():
                if doubtful[row, column]:
                    similarities[row, column] = self._models[key].similarity(view)

        self._executor.each({ids[row]: row for row in np.flatnonzero(doubtful.any(1)).tolist()}, compare)
        return similarities
