"""How boxes moved between two pictures, from sparse optical flow on mosaics of their windows."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.boxes import Array, inside
from ..geometry.picture import Picture, mosaic
from ..threads import ALONE, Workers
from .fit import fit_motion

SIDE = 88  # of the two windows that are compared
TARGET = 54  # the target's size in them
SQUARING = 0.6  # how far the windows distort a long target towards a square
GRID = 6
REACH = 0.43  # of the box's size, from its centre: the corners of a box are mostly background
PATCH = 9
LEVELS = 2
MOSAIC = 8  # windows for one call, so that threads can share a crowd
LEAST_SUPPORT = 0.2  # the share of points that must move together
FEWEST_VISIBLE = 12  # points that no cover hides
SENSOR_NOISE = 3.0  # grey levels
MOST_STRETCH = 1.4
LEAST_SIDE = 2.0  # pixels of a box that must be in both pictures


class Flow(NamedTuple):
    """How the pixels round a point of each box moved. Each pair is across and down."""

    found: Array
    """The other fields mean nothing where this is false."""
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


def follow_boxes(
    before: Picture,
    after: Picture,
    boxes: Array,
    expected: Array,
    covers: Array,
    covering: Array,
    workers: Workers = ALONE,
) -> Flow:
    """Follow `boxes` into the later picture, starting from where they are `expected`.

    Both windows show a target at the same size, so the flow measures only what the expectation missed,
    and fast growth does not bias it. `covering` is boxes × `covers`, and marks those that hide a part.
    """
    # Only the part that is in both pictures can be followed.
    corner, size = boxes[:, :2], np.array(after.size, float)
    zoom = expected[:, 2:] / boxes[:, 2:]
    origin = corner - expected[:, :2] / zoom
    low = np.maximum(np.maximum(corner, origin), 0)
    high = np.minimum(np.minimum(corner + boxes[:, 2:], origin + size / zoom), size)
    seen, middle = np.maximum(high - low, LEAST_SIDE), (low + high) / 2
    step = seen**SQUARING * ((seen[:, :1] * seen[:, 1:]) ** ((1 - SQUARING) / 2) / TARGET)
    later_middle, later_step = (middle - origin) * zoom, step * zoom
    first = before.windows(middle, step, SIDE, grey=True)
    second = after.windows(later_middle, later_step, SIDE, grey=True)

    # From here on a point has its two coordinates on the middle axis: boxes × 2 × points.
    starts = (seen / step)[..., None] * point_grid(GRID, REACH).T
    ends, good, mismatch, contrast = _follow_in_mosaics(first, second, starts, workers)
    landed = later_middle[..., None] + ends * later_step[..., None]
    good &= ((landed > 0) & (landed < size[:, None]) & (high - low >= LEAST_SIDE)[..., None]).all(1)
    good &= (np.maximum(np.abs(starts), np.abs(ends)) < (SIDE - 1) / 2).all(1)  # not in a neighbour's window
    # A patch that differs by more than a shift of one pixel would explain is not the same patch.
    good &= mismatch[:, 0] < contrast[:, 0] + contrast[:, 1] + SENSOR_NOISE**2
    if covering.any():
        good &= _visible((middle[..., None] + starts * step[..., None]).swapaxes(1, 2), covers, covering)

    fit = fit_motion(starts, ends, contrast / (mismatch + SENSOR_NOISE**2), good, _inner())
    stretch = np.log(np.maximum(fit.stretch, 1e-3))
    found = fit.agreeing >= LEAST_SUPPORT * GRID**2
    found &= (np.abs(stretch) < np.log(MOST_STRETCH)).all(1)
    travel = later_middle + fit.shift * later_step - middle
    return Flow(found, middle, travel, stretch + np.log(zoom), np.sqrt(fit.variance))


def _follow_in_mosaics(
    first: Array, second: Array, starts: Array, workers: Workers
) -> tuple[Array, Array, Array, Array]:
    """The points' ends, which were found, their squared mismatch and their contrast."""
    count, middles = len(starts), _middles(len(starts))
    points = (starts + middles).astype(np.float32).swapaxes(1, 2).reshape(count, -1, 2)
    parts = [slice(start, start + MOSAIC) for start in range(0, count, MOSAIC)]
    mosaics = [(mosaic(first[part]), mosaic(second[part]), mosaic(points[part])) for part in parts]
    results = workers.begin(lambda one: follow_points(*one), mosaics)
    contrast = np.concatenate([_contrast(pixels, places) for pixels, _, places in mosaics])
    moved, found, differences = map(np.concatenate, zip(*results(), strict=True))
    ends = moved.reshape(count, -1, 2).swapaxes(1, 2) - middles
    return ends, found.reshape(count, -1), differences.reshape(count, 1, -1) ** 2, contrast


def _visible(points: Array, covers: Array, covering: Array) -> Array:
    """Boxes × points. A box that shows too few has none."""
    rows, columns = covering.nonzero()
    visible = ~((np.arange(len(points))[:, None] == rows) @ inside(points[rows], covers[columns, None]))
    return visible & (visible.sum(1, keepdims=True) >= FEWEST_VISIBLE)


def _contrast(pixels: Array, points: Array) -> Array:
    """The mean squared gradient round each point, across and down."""
    places = (points.ravel() + np.tile(point_grid(4, 3), len(points))).reshape(16, -1, 2)
    slopes = [cv2.remap(slope, places, None, cv2.INTER_NEAREST) for slope in cv2.spatialGradient(pixels)]
    squares = np.square(slopes, dtype=np.float32).sum(1) / (16 * 8**2)  # 16 samples, and Sobel's gain is 8
    return squares.reshape(2, -1, GRID**2).swapaxes(0, 1)


@cache
def _middles(count: int) -> Array:
    """Of the windows in their mosaics."""
    return (SIDE - 1) / 2 + (np.arange(count) % MOSAIC)[:, None, None] * np.array([[0], [SIDE]])


@cache
def _inner() -> Array:
    """The rim of a box is often background, so it may agree with the middle but not outvote it."""
    return np.abs(point_grid(GRID, 1)).max(1) < 0.9
