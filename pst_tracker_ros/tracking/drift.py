"""The collision course from the picture alone, where the camera's place is not known."""

import numpy as np

from ..estimation.state import INVERSE_TTC
from ..geometry.boxes import Array
from ..world.impact import LONGEST, Approach, normals, swerves
from ..world.steering import Steering
from .follower import VELOCITY_SECONDS

SIDEWAYS = 3.0  # m/s: the standard deviation of a target's speed across our heading
DRIFT = 0.15  # m/s: and of its measurement
DRIFT_SHARE = 0.15  # more of that, for each m/s by which mere looming carries a target outwards


def approach_by_drift(
    tracks: Array, usual: Array, columns: float, panning: Steering, width: float
) -> Approach:
    """`panning` is the shift across of a picture of so many `columns`, and `width` is our vehicle's.

    A car in the next lane closes as fast as one ahead: only its drift across the picture tells them apart.
    The class's height turns pixels into metres. What lies on our curve drifts at half the picture's rate.
    """
    mean, drawn = tracks["mean"], normals(3).T
    scale = usual[:, 2:3] / mean[:, 3:4]  # metres a pixel
    offset, looming = (mean[:, :1] - columns / 2) * scale, mean[:, INVERSE_TTC, None]
    # The velocity is an average, and grows as nearness squared.
    catching_up = 1 + 2 * VELOCITY_SECONDS * looming
    drift = (tracks["velocity"][:, :1] * catching_up - panning.rate / 2) * scale - offset * looming
    # Beside us, a box takes in the flank too, and the end that we would hit is its outer part.
    spanned = mean[:, 2:3] * scale
    flank = np.clip(spanned - usual[:, 1:2], 0, np.abs(offset))
    error = DRIFT + DRIFT_SHARE * np.abs(offset * looming)
    gain = SIDEWAYS**2 / (SIDEWAYS**2 + error**2)
    return Approach(
        gap=1.0,  # depths are in units of the present one
        passed=-1e-3,
        closing=looming + np.sqrt(tracks["covariance"][:, INVERSE_TTC, INVERSE_TTC, None]) * drawn[0],
        braking=0.0,
        stops_in=LONGEST,
        offset=offset + np.sign(offset) * flank / 2,
        drift=gain * drift + np.sqrt(gain) * error * drawn[1],
        clearance=(spanned - flank + width) / 2,
        swerve=swerves(panning.std * scale * looming, drawn[2]),
    )
