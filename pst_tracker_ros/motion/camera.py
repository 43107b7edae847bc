"""How the camera moved, from a thumbnail of the whole picture, and what that does to a box."""

import numpy as np
from scipy.spatial.transform import Rotation

from ..geometry.boxes import Array
from ..geometry.camera import Camera
from .fit import FEWEST_POINTS
from .flow import follow_points, point_grid

GRID = 7  # odd: as we drive on, the picture spreads out, and the middle row and column are its median
REACH = 0.36  # of the picture, from its centre
LEAST_COSINE = 0.2  # of a direction with the optical axis; further out, depth along it means little
_CROSS = np.array([(0, 0), (-0.5, 0), (0, -0.5), (0.5, 0), (0, 0.5)])


def scene_flow(before: Array, after: Array, size: tuple[int, int]) -> tuple[Array, Array]:
    """The points of a grid that were followed between two thumbnails, and their shifts, in image pixels."""
    shape = np.array(before.shape[::-1])
    points = ((point_grid(GRID, REACH) + 0.5) * shape).astype(np.float32)
    moved, good, _ = follow_points(before, after, points)
    return (points[good] + 0.5) * (size / shape), (moved - points)[good] * (size / shape)


def camera_shift(shifts: Array) -> Array:
    """Of the whole picture: steering, pitch and shake."""
    return np.sort(shifts, axis=0)[len(shifts) // 2] if len(shifts) >= FEWEST_POINTS else np.zeros(2)


def apparent_motion(camera: Camera, angles: Array, centres: Array, sides: Array, own: Array) -> Array:
    """The shift and the logarithms of the stretch of boxes whose targets keep their depth.

    We turn by `angles`, and each target moves by `own` pixels to where the lens has another scale.
    """
    points = centres[:, None] + _CROSS * sides[:, None]
    rays = camera.directions(np.concatenate([points, (centres + own)[:, None]], 1))
    rays /= np.maximum(rays @ camera.rotation[:, :1], LEAST_COSINE)
    slid = rays[:, :-1] + (rays[:, -1:] - rays[:, :1])
    moved = camera.pixels(slid @ Rotation.from_rotvec(angles).as_matrix())
    stretch = (moved[:, 3:] - moved[:, 1:3]).diagonal(0, 1, 2) / sides
    return np.concatenate([moved[:, 0] - centres - own, np.log(stretch.clip(0.5, 2))], 1)
