"""How a box moved between two pictures, from sparse optical flow."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from ..boxes import Array, around, centre
from ..picture import Picture

SIDE = 96  # of the two windows that are compared
TARGET = 52  # the target's size in them
GRID = 6
REACH = 0.38  # of the box's size, from its centre: the corners of a box are mostly background
PATCH = 9
BACK = 1
CAMBACK = 0
IRLS = 2
LEVELS = 2
AGREEMENT = 1.2  # window pixels within which a point moves with the rest
RIGIDITY = 200.0
FEWEST_POINTS = 6
RETURN_ERROR = 1.0  # window pixels by which a point followed there and back may miss its start


@dataclass(frozen=True)
class Flow:
    box: Array
    """The box in the later picture."""
    growth: float
    """The logarithm of the change of scale."""
    growth_std: float
    support: float
    """The share of points that moved together."""


def follow_points(before: Array, after: Array, points: Array, levels: int) -> tuple[Array, Array]:
    """Where the points went, and which of them can be followed back again."""
    rule = {
        "winSize": (PATCH, PATCH),
        "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02),
    }
    moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, None, maxLevel=levels, **rule)
    if not (BACK if levels == LEVELS and len(points) == GRID**2 else CAMBACK):
        return moved, found.ravel() > 0
    back, found_back, _ = cv2.calcOpticalFlowPyrLK(after, before, moved, None, maxLevel=levels, **rule)
    miss = back - points
    return moved, ((found & found_back).ravel() > 0) & (np.hypot(miss[:, 0], miss[:, 1]) < RETURN_ERROR)


@cache
def point_grid(count: int, reach: float) -> Array:
    span = np.linspace(-reach, reach, count)
    return np.stack(np.meshgrid(span, span), -1).reshape(-1, 2)


def follow_box(before: Picture, after: Picture, box: Array, expected: Array) -> Flow | None:
    """Follow `box` into the later picture, starting from where it is `expected`.

    Both windows show the target at the same size, so the flow measures only what the expectation
    missed, and fast growth does not bias it.
    """
    low, high = np.maximum(box[:2], 0), np.minimum(box[:2] + box[2:], before.size)
    seen = high - low
    if seen.min() < 2:
        return None
    middle = (low + high) / 2
    zoom = expected[2:] / box[2:]
    step = seen**0.6 * (seen[0] * seen[1]) ** 0.2 / TARGET
    expected_middle = centre(expected) + (middle - centre(box)) * zoom
    first = before.grey_window(middle, step, (SIDE, SIDE))
    second = after.grey_window(expected_middle, step * zoom, (SIDE, SIDE))
    starts = point_grid(GRID, REACH) * (seen / step)
    half = (SIDE - 1) / 2
    moved, good = follow_points(first, second, (starts + half).astype(np.float32), levels=LEVELS)
    ends = moved - half
    landed = expected_middle + ends * (step * zoom)
    good &= ((landed > 0) & (landed < after.size)).all(1)
    if np.count_nonzero(good) < FEWEST_POINTS:
        return None
    fit = _fit(starts[good], ends[good])
    if fit is None:
        return None
    linear, shift, stretch_std, agreeing = fit
    stretch = linear.diagonal()
    if stretch.min() < 0.7 or stretch.max() > 1.4:
        return None
    scale = stretch * zoom
    new_middle = expected_middle + shift * step * zoom
    new_box = around(new_middle + (centre(box) - middle) * scale, box[2:] * scale)
    return Flow(new_box, *_growth(np.log(scale), stretch_std), agreeing / len(starts))


def _fit(starts: Array, ends: Array) -> tuple[Array, Array, Array, int] | None:
    """A robust affine map, the standard deviation of its stretch on each axis, and how many points agree."""
    model, inliers = cv2.estimateAffinePartial2D(
        starts, ends, method=cv2.RANSAC, ransacReprojThreshold=AGREEMENT, maxIters=40, refineIters=0
    )
    if model is None or np.count_nonzero(inliers) < FEWEST_POINTS:
        return None
    design = np.ones((len(starts), 3))
    design[:, :2] = starts
    weights = inliers.astype(float)
    solution = model.T
    prior = np.diag([RIGIDITY, RIGIDITY, 1e-3])
    for _ in range(IRLS):
        # The prior keeps the similarity transform wherever the points lie along one line.
        inverse = np.linalg.inv(design.T @ (design * weights) + prior)
        solution = solution + inverse @ (design.T @ ((ends - design @ solution) * weights))
        errors = ((ends - design @ solution) ** 2).sum(1, keepdims=True)
        variance = float((errors * weights).sum() / max(2 * weights.sum() - 6, 2)) + 1e-4
        weights = (errors < 2.0) / (1 + errors / (2 * variance))
    return (
        solution[:2],
        solution[2],
        np.sqrt(variance * inverse.diagonal()[:2]),
        int(np.count_nonzero(weights)),
    )


def _growth(stretch: Array, std: Array) -> tuple[float, float]:
    """One change of scale from two. Turning changes a width but not a height, so where they differ, height wins."""
    surplus = max(float((stretch[0] - stretch[1]) ** 2 - std @ std), 0.0)
    across, down = 1 / (std[0] ** 2 + surplus), 1 / std[1] ** 2
    return float((stretch[0] * across + stretch[1] * down) / (across + down)), 1 / math.sqrt(across + down)
