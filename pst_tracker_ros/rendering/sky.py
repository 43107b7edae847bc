"""Clouds and hills, so far off that they move only when the camera turns."""

import math

import cv2
import numpy as np

from ..geometry.boxes import Array
from ..limits import MAX_IMAGE_SIDE
from .camera import Pinhole
from .paint import mottle

HAZE = (226, 214, 200)
_TEXELS_PER_RADIAN = 600


class Backdrop:
    """A flat sky, for a camera that never turns."""

    def __init__(self, camera: Pinhole, rng: np.random.Generator) -> None:
        width, height = camera.size[0], int(camera.centre[1])
        self._picture = _paint(rng, 1024, (width, height))

    def draw(self, heading: float) -> Array:
        """BGRA, down to the horizon."""
        return self._picture


class Panorama:
    """A cylinder around the camera. One half mirrors the other, so that it has no seam."""

    def __init__(self, camera: Pinhole, rng: np.random.Generator) -> None:
        (fx, fy), (cx, cy) = camera.focal, camera.centre
        half_turn, height = min(round(math.pi * fx), MAX_IMAGE_SIDE // 2), int(cy)
        self._picture = _paint(rng, round(math.pi * _TEXELS_PER_RADIAN), (half_turn, height))
        self._per_radian = half_turn / math.pi
        right, up = np.meshgrid(
            (np.arange(camera.size[0]) + 0.5 - cx) / fx, (cy - 0.5 - np.arange(height)) / fy
        )
        self._columns = ((np.arctan(right) + math.pi / 2) * self._per_radian).astype(np.float32)
        self._rows = (height - 0.5 - fy * up / np.hypot(1, right)).astype(np.float32)

    def draw(self, heading: float) -> Array:
        """BGRA, down to the horizon. The heading is in radians to the left."""
        columns = self._columns - math.remainder(heading, math.tau) * self._per_radian
        return cv2.remap(self._picture, columns, self._rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _paint(rng: np.random.Generator, columns: int, size: tuple[int, int]) -> Array:
    """Painted this many texels across and then resized, so that it looks alike at any size."""
    rows = max(round(columns * size[1] / size[0]), 2)
    elevation = np.arange(rows, dtype=np.float32)[::-1, None]
    sky = HAZE + np.minimum(elevation / 150, 1)[..., None] * np.subtract((222, 168, 112), HAZE)
    clouds = cv2.resize(mottle(rng, columns // 3, rows, (7, 18, 36, 50)), (columns, rows))
    sky = sky + np.clip(0.8 * clouds - 0.2, 0, 0.85)[..., None] * (246 - sky)
    for peak, colour in ((30, (186, 168, 146)), (12, (122, 138, 108))):
        ridge = peak * (1 + 0.25 * mottle(rng, columns, 1, (24, 90, 160, 200)))
        hill = np.multiply(colour, 1 + 0.025 * mottle(rng, columns, rows, (3, 9))[..., None])
        sky += np.clip(ridge - elevation, 0, 1)[..., None] * (hill - sky)
    return cv2.cvtColor(cv2.resize(np.clip(sky, 0, 255).astype(np.uint8), size), cv2.COLOR_BGR2BGRA)
