"""Search windows: where they lie in the picture, their feature maps, and boxes pooled from those maps.

Inside a window a box is a *pose*: the offset of its centre in units of the window's own box, and the
logarithms of its width and height relative to that box. The zero pose is the window's own box.
The first axis of every array is the window.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from ..geometry.boxes import Array, around, centre
from ..geometry.picture import Picture, mosaic
from .backbone import STRIDE, window_side
from .kernels import squared_lengths

CELLS = 14  # of the feature map, across a window
WIDE_CELLS = 26
TIGHT_CELLS = 10  # for a box whose place is known, and that is not searched round
TARGET_CELLS = 5.2
SQUARING = 0.6  # how far a window distorts a long target towards a square, to have room beside it
GRID = 5  # points across a box at which it is pooled
CONTEXT = 1.15  # a box is pooled with this much of its surroundings, so that its edges can be seen
SOFTENING = 0.4  # of the mean energy: keeps blank cells from being scaled up to noise

Rows = Array | slice


def target_cells(boxes: Array) -> Array:
    """How many cells across and down targets of these shapes cover."""
    stretch = ((boxes[:, 2:3] / boxes[:, 3:]) ** ((1 - SQUARING) / 2)).clip(0.6, 1 / 0.6)
    return TARGET_CELLS * stretch ** np.array([1, -1])


@dataclass(frozen=True)
class Windows:
    boxes: Array
    spans: Array
    """The cells that each box covers, across and down."""
    cells: int = CELLS

    def cut(self, picture: Picture) -> Array:
        steps = self.boxes[:, 2:] / (self.spans * STRIDE)
        return picture.windows(centre(self.boxes), steps, window_side(self.cells))


def boxes_at(poses: Array, boxes: Array) -> Array:
    """In the picture, for windows round these boxes."""
    return around(boxes[:, :2] + (poses[:, :2] + 0.5) * boxes[:, 2:], np.exp(poses[:, 2:]) * boxes[:, 2:])


@dataclass(frozen=True)
class Views:
    """The pixels and the features of windows of one size, and the pose of the target in each."""

    cuts: Array
    raw: Array
    """The backbone's maps, which are comparable from one window to another."""
    features: Array
    """The same less the context's mean, with every cell near unit length so that no bright spot dominates."""
    contexts: Array
    """The mean of the cells round each target, followed by their mean energy."""
    spans: Array
    poses: Array

    @classmethod
    def of(cls, cuts: Array, maps: Array, spans: Array, contexts: Array | None = None) -> "Views":
        """A window that is too tight to show the target's context is given that of an earlier one."""
        cells = maps.reshape(len(maps), -1, maps.shape[-1])
        mean = np.full((1, cells.shape[1]), 1 / cells.shape[1], np.float32)
        centres = mean @ cells if contexts is None else contexts[..., :-1]
        cells = cells - centres
        energy = squared_lengths(cells)[..., None]
        if contexts is None:
            contexts = np.concatenate([centres, mean @ energy], -1)
        cells /= np.sqrt(energy + (SOFTENING * contexts[..., -1:] + 1e-6))
        return cls(cuts, maps, cells.reshape(maps.shape), contexts, spans, np.zeros((len(cuts), 4)))

    @classmethod
    def joined(cls, parts: Sequence["Views"]) -> "Views":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.cuts)

    def __getitem__(self, rows: Rows) -> "Views":
        return Views(*(column[rows] for column in vars(self).values()))

    def posed(self, poses: Array) -> "Views":
        return Views(self.cuts, self.raw, self.features, self.contexts, self.spans, poses)

    @property
    def cells(self) -> int:
        return self.raw.shape[1]

    @property
    def middles(self) -> Array:
        """Of the targets, in cells."""
        return (self.cells - 1) / 2 + self.poses[:, :2] * self.spans

    def frames(self, owners: Array, poses: Array) -> Array:
        """The centres and the sizes, in cells, of `poses` relative to the targets of the windows `owners`.

        `poses` is owners × poses × 4, or the same poses × 4 for all.
        """
        sizes = (self.spans * np.exp(self.poses[:, 2:]))[owners, None]
        centres = self.middles[owners, None] + poses[..., :2] * sizes
        return np.concatenate([centres, np.exp(poses[..., 2:]) * sizes], -1)

    def pool(self, owners: Array, poses: Array) -> Array:
        """Owners × poses × features."""
        frames = self.frames(owners, poses)
        return sampled(self.features, owners, frames, GRID, CONTEXT).reshape(*frames.shape[:2], -1)


def sampled(planes: Array, owners: Array, frames: Array, count: int, extent: float) -> Array:
    """(Owners · frames) × points × channels, on a square grid over this share of each frame."""
    side = planes.shape[1]
    points = frames.astype(np.float32) @ _grid_operator(count, extent)
    np.minimum(np.maximum(points, 0, out=points), side - 1, out=points)
    points[..., 1::2] += (side * owners).astype(np.float32)[:, None, None]
    places = points.reshape(-1, count * count, 2)
    return cv2.remap(mosaic(planes), places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


@cache
def _grid_operator(count: int, extent: float) -> Array:
    """Takes a centre and a size to the x and y of each grid point."""
    steps = (np.arange(count) - (count - 1) / 2) * extent / count
    operator = np.zeros((4, count, count, 2), np.float32)
    operator[0, ..., 0] = operator[1, ..., 1] = 1
    operator[2, ..., 0], operator[3, ..., 1] = np.meshgrid(steps, steps)
    return operator.reshape(4, -1)
