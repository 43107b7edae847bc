"""Which boxes of one frame lie on which."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..geometry.boxes import Array, area, intersection, overlap
from ..objects import Detection, Track
from ..recordings.labels import Label
from .scores import Comparison

SUBMITTED_SCORE = 0.5  # a benchmark takes a track as a claim, so only the likely ones are entered


def boxes_of(items: Sequence[Label | Track | Detection]) -> Array:
    return np.array([item.box for item in items], float).reshape(-1, 4)


def match(truth: Array, reported: Array, least_overlap: float = 0.5) -> Mapping[int, int]:
    """One to one, from rows of `truth` to rows of `reported`."""
    overlaps = overlap(truth[:, None], reported[None])
    overlaps[~(overlaps >= least_overlap)] = 0  # a detector's box may be NaN
    pairs = zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)
    return {row: column for row, column in pairs if overlaps[row, column]}


def mostly_inside(boxes: Array, regions: Array) -> Array:
    return intersection(boxes[:, None], regions[None]).max(axis=1, initial=0) > area(boxes) / 2


def compare(
    frame: int, stamp: float, truth: Array, reported: Array, faults: str = "{} missed, {} false"
) -> Comparison:
    """A frame's error is its count of boxes with no partner."""
    hits = len(match(truth, reported))
    missed, false = len(truth) - hits, len(reported) - hits
    return Comparison(frame, stamp, truth, reported, missed + false, faults.format(missed, false))
