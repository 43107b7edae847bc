"""How a box moved between two pictures, from sparse optical flow."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.boxes import Array, in_any
from ..geometry.picture import Picture

SIDE = 88  # of the two windows that are compared
TARGET = 54  # the target's size in them
SQUARING = 0.6  # how far the windows distort a long target towards a square
GRID = 6
REACH = 0.43  # of the box's size, from its centre: the corners of a box are mostly background
PATCH = 9
LEVELS = 2
AGREEMENT = 1.2  # window pixels within which a point moves with the rest
FEWEST_POINTS = 6
LEAST_SUPPORT = 0.2  # the share of points that must move together
FEWEST_VISIBLE = 12  # points that no cover hides
RIGIDITY = 50.0  # holds the fit to a plain change of scale wherever the points lie along one line
SENSOR_NOISE = 3.0  # grey levels
LEAST_VARIANCE = 1e-4  # of a point's place, in square window pixels
MOST_STRETCH = 1.4
SHARPEST = 20.0  # contrast over mismatch, past which a point's place is known no better
OUTLIER = 2.0  # square window pixels
_NO_BOXES = np.zeros((0, 4))


class Flow(NamedTuple):
    """How the pixels round one point moved. Each pair is across and down."""

    point: Array
    shift: Array
    stretch: Array
    """Its logarithm."""
    stretch_std: Array


def follow_points(before: Array, after: Array, points: Array) -> tuple[Array, Array, Array]:
    """Where the points went, which were found, and by how many grey levels their patches differ."""
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02)
    moved, found, differences = cv2.calcOpticalFlowPyrLK(
        before, after, points, None, winSize=(PATCH, PATCH), maxLevel=LEVELS, criteria=stop
    )
    differences[found == 0] = 0  # OpenCV leaves these unset
    return moved, found.ravel() > 0, differences


@cache
def point_grid(count: int, reach: float) -> Array:
    span = np.linspace(-reach, reach, count, dtype=np.float32)
    return np.stack(np.meshgrid(span, span), -1).reshape(-1, 2)


def follow_box(
    before: Picture, after: Picture, box: Array, expected: Array, covers: Array = _NO_BOXES
) -> Flow | None:
    """Follow `box` into the later picture, starting from where it is `expected`.

    Both windows show the target at the same size, so the flow measures only what the expectation
    missed, and fast growth does not bias it. What lies in the boxes `covers` is something else.
    """
    # Only the part that is in both pictures can be followed.
    zoom = expected[2:] / box[2:]
    origin = box[:2] - expected[:2] / zoom
    low = np.maximum(np.maximum(box[:2], origin), 0)
    high = np.minimum(np.minimum(box[:2] + box[2:], origin + after.size / zoom), before.size)
    seen = high - low
    width, height = seen.tolist()
    if min(width, height) < 2:
        return None
    middle = (low + high) / 2
    step = seen**SQUARING * ((width * height) ** ((1 - SQUARING) / 2) / TARGET)
    later_middle, later_step = expected[:2] + (middle - box[:2]) * zoom, step * zoom
    first = before.grey_window(middle, step, (SIDE, SIDE))
    second = after.grey_window(later_middle, later_step, (SIDE, SIDE))
    half = (SIDE - 1) / 2
    starts = point_grid(GRID, REACH) * (seen / step).astype(np.float32)
    points = starts + half
    moved, good, differences = follow_points(first, second, points)
    ends = moved - half
    landed = later_middle + ends * later_step
    inside = (landed > 0) & (landed < after.size)
    contrast = _contrast(first, points)
    good &= inside[:, 0] & inside[:, 1]
    if len(covers):
        visible = ~in_any(middle + starts * step, covers)
        good &= visible & (np.count_nonzero(visible) >= FEWEST_VISIBLE)
    # A patch that differs by more than a shift of one pixel would explain is not the same patch.
    good &= differences[:, 0] ** 2 < contrast[:, 0] + contrast[:, 1] + SENSOR_NOISE**2
    if np.count_nonzero(good) < FEWEST_POINTS:
        return None
    sharpness = contrast / (differences**2 + SENSOR_NOISE**2)
    fit = _fit(starts[good], ends[good], sharpness[good], _inner()[good])
    if fit is None:
        return None
    stretch, shift, variances, agreeing = fit
    support = agreeing / len(starts)
    if support < LEAST_SUPPORT or not all(
        1 / MOST_STRETCH < side < MOST_STRETCH for side in stretch.tolist()
    ):
        return None
    travel = later_middle + shift * later_step - middle
    return Flow(middle, travel, np.log(stretch * zoom), np.sqrt(variances))


def _contrast(window: Array, points: Array) -> Array:
    """The mean squared gradient round each point, across and down."""
    patches = points[:, None] + point_grid(4, 3)
    slopes = [cv2.remap(slope, patches, None, cv2.INTER_NEAREST) for slope in cv2.spatialGradient(window)]
    return np.square(slopes, dtype=np.float32).sum(2).T / (16 * 8**2)  # 16 samples, and Sobel's gain is 8


def _fit(
    starts: Array, ends: Array, sharpness: Array, inner: Array
) -> tuple[Array, Array, Array, int] | None:
    """A robust affine map: each axis's stretch, shift and variance of stretch; and how many points agree.

    A point counts on an axis as far as it has an edge across that axis and kept its look. Paintwork
    and glass have neither, and what they reflect moves in its own way.
    """
    # The rim of a box is often background, so it may agree with the middle but not outvote it.
    voters = inner if np.count_nonzero(inner) >= FEWEST_POINTS else slice(None)
    model, _ = cv2.estimateAffinePartial2D(
        starts[voters], ends[voters], ransacReprojThreshold=AGREEMENT, maxIters=40, refineIters=0
    )
    if model is None:
        return None
    design = np.ones((len(starts), 3))
    design[:, :2] = starts
    misses = ends.T - model @ design.T
    inliers = np.hypot(misses[0], misses[1]) < AGREEMENT
    if (agreeing := int(np.count_nonzero(inliers))) < FEWEST_POINTS:
        return None
    trust = 1 / (1 / (sharpness.T + 1e-3) + 1 / SHARPEST)
    trust *= agreeing / (trust @ inliers)[:, None]
    weights = trust * inliers
    for _ in range(2):
        weighted = weights[:, None] * design.T
        inverse = np.array([cv2.invert(normal)[1] for normal in weighted @ design + _prior()])
        change = (inverse @ (weighted @ misses[..., None]))[..., 0]
        model += change
        misses -= change @ design.T
        squares = misses * misses
        variance = float(np.vdot(squares, weights) / max(weights.sum() - 6, 2)) + LEAST_VARIANCE
        errors = squares[0] + squares[1]
        weights = trust * (errors < OUTLIER) / (1 + (squares * trust).sum(0) / (2 * variance))
    return model.diagonal(), model[:, 2], variance * inverse[(0, 1), (0, 1), (0, 1)], agreeing


@cache
def _inner() -> Array:
    """All the grid's points but those on its rim."""
    return np.abs(point_grid(GRID, 1)).max(1) < 0.9


@cache
def _prior() -> Array:
    return np.diag([RIGIDITY, RIGIDITY, 1e-3])
