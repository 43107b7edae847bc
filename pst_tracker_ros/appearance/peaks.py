"""The peaks of a stack of responses."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array
from .colours import FINENESS
from .window import CELLS

PRIOR = 0.3  # the share of its height that a peak far from the middle loses
PRIOR_SPREAD = 0.6  # of the way to the edge of the usual window, or of a wider one
APART = 3 * FINENESS // 2  # samples, within which a lesser peak is a part of a greater


class Peaks(NamedTuple):
    """In the order of their responses, and for each of those the best first."""

    owners: Array
    at: Array
    """The index in the flattened stack."""
    offsets: Array
    """From the middle of the window, in cells across and down."""
    merits: Array
    """Their heights, less for being far from the middle."""


def peaks(responses: Array, most: int, least_share: float) -> Peaks:
    """The best peak of each, and those with at least this share of its merit."""
    count, side, _ = responses.shape
    left, starts = responses * _prior(side), np.arange(count) * side**2
    at, merits = np.empty((count, most), int), np.empty((count, most))
    for rank in range(most):
        best = left.reshape(count, -1).argmax(1)
        at[:, rank] = starts + best
        merits[:, rank] = left.take(at[:, rank])
        if rank + 1 < most:
            down, across = _near(side)[np.array(np.divmod(best, side))]
            left[down[..., None] & across[:, None]] = -1
    kept = merits > least_share * np.abs(merits[:, :1])
    kept[:, 0] = True
    at, steps = at[kept], np.array([1, side])
    places = at[:, None] // steps % side
    # A parabola through three samples gives the rest, but not on the window's edge.
    lines = at[:, None] + np.array([-1, 0, 1])[:, None, None] * (steps * (places % (side - 1) > 0))
    before, here, after = responses.take(lines)
    vertices = (after - before) / np.maximum(4 * here - 2 * (before + after), 1e-9)
    offsets = places + np.minimum(np.maximum(vertices, -1), 1) - (side - 1) / 2
    return Peaks(at // side**2, at, offsets / FINENESS, merits[kept])


@cache
def _prior(side: int) -> Array:
    spread = PRIOR_SPREAD * max(side - 1, (CELLS - 1) * FINENESS)
    near = np.exp(-0.5 * ((2 * np.arange(side) - side + 1) / spread) ** 2)
    return (1 - PRIOR + PRIOR * np.outer(near, near)).astype(np.float32)


@cache
def _near(side: int) -> Array:
    return np.abs(np.arange(side)[:, None] - np.arange(side)) <= APART
