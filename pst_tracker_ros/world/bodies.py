"""Keeps a body for each target, frame by frame, and the horizon that they share."""

import numpy as np

from ..geometry.camera import Camera
from ..motion.rotation import Turn
from ..objects import Vehicle
from . import filter as models
from .birth import FIRST_ROUNDS, started
from .horizon import Horizon
from .noise import TILT_SECONDS
from .sight import Viewpoint
from .sighting import Sightings

OTHER_SIZE = 0.7  # logarithm of a sudden change of the class's size, from which a body starts again
ASTRAY = 8.0  # standard deviations between a box and its body, from which the body starts again
_PLACE_ONLY = np.array([0, 0, 0, 0, np.inf, np.inf])


class Bodies:
    def __init__(self) -> None:
        self.table, self._horizon = np.zeros(0, models.BODIES), Horizon()
        self._speed: float | None = None

    def update(self, seen: Sightings, seconds: float, turn: Turn, camera: Camera, vehicle: Vehicle) -> None:
        """A body goes with its target."""
        _, ours, theirs = np.intersect1d(self.table["id"], seen.ids, assume_unique=True, return_indices=True)
        same = (np.abs(np.log(self.table["usual"][ours] / seen.usual[theirs])) < OTHER_SIZE)[:, :3].all(1)
        bodies, rows = self.table[ours[same]], theirs[same]
        models.change_class(bodies, seen.usual[rows])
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
            models.advance(
                bodies, seconds, None if speed is None else (speed + (last or 0)) / 2, turn, view.pitch_std
            )
            models.forget_scale(bodies, seconds, view)
            # Linearised about an unknown velocity, the looming would seem to tell the distance.
            rounds = 1 if bodies["watched"].all() else 2
            misses = models.correct(bodies, seen.for_one_frame().of(rows), view, rounds)
            bodies, rows = bodies[misses < ASTRAY], rows[misses < ASTRAY]
            bodies["watched"] = True
            if speed is not None:
                models.roll_on_wheels(bodies, seconds)

        self.table, new = np.zeros(len(seen.ids), models.BODIES), np.ones(len(seen.ids), bool)
        self.table[rows], new[rows] = bodies, False
        if new.any():
            born = started(seen.ids[new], seen.usual[new], seen.measured[new], view, vehicle)
            # With nothing else to go by, a cut top or bottom is taken to lie where such edges usually do.
            # Its motion waits for a second frame, so that one wild box cannot raise an alarm.
            first = seen._replace(cut=seen.cut * (1, 0, 1, 0, 0, 0), variance=seen.variance + _PLACE_ONLY)
            models.correct(born, first.of(new), view, FIRST_ROUNDS)
            self.table[new] = born
        if len(self.table):
            self._horizon.learn(self.table, np.where(new, 1, min(seconds / TILT_SECONDS, 1)) * seen.existence)
