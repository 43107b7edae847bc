"""The vehicle's pitch against the plane that the targets stand on."""

import math

import numpy as np

from ..geometry.boxes import Array
from . import noise
from .body import PLACE, TILT, tilt_std
from .filter import overall

STEEPEST = 0.2  # rad


class Horizon:
    """A Kalman filter of a part that lasts, as an error of the camera's mount does, and one that fades.

    The picture shows quick changes, and where the targets touch the road shows the rest.
    """

    def __init__(self) -> None:
        self._levels = np.array([noise.MOUNT, noise.PITCH])
        self._mean, self._covariance = np.zeros(2), np.diag(self._levels**2)

    @property
    def pitch(self) -> float:
        return float(self._mean.sum())

    @property
    def std(self) -> float:
        return math.sqrt(self._covariance.sum())

    def advance(self, seconds: float, turned: float) -> None:
        lasting = np.exp(-seconds / np.array([noise.MOUNT_SECONDS, noise.PITCH_SECONDS]))
        self._mean = (self._mean * lasting + (0, turned)).clip(-STEEPEST, STEEPEST)
        renewed = np.diag(self._levels**2 * (1 - lasting**2))
        self._covariance = self._covariance * np.outer(lasting, lasting) + renewed

    def learn(self, bodies: Array, shares: Array) -> None:
        """Takes over, in place, the tilt that the bodies have in common. Each counts for its share of one."""
        mean, covariance = overall(bodies)
        own, found = tilt_std(mean) ** 2, covariance[:, TILT, TILT]
        # What a body has learned of its tilt is its posterior over its prior.
        information = np.maximum(1 / found - 1 / (own + self.std**2), 0)
        ahead = mean[:, 0] / (np.hypot(*mean[:, PLACE].T) + 1e-9)
        weights = shares * ahead / (1 + information * own)
        shared = self._covariance.sum(1)
        precision = weights @ (information * ahead)
        gain = shared / (1 + precision * shared.sum())
        change = gain * (weights @ (mean[:, TILT] / found))
        self._mean += change
        self._covariance -= np.outer(gain, shared) * precision
        bodies["mean"][..., TILT] -= change.sum() * ahead[:, None]
