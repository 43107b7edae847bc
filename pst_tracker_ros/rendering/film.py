"""Drives the camera past the actors, frame by frame."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from ..errors import InputError
from .actors import Actor
from .bend import from_road
from .canvas import Canvas
from .optics import Optics
from .road import Road
from .roadside import Roadside
from .truth import RenderedFrame, describe

_NOISE = 5  # grey levels, either way


def frame_times(rate: float, duration: float) -> Iterator[float]:
    if not (0 < rate < math.inf and 0 < duration < math.inf):
        raise InputError(f"a drive needs a positive rate and duration, not {rate} and {duration}")
    return (index / rate for index in range(max(round(duration * rate), 1)))


def film(
    optics: Optics,
    stamps: Iterator[float],
    actors: Sequence[Actor],
    seed: int,
    *,
    speed: float,
    curvature: float = 0.0,
    in_front: bool = False,
) -> Iterator[RenderedFrame]:
    """The actors' ids count from 1. `in_front` draws them over the roadside, however far off they are."""
    rng = np.random.default_rng(seed)
    road, roadside = Road(optics.pinhole, rng, curvature), Roadside(rng, curvature)
    width, height = optics.camera.size
    grain = rng.integers(0, 2 * _NOISE + 1, 2 * width * height * 3, np.uint8)
    for stamp in stamps:
        travelled, cast = speed * stamp, []
        canvas = Canvas(optics.pinhole, road.draw(travelled))
        for number, actor in enumerate(actors, 1):
            pose = from_road(actor.route(stamp), curvature)
            if actor.body.shadow:
                canvas.draw(actor.body.shadow, pose)
            cast.append((*actor.look(pose, stamp, travelled), number, 1.0))
        cast += [
            (body, from_road(pose, curvature), 0, fade) for body, pose, fade in roadside.ahead(travelled)
        ]
        cast.sort(key=lambda member: (in_front and member[2] > 0, -math.hypot(member[1].x, member[1].z)))
        drawn = {member[2]: shape for member in cast if (shape := canvas.draw(*member))}
        image, sights = optics.capture(canvas, drawn, stamp)
        objects = tuple(
            describe(actors[number - 1], number, *sights[number], stamp, speed, curvature)
            for number in sorted(sights)
        )
        image = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_BGRA2BGR), (3, 3), 0.5)  # the lens
        noise = grain[rng.integers(image.size) :][: image.size].reshape(image.shape)
        image = cv2.addWeighted(image, 1, noise, 1, -_NOISE)
        yield RenderedFrame(
            image, stamp, objects, optics.camera, speed, speed * curvature, optics.pitch(stamp)
        )
