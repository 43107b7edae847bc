"""Our own speed and rate of turn over time."""

from bisect import bisect_left, insort

import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array

FASTEST, SHARPEST = 150.0, 20.0  # m/s and rad/s
MOST_SAMPLES = 10_000
REORDERING = 1.0  # seconds by which a sample may be out of order; further back, time has jumped


class Odometry:
    def __init__(self) -> None:
        self._samples: list[tuple[float, float, float]] = []

    def add(self, stamp: float, speed: float, yaw_rate: float) -> None:
        try:
            possible = abs(float(speed)) <= FASTEST and abs(float(yaw_rate)) <= SHARPEST
        except (TypeError, ValueError):
            possible = False
        if not possible:
            raise InputError(
                f"odometry must be within {FASTEST:g} m/s and {SHARPEST:g} rad/s, "
                f"not {speed!r} and {yaw_rate!r}"
            )
        if self._samples and stamp < self._samples[-1][0] - REORDERING:
            self._samples.clear()
        insort(self._samples, (stamp, float(speed), float(yaw_rate)))
        del self._samples[:-MOST_SAMPLES]

    def age(self, stamp: float) -> float | None:
        """Of the nearest sample; negative if that is later. None if there never was one."""
        return min((stamp - sample[0] for sample in self._around(stamp)), key=abs, default=None)

    def at(self, stamp: float, timeout: float) -> Array | None:
        """Speed and yaw rate, from the samples within `timeout`."""
        near = np.array([sample for sample in self._around(stamp) if abs(sample[0] - stamp) <= timeout]).T
        return np.array([np.interp(stamp, near[0], values) for values in near[1:]]) if len(near) else None

    def _around(self, stamp: float) -> list[tuple[float, float, float]]:
        index = bisect_left(self._samples, (stamp,))
        return self._samples[max(index - 1, 0) : index + 1]
