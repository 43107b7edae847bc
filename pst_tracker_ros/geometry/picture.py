"""An image that windows are cut from, without aliasing, at a cost that does not grow with the image."""

import math
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from .boxes import Array

MOST_SKIPPED = 1.6  # image pixels to a window pixel; coarser sampling than this aliases
OWN_REGION = 0.3  # of the image: a window over less shrinks only its own region, and builds no pyramid

_SAMPLING = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP

_CONVERSIONS: dict[tuple[bool, bool], Callable[[Array], Array]] = {
    (False, False): np.ascontiguousarray,
    (False, True): partial(cv2.cvtColor, code=cv2.COLOR_BGR2GRAY),
    (True, False): partial(cv2.cvtColor, code=cv2.COLOR_GRAY2BGR),
    (True, True): np.ascontiguousarray,
}
"""From grey or not, to grey or not. Sampling waits for memory pixel by pixel, so even a plain copy pays."""

Point = tuple[float, float]


class Picture:
    """A BGR or grey image, with one pyramid for all targets that is built as far as they need it."""

    def __init__(self, image: Array) -> None:
        self.image = image
        self.size = (image.shape[1], image.shape[0])
        self._levels = [image]

    def windows(self, centres: Array, steps: Array, side: int, *, grey: bool = False) -> Array:
        """A square round each centre, in BGR or grey, whose pixels are `steps` apart across and down."""
        cuts = np.empty((len(centres), side, side, *(() if grey else (3,))), np.uint8)
        convert = _CONVERSIONS[self.image.ndim == 2, grey]
        reach, deepest = (side - 1) / 2, min(self.size).bit_length() - 2
        for cut, (x, y), (across, down) in zip(cuts, centres.tolist(), steps.tolist(), strict=True):
            level = max(0, min(math.ceil(math.log2(math.sqrt(across * down) / MOST_SKIPPED)), deepest))
            left, top, shrink = x - across * reach, y - down * reach, 0.5**level
            source, (from_x, from_y) = self._source(level, (left, top), (2 * x - left, 2 * y - top))
            # OpenCV puts a pixel's centre at its index, which is half a pixel before ours.
            place = [
                [across * shrink, 0, (left - from_x) * shrink - 0.5],
                [0, down * shrink, (top - from_y) * shrink - 0.5],
            ]
            cv2.warpAffine(
                convert(source), np.array(place), (side, side), cut, _SAMPLING, cv2.BORDER_REPLICATE
            )
        return cuts

    def _source(self, level: int, low: Point, high: Point) -> tuple[Array, tuple[int, int]]:
        """Pixels of this level that cover a region, and where in the image they start."""
        cell = 2**level
        (left, right), (top, bottom) = map(partial(_whole_cells, cell), low, high, self.size)
        if level and (right - left) * (bottom - top) < OWN_REGION * self.size[0] * self.size[1]:
            region = self.image[top:bottom, left:right]
            for _ in range(level):
                region = _halved(region)
            return region, (left, top)
        # Targets on several threads may both extend the list, so it is replaced and never appended to.
        levels = self._levels
        while len(levels) <= level:
            levels = self._levels = [*levels, _halved(levels[-1])]
        return levels[level][top // cell : bottom // cell, left // cell : right // cell], (left, top)


def _whole_cells(cell: int, low: float, high: float, side: int) -> tuple[int, int]:
    """From `low` to `high` with a cell to spare for interpolation, inside the image.

    Never under two cells, since OpenCV 4.5 cannot take a lone pixel.
    """
    cells = side // cell
    first = max(min(int(low // cell) - 1, cells - 2), 0)
    return first * cell, min(max(int(high // cell) + 2, first + 2), cells) * cell


def _halved(image: Array) -> Array:
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)


def mosaic(windows: Array) -> Array:
    """One above the other, so that one call of OpenCV serves them all. It shares their memory."""
    return windows.reshape(-1, *windows.shape[2:])
