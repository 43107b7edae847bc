"""Any number of targets of one size, to measure speed with."""

import math
from collections.abc import Iterator

import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array
from ..limits import MAX_DETECTIONS
from .actors import Actor
from .camera import MOUNT_HEIGHT, Pinhole, Pose
from .film import film, frame_times
from .optics import build_optics
from .routes import Route
from .truth import RenderedFrame
from .vehicles import SHAPES, build_vehicle, portrait


def render_crowd(
    targets: int,
    height: float = 48,
    *,
    size: tuple[int, int] = (1242, 375),
    rate: float = 30.0,
    duration: float = 2.0,
    seed: int = 0,
) -> Iterator[RenderedFrame]:
    """A load for benchmarks: flat vehicles, `height` pixels high, that sway in a grid before the road.

    All stay inside the image and mostly unhidden, however long the drive. InputError if they cannot.
    """
    optics, stamps = build_optics(size), frame_times(rate, duration)
    if not (1 <= targets <= MAX_DETECTIONS and height >= 4):
        raise InputError(
            f"a crowd has 1 to {MAX_DETECTIONS} targets of 4 pixels or more, not {targets} of {height}"
        )
    extent = 1.04 * height * np.array([1.3, 1])  # the widest vehicle, at its nearest
    grids = [np.array([columns, math.ceil(targets / columns)]) for columns in range(1, targets + 1)]
    grid = max(grids, key=lambda grid: min(size / grid / extent))
    if min(size / grid / extent) < 1:
        raise InputError(f"{targets} targets {height} pixels high do not fit into {size[0]} x {size[1]}")
    cell, rng, actors = size / grid, np.random.default_rng(seed), []
    sway = np.minimum((cell - extent) / 2, height)
    kinds = list(SHAPES)
    for index in range(targets):
        vehicle = build_vehicle(kinds[index % len(kinds)], index + 1, seed)
        home = (np.array(divmod(index, grid[0])[::-1]) + 0.5) * cell
        route = _swaying(optics.pinhole, home, sway, height, rng)
        actors.append(Actor(portrait(vehicle, round(2 * min(height, 400))), route))
    return film(optics, stamps, actors, seed, speed=8.0, in_front=True)


def _swaying(camera: Pinhole, home: Array, sway: Array, height: float, rng: np.random.Generator) -> Route:
    pace, phase = rng.uniform(0.8, 1.8, 3), rng.uniform(0, 2 * np.pi, 3)

    def route(time: float) -> Pose:
        wave = np.sin(pace * time + phase)
        depth = camera.focal[1] / height / (1 + 0.04 * wave[2])
        right, down = (home + sway * wave[:2] - camera.centre) * depth / camera.focal
        return Pose(right, depth, y=MOUNT_HEIGHT - down - 0.5)

    return route
