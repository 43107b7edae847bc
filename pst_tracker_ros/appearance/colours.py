"""Which colours belong to a target and not to its surroundings.

They say little about its exact place, but still say it when the target bends, blurs or turns round.
"""

import cv2
import numpy as np

from ..geometry.boxes import Array

FINENESS = 4  # samples to a cell, here and in the correlation filter's response
LEVELS = 16  # of each channel
INNER = 0.7  # of the box's size: its rim is mostly background
SURROUNDINGS = 7  # cells by which the ring of background is wider than the box
SMOOTHING = 1e-3  # a colour that was hardly seen is not the target's
SUMMED = 0.9  # of the box's size
_BIN_OF_LEVELS = np.array([1, LEVELS, LEVELS**2], np.float32)


def colour_codes(window: Array) -> Array:
    """The histogram bin of every second pixel."""
    side = len(window) // 2 + 1
    levels = cv2.resize(window, (side, side), interpolation=cv2.INTER_NEAREST) // (256 // LEVELS)
    if levels.ndim == 2:
        return levels * np.intp(_BIN_OF_LEVELS.sum())
    return (levels.reshape(-1, 3).astype(np.float32) @ _BIN_OF_LEVELS).astype(np.intp).reshape(side, side)


class ColourHistogram:
    def __init__(self) -> None:
        self._histograms = np.zeros((2, LEVELS**3), np.float32)
        self._chances: Array = np.zeros(LEVELS**3, np.float32)

    def learn(self, codes: Array, middle: Array, span: Array, share: float) -> None:
        """`middle` and `span` are the target's, in cells."""
        (x, y), (width, height) = (middle * FINENESS + 1).tolist(), (span * FINENESS / 2).tolist()

        def counts(across: float, down: float) -> Array:
            rows = slice(max(int(y - down), 0), max(int(y + down), 0))
            columns = slice(max(int(x - across), 0), max(int(x + across), 0))
            return np.bincount(codes[rows, columns].ravel(), minlength=LEVELS**3)

        ring = SURROUNDINGS * FINENESS / 2
        inside = counts(INNER * width, INNER * height)
        outside = counts(width + ring, height + ring) - counts(width, height)
        seen = np.array([inside, outside], np.float32)
        self._histograms += share * (seen / np.maximum(seen.sum(1, keepdims=True), 1) - self._histograms)
        own, others = self._histograms
        self._chances = own / (own + others + SMOOTHING)

    def response(self, codes: Array, span: Array) -> Array:
        """For a box at each place, the mean chance that its pixels are the target's."""
        size = [2 * int(cells * SUMMED * FINENESS / 2) + 1 for cells in span.tolist()]
        return cv2.blur(self._chances.take(codes), tuple(size), borderType=cv2.BORDER_CONSTANT)
