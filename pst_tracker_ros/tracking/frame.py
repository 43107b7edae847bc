"""A camera frame, and whether there is anything to see in it."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..geometry.boxes import Array
from ..geometry.picture import Picture

THUMBNAIL_PIXELS = 96 * 64
TILES = 8  # across and down
LEAST_CONTRAST = 0.4  # grey levels
LEAST_WEBER_CONTRAST = 0.008  # of a tile's brightness: fog is bright and flat, while night is only dark
NOISE_MARGIN = 4.0  # of a tile's power over that of the sensor's noise
MOST_NOISE = 3.0  # grey levels after smoothing; finer detail past that is texture
LEAST_DETAILED = 0.15  # share of the tiles; a clock or a logo on a covered lens takes fewer
DARK, BRIGHT = 32, 224  # grey levels
SAME_SCENE = 0.7  # correlation of two thumbnails


@dataclass(frozen=True, eq=False)
class Frame:
    stamp: float
    picture: Picture
    thumbnail: Array
    detailed: float
    """The share of the picture that has contrast."""

    @classmethod
    def of(cls, picture: Picture, stamp: float) -> "Frame":
        samples = _samples(picture)
        thumbnail = cv2.resize(samples, (samples.shape[1] // 2, samples.shape[0] // 2))
        return cls(stamp, picture, thumbnail, _detailed_share(samples, thumbnail))

    @property
    def blank(self) -> bool:
        """Nothing can be measured or learned here."""
        return not self.detailed

    @property
    def fault(self) -> str | None:
        """Why finding nothing here would not mean that nothing is there."""
        if self.detailed >= LEAST_DETAILED:
            return None
        brightness = np.median(self.thumbnail)
        return "black" if brightness <= DARK else "white" if brightness >= BRIGHT else "no contrast"

    def repeats(self, other: "Frame") -> bool:
        return np.array_equal(self.thumbnail, other.thumbnail) and np.array_equal(
            self.picture.image, other.picture.image
        )

    def resembles(self, other: "Frame") -> bool:
        return cv2.matchTemplate(self.thumbnail, other.thumbnail, cv2.TM_CCOEFF_NORMED)[0, 0] > SAME_SCENE


def _samples(picture: Picture) -> Array:
    """2 × 2 grey samples for each pixel of the thumbnail, so that the cost is the same for any image."""
    width, height = picture.size
    scale = min((THUMBNAIL_PIXELS / (width * height)) ** 0.5, 1)
    shape = 2 * max(round(width * scale), 1), 2 * max(round(height * scale), 1)
    samples = cv2.resize(picture.image, shape, interpolation=cv2.INTER_NEAREST)
    return samples if samples.ndim == 2 else cv2.cvtColor(samples, cv2.COLOR_BGR2GRAY)


def _detailed_share(samples: Array, thumbnail: Array) -> float:
    """Two interleaved halves of the samples show the same scene, so their difference is the noise."""
    scene = thumbnail.astype(np.float32)
    half = cv2.addWeighted(samples[::2, ::2], 0.5, samples[1::2, 1::2], 0.5, 0, dtype=cv2.CV_32F)
    noise = min(float(_band_power(scene - half).mean()), MOST_NOISE**2)
    power, brightness = (
        cv2.resize(plane, (TILES, TILES), interpolation=cv2.INTER_AREA)
        for plane in (_band_power(scene), scene)
    )
    least = np.maximum(LEAST_WEBER_CONTRAST * brightness, LEAST_CONTRAST) ** 2 + NOISE_MARGIN * noise
    return np.count_nonzero(power > least) / TILES**2


def _band_power(plane: Array) -> Array:
    return (cv2.blur(plane, (3, 3)) - cv2.blur(plane, (7, 7))) ** 2
