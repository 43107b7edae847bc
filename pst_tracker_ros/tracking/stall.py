"""Notices a picture that stands still while odometry says that we drive on."""

import cv2
import numpy as np

from ..geometry.boxes import Array
from .frame import Frame

LEAST_TRAVEL, LEAST_SECONDS = 3.0, 0.4  # metres and seconds, for which a live picture cannot stay the same
CHANGED_SHARE = 0.03  # of the picture; a clock that is printed on it takes less
CHANGE = 0.5  # of the picture's own contrast, which a place must differ by


class StallWatch:
    def __init__(self) -> None:
        self._anchor: Array | None = None
        self._since = self._stamp = 0.0
        self.travel = 0.0
        """Metres since the picture last changed."""

    @property
    def stalled(self) -> bool:
        return self.travel > LEAST_TRAVEL and self._stamp - self._since > LEAST_SECONDS

    def note(self, frame: Frame, stamp: float, speed: float) -> None:
        seconds, self._stamp = stamp - self._stamp, stamp
        detail = _detail(frame.thumbnail) if speed else None
        if seconds >= 0 and _is_same(self._anchor, detail):
            self.travel += abs(speed) * seconds
        else:
            self._anchor, self._since, self.travel = detail, stamp, 0.0


def _detail(thumbnail: Array) -> Array:
    """Without the sensor's noise, or a flicker of the exposure."""
    plane = thumbnail.astype(np.float32)
    return cv2.blur(plane, (2, 2)) - cv2.blur(plane, (8, 8))


def _is_same(before: Array | None, after: Array | None) -> bool:
    if before is None or after is None or before.shape != after.shape:
        return False
    return bool((np.abs(after - before) > CHANGE * np.abs(before).mean()).mean() < CHANGED_SHARE)
