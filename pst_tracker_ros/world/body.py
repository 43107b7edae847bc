"""A target as a solid on the road: its state in the vehicle's axes, and how that moves on."""

import numpy as np

from ..estimation.kalman import Gaussian, diagonals, identities, propagated
from ..geometry.boxes import Array
from . import noise

PLACE, VELOCITY, ACCELERATION, MOTION = slice(0, 2), slice(2, 4), slice(4, 6), slice(2, 6)
"""Of the middle of the footprint. The rates are over the ground if there is odometry, and else relative."""
HEADING = 6
SIDES, LENGTH, WIDTH, HEIGHT = slice(7, 10), 7, 8, 9
TILT = 10
"""The angle by which the road under the target lies above the scene's plane."""
LIFT = 11
"""The height of its underside above that road."""
LOOMING_BIAS = 12
"""The lasting error of the track's looming, in its standard deviations."""
SIZE = 13

STANDING, STEADY, MANOEUVRING, MOVING = 0, 1, 2, slice(1, 3)
MODELS = 3
"""The models of its motion. An array of states has an axis for the track, and then one for these."""


def pace(lengths: Array) -> Array:
    """How far a target is a vehicle, which is fast and goes where it points: from 0 to 1."""
    return np.minimum(lengths / noise.VEHICLE_LENGTH, 1)


def half_extents(mean: Array, angle: Array | float = 0.0) -> tuple[Array, Array]:
    """Of the footprint, along and across axes that are turned by this angle."""
    turn, length, width = mean[..., HEADING] - angle, mean[..., LENGTH] / 2, mean[..., WIDTH] / 2
    cos, sin = np.abs(np.cos(turn)), np.abs(np.sin(turn))
    return length * cos + width * sin, length * sin + width * cos


def rotations(angles: Array) -> Array:
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([cos, -sin, sin, cos], -1).reshape(*np.shape(angles), 2, 2)


def motion_covariance(mean: Array, speed: float | None) -> Array:
    """Of the velocity and the acceleration of a moving target, before it has been watched."""
    vehicle = pace(mean[:, LENGTH])
    along = noise.WALKING + np.hypot(noise.DRIVING, speed or 0) * vehicle**2
    factors = np.zeros((len(mean), 4, 5))
    std = np.stack([along, noise.WALKING + (noise.SLIP - noise.WALKING) * vehicle**2], -1)
    factors[:, :2, :2] = rotations(mean[:, HEADING]) * std[:, None]
    factors[:, 2, 2] = factors[:, 3, 3] = noise.FIRST_ACCELERATION
    factors[:, 0, 4] = noise.DRIVING if speed is None else 0
    return factors @ factors.swapaxes(1, 2)


def predicted(
    state: Gaussian, seconds: float, speed: float | None, yaw: float, yaw_std: float, pitch_std: float
) -> Gaussian:
    """After we have driven on at this speed, and turned by this yaw."""
    mean, back = state.mean, rotations(np.array(-yaw))
    spans = np.array([noise.ACCELERATION_SECONDS, noise.TILT_SECONDS, noise.LOOMING_BIAS_SECONDS])
    lasting, settling, erring = np.exp(-seconds / spans)
    transition = np.eye(SIZE)
    transition[:6, :6] = np.kron([[1, seconds, seconds**2 / 2], [0, 1, seconds], [0, 0, lasting]], back)
    transition[TILT, TILT], transition[LOOMING_BIAS, LOOMING_BIAS] = settling, erring
    moved = mean @ transition.T
    moved[..., PLACE] -= (speed or 0) * seconds * np.array([np.cos(yaw / 2), -np.sin(yaw / 2)])
    moved[..., HEADING] -= yaw

    root, factors = seconds**0.5, np.zeros((*mean.shape, SIZE))
    own, vehicle = diagonals(factors), pace(mean[:, MOVING, LENGTH])
    own[..., 0] = noise.SPEED_ERROR * abs(speed or 0) * root
    factors[..., PLACE, 1] = moved[..., 1::-1] * [-yaw_std, yaw_std]
    own[..., HEADING] = np.array([noise.SETTLING, noise.STEERING, noise.STEERING]) * root
    own[..., TILT] = np.hypot(tilt_std(mean), pitch_std) * np.sqrt(1 - settling**2)
    own[..., LOOMING_BIAS] = np.sqrt(1 - erring**2)
    swerving = noise.SWERVING + vehicle * (noise.CRUISING - noise.SWERVING, 0)
    ours = (noise.OUR_BRAKING, noise.OUR_SWERVING) if speed is None else (0, 0)
    own[:, MOVING, VELOCITY] = np.hypot(swerving[..., None], ours) * root
    jerk = vehicle * np.array([noise.JERK, noise.BRAKING_JERK]) * root
    own[:, MOVING, ACCELERATION] = noise.JERK * root
    factors[:, MOVING, ACCELERATION, LIFT] = jerk[..., None] * rotations(mean[:, MOVING, HEADING])[..., 0]
    return Gaussian(moved, propagated(state.covariance, identities(1, SIZE) @ transition, factors))


def tilt_std(mean: Array) -> Array:
    """Roads are cambered, so the ground is less sure to the side."""
    return noise.TILT + noise.CAMBER * np.abs(np.sin(np.arctan2(mean[..., 1], mean[..., 0])))
