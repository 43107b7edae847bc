"""Matches detections to tracks, by the likelihood ratio of each pair against the box being something new."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import log_expit

from ..estimation.detector import DetectorModel
from ..estimation.kalman import diagonals
from ..estimation.measurements import edge_covariance
from ..geometry.boxes import Array, area, centre, clip, corners, overlap
from .frame import Frame
from .scan import SAME_OBJECT, Objects
from .tracks import boxes_of, is_reported, state_of

DEGREES = 4  # of freedom of the Student-t errors, since a partly hidden target's box is far off

# Log-likelihood ratios:
GATE = 4.0  # of a perfect match, where each edge is uncertain by a box's size
OTHER_CLASS = -4.0  # of a class that the track has never had
LOST = -2.0  # for a track that is not reported
ASTRAY = -4.5  # for a target that is not where its track is
SIMILARITY_WEIGHT = 8.0  # for each unit of the scene metric's similarity
CLOSE_CALL = 6.0  # that appearance is asked to decide
SENIORITY = 4.0  # of a long-detected track over one that has only begun, and may be its second box

NEUTRAL_SIMILARITY = -0.1  # under 0, since a detector's box is less exact than a match
# The doubt in the place and size of a target that is astray, at first and for each second.
ASTRAY_STD = (0.15, 0.15, 0.2, 0.1)  # sizes across and down, and logarithms of width and height
ASTRAY_WANDER = (0.7, 0.28, 0.1, 0.05)
COURSE_KEPT = 0.7  # share of its last detected velocity, to within half of that


def associate(
    tracks: Array,
    objects: Objects,
    frame: Frame,
    detector: DetectorModel,
    similarities: Callable[[Array], Array],
) -> tuple[Array, Array]:
    """The rows of the tracks that were detected, and those of their detections.

    `similarities` is given the pairs that are in doubt, and returns NaN for those that it has not compared.
    """
    if not len(tracks) or not len(objects.boxes):
        return np.zeros(0, int), np.zeros(0, int)
    boxes, detected = clip(boxes_of(tracks), frame.picture.size), clip(objects.boxes, frame.picture.size)
    ratios = _position_ratios(tracks, boxes, detected, detector)
    ratios += (log_expit(tracks["log_odds"]) + LOST * ~is_reported(tracks))[:, None]
    other_class = _other_class(tracks, objects)
    ratios = np.logaddexp(ratios, _astray_ratios(tracks, detected, frame.stamp)) + OTHER_CLASS * other_class
    # A box of another class beside a track is another object, and so is a target that a user chose.
    must_coincide = other_class | (objects.pinned & tracks["seen"][:, None])
    ratios[must_coincide & (overlap(boxes[:, None], detected) < SAME_OBJECT)] = -np.inf
    evidence = similarities(_in_doubt(ratios, tracks["seen"])) - NEUTRAL_SIMILARITY
    ratios += SIMILARITY_WEIGHT * np.nan_to_num(evidence).clip(-1, 1)
    seniority = -SENIORITY * np.expm1(tracks["born_at"] - tracks["detected_at"])[:, None]
    rows, columns = linear_sum_assignment(np.where(ratios > 0, ratios + seniority, 0), maximize=True)
    matched = ratios[rows, columns] > 0
    return rows[matched], columns[matched]


def _in_doubt(ratios: Array, seen: Array) -> Array:
    """All that are possible, but for a track that the pixels hold and a box that plainly is its own."""
    settled = (ratios > CLOSE_CALL) & seen[:, None]
    for axis in (0, 1):
        close = ratios > ratios.max(axis, keepdims=True) - CLOSE_CALL
        settled &= close & (close.sum(axis, keepdims=True) == 1)
    return (ratios > -CLOSE_CALL) & ~settled.any(0) & ~settled.any(1, keepdims=True)


def _position_ratios(tracks: Array, boxes: Array, detected: Array, detector: DetectorModel) -> Array:
    """New boxes are taken to be equally likely at any place and size, counted in their own sizes."""
    spread = edge_covariance(state_of(tracks))
    diagonals(spread)[:] += detector.edge_variances(tracks["label"], boxes, np.full(len(boxes), 0.5))
    misses = corners(detected) - corners(boxes)[:, None]
    distances = ((misses @ np.linalg.inv(spread)) * misses).sum(-1)
    volume = np.linalg.slogdet(spread)[1][:, None] / 2 - 2 * np.log(area(detected))
    return np.where(area(boxes)[:, None] > 0, _student(distances) - volume, -np.inf)


def _astray_ratios(tracks: Array, detected: Array, stamp: float) -> Array:
    """If the track has lost its target, that is somewhere round where its last detection was heading."""
    seconds, last = np.maximum(stamp - tracks["detected_at"], 0)[:, None], tracks["last_detected"]
    size = np.sqrt(area(last))[:, None]
    travel, std = COURSE_KEPT * tracks["course"] * seconds / size, ASTRAY_STD + seconds * ASTRAY_WANDER
    std[:, :2] += np.abs(travel) / 2
    shifts = (centre(detected) - centre(last)[:, None]) / size[:, None] - travel[:, None]
    misses = np.concatenate([shifts, np.log(detected[:, 2:] / last[:, None, 2:])], -1)
    prior = ASTRAY + log_expit(tracks["detected_log_odds"]) + np.log1p(-tracks["existence"])
    return _student(((misses / std[:, None]) ** 2).sum(-1)) + (prior - np.log(std.prod(1)))[:, None]


def _student(squared_distances: Array) -> Array:
    return GATE - (DEGREES + 4) / 2 * np.log1p(squared_distances / DEGREES)


def _other_class(tracks: Array, objects: Objects) -> Array:
    names = {name: index for index, name in enumerate({name for votes in objects.votes for name in votes})}
    ours, theirs = np.zeros((len(tracks), len(names) + 1)), np.zeros((len(objects.votes), len(names) + 1))
    for table, all_votes in ((ours, tracks["votes"]), (theirs, objects.votes)):
        for row, votes in zip(table, all_votes, strict=True):
            row[[names.get(name, -1) for name in votes] or slice(None)] = 1  # no class fits any
    return np.equal(ours @ theirs.T, 0)
