"""Where labels with depth were in the vehicle's axes, and how they moved."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array
from ..recordings.labels import Label
from .many import Output
from .truth import nearest_distance

_HALF_WINDOW = 0.3  # seconds either side, over which a velocity is taken


class Place(NamedTuple):
    """Metres from the camera."""

    nearest: float
    ahead: float
    left: float
    half_width: float
    """Of its outline, across our heading."""


def paths_of(rows: Sequence[Label]) -> dict[int, dict[int, Place]]:
    """By id and frame."""
    paths: dict[int, dict[int, Place]] = {}
    for row in rows:
        if row.depth is not None and row.across is not None:
            turn = row.rotation_y or 0
            width = (row.length or 0) * abs(math.cos(turn)) + (row.width or 0) * abs(math.sin(turn))
            place = Place(nearest_distance(row) or 0, row.depth, -row.across, width / 2)
            paths.setdefault(row.id, {})[row.frame] = place
    return paths


def ground_velocity(path: Mapping[int, Place], frame: int, output: Output) -> Array | None:
    """None without odometry, or near an end of the path."""
    reach = max(round(_HALF_WINDOW / output.period), 1)
    span = range(frame - reach, frame + reach + 1)
    if not all(index in path and index in output.motions and index in output.stamps for index in span):
        return None
    speed, yaw_rate = np.mean([output.motions[index] for index in span], axis=0)
    x, y = np.add(path[frame][1:3], output.cameras[frame])
    moved = np.subtract(path[span[-1]][1:3], path[span[0]][1:3])
    seconds = max(output.stamps[span[-1]] - output.stamps[span[0]], 1e-6)
    return moved / seconds + (speed - yaw_rate * y, yaw_rate * x)
