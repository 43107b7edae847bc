"""One message of a detector: the objects in it, and what it does to the tracks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from ..estimation import existence
from ..estimation.detector import DetectorModel
from ..estimation.kalman import Gaussian
from ..estimation.measurements import box_covariance, with_detection
from ..estimation.state import VELOCITY, started
from ..geometry.boxes import Array, area, clip, intersection, overlap
from ..objects import Detection
from .classes import voted
from .occlusion import LIKELY
from .tracks import TRACKS, boxes_of, joined, mark_clear, rows_of, set_state, state_of

SAME_OBJECT = 0.7  # overlap; a rider and a bicycle have less
PART = 1.4  # log-odds that a box loses by lying within a better one
ASTRAY_OVERLAP = 0.3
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
    edge_variances: Array
    pinned: bool

    def __getitem__(self, rows: Array) -> "Objects":
        columns = (
            self.boxes[rows],
            self.labels[rows],
            self.scores[rows],
            self.log_odds[rows],
            self.votes[rows],
            self.edge_variances[rows],
        )
        return Objects(*columns, self.pinned)

    @property
    def states(self) -> Gaussian:
        """Of tracks that know nothing but these boxes."""
        return started(self.boxes, box_covariance(self.edge_variances))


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
    exact = np.full(boxes.shape, PINNED_VARIANCE)
    objects = Objects(boxes, labels, scores, log_odds, votes, exact, pinned)[np.array(leaders, int)]
    if pinned:
        return objects
    # Detectors often add a box on a part of what they have found.
    within = intersection(objects.boxes[:, None], objects.boxes) / area(objects.boxes)[:, None]
    log_odds = objects.log_odds - PART * np.tril(within, -1).max(1, initial=0)
    variances = detector.edge_variances(objects.labels, objects.boxes, expit(log_odds))
    return replace(objects, log_odds=log_odds, edge_variances=variances)


def new_tracks(objects: Objects, first_id: int, stamp: float) -> Array:
    tracks = np.zeros(len(objects.boxes), TRACKS)
    tracks["id"] = first_id + np.arange(len(tracks))
    set_state(tracks, objects.states)
    tracks["log_odds"], tracks["presence"] = existence.first_log_odds(objects.log_odds), -np.inf
    tracks["label"], tracks["votes"], tracks["pinned"] = objects.labels, objects.votes, objects.pinned
    for event in ("born_at", "seen_at", "followed_at"):
        tracks[event] = stamp
    _mark_detected(tracks, objects, stamp)
    return tracks


def _mark_detected(tracks: Array, objects: Objects, stamp: float) -> None:
    tracks["seen"], tracks["last_detected"], tracks["last_score"] = True, objects.boxes, objects.scores
    tracks["course"], tracks["detected_log_odds"] = tracks["mean"][:, VELOCITY], tracks["log_odds"]
    tracks["missed_messages"] = tracks["miss_surprise"] = 0
    tracks["detected_at"] = tracks["judged_at"] = stamp
    mark_clear(tracks, stamp)
    tracks["last_plain"] = boxes_of(tracks)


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
        tracks["log_odds"][rows], tracks["miss_surprise"][rows] = existence.after_miss(
            tracks["log_odds"][rows],
            tracks["miss_surprise"][rows],
            self.recall[found],
            tracks["presence"][rows],
            seconds,
        )
        tracks["judged_at"][rows] = self.stamp
        tracks["missed_messages"][rows] += 1

        rows, found = rows_of(tracks, self.detected)
        if len(rows):
            tracks[rows] = self._detect(tracks[rows], self.objects[found])
        return joined(tracks, self.born) if len(self.born) else tracks

    def _detect(self, tracks: Array, objects: Objects) -> Array:
        size, seconds = np.array(self.size), self.stamp - tracks["detected_at"]
        # A doubted track that is far from its detection had been on something else, so it starts again.
        astray = overlap(clip(boxes_of(tracks), self.size), objects.boxes) < ASTRAY_OVERLAP
        astray &= tracks["existence"] < LIKELY
        set_state(
            tracks,
            with_detection(state_of(tracks), objects.boxes, objects.edge_variances, size, tracks["seen"]),
        )
        if astray.any():
            set_state(tracks, objects[astray].states, astray)
            tracks["velocity"][astray], tracks["log_odds"][astray] = 0, tracks["detected_log_odds"][astray]
        tracks["pinned"] |= objects.pinned
        log_odds = existence.after_detection(tracks["log_odds"], objects.log_odds, seconds)
        tracks["log_odds"] = np.where(tracks["pinned"], existence.SUREST, log_odds)
        for track, votes, waited in zip(tracks, objects.votes, seconds.tolist(), strict=True):
            track["label"], track["votes"] = voted(track["label"], track["votes"], votes, waited)
        _mark_detected(tracks, objects, self.stamp)
        return tracks
