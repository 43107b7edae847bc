"""What a whole picture says: whether it is usable, and how the camera moved."""

import cv2
import numpy as np

from ..geometry.boxes import Array
from ..geometry.picture import Picture
from .flow import follow_points, point_grid

THUMBNAIL_PIXELS = 96 * 64
DARK, BRIGHT = 16, 239
FEWEST_POINTS = 6


def thumbnail(picture: Picture) -> Array:
    """Averaged over 2 × 2 samples a pixel whatever the image's size, so that its cost is fixed."""
    width, height = picture.size
    scale = min((THUMBNAIL_PIXELS / (width * height)) ** 0.5, 1)
    shape = max(round(width * scale), 1), max(round(height * scale), 1)
    small = cv2.resize(picture.image, (2 * shape[0], 2 * shape[1]), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(small if small.ndim == 2 else cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), shape)


def exposure_fault(small: Array) -> str | None:
    darkest, brightest = cv2.minMaxLoc(small)[:2]
    return "black" if brightest <= DARK else "white" if darkest >= BRIGHT else None


def camera_shift(before: Array, after: Array, size: tuple[int, int]) -> Array:
    """The shift of the whole picture between two thumbnails, in image pixels: steering, pitch and shake."""
    shape = np.array(before.shape[::-1])
    points = ((point_grid(4, 0.36) + 0.5) * shape).astype(np.float32)
    moved, good, _ = follow_points(before, after, points)
    shifts = np.sort((moved - points)[good], axis=0)
    return shifts[len(shifts) // 2] * (size / shape) if len(shifts) >= FEWEST_POINTS else np.zeros(2)
