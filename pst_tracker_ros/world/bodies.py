"""Keeps a body for each target, frame by frame, and the horizon that they share."""

from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array
from ..geometry.camera import Camera
from ..motion.rotation import Turn
from ..objects import Vehicle
from . import filter as models
from .birth import FIRST_ROUNDS, started
from .horizon import Horizon
from .noise import TILT_SECONDS
from .sight import Viewpoint

ASTRAY = 8.0  # standard deviations between a box and its body, from which the body starts again


class Sightings(NamedTuple):
    """A row for each target, in the order of their ids."""

    ids: Array
    usual: Array
    """The ClassSize of each."""
    existence: Array
    measured: Array
    """What `sight` lists."""
    variance: Array
    shares: Array
    """How much of a measurement this frame counts for, since the errors last. 0 for a prediction."""


class Bodies:
    def __init__(self) -> None:
        self.table, self._horizon = np.zeros(0, models.BODIES), Horizon()
        self._speed: float | None = None

    def update(self, seen: Sightings, seconds: float, turn: Turn, camera: Camera, vehicle: Vehicle) -> None:
        """A body goes with its target, and starts again when the target's class changes."""
        _, ours, theirs = np.intersect1d(self.table["id"], seen.ids, assume_unique=True, return_indices=True)
        same = (self.table["usual"][ours] == seen.usual[theirs]).all(1)
        bodies, rows = self.table[ours[same]], theirs[same]
        last, speed = self._speed, vehicle.speed
        self._speed = speed
        self._horizon.advance(seconds, turn.angles[1] if seconds else 0.0)
        x, y, _ = camera.position
        velocity = (
            np.zeros(2) if speed is None else np.array([speed, 0]) + vehicle.yaw_rate * np.array([-y, x])
        )
        view = Viewpoint(camera, self._horizon.pitch, self._horizon.std, velocity)

        if (last is None) != (speed is None):
            models.change_reference(bodies, (speed or 0) - (last or 0))
            last = speed
        if seconds and len(bodies):
            models.advance(bodies, seconds, ((speed or 0) + (last or 0)) / 2, turn, view.pitch_std)
            models.forget_scale(bodies, seconds, view)
            with np.errstate(divide="ignore"):
                misses = models.correct(
                    bodies, seen.measured[rows], (seen.variance / seen.shares)[rows], view
                )
            bodies, rows = bodies[misses < ASTRAY], rows[misses < ASTRAY]
            if speed is not None:
                models.roll_on_wheels(bodies, seconds)

        self.table, new = np.zeros(len(seen.ids), models.BODIES), np.ones(len(seen.ids), bool)
        self.table[rows], new[rows] = bodies, False
        if new.any():
            born = started(seen.ids[new], seen.usual[new], seen.measured[new], view, vehicle)
            models.correct(born, seen.measured[new], seen.variance[new], view, FIRST_ROUNDS)
            self.table[new] = born
        if len(self.table):
            self._horizon.learn(self.table, np.where(new, 1, min(seconds / TILT_SECONDS, 1)) * seen.existence)
