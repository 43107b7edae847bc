"""From the level pinhole picture that is drawn to the picture that the camera takes."""

import math
from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array
from ..geometry.camera import OPTICAL, Camera
from ..limits import MAX_IMAGE_SIDE, MAX_PIXELS
from ..objects import Box
from .camera import Edges, Pinhole, Polygon, enclose
from .canvas import Canvas, Silhouette

LENSES = "pinhole", "wide"
DEEPEST_NOD = 0.1  # radians
_NOD_RATE = 1.2  # Hz
_FISHEYE_FOCAL = 0.47  # of the width, which makes 120 degrees across
_FISHEYE_DISTORTION = 0.02, -0.006, 0.002, -0.0004
_EDGE_STEPS = np.linspace(0, 1, 48, endpoint=False)[:, None]

Sights = dict[int, tuple[Box, float]]
"""The box and the visible share of each owner that is in the picture."""


class Optics:
    """A level pinhole camera, which takes the picture just as it is drawn."""

    def __init__(self, pinhole: Pinhole, camera: Camera, nod: float = 0.0) -> None:
        self.pinhole, self.camera, self._nod = pinhole, camera, nod

    def pitch(self, stamp: float) -> float:
        return self._nod * math.sin(math.tau * _NOD_RATE * stamp)

    def capture(self, canvas: Canvas, drawn: Mapping[int, Silhouette], stamp: float) -> tuple[Array, Sights]:
        return canvas.image, {
            owner: _sight(shape.edges, canvas.unhidden(shape, owner), shape.covered)
            for owner, shape in drawn.items()
        }


class WarpingOptics(Optics):
    """Any lens, at any pitch, which resamples a larger pinhole picture."""

    def __init__(self, camera: Camera, nod: float) -> None:
        super().__init__(_covering(camera, nod), camera, nod)
        self._drawn_by, self._picture = self.pinhole.calibration(), Pinhole.forward(camera.size)
        rays = camera.directions(np.dstack(np.meshgrid(*map(np.arange, camera.size))) + 0.5) @ OPTICAL
        self._plane = (rays[..., :2] / rays[..., 2:]).astype(np.float32)

    def capture(self, canvas: Canvas, drawn: Mapping[int, Silhouette], stamp: float) -> tuple[Array, Sights]:
        camera = _pitched(self.camera, self.pitch(stamp))
        homography = np.array(self._drawn_by.matrix) @ OPTICAL.T @ camera.rotation @ OPTICAL
        sources = cv2.perspectiveTransform(self._plane, homography)
        # Four samples a pixel, because a fisheye shrinks the margins enough to alias.
        x, y = (cv2.resize(plane, None, fx=2, fy=2) for plane in cv2.split(sources))
        image = cv2.remap(canvas.image, x, y, cv2.INTER_LINEAR)

        sights = {}
        for owner, shape in drawn.items():
            if parts := [part for outline in shape.outlines if (part := self._bounds(outline, camera))]:
                edges = enclose(parts)
                masks = _resampled([canvas.unhidden(shape, owner), shape.covered], shape, sources, edges)
                sights[owner] = _sight(edges, *masks)
        return cv2.resize(image, camera.size, interpolation=cv2.INTER_AREA), sights

    def _bounds(self, outline: Polygon, camera: Camera) -> Edges | None:
        """Straight edges bulge, so they are followed in small steps."""
        corners = np.array(self.pinhole.clip(outline))[:, None]
        points = (corners + _EDGE_STEPS * (np.roll(corners, -1, axis=0) - corners)).reshape(-1, 2)
        pixels = camera.pixels(self._drawn_by.directions(points))
        return self._picture.bounds(np.c_[pixels, np.ones(len(pixels))].tolist())


def build_optics(size: tuple[int, int], lens: str = "pinhole", nod: float = 0.0) -> Optics:
    width, height = size
    if not _fits(width, height):
        raise InputError(f"cannot render {width} x {height}: from 16 pixels a side to {MAX_PIXELS} in all")
    if lens not in LENSES:
        raise InputError(f"there is no lens {lens!r}; choose from {', '.join(LENSES)}")
    if not abs(nod) <= DEEPEST_NOD:
        raise InputError(f"the nod must be at most {DEEPEST_NOD} radians, not {nod}")
    pinhole = Pinhole.forward(size)
    if lens == "pinhole":
        return WarpingOptics(pinhole.calibration(), nod) if nod else Optics(pinhole, pinhole.calibration())
    camera = replace(pinhole, focal=(_FISHEYE_FOCAL * width,) * 2).calibration()
    return WarpingOptics(replace(camera, distortion_model="equidistant", distortion=_FISHEYE_DISTORTION), nod)


def _fits(width: float, height: float) -> bool:
    return min(width, height) >= 16 and max(width, height) <= MAX_IMAGE_SIDE and width * height <= MAX_PIXELS


def _pitched(camera: Camera, pitch: float) -> Camera:
    return replace(camera, orientation=(0, pitch, 0))


def _covering(camera: Camera, nod: float) -> Pinhole:
    """Sees all that the camera does as it nods, and as sharply. The picture's corners reach furthest."""
    corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * camera.size
    rays = np.concatenate([_pitched(camera, pitch).directions(corners) for pitch in (-nod, nod)]) @ OPTICAL
    pixels = camera.focal * rays[:, :2] / np.maximum(rays[:, 2:], 1e-6)
    low, high = np.floor(pixels.min(0)) - 2, np.ceil(pixels.max(0)) + 2
    width, height = map(int, high - low)
    if not _fits(width, height) or 2 * max(camera.size) > MAX_IMAGE_SIDE:
        raise InputError(
            f"{camera.size[0]} x {camera.size[1]} is too large or too tall for this lens and nod"
        )
    return Pinhole((width, height), (camera.focal, camera.focal), tuple((-low).tolist()))


def _resampled(masks: list[Array], shape: Silhouette, sources: Array, edges: Edges) -> list[Array]:
    """Masks over a silhouette's window, as the camera's pixels within these edges see them."""
    left, top, right, bottom = edges
    rows, columns = shape.window
    inside = sources[int(top) : math.ceil(bottom), int(left) : math.ceil(right)]
    x, y = inside[..., 0] - columns.start, inside[..., 1] - rows.start
    return [cv2.remap(mask.astype(np.uint8), x, y, cv2.INTER_NEAREST) for mask in masks]


def _sight(edges: Edges, unhidden: Array, covered: Array) -> tuple[Box, float]:
    left, top, right, bottom = edges
    visible = int(np.count_nonzero(unhidden)) / max(int(np.count_nonzero(covered)), 1)
    return (left, top, right - left, bottom - top), visible
