"""The view from above: our vehicle, its present curve, and each body with its doubt."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from ..geometry.boxes import Array
from ..objects import Track, Vehicle
from ..world.body import rotations
from ..world.impact import curvature
from .style import DOUBTFUL, INK, PAPER, Colour, threat_colour

RANGE, RING = 50.0, 10.0  # metres from the bottom of the view to its top, and between its rings
LEAST_SIDE = 1.2  # metres, so that a pedestrian shows
GRID, PATH = (84, 76, 70), (78, 92, 72)
_FRACTION = 4  # bits of a pixel
_CORNERS = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)]) / 2
_CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 49)).view(float).reshape(-1, 2)


def draw_above(size: tuple[int, int], tracks: Sequence[Track], vehicle: Vehicle) -> Array:
    width, height = size
    canvas, scale = np.full((1, width, 3), PAPER, np.uint8).repeat(height, 0), height / RANGE
    # A camera that looks back has its targets behind us.
    behind = sum(math.copysign(1, track.body.position[0]) for track in tracks if track.body) < 0
    origin = width / 2, (0.1 if behind else 0.9) * height + scale * (vehicle.front - behind * vehicle.length)

    def draw(points: Array, colour: Colour, *, filled: bool = False) -> None:
        pixels = [((origin - scale * points[:, ::-1]).clip(-1e4, 1e4) * 2**_FRACTION).astype(np.int32)]
        if filled:
            cv2.fillPoly(canvas, pixels, colour, cv2.LINE_AA, _FRACTION)
        else:
            cv2.polylines(canvas, pixels, False, colour, max(height // 300, 1), cv2.LINE_AA, _FRACTION)

    if vehicle.speed is not None:
        draw(_path(vehicle), PATH, filled=True)
    for radius in np.arange(RING, RANGE, RING):
        draw(radius * _CIRCLE, GRID)
    draw(
        _CORNERS * (vehicle.length, vehicle.width) + (vehicle.front - vehicle.length / 2, 0), INK, filled=True
    )
    for track in tracks:
        if (body := track.body) and track.score >= DOUBTFUL:
            place, colour = np.array(body.position[:2]), threat_colour(track)
            doubt = np.linalg.cholesky(body.covariance[:2, :2] + 1e-6 * np.eye(2))
            draw(place + 2 * _CIRCLE @ doubt.T, (colour[0] // 2, colour[1] // 2, colour[2] // 2))
            footprint = (
                place + _CORNERS * np.maximum(body.size[:2], LEAST_SIDE) @ rotations(np.array(body.heading)).T
            )
            draw(footprint[[0, 1, 2, 3, 0]], colour, filled=track.state == "tracking")
            draw(np.array([place, place + body.velocity[:2]]), colour)
    return canvas


def _path(vehicle: Vehicle) -> Array:
    bend = float(curvature(vehicle.speed or 0, vehicle.yaw_rate)) or 1e-6
    angles = bend * np.linspace(0, min(RANGE, math.pi / 2 / abs(bend)), 24)
    radii = 1 / bend + np.array([[-0.5], [0.5]]) * vehicle.width
    left, right = np.stack([radii * np.sin(angles), 1 / bend - radii * np.cos(angles)], -1)
    return np.concatenate([left, right[::-1]])
