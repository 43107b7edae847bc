"""A new body, from one box and its class."""

import numpy as np

from ..class_sizes import UNKNOWN_SIZE
from ..estimation.kalman import diagonals, transposed
from ..geometry.boxes import Array
from ..objects import Vehicle
from . import noise
from .body import (
    HEADING,
    HEIGHT,
    LENGTH,
    LIFT,
    LOOMING_BIAS,
    MANOEUVRING,
    MOTION,
    PLACE,
    SIDES,
    SIZE,
    STEADY,
    TILT,
    half_extents,
    motion_covariance,
    pace,
    tilt_std,
)
from .filter import BODIES, FURTHEST, first_chances
from .impact import curvature
from .sight import Viewpoint

FIRST_ROUNDS = 3  # of Gauss-Newton, for a body's first measurement
ABOVE_HORIZON = 0.02  # rad; an unknown thing whose box ends higher is not on the road


def started(ids: Array, usual: Array, edges: Array, view: Viewpoint, vehicle: Vehicle) -> Array:
    """Where the class's height puts each box, with a doubt so wide that only a measurement counts."""
    bodies, camera = np.zeros(len(ids), BODIES), view.camera
    middle = (edges[:, 0] + edges[:, 2]) / 2
    top, foot = (camera.directions(np.stack([middle, edges[:, row]], 1)) for row in (1, 3))
    way = foot[:, :2] / (np.hypot(foot[:, :1], foot[:, 1:2]) + 1e-9)
    rise, drop = (ray[:, 2] / (np.hypot(ray[:, 0], ray[:, 1]) + 1e-9) for ray in (top, foot))
    distance = np.minimum(usual[:, 2] / np.maximum(rise - drop, 1e-6), FURTHEST)
    aloft = (usual == UNKNOWN_SIZE).all(1) & (drop - view.pitch > ABOVE_HORIZON)

    mean, factors = np.zeros((len(ids), SIZE)), np.zeros((len(ids), SIZE, SIZE))
    mean[:, SIDES], mean[:, LIFT] = usual[:, :3], noise.ALOFT * aloft
    mean[:, HEADING] = np.clip(curvature(vehicle.speed or 0, vehicle.yaw_rate) * distance * way[:, 0], -1, 1)
    distance += half_extents(mean, np.arctan2(way[:, 1], way[:, 0]))[0]
    mean[:, PLACE] = camera.position[:2] + way * distance[:, None]
    own = diagonals(factors)
    own[:, PLACE], own[:, HEADING], own[:, TILT] = (
        2 * distance[:, None],
        noise.HEADING,
        np.hypot(tilt_std(mean), view.pitch_std),
    )
    own[:, LIFT] = np.where(aloft, noise.ALOFT, noise.LIFT)
    own[:, LOOMING_BIAS] = 1
    spreads = usual[:, :3] * usual[:, 3:]
    factors[:, SIDES, HEIGHT] = spreads * (0.5, 0.5, 1)  # what is tall for its class is somewhat larger too
    own[:, LENGTH:HEIGHT] = spreads[:, :2]

    bodies["id"], bodies["chances"], bodies["usual"] = ids, first_chances(np.ones(len(ids))), usual
    bodies["mean"], bodies["covariance"] = mean[:, None], (factors @ transposed(factors))[:, None]
    # A vehicle may as well be crossing, which no filter finds from a heading along the road.
    bodies["mean"][:, MANOEUVRING, HEADING] += np.pi / 2 * (pace(usual[:, 0]) == 1)
    for model in (STEADY, MANOEUVRING):
        bodies["covariance"][:, model, MOTION, MOTION] = motion_covariance(
            bodies["mean"][:, model], vehicle.speed
        )
    return bodies
