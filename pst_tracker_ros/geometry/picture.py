"""An image that windows are cut from, without aliasing, at a cost that does not grow with the image."""

import math
from functools import partial

import cv2
import numpy as np

from .boxes import Array

MOST_SKIPPED = 1.6  # image pixels to a window pixel; coarser sampling than this aliases
OWN_REGION = 0.3  # of the image: a window over less shrinks only its own region, and builds no pyramid

Point = tuple[float, float]


class Picture:
    """A BGR or grey image, with one pyramid for all targets that is built as far as they need it."""

    def __init__(self, image: Array) -> None:
        self.image = image
        self.size = (image.shape[1], image.shape[0])
        self._levels = [image]

    def window(self, centre: Array, step: Array, shape: tuple[int, int]) -> Array:
        """A window of this width and height round `centre`, whose pixels are `step` image pixels apart."""
        (x, y), (across, down) = centre.tolist(), step.tolist()
        wanted = math.ceil(math.log2(math.sqrt(across * down) / MOST_SKIPPED))
        level = max(0, min(wanted, min(self.size).bit_length() - 2))
        left, top = x - across * (shape[0] - 1) / 2, y - down * (shape[1] - 1) / 2
        source, (from_x, from_y) = self._source(level, (left, top), (2 * x - left, 2 * y - top))
        shrink = 0.5**level
        # OpenCV puts a pixel's centre at its index, which is half a pixel before ours.
        place = [
            [across * shrink, 0, (left - from_x) * shrink - 0.5],
            [0, down * shrink, (top - from_y) * shrink - 0.5],
        ]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(source, np.array(place), shape, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def grey_window(self, centre: Array, step: Array, shape: tuple[int, int]) -> Array:
        window = self.window(centre, step, shape)
        return window if window.ndim == 2 else cv2.cvtColor(window, cv2.COLOR_BGR2GRAY)

    def _source(self, level: int, low: Point, high: Point) -> tuple[Array, tuple[int, int]]:
        """Pixels of this level that cover a region, and where in the image they start."""
        if level == 0:
            return self.image, (0, 0)
        cell = 2**level
        (left, right), (top, bottom) = map(partial(_whole_cells, cell), low, high, self.size)
        if (right - left) * (bottom - top) < OWN_REGION * self.size[0] * self.size[1]:
            region = self.image[top:bottom, left:right]
            for _ in range(level):
                region = _halved(region)
            return region, (left, top)
        # Targets on several threads may both extend the list, so it is replaced and never appended to.
        levels = self._levels
        while len(levels) <= level:
            levels = self._levels = [*levels, _halved(levels[-1])]
        return levels[level], (0, 0)


def _whole_cells(cell: int, low: float, high: float, side: int) -> tuple[int, int]:
    """From `low` to `high` with a cell to spare for interpolation, inside the image.

    Never under two cells, since OpenCV 4.5 cannot take a lone pixel.
    """
    cells = side // cell
    first = min(max(int(low // cell) - 1, 0), cells - 2)
    return first * cell, min(max(int(high // cell) + 2, first + 2), cells) * cell


def _halved(image: Array) -> Array:
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
