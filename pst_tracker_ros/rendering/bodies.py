"""Rigid bodies made of flat, textured, four-cornered faces."""

import math
from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..geometry.boxes import Array
from .paint import Sheet


class Face:
    """Corners run top left, top right, bottom right, bottom left, as seen from outside."""

    def __init__(self, corners: ArrayLike, texture: Array) -> None:
        self.corners = np.c_[np.asarray(corners, float), np.ones(4)]
        first, right, last, below = self.corners
        # Weighting the corners makes one projective map of the unit square, for a trapezium too.
        across, down, _ = np.linalg.lstsq(np.c_[right, below, -last], first, rcond=None)[0]
        self.from_unit_square = np.c_[across * right - first, down * below - first, first]
        self._texture = cv2.cvtColor(texture, cv2.COLOR_RGBA2mRGBA)  # filtering needs premultiplied colours
        self._shrunk: dict[tuple[int, int], Array] = {}

    def texture(self, width: float, height: float) -> Array:
        """The texture filtered to about this many pixels, so that sampling it does not alias."""
        full_height, full_width = self._texture.shape[:2]
        size = min(_half_octave(width), full_width), min(_half_octave(height), full_height)
        if size not in self._shrunk:
            self._shrunk[size] = cv2.resize(self._texture, size, interpolation=cv2.INTER_AREA)
        return self._shrunk[size]


def _half_octave(pixels: float) -> int:
    return round(2 ** (round(2 * math.log2(max(pixels, 1))) / 2))


class Body:
    """Convex parts, each drawn over the ones before it. A shadow is drawn first and is not in the box."""

    def __init__(self, *parts: Sequence[Face], label: str = "", shadow: "Body | None" = None) -> None:
        self.label = label
        self.shadow = shadow
        self.faces = [face for part in parts for face in part]
        self.part_of_face = [number for number, part in enumerate(parts) for _ in part]
        self.corners = np.array([face.corners for face in self.faces])
        self.from_unit_squares = np.array([face.from_unit_square for face in self.faces])
        self.outlines: Array | None = None
        """Around what is opaque of each face, where that stops short of the corners."""

    @cached_property
    def size(self) -> tuple[float, float, float]:
        """Length, width and height."""
        width, height, length, _ = np.ptp(self.corners, axis=(0, 1)).tolist()
        return length, width, height


def outline(half_width: float, rear: float, front: float, height: float) -> Array:
    """A level rectangle: rear left, rear right, front right, front left."""
    sides = (-half_width, rear), (half_width, rear), (half_width, front), (-half_width, front)
    return np.array([(x, height, z) for x, z in sides])


def block(base: Array, top: Array, walls: Sequence[Array], lid: Array | None = None) -> list[Face]:
    """The solid between two outlines. The walls are the rear, right, front and left textures."""
    faces = [
        Face([top[i], top[(i + 1) % 4], base[(i + 1) % 4], base[i]], wall) for i, wall in enumerate(walls)
    ]
    return faces if lid is None else [*faces, Face(top[::-1], lid)]


def card(width: float, height: float, texture: Array) -> Face:
    """An upright picture that faces the camera and stands on the origin."""
    return Face(
        [(-width / 2, height, 0), (width / 2, height, 0), (width / 2, 0, 0), (-width / 2, 0, 0)], texture
    )


def cutout(width: float, height: float, texture: Array) -> Body:
    """A card whose box is tight on what is painted on it."""
    body = Body([card(width, height, texture)])
    texels = cv2.convexHull(cv2.findNonZero(cv2.extractChannel(texture, 3))).reshape(-1, 1, 2)
    corners = (texels + np.array([(0, 0), (0, 1), (1, 0), (1, 1)])).reshape(-1, 2).astype(np.int32)
    hull = cv2.convexHull(corners).reshape(-1, 2) / texture.shape[1::-1]
    body.outlines = np.c_[hull, np.ones(len(hull))] @ body.from_unit_squares.transpose(0, 2, 1)
    return body


def shadow_under(width: float, length: float, alpha: int = 215) -> Body:
    shade = Sheet(32, 64, (0, 0, 0), alpha=0)
    shade.patch(0.12, 0.06, 0.86, 0.93, (0, 0, 0), alpha=alpha)
    ground = outline(0.65 * width, -0.58 * length, 0.58 * length, 0)[::-1]
    return Body([Face(ground, cv2.blur(shade.pixels, (5, 5)))])
