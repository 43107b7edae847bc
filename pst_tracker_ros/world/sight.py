"""What the camera sees of a body, and what a track in the image has measured of the same things.

They are the four edges of the box, the inverse time to collision, and the rate of the bearing.
"""

from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array
from ..geometry.camera import Camera
from .body import HEADING, HEIGHT, LENGTH, LIFT, OVERSTATED, PLACE, SIZE, TILT, VELOCITY, WIDTH, half_extents

EDGES, LOOMING, BEARING_RATE = slice(0, 4), 4, 5
LEAST_DEPTH = 0.3  # m
FLANK = 0.5  # of a target's depth, by which flow lies behind its nearest corner when it is seen from the side
# Wheels and roofs stop short of the bumpers. These are shares of the length and the width.
BASE, WAIST, ROOF = (0.8, 0.95), (0.95, 0.95), (0.5, 0.75)

_STEP = 1e-5


class Viewpoint(NamedTuple):
    camera: Camera
    pitch: float
    """Of the vehicle against the scene's plane, downwards."""
    pitch_std: float
    velocity: Array
    """The camera's."""


def expected(mean: Array, view: Viewpoint) -> Array:
    camera = view.camera
    part = {name: mean[..., name, None] for name in (HEADING, LENGTH, WIDTH, HEIGHT, TILT, LIFT)}
    offset, axis = mean[..., PLACE] - camera.position[:2], camera.rotation[:2, 0]
    outline = np.array(
        [(a * x / 2, b * y / 2, z) for (a, b), z in ((BASE, 0), (WAIST, 0.4), (ROOF, 1)) for x, y in _CORNERS]
    ).T
    along, across = outline[0] * part[LENGTH], outline[1] * part[WIDTH]
    cos, sin = np.cos(part[HEADING]), np.sin(part[HEADING])
    x, y = offset[..., :1] + along * cos - across * sin, offset[..., 1:] + along * sin + across * cos
    z = outline[2] * part[HEIGHT] + part[LIFT] - camera.position[2] + view.pitch * x
    pixels = camera.pixels(np.stack([x, y, z + part[TILT] * np.hypot(x, y)], -1))

    distance = np.hypot(offset[..., 0], offset[..., 1]) + 1e-9
    centre_depth, reach = offset @ axis, half_extents(mean, np.arctan2(axis[1], axis[0]))[0]
    sideways = np.sqrt(np.maximum(1 - (centre_depth / distance) ** 2 / (axis @ axis + 1e-9), 1e-6))
    nearest = np.maximum(centre_depth - reach, LEAST_DEPTH)
    depth = nearest + 2 * FLANK * reach * sideways
    relative = mean[..., VELOCITY] - view.velocity
    passing = (offset[..., 0] * relative[..., 1] - offset[..., 1] * relative[..., 0]) / distance**2
    rates = (
        -(relative @ axis) / nearest * (1 + mean[..., OVERSTATED]),
        passing * np.maximum(centre_depth, LEAST_DEPTH) / depth,
    )
    return np.concatenate([pixels.min(-2), pixels.max(-2), np.stack(rates, -1)], -1)


_CORNERS = (1, 1), (1, -1), (-1, 1), (-1, -1)


def linearised(mean: Array, view: Viewpoint) -> tuple[Array, Array]:
    """`expected`, and its Jacobian."""
    values = expected(mean[..., None, :] + _STEP * np.eye(SIZE + 1, SIZE, -1), view)
    return values[..., 0, :], (values[..., 1:, :] - values[..., :1, :]).swapaxes(-1, -2) / _STEP
