"""What a box holds, in a form that survives a change of pose: coarse CNN features and bands of colour."""

from functools import cache

import cv2
import numpy as np

from ..geometry.boxes import Array
from .backbone import STRIDE, narrowed
from .kernels import unit_rows
from .window import View, sampled

INNER = 0.9  # of the box's size
PARTS = 3  # across and down for the features, and down for the colours
FEATURE_POINTS, COLOUR_POINTS = 2, 4  # across one part
MOST_CHANNELS = 48  # the metric's cost grows with the cube of this
# The centres of the histograms' bins. Most clothes and cars are dull, so chroma is finest near grey.
LUMA_BINS = np.linspace(10, 245, 8)
CHROMA_BINS = 128 + 6 * np.sinh(np.linspace(-2.5, 2.5, 8))

COPIES = 0.1 * np.array([(0, 0, 0, 0), (1, 0, 2, 1), (-1, 0, -2, 1), (0, 1, 2, -1), (0, -1, -2, -1)])
"""A box's own pose, and four with the errors that a detector makes."""


def described(view: View, poses: Array) -> Array:
    """A row for each pose."""
    count = len(poses)
    points = sampled(view.raw, view.grid(poses, PARTS * FEATURE_POINTS, INNER))
    features = narrowed(_part_means() @ points, MOST_CHANNELS).reshape(count, -1)
    pixels = sampled(view.cut, STRIDE * view.grid(poses, PARTS * COLOUR_POINTS, INNER))
    colours = cv2.cvtColor(pixels if pixels.ndim == 3 else cv2.merge([pixels] * 3), cv2.COLOR_BGR2YCrCb)
    shares = _bin_shares().take(np.add(colours, (0, 256, 512), dtype=np.intp), 0)
    shares = shares.reshape(count, PARTS, -1, 3 * len(LUMA_BINS))
    histograms = np.sqrt(np.ones(shares.shape[2], np.float32) @ shares).reshape(count, -1)
    return np.concatenate([unit_rows(features), unit_rows(histograms)], axis=1)


@cache
def _part_means() -> Array:
    along = np.eye(PARTS, dtype=np.float32).repeat(FEATURE_POINTS, 1) / FEATURE_POINTS
    return np.kron(along, along)


@cache
def _bin_shares() -> Array:
    """For each level of each channel, its shares of the two nearest bins."""
    levels, bins = np.arange(256), np.eye(len(LUMA_BINS))
    tables = [
        [np.interp(levels, centres, one) for one in bins] for centres in (LUMA_BINS, CHROMA_BINS, CHROMA_BINS)
    ]
    return np.ascontiguousarray(np.concatenate(tables, axis=1).T, np.float32)
