"""Matches detections to targets by position, size, class and learned appearance."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..appearance.window import Window, target_cells
from ..geometry.boxes import Array, centre, clip, overlap
from ..objects import Detection
from .crew import Crew
from .history import Frame
from .target import Target

LEAST_OVERLAP = 0.25
LOW_SCORE_OVERLAP = 0.45
OTHER_CLASS_OVERLAP = 0.7  # detectors waver between such classes as car and truck
OTHER_CLASS_COST = 0.3
LOST_COST = 0.35
REACH = 0.7  # box sizes by which an unsure target may be off
REACH_GROWTH = 1.0  # and how many more for each second unseen
SIZE_RATIO = 1.6
LIKENESS_WEIGHT = 1.0
NEUTRAL_LIKENESS = 0.35
RECOGNISED = 0.4
MOST_DESCRIBED = 6  # detections that go through the backbone for one message


def match(
    targets: Sequence[Target],
    detections: Sequence[Detection],
    frame: Frame,
    start_score: float,
    crew: Crew,
    *,
    pinned: bool,
) -> dict[int, Target]:
    """The target for each detection that has one. Confident detections choose first."""
    if not targets or not detections:
        return {}
    size = frame.picture.size
    footprints = [target.footprint(frame.stamp) for target in targets]
    held = clip(np.array([footprint.box for footprint in footprints]), size)[:, None]
    seen = clip(np.array([detection.box for detection in detections]), size)
    confident = np.array([detection.score >= start_score for detection in detections])
    unsure = np.array([not footprint.held for footprint in footprints])[:, None]
    lost = np.array([target.state == "lost" for target in targets])[:, None]
    other_class = _other_class(
        [target.label for target in targets], [detection.label for detection in detections]
    )

    overlaps = overlap(held, seen)
    least = np.where(other_class, OTHER_CLASS_OVERLAP, np.where(confident, LEAST_OVERLAP, LOW_SCORE_OVERLAP))
    overlapping = (overlaps >= least) & (confident | ~lost)
    unseen = np.array([max(frame.stamp - target.held_at, 0) for target in targets])[:, None]
    offsets = (centre(held) - centre(seen)) / np.sqrt(seen[:, 2:] * seen[:, 2:].mean(1, keepdims=True))
    nearness = 1 - np.hypot(offsets[..., 0], offsets[..., 1]) / (REACH + REACH_GROWTH * np.minimum(unseen, 2))
    like_size = np.abs(np.log(np.maximum(held[..., 3], 1e-3) / seen[:, 3])) < np.log(SIZE_RATIO)
    within_reach = unsure & confident & ~other_class & like_size & (nearness > 0) & ~overlapping

    doubtful = _contested(overlapping) | within_reach | (overlapping & lost)
    likeness = _likeness(targets, seen, doubtful, frame, crew)
    alive = np.array([target not in crew.failed for target in targets])[:, None]
    allowed = overlapping | (within_reach & (likeness > RECOGNISED))
    worth = 0.5 + overlaps + 0.2 * np.maximum(nearness, 0) + LIKENESS_WEIGHT * (likeness - NEUTRAL_LIKENESS)
    worth = np.maximum(worth - OTHER_CLASS_COST * other_class - LOST_COST * lost, 0.01) * (allowed & alive)

    if pinned:  # a new target beside a known one is a new target
        worth *= (overlaps >= OTHER_CLASS_OVERLAP) | (unsure & (likeness > RECOGNISED))

    matches: dict[int, Target] = {}
    for turn in (confident, ~confident):
        for row, column in zip(*linear_sum_assignment(worth * turn, maximize=True), strict=True):
            if turn[column] and worth[row, column] > 0:
                matches[int(column)] = targets[row]
                worth[row] = 0
    return matches


def _other_class(first: Sequence[str], second: Sequence[str]) -> Array:
    codes = {label: code for code, label in enumerate(dict.fromkeys(["", *first, *second]))}
    rows, columns = (
        np.array([codes[label] for label in first])[:, None],
        np.array([codes[label] for label in second]),
    )
    return (rows != columns) & (rows > 0) & (columns > 0)


def _contested(allowed: Array) -> Array:
    return allowed & ((allowed.sum(0) > 1) | (allowed.sum(1, keepdims=True) > 1))


def _likeness(targets: Sequence[Target], boxes: Array, doubtful: Array, frame: Frame, crew: Crew) -> Array:
    """How much each detection looks like each target, where position leaves doubt. The largest go first."""
    likeness = np.full(doubtful.shape, NEUTRAL_LIKENESS)
    doubtful = (
        doubtful & np.array([target.look is not None for target in targets])[:, None] & (frame.fault is None)
    )
    columns = sorted(np.flatnonzero(doubtful.any(0)), key=lambda column: -boxes[column, 3])
    windows = {c: Window(boxes[c], target_cells(boxes[c])) for c in columns[:MOST_DESCRIBED]}
    views = {column: crew.view(frame.picture, window) for column, window in windows.items()}

    def compare(target: Target, row: int) -> None:
        assert target.look
        for column, view in views.items():
            if doubtful[row, column]:
                likeness[row, column] = target.look.likeness(view)

    crew.each({targets[row]: row for row in np.flatnonzero(doubtful.any(1)).tolist()}, compare)
    return likeness
