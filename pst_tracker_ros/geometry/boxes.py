"""Geometry on arrays of boxes, whose last axis is left, top, width, height."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def centre(boxes: Array) -> Array:
    return boxes[..., :2] + boxes[..., 2:] / 2


def around(centres: Array, sizes: Array) -> Array:
    return np.concatenate([centres - sizes / 2, sizes], axis=-1)


def area(boxes: Array) -> Array:
    return boxes[..., 2] * boxes[..., 3]


def intersection(first: Array, second: Array) -> Array:
    """The shared area, broadcast over the leading axes."""
    low = np.maximum(first[..., :2], second[..., :2])
    high = np.minimum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    sides = np.maximum(high - low, 0)
    return sides[..., 0] * sides[..., 1]


def overlap(first: Array, second: Array) -> Array:
    """Intersection over union, broadcast over the leading axes."""
    shared = intersection(first, second)
    return shared / np.maximum(area(first) + area(second) - shared, 1e-12)


def inside(points: Array, boxes: Array) -> Array:
    """Whether each point lies in its box, broadcast over the leading axes."""
    across, down = points[..., 0] - boxes[..., 0], points[..., 1] - boxes[..., 1]
    return (across > 0) & (across < boxes[..., 2]) & (down > 0) & (down < boxes[..., 3])


def clip(boxes: Array, size: tuple[int, int]) -> Array:
    """The part of each box inside an image of this width and height."""
    low = np.minimum(np.maximum(boxes[..., :2], 0), size)
    high = np.minimum(np.maximum(boxes[..., :2] + boxes[..., 2:], 0), size)
    return np.concatenate([low, high - low], axis=-1)


def visible_share(boxes: Array, size: tuple[int, int]) -> Array:
    low, sides = boxes[..., :2], boxes[..., 2:]
    shares = np.maximum(np.minimum(low + sides, size) - np.maximum(low, 0), 0) / sides
    return shares[..., 0] * shares[..., 1]


def corners(boxes: Array) -> Array:
    """Left, top, right and bottom."""
    return np.concatenate([boxes[..., :2], boxes[..., :2] + boxes[..., 2:]], axis=-1)


def relative(boxes: Array, frames: Array) -> Array:
    """`boxes` in units of the boxes `frames`, so that they can move and grow with those."""
    sides = frames[..., 2:]
    return np.concatenate([(boxes[..., :2] - frames[..., :2]) / sides, boxes[..., 2:] / sides], axis=-1)


def placed(parts: Array, frames: Array) -> Array:
    """The inverse of `relative`."""
    sides = frames[..., 2:]
    return np.concatenate([frames[..., :2] + parts[..., :2] * sides, parts[..., 2:] * sides], axis=-1)


def upright_box(
    x: float, y: float, width: float, height: float, turn: float
) -> tuple[float, float, float, float]:
    """The one round a box that is turned by so many radians about its centre, x and y."""
    if not math.isfinite(turn):
        width = height = math.nan
    elif width > 0 and height > 0:
        cos, sin = abs(math.cos(turn)), abs(math.sin(turn))
        width, height = width * cos + height * sin, width * sin + height * cos
    return x - width / 2, y - height / 2, width, height
