"""Bodies as a Tracker's caller gets them."""

import numpy as np
from scipy.special import ndtr

from ..estimation.kalman import diagonals, transposed
from ..geometry.boxes import Array
from ..objects import Body
from .body import HEADING, LENGTH, LIFT, PLACE, SIDES, SIZE, VELOCITY, WIDTH, half_extents
from .filter import overall

CREEPING = 1.0  # m/s, under which a target counts as standing
CLIMBING = 0.2  # m/s: the standard deviation of a vertical speed, which is not estimated

_SHOWN = np.zeros((9, SIZE))
_SHOWN[[0, 1, 2, 3, 4, 6, 7, 8], np.r_[PLACE, LIFT, VELOCITY, SIDES]] = 1


def described(bodies: Array, *, over_ground: bool) -> list[Body]:
    mean, covariance = overall(bodies)
    shown = _SHOWN @ covariance @ _SHOWN.T
    shown[:, 5, 5] = CLIMBING**2
    shown.setflags(write=False)
    nearest = np.zeros((len(mean), 1, SIZE))
    nearest[:, 0, 0] = 1
    nearest[:, 0, LENGTH], nearest[:, 0, WIDTH] = (
        -np.abs([np.cos(mean[:, HEADING]), np.sin(mean[:, HEADING])]) / 2
    )
    columns = (
        mean @ _SHOWN.T,
        (mean[:, HEADING] + np.pi) % (2 * np.pi) - np.pi,
        np.sqrt(covariance[:, HEADING, HEADING]),
        mean[:, 0] - half_extents(mean)[0],
        np.sqrt(nearest @ covariance @ transposed(nearest))[:, 0, 0],
        _standing(bodies),
    )
    return [
        Body(tuple(row[:3]), tuple(row[3:6]), tuple(row[6:]), *rest, over_ground, spread)  # type: ignore[call-arg]
        for spread, row, *rest in zip(shown, *(column.tolist() for column in columns), strict=True)
    ]


def _standing(bodies: Array) -> Array:
    velocity, std = (
        bodies["mean"][..., VELOCITY],
        np.sqrt(diagonals(bodies["covariance"])[..., VELOCITY] + 1e-9),
    )
    slow = ndtr((CREEPING - velocity) / std) - ndtr((-CREEPING - velocity) / std)
    return (bodies["chances"] * slow.prod(-1)).sum(1)
