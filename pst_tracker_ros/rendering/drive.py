"""Turns a scene into frames, each with the truth about its vehicles."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array
from ..limits import MAX_DETECTIONS, MAX_IMAGE_SIDE, MAX_PIXELS
from ..objects import Box, Detection
from .bodies import Body
from .camera import MOUNT_HEIGHT, NEAREST_DEPTH, Camera, Pose
from .canvas import Canvas
from .road import Road
from .roadside import Roadside
from .scenes import SCENES, Route
from .vehicles import SHAPES, build_vehicle, portrait

_NOISE = 5  # grey levels, either way


@dataclass(frozen=True)
class RenderedObject:
    id: int
    label: str
    box: Box
    """Around the part that lies inside the image, hidden or not."""
    distance: float
    """Metres along the optical axis to the nearest corner; 0.1 once that has drawn level."""
    inverse_ttc: float
    """Closing speed over distance, in 1/s."""
    visible: float
    """The share of the part inside the image that nothing hides."""


@dataclass(frozen=True)
class RenderedFrame:
    image: Array
    stamp: float
    objects: tuple[RenderedObject, ...]

    def detections(self, min_visible: float = 0.5, min_side: float = 8.0) -> list[Detection]:
        """What a faultless detector would report."""
        seen = (
            item for item in self.objects if item.visible >= min_visible and min(item.box[2:]) >= min_side
        )
        return [Detection(item.box, 1.0, item.label) for item in seen]


def render_drive(
    scene: str = "traffic",
    *,
    size: tuple[int, int] = (1242, 375),
    rate: float = 30.0,
    duration: float | None = None,
    seed: int = 0,
) -> Iterator[RenderedFrame]:
    """One of `SCENES`, stamped from 0. The seed changes how things look, not how they move."""
    if scene not in SCENES:
        raise InputError(f"there is no scene {scene!r}; choose from {', '.join(SCENES)}")
    script = SCENES[scene]
    stamps = _stamps(rate, script.duration if duration is None else duration)
    vehicles = [
        (build_vehicle(kind, number, seed), route) for number, (kind, route) in enumerate(script.vehicles, 1)
    ]
    return _film(_camera(size), stamps, script.speed, vehicles, seed)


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
    camera, stamps = _camera(size), _stamps(rate, duration)
    if not (1 <= targets <= MAX_DETECTIONS and height >= 4):
        raise InputError(
            f"a crowd has 1 to {MAX_DETECTIONS} targets of 4 pixels or more, not {targets} of {height}"
        )
    extent = 1.04 * height * np.array([1.3, 1])  # the widest vehicle, at its nearest
    grids = [np.array([columns, math.ceil(targets / columns)]) for columns in range(1, targets + 1)]
    grid = max(grids, key=lambda grid: min(size / grid / extent))
    if min(size / grid / extent) < 1:
        raise InputError(f"{targets} targets {height} pixels high do not fit into {size[0]} x {size[1]}")
    cell, rng, vehicles = size / grid, np.random.default_rng(seed), []
    sway = np.minimum((cell - extent) / 2, height)
    kinds = list(SHAPES)
    for index in range(targets):
        vehicle = build_vehicle(kinds[index % len(kinds)], index + 1, seed)
        home = (np.array(divmod(index, grid[0])[::-1]) + 0.5) * cell
        vehicles.append(
            (portrait(vehicle, round(2 * min(height, 400))), _swaying(camera, home, sway, height, rng))
        )
    return _film(camera, stamps, 8.0, vehicles, seed, in_front=True)


def _swaying(camera: Camera, home: Array, sway: Array, height: float, rng: np.random.Generator) -> Route:
    pace, phase = rng.uniform(0.8, 1.8, 3), rng.uniform(0, 2 * np.pi, 3)

    def route(time: float) -> Pose:
        wave = np.sin(pace * time + phase)
        depth = camera.focal[1] / height / (1 + 0.04 * wave[2])
        right, down = (home + sway * wave[:2] - camera.centre) * depth / camera.focal
        return Pose(right, depth, y=MOUNT_HEIGHT - down - 0.5)

    return route


def _camera(size: tuple[int, int]) -> Camera:
    width, height = size
    if not (16 <= min(size) <= max(size) <= MAX_IMAGE_SIDE and width * height <= MAX_PIXELS):
        raise InputError(f"cannot render {width} x {height}: from 16 pixels a side to {MAX_PIXELS} in all")
    return Camera.forward(size)


def _stamps(rate: float, duration: float) -> Iterator[float]:
    if not (0 < rate < math.inf and 0 < duration < math.inf):
        raise InputError(f"a drive needs a positive rate and duration, not {rate} and {duration}")
    return (index / rate for index in range(max(round(duration * rate), 1)))


def _film(
    camera: Camera,
    stamps: Iterator[float],
    speed: float,
    vehicles: Sequence[tuple[Body, Route]],
    seed: int,
    *,
    in_front: bool = False,
) -> Iterator[RenderedFrame]:
    rng = np.random.default_rng(seed)
    road, roadside = Road(camera, rng), Roadside(rng)
    width, height = camera.size
    grain = rng.integers(0, 2 * _NOISE + 1, 2 * width * height * 3, np.uint8)
    for stamp in stamps:
        canvas = Canvas(camera, road.draw(speed * stamp))
        cast = [(body, route(stamp), number, 1.0) for number, (body, route) in enumerate(vehicles, 1)]
        for body, pose, _, _ in cast:
            if body.shadow:
                canvas.draw(body.shadow, pose)
        cast += [(body, pose, 0, opacity) for body, pose, opacity in roadside.ahead(speed * stamp)]
        cast.sort(key=lambda member: (in_front and member[2] > 0, -math.hypot(member[1].x, member[1].z)))
        drawn = {number: canvas.draw(body, pose, number, opacity) for body, pose, number, opacity in cast}
        objects = tuple(
            RenderedObject(
                number, body.label, shape.box, *_range(body, route, stamp), canvas.visible(shape, number)
            )
            for number, (body, route) in enumerate(vehicles, 1)
            if (shape := drawn[number])
        )
        image = cv2.GaussianBlur(cv2.cvtColor(canvas.image, cv2.COLOR_BGRA2BGR), (3, 3), 0.5)  # the lens
        noise = grain[rng.integers(image.size) :][: image.size].reshape(image.shape)
        yield RenderedFrame(cv2.addWeighted(image, 1, noise, 1, -_NOISE), stamp, objects)


def _range(body: Body, route: Route, stamp: float) -> tuple[float, float]:
    """Distance and inverse time to collision."""
    step = 1e-5
    before, now, after = (
        float((body.corners @ route(stamp + k * step).matrix()[2]).min()) for k in (-1, 0, 1)
    )
    distance = max(now, NEAREST_DEPTH)
    return distance, (before - after) / (2 * step) / distance
