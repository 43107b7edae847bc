"""Which boxes cover which. On a road, what stands lower in the picture is nearer."""

import numpy as np

from ..geometry.boxes import Array, area, intersection
from .tracks import boxes_of

NEARER = 0.03  # of a box's height, by which another must end below it to be in front
LIKELY = 0.5  # existence from which a track is known to be there


def in_front(boxes: Array, others: Array) -> Array:
    """Boxes × others."""
    return others[:, 1] + others[:, 3] > (boxes[:, 1] + (1 + NEARER) * boxes[:, 3])[:, None]


def hidden_share(boxes: Array, others: Array) -> Array:
    """The most of each box that one of `others` hides."""
    return (intersection(boxes[:, None], others) * in_front(boxes, others)).max(1, initial=0) / area(boxes)


def occluders(tracks: Array) -> Array:
    """The boxes of the tracks that are known to be in view."""
    return boxes_of(tracks)[tracks["seen"] & (tracks["existence"] > LIKELY)]


def crowded_share(tracks: Array) -> Array:
    """The most of each box that it shares with one other, in front of it or behind."""
    boxes = boxes_of(tracks)
    shared = intersection(boxes[:, None], boxes) * (tracks["existence"] > LIKELY)
    np.fill_diagonal(shared, 0)
    return shared.max(1, initial=0) / area(boxes)
