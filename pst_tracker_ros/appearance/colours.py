"""Which colours belong to each target and not to its surroundings.

They say little about its exact place, but still say it when the target bends, blurs or turns round.
"""

from functools import cache

import cv2
import numpy as np

from ..geometry.boxes import Array
from ..geometry.picture import mosaic
from .table import Fields, Table
from .window import Views

FINENESS = 4  # samples to a cell, here and in the correlation filter's response
LEVELS = 16  # of each channel
INNER = 0.7  # of the box's size: its rim is mostly background
SURROUNDINGS = 7  # cells by which the ring of background is wider than the box
SMOOTHING = 1e-3  # a colour that was hardly seen is not the target's
SUMMED = 0.9  # of the box's size
BINS = LEVELS**3

FIELDS: Fields = [
    ("histograms", np.float32, (2, BINS)),  # of the target and of its surroundings
    ("chances", np.float32, BINS),  # that a pixel of each colour is the target's
]

_BIN_OF_LEVELS = np.array([1, LEVELS, LEVELS**2], np.float32)
_REGIONS = np.array([[INNER], [1], [1]]) * FINENESS / 2, np.array([[0], [0], [SURROUNDINGS]]) * FINENESS / 2
"""The reach of the inner part, the box and the ring: for each cell of the box's size, and beyond that."""
_BINS_OF_DEPTH = np.array([2, 1, 2, 0]) * BINS
"""Where a pixel is counted if it lies in so many of those. The third histogram is not used."""


def learn(table: Table, slots: Array, views: Views, share: float) -> None:
    codes = _codes(views.cuts)
    middles = views.middles[:, None] * FINENESS + 1
    reach = views.spans[:, None] * _REGIONS[0] + _REGIONS[1]
    samples = np.arange(1, codes.shape[1] + 1)
    within = (samples > (middles - reach)[..., None]) & (samples <= (middles + reach)[..., None])
    across, down = within.sum(1, dtype=np.uint8).swapaxes(0, 1)
    codes += _BINS_OF_DEPTH.take(np.minimum(across[:, None], down[..., None]))
    codes += 3 * BINS * np.arange(len(slots))[:, None, None]
    counts = np.bincount(codes.ravel(), minlength=3 * BINS * len(slots)).reshape(-1, 3, BINS)
    seen = counts[:, :2].astype(np.float32)
    seen *= share / np.maximum(seen.sum(2, keepdims=True), 1)
    seen += (1 - share) * table["histograms"][slots]
    table["histograms"][slots] = seen
    table["chances"][slots] = seen[:, 0] / (seen[:, 0] + seen[:, 1] + SMOOTHING)


def response(table: Table, slots: Array, views: Views) -> Array:
    """For a box at each place, the mean chance that its pixels are the target's."""
    codes = _codes(views.cuts)
    codes += BINS * slots[:, None, None]
    across, down = _box_filters(codes.shape[1])[(views.spans.T * (SUMMED * FINENESS / 2)).astype(int)]
    return down @ table["chances"].take(codes) @ across


def _codes(cuts: Array) -> Array:
    """The histogram bin of every second pixel."""
    side = cuts.shape[1] // 2 + 1
    pixels = cv2.resize(mosaic(cuts[:, ::2]), (side, len(cuts) * side), interpolation=cv2.INTER_NEAREST)
    levels = (pixels // (256 // LEVELS)).reshape(-1, 3).astype(np.float32)
    return (levels @ _BIN_OF_LEVELS).astype(np.intp).reshape(-1, side, side)


@cache
def _box_filters(side: int) -> Array:
    """For each radius, the matrix that takes a line of samples to their running means."""
    samples, radii = np.arange(side), np.arange(side // 2)[:, None, None]
    return ((np.abs(samples[:, None] - samples) <= radii) / (2 * radii + 1)).astype(np.float32)
