"""Between road coordinates and the camera's, on an arc whose curvature is positive to the left.

The vehicle's origin follows the lane's centre without slip, so the camera, which is ahead of the origin,
runs slightly wide. Nothing here subtracts radii, which would lose a gentle bend in rounding.
"""

import math

import numpy as np

from ..geometry.boxes import Array
from .camera import MOUNT_AHEAD, Pose

TIGHTEST = 0.03  # 1/m; in a tighter bend the houses on the inside would reach its centre


def from_road(pose: Pose, curvature: float) -> Pose:
    if not curvature:
        return pose
    turn = curvature * (pose.z + MOUNT_AHEAD)
    forward = math.sin(turn) / curvature + pose.x * math.sin(turn)
    right = pose.x * math.cos(turn) - 2 * math.sin(turn / 2) ** 2 / curvature
    return Pose(right, forward - MOUNT_AHEAD, pose.yaw - turn, pose.y)


def to_road(x: Array, z: Array, curvature: float) -> tuple[Array, Array]:
    """The inverse of `from_road`, for points. The curvature must not be zero."""
    forward = z + MOUNT_AHEAD
    sine, cosine = curvature * forward, 1 + curvature * x
    across = (curvature * (forward**2 + x**2) + 2 * x) / (np.hypot(sine, cosine) + 1)
    return across, np.arctan2(sine, cosine) / curvature - MOUNT_AHEAD
