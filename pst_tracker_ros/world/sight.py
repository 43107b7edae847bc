"""What the camera sees of a body: the four edges of its box, its looming, and the rate of its bearing."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array
from ..geometry.camera import Camera
from .body import HEADING, HEIGHT, LENGTH, LIFT, PLACE, SIZE, TILT, VELOCITY, WIDTH, half_extents

EDGES, LOOMING = slice(0, 4), 4
LEAST_DEPTH = 0.3  # m
FLANK = 0.5  # of a target's depth, by which flow lies behind its nearest corner when it is seen from the side
RINGS = np.array([(0.85, 1.0, 0.0), (1.0, 1.0, 0.4), (0.6, 0.8, 1.0)])
"""The wheels, the bumpers and the roof: the shares of the length, the width and the height of each."""

_CORNERS = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) / 2
_SEEN = np.r_[PLACE, VELOCITY, HEADING : LIFT + 1]
"""The parts of the state that matter here."""
_STEP = 1e-5


class Viewpoint(NamedTuple):
    camera: Camera
    pitch: float
    """Of the vehicle against the scene's plane, downwards."""
    pitch_std: float
    velocity: Array
    """The camera's."""


def linearised(mean: Array, view: Viewpoint) -> tuple[Array, Array]:
    """What would be measured of these states, and its Jacobian."""
    nudged = mean[..., None, :] + _STEP * np.r_[np.zeros((1, SIZE)), np.eye(SIZE)[_SEEN]]
    states = nudged.reshape(-1, SIZE)
    values = np.column_stack([*_edges(states, view), *_rates(states, view)]).reshape(*nudged.shape[:-1], -1)
    jacobian = np.zeros((*mean.shape[:-1], values.shape[-1], SIZE))
    jacobian[..., _SEEN] = (values[..., 1:, :] - values[..., :1, :]).swapaxes(-1, -2) / _STEP
    return values[..., 0, :], jacobian


def _edges(states: Array, view: Viewpoint) -> tuple[Array, Array]:
    """Points on the road are complex numbers, in arrays of corner × ring × state."""
    part, (x, y, z) = states.T, view.camera.position
    along, across = (_CORNERS[:, None] * RINGS[:, :2]).transpose(2, 0, 1)[..., None]
    outline = (along * part[LENGTH] + 1j * across * part[WIDTH]) * np.exp(1j * part[HEADING])
    points = outline + (part[0] - x + 1j * (part[1] - y))
    for inwards in _borders(view.camera):
        # A box that the image cuts is round the part in view. So a corner outside slides to the border.
        inside = (points * inwards).real
        if inside.min() < 0:
            anchor, deepest = np.take_along_axis(points, inside.argmax(0)[None], 0), inside.max(0)
            points += (anchor - points) * (np.maximum(-inside, 0) / (deepest - inside + 1e-9) * (deepest > 0))
    up = RINGS[:, 2:] * part[HEIGHT] + part[LIFT] - z + view.pitch * points.real + part[TILT] * np.abs(points)
    pixels = view.camera.pixels(np.stack([points.real, points.imag, up], -1).reshape(-1, 3))
    pixels = pixels.reshape(-1, len(states), 2)
    return pixels.min(0), pixels.max(0)


@lru_cache(maxsize=4)
def _borders(camera: Camera) -> list[complex]:
    """For each side of the image: a point is within it if its product with this has a positive real part."""
    middle = camera.matrix[1][2]
    left, right = camera.directions(np.array([(0, middle), (camera.size[0], middle)]))[:, :2] @ (1, -1j)
    # Half-planes cannot bound a view that is wider than half a turn.
    return [1j * left, -1j * right] if (right / left).imag > 0 else []


def _rates(states: Array, view: Viewpoint) -> tuple[Array, Array]:
    offset, axis = states[:, PLACE] - view.camera.position[:2], view.camera.rotation[:2, 0]
    square, relative = (offset**2).sum(1) + 1e-9, states[:, VELOCITY] - view.velocity
    depth, reach = offset @ axis, half_extents(states, np.arctan2(axis[1], axis[0]))[0]
    sideways = np.sqrt(np.maximum(1 - depth**2 / square / (axis @ axis + 1e-9), 1e-6))
    nearest = np.maximum(depth - reach, LEAST_DEPTH)
    passing = (offset[:, 0] * relative[:, 1] - offset[:, 1] * relative[:, 0]) / square
    nearer = np.maximum(depth, LEAST_DEPTH) / (nearest + 2 * FLANK * reach * sideways)
    return -(relative @ axis) / nearest, passing * nearer
