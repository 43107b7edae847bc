"""Matches detections to tracks, by the likelihood ratio of each pair against the box being something new."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import log_expit

from ..estimation.kalman import diagonals
from ..estimation.measurements import edge_covariance, edge_variances
from ..geometry.boxes import Array, area, clip, corners, overlap
from .scan import SAME_OBJECT, Objects
from .tracks import boxes_of, is_reported, state_of

DEGREES = 4  # of freedom of the Student-t errors, since a partly hidden target's box is far off
GATE = 4.0  # log-likelihood ratio of a perfect match, where each edge is uncertain by a box's size
OTHER_CLASS = -4.0  # log-likelihood ratio of a class that the track has never had
LOST = -2.0  # log-likelihood ratio for a track that is not reported
SIMILARITY_WEIGHT = 6.0  # log-likelihood ratio for each unit of similarity
NEUTRAL_SIMILARITY = 0.35
CLOSE_CALL = 4.0  # log-likelihood ratio that appearance may make up for


def associate(
    tracks: Array, objects: Objects, size: tuple[int, int], similarities: Callable[[Array], Array]
) -> tuple[Array, Array]:
    """The rows of the tracks that were detected, and those of their detections.

    `similarities` is given the pairs that position leaves in doubt, of tracks that the pixels do not hold.
    It returns NaN for the rest.
    """
    if not len(tracks) or not len(objects.boxes):
        return np.zeros(0, int), np.zeros(0, int)
    other_class, overlaps = (
        _other_class(tracks, objects),
        overlap(clip(boxes_of(tracks), size)[:, None], clip(objects.boxes, size)),
    )
    ratios = _position_ratios(tracks, objects, size) + OTHER_CLASS * other_class
    ratios += (log_expit(tracks["log_odds"]) + LOST * ~is_reported(tracks))[:, None]
    # A box of another class beside a track is another object, and so is a target that a user chose.
    must_coincide = other_class | (objects.pinned & tracks["seen"][:, None])
    ratios[must_coincide & (overlaps < SAME_OBJECT)] = -np.inf
    doubtful = ~tracks["seen"][:, None] & (ratios > -CLOSE_CALL)
    ratios += SIMILARITY_WEIGHT * np.nan_to_num(similarities(doubtful) - NEUTRAL_SIMILARITY)
    rows, columns = linear_sum_assignment(np.maximum(ratios, 0), maximize=True)
    matched = ratios[rows, columns] > 0
    return rows[matched], columns[matched]


def _position_ratios(tracks: Array, objects: Objects, size: tuple[int, int]) -> Array:
    """New boxes are taken to be equally likely at any place and size, counted in their own sizes."""
    boxes, detected = clip(boxes_of(tracks), size), clip(objects.boxes, size)
    spread = edge_covariance(state_of(tracks))
    diagonals(spread)[:] += edge_variances(boxes, np.full(len(boxes), 0.5))
    misses = corners(detected) - corners(boxes)[:, None]
    distances = ((misses @ np.linalg.inv(spread)) * misses).sum(-1)
    volume = np.linalg.slogdet(spread)[1][:, None] / 2 - 2 * np.log(detected[:, 2:].prod(1))
    ratios = GATE - volume - (DEGREES + 4) / 2 * np.log1p(distances / DEGREES)
    return np.where(area(boxes)[:, None] > 0, ratios, -np.inf)


def _other_class(tracks: Array, objects: Objects) -> Array:
    names = {name: index for index, name in enumerate({name for votes in objects.votes for name in votes})}
    ours, theirs = np.zeros((len(tracks), len(names) + 1)), np.zeros((len(objects.votes), len(names) + 1))
    for table, all_votes in ((ours, tracks["votes"]), (theirs, objects.votes)):
        for row, votes in zip(table, all_votes, strict=True):
            row[[names.get(name, -1) for name in votes] or slice(None)] = 1  # no class fits any
    return np.equal(ours @ theirs.T, 0)
