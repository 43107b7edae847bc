"""How many of the camera's frames never arrived, judged by stamps: not every middleware counts them."""

import math
from collections import deque
from statistics import fmean, median

_REMEMBERED = 15  # intervals
_GAP = 1.75  # in periods; a camera's jitter stays below it
_PAUSE = 5.0  # seconds; past it the camera stopped, and nothing was lost on the way
_SLOWEST = 3.0  # times the shortest period so far; a camera slows less than that for a longer exposure


class _Stream:
    def __init__(self) -> None:
        self._stamp, self.intervals = -math.inf, deque[float](maxlen=_REMEMBERED)

    @property
    def period(self) -> float:
        return median(self.intervals) if len(self.intervals) >= 3 else math.inf

    def add(self, stamp: float) -> float:
        """Gives the time since the last stamp, or 0 if that says nothing."""
        interval, self._stamp = stamp - self._stamp, stamp
        if not 0 < interval < _PAUSE:
            return 0
        self.intervals.append(interval)
        return interval


class Losses:
    """A steady loss looks like a slow camera, but the small `camera_info` beside each image still arrives."""

    def __init__(self) -> None:
        self._images, self._infos = _Stream(), _Stream()
        self._shortest = math.inf

    def add_info(self, stamp: float) -> None:
        self._infos.add(stamp)

    def add_image(self, stamp: float) -> int:
        """Gives the number of frames that are missing before it."""
        period, intervals = self._images.period, self._images.intervals
        if len(intervals) == _REMEMBERED:
            self._shortest = min(self._shortest, fmean(intervals))  # not the median, which a burst would set
        has_slowed = period / _GAP < self._infos.period < period * _GAP
        if period >= _SLOWEST * self._shortest and not has_slowed:
            period = self._shortest
        period = min(period, self._infos.period)
        periods = self._images.add(stamp) / period
        return round(periods) - 1 if periods > _GAP else 0
