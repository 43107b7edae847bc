"""A pinhole camera. In the world x points right, y up from the road and z ahead, in metres."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array
from ..geometry.camera import Camera

MOUNT_HEIGHT = 1.55
MOUNT_AHEAD = 1.5  # of the vehicle's origin
NEAREST_DEPTH = 0.1

Polygon = list[list[float]]
"""Its corners are (u * depth, v * depth, depth)."""
Edges = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class Pose(NamedTuple):
    """A body's place relative to the road under the camera. A yaw of pi / 2 faces right."""

    x: float
    z: float
    yaw: float = 0.0
    y: float = 0.0

    def matrix(self) -> Array:
        """From the body's homogeneous points to the camera's frame."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return np.array([[cos, 0, sin, self.x], [0, 1, 0, self.y - MOUNT_HEIGHT], [-sin, 0, cos, self.z]])


@dataclass(frozen=True)
class Pinhole:
    size: tuple[int, int]
    focal: tuple[float, float]
    centre: tuple[float, float]

    @classmethod
    def forward(cls, size: tuple[int, int]) -> "Pinhole":
        """A level windscreen camera that sees 81 degrees across."""
        width, height = size
        return cls(size, (0.58 * width, 0.58 * width), (width / 2, round(0.47 * height)))

    def projection(self, pose: Pose) -> Array:
        """From a body's homogeneous points to (u * depth, v * depth, depth)."""
        (fx, fy), (cx, cy) = self.focal, self.centre
        return np.array([[fx, 0, cx], [0, -fy, cy], [0, 0, 1]]) @ pose.matrix()

    def calibration(self) -> Camera:
        """As the tracker takes it, with a pixel's centre at its index."""
        (fx, fy), (cx, cy) = self.focal, self.centre
        matrix = [[fx, 0, cx - 0.5], [0, fy, cy - 0.5], [0, 0, 1]]
        return Camera(self.size, matrix, (MOUNT_AHEAD, 0, MOUNT_HEIGHT))

    def clip(self, polygon: Polygon) -> list[tuple[float, float]]:
        """The corners, in pixels, of the part that is in view."""
        width, height = self.size
        if not all(0 <= u <= width * z and 0 <= v <= height * z and z > 0 for u, v, z in polygon):
            for a, b, c in ((1, 0, 0), (-1, 0, width), (0, 1, 0), (0, -1, height)):
                polygon = _cut(polygon, [a * u + b * v + c * z for u, v, z in polygon])
        return [(u / z, v / z) for u, v, z in polygon if z > 0]

    def bounds(self, polygon: Polygon) -> Edges | None:
        """Around the part that is in view."""
        width, height = self.size
        points = self.clip(polygon)
        if not points:
            return None
        us, vs = zip(*points, strict=True)
        left, top, right, bottom = max(min(us), 0), max(min(vs), 0), min(max(us), width), min(max(vs), height)
        return (left, top, right, bottom) if left < right and top < bottom else None


def enclose(parts: Iterable[Edges]) -> Edges:
    lefts, tops, rights, bottoms = zip(*parts, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _cut(polygon: Polygon, sides: list[float]) -> Polygon:
    """Sutherland and Hodgman's step: the part of a polygon on the positive side of one plane."""
    kept = []
    for index, (point, side) in enumerate(zip(polygon, sides, strict=True)):
        previous, previous_side = polygon[index - 1], sides[index - 1]
        if (side < 0) != (previous_side < 0):
            share = previous_side / (previous_side - side)
            kept.append([a + share * (b - a) for a, b in zip(previous, point, strict=True)])
        if side >= 0:
            kept.append(point)
    return kept
