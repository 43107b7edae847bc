"""A pinhole camera. In the world x points right, y up from the road and z ahead, in metres."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array

MOUNT_HEIGHT = 1.55
NEAREST_DEPTH = 0.1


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
class Camera:
    size: tuple[int, int]
    focal: tuple[float, float]
    centre: tuple[float, float]

    @classmethod
    def forward(cls, size: tuple[int, int]) -> "Camera":
        """A level windscreen camera that sees 81 degrees across."""
        width, height = size
        return cls(size, (0.58 * width, 0.58 * width), (width / 2, round(0.47 * height)))

    def projection(self, pose: Pose) -> Array:
        """From a body's homogeneous points to (u * depth, v * depth, depth)."""
        (fx, fy), (cx, cy) = self.focal, self.centre
        return np.array([[fx, 0, cx], [0, -fy, cy], [0, 0, 1]]) @ pose.matrix()

    def bounds(self, polygon: list[list[float]]) -> tuple[float, float, float, float] | None:
        """Left, top, right and bottom of the part of a projected convex polygon that is in view."""
        width, height = self.size
        if not all(0 <= u <= width * z and 0 <= v <= height * z and z > 0 for u, v, z in polygon):
            for a, b, c in ((1, 0, 0), (-1, 0, width), (0, 1, 0), (0, -1, height)):
                polygon = _cut(polygon, [a * u + b * v + c * z for u, v, z in polygon])
        points = [(u / z, v / z) for u, v, z in polygon if z > 0]
        if not points:
            return None
        us, vs = zip(*points, strict=True)
        left, top, right, bottom = max(min(us), 0), max(min(vs), 0), min(max(us), width), min(max(vs), height)
        return (left, top, right, bottom) if left < right and top < bottom else None


def _cut(polygon: list[list[float]], sides: list[float]) -> list[list[float]]:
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
