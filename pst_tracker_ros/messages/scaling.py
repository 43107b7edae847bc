"""16-bit images as 8-bit ones, by the range that their stream uses.

Optical flow compares consecutive frames, so the mapping is held while it fits, and changes slowly otherwise.
"""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.boxes import Array

_FULL_RANGE = 65535
_SAMPLES = 16_000  # pixels that are measured, whatever the image's size
_MARGIN = 0.1  # of the range in use, added at each end
_FENCE = 3.0  # in spreads of the middle 80 % of pixels; a small object further from them saturates
_NARROWEST = 510  # counts; at most half a grey level for each
_MOST_NOISE = 2.0  # grey levels; the standard deviation to which sensor noise may be amplified
_SLACK = 12.0  # grey levels by which the mapping may be off before it moves
_STEP = 2.0  # grey levels by which it may change a pixel from one frame to the next
_FLAT = 16.0  # grey levels; with less contrast, flow has nothing to compare


class _Mapping(NamedTuple):
    """grey = gain × count + offset."""

    gain: float
    offset: float

    def grey(self, counts: Array) -> Array:
        return counts * self.gain + self.offset

    def contrast(self, counts: Array) -> float:
        return float(np.ptp(np.clip(self.grey(counts), 0, 255)))


class Scaler:
    """For the frames of one stream."""

    def __init__(self) -> None:
        self._mapping: _Mapping | None = None
        self._arrived = self._measured = 0
        """The numbers of the newest frame, and of the newest that has been decoded."""
        self._sample: Array = np.zeros(0)
        self._was_flat = True

    def loader(self, decode: Callable[[], Array]) -> Callable[[], Array]:
        """Call it for each frame in turn. The result gives that frame in 8 bits, and may be called late,
        often or never: the frame keeps the mapping of its own time.
        """
        self._arrived += 1
        number, mapping = self._arrived, self._mapping

        def load() -> Array:
            nonlocal mapping
            image = decode()
            if image.itemsize == 1:
                return image
            if number > self._measured:
                mapping = self._adapt(image, number)
            mapping = mapping or self._mapping
            assert mapping
            # Unlike convertScaleAbs, this clips a count below the range to black.
            scaled = cv2.addWeighted(image, mapping.gain, image, 0, mapping.offset, dtype=cv2.CV_8U)
            scaled.flags.writeable = False
            return scaled

        return load

    def _adapt(self, image: Array, number: int) -> _Mapping:
        stride = max(round((image.shape[0] * image.shape[1] / _SAMPLES) ** 0.5), 1)
        sample, frames = image[::stride, ::stride].astype(np.float32), number - self._measured
        self._measured = number
        if self._mapping and np.array_equal(sample, self._sample):  # a frozen picture must stay frozen
            return self._mapping
        used = _range_in_use(sample)
        mapping = wanted = _fitted(used, _noise(image, stride))
        if self._mapping:
            is_cut = self._was_flat or self._mapping.contrast(used) < _FLAT
            mapping = _towards(self._mapping, wanted, used, None if is_cut else frames * _STEP)
        self._mapping, self._sample, self._was_flat = mapping, sample, mapping.contrast(used) < _FLAT
        return mapping


def _range_in_use(sample: Array) -> Array:
    """The lowest and highest count, without hot and dead pixels, lamps or exhausts."""
    lowest, low, high, highest = np.percentile(sample, [1, 10, 90, 99])
    fence = _FENCE * (high - low) + _NARROWEST
    return np.array([max(lowest, low - fence), min(highest, high + fence)])


def _noise(image: Array, stride: int) -> float:
    """The sensor's standard deviation in counts, from the smoothest places."""
    if min(image.shape[:2]) <= 4:
        return 0.0
    # Four pixels apart, because a mosaic's interpolation makes neighbours alike.
    near, far = slice(None, -4, stride), slice(4, None, stride)
    residuals = image[near, near].astype(float) - image[near, far] - image[far, near] + image[far, far]
    variances = cv2.blur(np.atleast_3d(residuals**2 / 4).mean(axis=2), (4, 4))
    return float(np.sqrt(max(np.percentile(variances, 10), 0) / 0.58))  # that percentile of χ²(16) / 16


def _fitted(used: Array, noise: float) -> _Mapping:
    span = max((1 + 2 * _MARGIN) * float(np.ptp(used)), _NARROWEST, 255 * noise / _MOST_NOISE)
    span = min(span, _FULL_RANGE)
    black = min(max(float(used.mean()) - span / 2, 0), _FULL_RANGE - span)
    return _Mapping(255 / span, -black * 255 / span)


def _towards(present: _Mapping, wanted: _Mapping, used: Array, step: float | None) -> _Mapping:
    """Changes no count that is in use by more than `step` grey levels. None: all the way."""
    shown = (np.clip(present.grey(used), 0, 255) - present.offset) / present.gain
    change = float(np.abs(wanted.grey(shown) - present.grey(shown)).max())
    if change <= _SLACK:
        return present
    share = 1.0 if step is None else min(step, change - _SLACK) / change
    return _Mapping(*(old + share * (new - old) for old, new in zip(present, wanted, strict=True)))
