"""Geometry on arrays of boxes, whose last axis is left, top, width, height."""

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


def clip(boxes: Array, size: tuple[int, int]) -> Array:
    """The part of each box inside an image of this width and height."""
    low = np.minimum(np.maximum(boxes[..., :2], 0), size)
    high = np.minimum(np.maximum(boxes[..., :2] + boxes[..., 2:], 0), size)
    return np.concatenate([low, high - low], axis=-1)


def visible_share(box: Array, size: tuple[int, int]) -> float:
    left, top, width, height = box.tolist()
    across = min(left + width, size[0]) - max(left, 0)
    down = min(top + height, size[1]) - max(top, 0)
    return max(across, 0) * max(down, 0) / (width * height)


def relative(box: Array, frame: Array) -> Array:
    """`box` in units of the box `frame`, so that it can move and grow with that."""
    return np.concatenate([(box[:2] - frame[:2]) / frame[2:], box[2:] / frame[2:]])


def placed(part: Array, frame: Array) -> Array:
    """The inverse of `relative`."""
    return np.concatenate([frame[:2] + part[:2] * frame[2:], part[2:] * frame[2:]])
