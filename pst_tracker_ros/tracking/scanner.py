"""Turns one message of a detector into an update of the tracks, and learns the detector from it."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.special import expit

from ..appearance.description import COPIES, described
from ..appearance.gallery import Gallery
from ..appearance.window import TIGHT_CELLS, Windows, target_cells
from ..estimation.detector import DetectorModel
from ..estimation.kalman import diagonals
from ..estimation.measurements import edge_covariance
from ..geometry.boxes import Array, clip, corners, visible_share
from ..limits import MAX_TRACKS
from ..objects import Detection, Report
from .association import associate
from .clock import SAME_STAMP
from .executor import Executor
from .frame import Frame
from .occlusion import hidden_share
from .scan import Objects, ScanUpdate, new_tracks, objects_in
from .tracks import CUT, boxes_of, is_reported, state_of

MOST_DESCRIBED = 32  # detections that go through the backbone for one message


class Scanner:
    def __init__(self, executor: Executor, gallery: Gallery, report: Report) -> None:
        self._executor, self._gallery, self._report = executor, gallery, report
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
        rows, columns = associate(tracks, objects, frame, self._detector, similarities)
        alive = ~np.isin(tracks["id"][rows], list(self._executor.failed))
        rows, columns = rows[alive], columns[alive]
        detected, unmatched = np.zeros(len(tracks), bool), np.ones(len(objects.boxes), bool)
        detected[rows], unmatched[columns] = True, False

        # Seeing nothing in a picture that shows nothing is no miss, and a second verdict on one is no news.
        last_verdict = np.where(detected, tracks["detected_at"], tracks["judged_at"])
        judged = (
            ~tracks["pinned"] & (last_verdict < frame.stamp - SAME_STAMP) & (not pinned and not frame.fault)
        )
        ids, missed = tracks["id"], judged & ~detected
        recall = self._recall(tracks[missed], objects, size)
        self._learn_from_found(tracks[rows[judged[rows]]], objects[columns[judged[rows]]], size)
        in_view = judged & (visible_share(boxes_of(tracks), size) >= CUT)
        self._learn_scores(tracks[in_view], detected[in_view], set(objects.labels), frame.stamp)

        starting = objects[unmatched & (pinned | (objects.scores >= start_score))]
        born = self._started(starting, MAX_TRACKS - int(is_reported(tracks).sum()), frame.stamp)
        return ScanUpdate(frame.stamp, size, ids[rows], objects[columns], ids[missed], recall, born)

    def _started(self, objects: Objects, room: int, stamp: float) -> Array:
        admitted = np.arange(len(objects.boxes)) < room
        for box in objects.boxes[~admitted].tolist():
            self._report(
                "too_many_tracks", f"the box {tuple(box)} starts no track: there are {MAX_TRACKS} already"
            )
        born = new_tracks(objects[admitted], self._last_id + 1, stamp)
        self._last_id += len(born)
        return born

    def _recall(self, tracks: Array, objects: Objects, size: tuple[int, int]) -> Array:
        """The chance that each would have been detected. A detector sees past some cover, but not all."""
        boxes = boxes_of(tracks)
        hidden = hidden_share(boxes, objects.boxes[objects.log_odds > 0])
        return self._detector.recall(tracks["label"], clip(boxes, size)[:, 3].clip(1)) * (1 - hidden**2)

    def _learn_from_found(self, tracks: Array, objects: Objects, size: tuple[int, int]) -> None:
        """They are row for row."""
        boxes = boxes_of(tracks)
        heights = clip(boxes, size)[:, 3].clip(1)
        self._detector.learn_recall(
            tracks["label"], heights, tracks["missed_messages"], expit(objects.log_odds)
        )
        whole = tracks["seen"] & np.isclose(visible_share(boxes, size), 1)
        self._detector.learn_edges(
            objects.labels[whole],
            corners(objects.boxes[whole]) - corners(boxes[whole]),
            diagonals(edge_covariance(state_of(tracks[whole]))),
            objects.edge_variances[whole],
        )

    def _learn_scores(self, tracks: Array, detected: Array, labels: set[str], stamp: float) -> None:
        # A message with no box of a class may be another detector's.
        spoken_of = detected | np.array([label in labels for label in tracks["label"]], bool)
        trial = spoken_of & (tracks["missed_messages"] == 0)
        tried = tracks[trial]
        self._detector.learn_scores(
            tried["label"], tried["last_score"], detected[trial], stamp - tried["detected_at"]
        )

    def _similarities(self, tracks: Array, boxes: Array, frame: Frame, doubtful: Array) -> Array:
        """Of each detection to each track's set, for the doubtful pairs. The largest boxes go first."""
        similarities = np.full(doubtful.shape, math.nan)
        gallery = self._gallery
        doubtful = doubtful & (gallery.has(tracks["id"]) & (not frame.blank))[:, None]
        columns = np.flatnonzero(doubtful.any(0))
        columns = columns[(-boxes[columns, 3]).argsort(kind="stable")[:MOST_DESCRIBED]]
        if not len(columns):
            return similarities
        windows = Windows(boxes[columns], target_cells(boxes[columns]), TIGHT_CELLS)
        if views := self._executor.look(frame.picture, windows)():
            points = gallery.metric.embed(described(views, np.arange(len(columns)), COPIES))
            rows, compared = doubtful[:, columns].nonzero()
            slots = gallery.slots(tracks["id"][rows])
            strictness = gallery.strictness(slots, frame.stamp) * ~is_reported(tracks)[rows]
            found = gallery.similarities(slots, points[compared]).views
            similarities[rows, columns[compared]] = found - strictness
        return similarities
