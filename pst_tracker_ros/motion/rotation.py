"""How a calibrated camera turned between two frames, from the flow of the scene and from odometry.

As we drive on, the scene spreads out from where we are heading, each point at a rate that its unknown depth
sets. So a point says much of the turn across that line, and little along it.
"""

from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array
from ..geometry.camera import Camera

POINT_STD = 0.07  # of a point's flow, in the pixels that it was measured in
DEPTH_SPREAD = 3.0  # of the points' inverse depths, over the usual one: a few are far nearer than the rest
TURN_RATE = 0.3  # rad/s: what is expected with no evidence
ROLL_RATE = 0.05
YAW_RATE_ERROR = 0.01  # rad/s, of odometry
YAW_RATE_SHARE = 0.05  # and of the rate, since its stamps are not exactly the camera's
SLIDING = 0.5  # most that the camera is taken to move sideways, of its move forward
ROUNDS = 4


class Turn(NamedTuple):
    """Radians about the vehicle's axes: roll, pitch downwards, and yaw to the left."""

    angles: Array
    std: Array


NO_TURN = Turn(np.zeros(3), np.zeros(3))


def measure_turn(
    starts: Array, ends: Array, pixel: float, camera: Camera, seconds: float, odometry: Array | None
) -> Turn:
    """Points of the scene on two frames, found in pixels of this size. `odometry` is speed and yaw rate."""
    # The unknowns are the three angles, and our travel over the usual depth.
    prior, std = np.zeros(4), max(seconds, 0.01) * np.array([ROLL_RATE, TURN_RATE, TURN_RATE, 1.0])
    heading = np.array([1.0, 0, 0])
    if odometry is not None:
        speed, yaw_rate = odometry
        prior[2], std[2] = yaw_rate * seconds, (YAW_RATE_ERROR + YAW_RATE_SHARE * abs(yaw_rate)) * seconds
        if camera.position and speed:  # a camera ahead of the rear axle swings out
            heading[1] = np.clip(yaw_rate * camera.position[0] / speed, -SLIDING, SLIDING)
    if not len(starts):
        return Turn(prior[:3], std[:3])

    before, after = camera.directions(np.array([starts, ends]))
    middle, flow = (before + after) / 2, after - before
    outwards = middle * (middle @ heading)[:, None] - heading
    length = np.sqrt((outwards**2).sum(1)) + 1e-9
    along = outwards / length[:, None]
    across = np.cross(middle, along)
    design = np.zeros((2, len(starts), 4))
    design[0, :, :3], design[0, :, 3], design[1, :, :3] = -across, length, along
    observed = (np.array([along, across]) * flow).sum(-1)

    fit, noise, precision = prior.copy(), POINT_STD * pixel / camera.focal, 1 / (std**2 + 1e-14)
    fit[1:3] = np.median(np.cross(flow, middle), 0)[1:]
    fit[2] = fit[2] if odometry is None else prior[2]
    fit[3] = np.median((observed - design @ fit)[0] / length)
    for wider in 2.0 ** np.arange(ROUNDS)[::-1]:  # so that a poor start does not disown the good points
        variance = (wider * noise) ** 2 + np.outer([1, 0], (DEPTH_SPREAD * fit[3] * length) ** 2)
        weights = 1 / (variance * (1 + ((observed - design @ fit) ** 2 / variance).sum(0) / 4) ** 2)
        weighted = (design * weights[..., None]).reshape(-1, 4).T
        covariance = np.linalg.inv(weighted @ design.reshape(-1, 4) + np.diag(precision))
        fit = covariance @ (weighted @ observed.ravel() + precision * prior)
    return Turn(fit[:3], np.sqrt(covariance.diagonal()[:3]))
