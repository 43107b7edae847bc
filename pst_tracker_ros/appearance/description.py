"""What a box holds, in a form that survives a change of pose: coarse CNN features and bands of colour."""

from functools import cache

import cv2
import numpy as np

from ..geometry.boxes import Array
from .backbone import STRIDE, narrowed
from .kernels import unit_rows
from .window import Views, sampled

INNER = 0.9  # of the box's size
PARTS = 3  # across and down for the features, and down for the colours
FEATURE_POINTS, COLOUR_POINTS = 2, 4  # across one part
MOST_CHANNELS = 48
# The centres of the histograms' bins. Most clothes and cars are dull, so chroma is finest near grey.
LUMA_BINS = np.linspace(10, 245, 8)
CHROMA_BINS = 128 + 6 * np.sinh(np.linspace(-2.5, 2.5, 8))

COPIES = 0.1 * np.array([(0, 0, 0, 0), (1, 0, 2, 1), (-1, 0, -2, 1), (0, 1, 2, -1), (0, -1, -2, -1)])
"""A box's own pose, and four with the errors that a detector makes."""

_BAND_POINTS = PARTS * COLOUR_POINTS**2
_TABLES = np.tile([0, 256, 512], _BAND_POINTS)
"""Where the levels of each channel start in `_bin_shares`."""


def description_length(channels: int) -> int:
    return PARTS**2 * min(channels, MOST_CHANNELS) + PARTS * 3 * len(LUMA_BINS)


def described(views: Views, owners: Array, poses: Array) -> Array:
    """Owners × poses × description, for poses as `Views.frames` takes them."""
    frames = views.frames(owners, poses)
    shape = *frames.shape[:2], -1
    points = sampled(views.raw, owners, frames, PARTS * FEATURE_POINTS, INNER)
    features = narrowed(_part_means() @ points, MOST_CHANNELS)
    pixels = sampled(views.cuts, owners, STRIDE * frames, PARTS * COLOUR_POINTS, INNER)
    levels = cv2.cvtColor(pixels, cv2.COLOR_BGR2YCrCb).reshape(-1, len(_TABLES))
    shares = _bin_shares().take(levels + _TABLES, 0).reshape(len(levels), _BAND_POINTS, -1)
    histograms = np.sqrt(np.ones(_BAND_POINTS, np.float32) @ shares)
    return np.concatenate([unit_rows(features.reshape(shape)), unit_rows(histograms.reshape(shape))], -1)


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
