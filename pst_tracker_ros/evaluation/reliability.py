"""What a planner gets from every reported track: who is missing, what is made up, and if the doubts hold."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..recordings.labels import Labels
from .classes import KITTI_ROAD_USERS
from .collision import SETTLING, CollisionErrors
from .many import Output
from .matching import boxes_of, match, mostly_inside
from .pairing import LabelledFrame
from .scores import Reliability
from .truth import KITTI_MIN_HEIGHT, distances_by_id, nearest_distance

_NEAR = 30.0  # metres
_TOO_NEAR = 3.0  # metres; here a label's error swamps the true time to collision
_SCORE_BINS = 5


def measure_reliability(frames: Sequence[LabelledFrame], labels: Labels, output: Output) -> Reliability:
    kitti = labels.format == "kitti"
    return Reliability(
        unreported=_counted(list(_unreported(frames, output, kitti)) if labels.has_ids else []),
        score_bins=_score_bins(frames, KITTI_MIN_HEIGHT if kitti else 0),
        ttc_within_2std=_counted(list(_within_two_deviations(frames, labels, output))),
    )


def _unreported(frames: Sequence[LabelledFrame], output: Output, kitti: bool) -> Iterator[bool]:
    """An object counts from its first detection on, since no tracker can know of it before."""
    detected: set[int] = set()
    for frame in frames:
        detections = np.array(output.detections.get(frame.number, []), float).reshape(-1, 4)
        detected.update(frame.objects[place].id for place in match(boxes_of(frame.objects), detections))
        for place, row in enumerate(frame.objects):
            is_near = (nearest_distance(row) or 0) < _NEAR
            is_road_user = not kitti or row.label.lower() in KITTI_ROAD_USERS
            if row.id in detected and frame.in_view[place] and is_near and is_road_user:
                yield place not in frame.pairs


def _score_bins(frames: Sequence[LabelledFrame], min_height: float) -> list[list[float]]:
    bins = np.zeros((_SCORE_BINS, 3))
    for frame in frames:
        boxes, on_labels = boxes_of(frame.tracks), set(frame.pairs.values())
        excused = (boxes[:, 3] < min_height) | mostly_inside(boxes, boxes_of(frame.unlabelled))
        for place, track in enumerate(frame.tracks):
            if place in on_labels or not excused[place]:
                row = min(max(int(track.score * _SCORE_BINS), 0), _SCORE_BINS - 1)
                bins[row] += 1, place in on_labels, track.score
    return bins.tolist()


def _within_two_deviations(frames: Sequence[LabelledFrame], labels: Labels, output: Output) -> Iterator[bool]:
    true_rates = CollisionErrors(output.stamps).true_rates
    truth = {
        identity: true_rates({frame: metres for frame, metres in distances.items() if metres > _TOO_NEAR})
        for identity, distances in distances_by_id(labels.rows).items()
    }
    for frame in frames:
        for place, column in frame.pairs.items():
            track = frame.tracks[column]
            error = track.inverse_ttc - truth.get(frame.objects[place].id, {}).get(frame.number, math.nan)
            if (
                frame.in_view[place]
                and track.age >= SETTLING
                and not math.isnan(error + track.inverse_ttc_std)
            ):
                yield bool(abs(error) <= 2 * track.inverse_ttc_std)


def _counted(cases: Sequence[bool]) -> list[int]:
    return [sum(cases), len(cases)]
