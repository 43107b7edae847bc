"""One message of a detector: the objects in it, and what it does to the tracks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..estimation import existence
from ..estimation.detector import DetectorModel
from ..estimation.measurements import box_covariance, edge_variances, with_detection
from ..estimation.state import started
from ..geometry.boxes import Array, area, intersection, overlap
from ..objects import Detection
from .classes import voted
from .tracks import TRACKS, joined, rows_of, set_state, state_of

SAME_OBJECT = 0.7  # overlap; a rider and a bicycle have less
PART = 1.4  # log-odds that a box loses by lying within a better one
PINNED_VARIANCE = 0.01  # square pixels


@dataclass(frozen=True)
class Objects:
    """A row for each object, the likeliest first."""

    boxes: Array
    labels: Array
    scores: Array
    log_odds: Array
    """That each is real."""
    votes: Array
    pinned: bool

    def __getitem__(self, rows: Array) -> "Objects":
        columns = (
            self.boxes[rows],
            self.labels[rows],
            self.scores[rows],
            self.log_odds[rows],
            self.votes[rows],
        )
        return Objects(*columns, self.pinned)

    @property
    def edge_variances(self) -> Array:
        if self.pinned:
            return np.full(self.boxes.shape, PINNED_VARIANCE)
        return edge_variances(self.boxes, expit(self.log_odds))


def objects_in(detections: Sequence[Detection], detector: DetectorModel, *, pinned: bool) -> Objects:
    """Boxes on one object become one, whatever their classes, and each of them votes."""
    boxes = np.array([detection.box for detection in detections]).reshape(-1, 4)
    labels = np.array([detection.label for detection in detections], object)
    scores = np.array([detection.score for detection in detections], float)
    log_odds = np.full(len(boxes), existence.SUREST) if pinned else detector.truth_log_odds(labels, scores)
    same, chances = overlap(boxes[:, None], boxes) > SAME_OBJECT, expit(log_odds).tolist()
    votes, leaders, free = np.empty(len(boxes), object), [], np.ones(len(boxes), bool)
    for leader in np.lexsort((-log_odds, -scores)).tolist():
        if free[leader]:
            members = np.flatnonzero(same[leader] & free).tolist()
            free[members] = False
            votes[leader] = {
                labels[row]: chances[row] for row in sorted(members, key=chances.__getitem__) if labels[row]
            }
            leaders.append(leader)
    objects = Objects(boxes, labels, scores, log_odds, votes, pinned)[np.array(leaders, int)]
    # Detectors often add a box on a part of what they have found.
    within = intersection(objects.boxes[:, None], objects.boxes) / area(objects.boxes)[:, None]
    objects.log_odds[:] -= (not pinned) * PART * np.tril(within, -1).max(1, initial=0)
    return objects


def new_tracks(objects: Objects, first_id: int, stamp: float) -> Array:
    tracks = np.zeros(len(objects.boxes), TRACKS)
    tracks["id"] = first_id + np.arange(len(tracks))
    set_state(tracks, started(objects.boxes, box_covariance(objects.edge_variances)))
    tracks["log_odds"], tracks["last_score"] = existence.first_log_odds(objects.log_odds), objects.scores
    tracks["label"], tracks["votes"], tracks["pinned"], tracks["seen"] = (
        objects.labels,
        objects.votes,
        objects.pinned,
        True,
    )
    for event in ("born_at", "seen_at", "detected_at", "judged_at", "followed_at"):
        tracks[event] = stamp
    return tracks


@dataclass(frozen=True)
class ScanUpdate:
    """The outcome of association, which is applied again if the filter is run again over its frame."""

    stamp: float
    size: tuple[int, int]
    detected: Array
    """Track ids, row for row with `objects`."""
    objects: Objects
    missed: Array
    """Track ids, row for row with `recall`."""
    recall: Array
    born: Array

    def __call__(self, tracks: Array) -> Array:
        rows, found = rows_of(tracks, self.missed)
        seconds = self.stamp - tracks["judged_at"][rows]
        tracks["log_odds"][rows], tracks["miss_weight"][rows] = existence.after_miss(
            tracks["log_odds"][rows],
            tracks["miss_weight"][rows],
            self.recall[found],
            tracks["similarity"][rows],
            seconds,
        )
        tracks["judged_at"][rows] = self.stamp
        tracks["misses"][rows] += 1

        rows, found = rows_of(tracks, self.detected)
        if len(rows):
            tracks[rows] = self._detect(tracks[rows], self.objects[found])
        return joined(tracks, self.born) if len(self.born) else tracks

    def _detect(self, tracks: Array, objects: Objects) -> Array:
        size, seconds = np.array(self.size), self.stamp - tracks["detected_at"]
        set_state(
            tracks,
            with_detection(state_of(tracks), objects.boxes, objects.edge_variances, size, tracks["seen"]),
        )
        tracks["pinned"] |= objects.pinned
        log_odds = existence.after_detection(tracks["log_odds"], objects.log_odds, seconds)
        tracks["log_odds"] = np.where(tracks["pinned"], existence.SUREST, log_odds)
        for track, votes, waited in zip(tracks, objects.votes, seconds.tolist(), strict=True):
            track["label"], track["votes"] = voted(track["label"], track["votes"], votes, waited)
        tracks["seen"], tracks["last_score"] = True, objects.scores
        tracks["misses"] = tracks["miss_weight"] = 0
        tracks["detected_at"] = tracks["judged_at"] = self.stamp
        return tracks
