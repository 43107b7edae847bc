"""An image that windows are cut from, at a cost that does not depend on their size."""

import math

import cv2
import numpy as np

from .boxes import Array

MOST_SKIPPED = 1.6  # image pixels to a window pixel; coarser sampling than this aliases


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
        level = max(0, min(wanted, min(self.size).bit_length() - 1))
        shrink = 0.5**level
        # OpenCV puts a pixel's centre at its index, which is half a pixel before ours.
        left = (x - across * (shape[0] - 1) / 2) * shrink - 0.5
        top = (y - down * (shape[1] - 1) / 2) * shrink - 0.5
        return cv2.warpAffine(
            self._level(level),
            np.array([[across * shrink, 0, left], [0, down * shrink, top]]),
            shape,
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )

    def grey_window(self, centre: Array, step: Array, shape: tuple[int, int]) -> Array:
        window = self.window(centre, step, shape)
        return window if window.ndim == 2 else cv2.cvtColor(window, cv2.COLOR_BGR2GRAY)

    def _level(self, level: int) -> Array:
        # Targets on several threads may both extend the list, so it is replaced and never appended to.
        levels = self._levels
        while len(levels) <= level:
            height, width = levels[-1].shape[0] // 2, levels[-1].shape[1] // 2
            even = levels[-1][: 2 * height, : 2 * width]
            levels = self._levels = [*levels, cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)]
        return levels[level]
