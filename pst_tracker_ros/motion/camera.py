"""How the camera moved, from a thumbnail of the whole picture."""

import numpy as np

from ..geometry.boxes import Array
from .flow import FEWEST_POINTS, follow_points, point_grid

GRID = 7  # odd: as we drive on, the picture spreads out, and the middle row and column are its median
REACH = 0.36  # of the picture, from its centre


def camera_shift(before: Array, after: Array, size: tuple[int, int]) -> Array:
    """The shift of the whole picture between two thumbnails, in image pixels: steering, pitch and shake."""
    shape = np.array(before.shape[::-1])
    points = ((point_grid(GRID, REACH) + 0.5) * shape).astype(np.float32)
    moved, good, _ = follow_points(before, after, points)
    shifts = np.sort((moved - points)[good], axis=0)
    return shifts[len(shifts) // 2] * (size / shape) if len(shifts) >= FEWEST_POINTS else np.zeros(2)
