"""A robust affine motion for each of a stack of point sets: a consensus, and then weighted least squares."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array

FEWEST_POINTS = 6
HYPOTHESES = 20  # if a third of the points agree, one pair of them is among these nine times in ten
AGREEMENT = 1.2  # pixels within which a point moves with the rest
OUTLIER = 2.0  # square pixels
RIGIDITY = 50.0  # holds the fit to a plain change of scale wherever the points lie along one line
LEAST_VARIANCE = 1e-4  # of a point's place, in square pixels
SHARPEST = 20.0  # contrast over mismatch, past which a point's place is known no better

_PRIOR = np.diag([RIGIDITY, RIGIDITY, 1e-3])
_AS_COMPLEX = np.array([1, 1j])


class Fit(NamedTuple):
    """Sets × 2, across and down, but for the count."""

    stretch: Array
    shift: Array
    variance: Array
    """Of the stretch."""
    agreeing: Array


def fit_motion(starts: Array, ends: Array, sharpness: Array, good: Array, preferred: Array) -> Fit:
    """The first three are sets × 2 × points. The consensus is of the `preferred` points if enough are `good`.

    A point counts on an axis as far as it has an edge across that axis and kept its look. Paintwork
    and glass have neither, and what they reflect moves in its own way.
    """
    voters = good & (preferred | ((good & preferred).sum(1, keepdims=True) < FEWEST_POINTS))
    before, after = (_AS_COMPLEX @ np.array([starts, ends])).astype(np.complex64)
    model = _consensus(before, after, voters)
    design = np.concatenate([starts, np.ones_like(starts[:, :1])], 1)
    misses = ends - model @ design
    inliers = (good & ((misses * misses).sum(1) < AGREEMENT**2))[:, None]
    agreeing = inliers.sum(2, keepdims=True)
    trust = good[:, None] / (1 / (sharpness + 1e-3) + 1 / SHARPEST)
    trust *= agreeing / ((trust * inliers).sum(2, keepdims=True) + 1e-9)
    weights, points = trust * inliers, design.swapaxes(1, 2)[:, None]
    for again in (True, False):
        weighted = weights[:, :, None] * design[:, None]
        inverse = np.linalg.inv(weighted @ points + _PRIOR)
        change = (inverse @ (weighted @ misses[..., None]))[..., 0]
        model += change
        misses -= change @ design
        squares = misses * misses
        freedom = np.maximum(weights.sum((1, 2), keepdims=True) - 6, 2)
        variance = (squares * weights).sum((1, 2), keepdims=True) / freedom + LEAST_VARIANCE
        if again:
            spread = 1 + (squares * trust).sum(1, keepdims=True) / (2 * variance)
            weights = trust * ((squares.sum(1, keepdims=True) < OUTLIER) / spread)
    of_stretch = variance[:, 0] * inverse[:, (0, 1), (0, 1), (0, 1)]
    return Fit(model.diagonal(0, 1, 2), model[..., 2], of_stretch, agreeing[:, 0, 0])


def _consensus(starts: Array, ends: Array, voters: Array) -> Array:
    """Sets × 2 × 3: of the similarities through two voters, the one that misses the others least (MSAC)."""
    sets = np.arange(len(voters))
    ranks = _pairs(voters.shape[1])[voters.sum(1)].swapaxes(0, 1)
    pairs = (~voters).argsort(kind="stable")[sets[:, None], ranks]
    (first, second), (first_end, second_end) = starts[sets[:, None], pairs], ends[sets[:, None], pairs]
    turn = (second_end - first_end) / (second - first)
    shift = first_end - turn * first
    misses = turn[..., None] * starts[:, None] + (shift[..., None] - ends[:, None])
    costs = np.minimum(misses.real**2 + misses.imag**2, AGREEMENT**2)
    best = (costs @ voters[..., None].astype(np.float32))[..., 0].argmin(1)
    turn = turn[sets, best]
    columns = np.array([turn, 1j * turn, shift[sets, best]]).T
    return np.array([columns.real, columns.imag], float).swapaxes(0, 1)


@cache
def _pairs(most: int) -> Array:
    """For each number of voters, 2 × hypotheses: the ranks of two different ones."""
    counts = np.maximum(np.arange(most + 1), 2)[:, None]
    first = (np.arange(HYPOTHESES) * counts) // HYPOTHESES
    apart = 1 + (np.random.default_rng(0).permutation(HYPOTHESES) * (counts - 1)) // HYPOTHESES
    return np.stack([first, (first + apart) % counts], 1)
