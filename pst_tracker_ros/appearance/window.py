"""A search window: where it lies in the picture, its feature map, and boxes pooled from that map.

Inside a window a box is a *pose*: the offset of its centre in units of the window's own box, and the
logarithms of its width and height relative to that box. The zero pose is the window's own box.
"""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from ..geometry.boxes import Array, centre
from ..geometry.picture import Picture
from .backbone import STRIDE, window_side
from .kernels import squared_lengths, unit_rows

CELLS = 14  # of the feature map, across a window
WIDE_CELLS = 26
TIGHT_CELLS = 10  # for a box that is described, and not searched round
TARGET_CELLS = 5.2
SQUARING = 0.6  # how far a window distorts a long target towards a square, to have room beside it
GRID = 5  # points across a box at which it is pooled
CONTEXT = 1.15  # a box is pooled with this much of its surroundings, so that its edges can be seen
SOFTENING = 0.4  # of the mean energy: keeps blank cells from being scaled up to noise


def target_cells(box: Array) -> Array:
    """How many cells across and down a target of this shape covers."""
    stretch = min(max(float(box[2] / box[3]) ** ((1 - SQUARING) / 2), 0.6), 1 / 0.6)
    return np.array([TARGET_CELLS * stretch, TARGET_CELLS / stretch])


@dataclass(frozen=True)
class Window:
    box: Array
    span: Array
    """The cells that `box` covers, across and down."""
    cells: int = CELLS

    def cut(self, picture: Picture) -> Array:
        side = window_side(self.cells)
        return picture.window(centre(self.box), self.box[2:] / (self.span * STRIDE), (side, side))

    def view(self, cut: Array, features: Array) -> "View":
        return View(cut, features, normalised(features), self.span, np.zeros(4))

    def box_at(self, pose: Array) -> Array:
        left, top, width, height = self.box.tolist()
        across, down, wider, taller = pose.tolist()
        wider, taller = math.exp(wider), math.exp(taller)
        left, top = left + width * (across + (1 - wider) / 2), top + height * (down + (1 - taller) / 2)
        return np.array([left, top, width * wider, height * taller])


def normalised(features: Array) -> Array:
    """Centred on the window's mean, with every cell near unit length so that no bright spot dominates."""
    flat = features.reshape(-1, features.shape[-1])
    flat = flat - np.full(len(flat), 1 / len(flat), np.float32) @ flat
    energy = squared_lengths(flat)
    flat *= ((energy + (SOFTENING * energy.sum() / len(flat) + 1e-6)) ** -0.5)[:, None]
    return flat.reshape(features.shape)


@dataclass(frozen=True)
class View:
    """A window's pixels and features, and the pose of the target in them."""

    cut: Array
    raw: Array
    """The backbone's map, which is comparable from one window to another."""
    features: Array
    """The same, normalised within the window."""
    span: Array
    pose: Array

    @property
    def middle(self) -> Array:
        """Of the target, in cells."""
        return (len(self.features) - 1) / 2 + self.pose[:2] * self.span

    def grid(self, poses: Array, count: int, extent: float) -> Array:
        """Poses × points × 2, in cells. The poses are relative to the target's."""
        size = self.span * np.exp(self.pose[2:])
        frames = np.concatenate([self.middle + poses[:, :2] * size, np.exp(poses[:, 2:]) * size], axis=1)
        return (frames @ _grid_operator(count, extent)).astype(np.float32).reshape(len(poses), -1, 2)

    def pool(self, poses: Array) -> Array:
        """One unit vector for each pose."""
        return unit_rows(sampled(self.features, self.grid(poses, GRID, CONTEXT)).reshape(len(poses), -1))


def sampled(plane: Array, points: Array) -> Array:
    return cv2.remap(plane, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


@cache
def _grid_operator(count: int, context: float) -> Array:
    """Takes a centre and a size to the x and y of each grid point."""
    steps = (np.arange(count) - (count - 1) / 2) * context / count
    operator = np.zeros((4, count, count, 2))
    operator[0, ..., 0] = operator[1, ..., 1] = 1
    operator[2, ..., 0], operator[3, ..., 1] = np.meshgrid(steps, steps)
    return operator.reshape(4, -1)
