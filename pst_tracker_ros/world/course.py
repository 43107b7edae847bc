"""A body against our vehicle's outline, along and across its present curve."""

import numpy as np

from ..geometry.boxes import Array
from ..objects import Vehicle
from .body import ACCELERATION, LIFT, PLACE, SIZE, VELOCITY, half_extents
from .impact import LONGEST, SAMPLES, Approach, curvature, normals, swerves

BRAKING_DOUBT = 0.7  # standard deviations by which a deceleration is discounted


def approach_of(bodies: Array, vehicle: Vehicle, yaw_rate_std: float) -> Approach:
    speed, yaw_rate = vehicle.speed, vehicle.yaw_rate
    drawn, rows = normals(SIZE + 1), np.arange(len(bodies))[:, None]
    # A mirrored pair of samples shares its model.
    quantiles = (np.arange(SAMPLES) + 0.5) % (SAMPLES // 2) / (SAMPLES // 2)
    model = (quantiles[:, None] > bodies["chances"].cumsum(1)[:, None, :-1]).sum(-1)
    factors = np.linalg.cholesky(bodies["covariance"] + 1e-8 * np.eye(SIZE))
    states = (bodies["mean"][..., None] + factors @ drawn[:, :SIZE].T)[rows, model, :, np.arange(SAMPLES)]
    (x, y), (forward, left) = (np.moveaxis(states[..., part], -1, 0) for part in (PLACE, VELOCITY))

    # Without odometry, the likeliest reason for a target to come nearer is that we drive towards it.
    ours = np.maximum(-forward, 0) if speed is None else speed
    forward = forward + (ours if speed is None else 0)
    bend = curvature(ours, yaw_rate)
    bend = np.where(np.abs(bend) < 1e-7, 1e-7, bend)
    angle, radius = np.arctan2(bend * x, 1 - bend * y), np.hypot(bend * x, 1 - bend * y)
    cos, sin = np.cos(angle), np.sin(angle)
    along = (forward * cos + left * sin) / np.maximum(radius, 0.2)
    half_length, half_width = half_extents(states, angle)
    ahead, reach = angle / bend - vehicle.front + vehicle.length / 2, half_length + vehicle.length / 2

    # A target that speeds up may stop doing so, and is given no credit for it.
    doubt = np.sqrt(bodies["covariance"][..., ACCELERATION.start, ACCELERATION.start])
    slowing = np.maximum(-bodies["mean"][..., ACCELERATION.start] - BRAKING_DOUBT * doubt, 0)
    braking = slowing[rows, model] * (ahead > 0)
    stops_in = np.full_like(x, LONGEST) if speed is None else (along / (braking + 1e-9)).clip(0, LONGEST)
    return Approach(
        gap=np.where(states[..., LIFT] < vehicle.height, np.abs(ahead) - reach, 1e9),
        passed=-2 * reach,
        closing=np.sign(ahead) * (ours - along),
        braking=braking,
        stops_in=stops_in,
        offset=(1 - radius) / bend,
        drift=left * cos - forward * sin,
        clearance=half_width + vehicle.width / 2,
        swerve=swerves(np.abs(ours) * yaw_rate_std, drawn[:, SIZE]),
    )
