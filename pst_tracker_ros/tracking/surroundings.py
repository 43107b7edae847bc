"""From the reported tracks to their bodies, and to when each would hit the vehicle."""

import math
from typing import NamedTuple

import numpy as np

from ..class_sizes import voted_size
from ..config import Config
from ..estimation.dynamics import Interval
from ..geometry.boxes import Array
from ..geometry.camera import Camera
from ..objects import Body, Vehicle
from ..world.bodies import Bodies
from ..world.course import approach_of
from ..world.impact import impacts
from ..world.report import described
from ..world.steering import Steering
from .drift import approach_by_drift
from .sightings import sightings


class Threats(NamedTuple):
    """For each track."""

    times: list[float]
    chances: list[float]
    bodies: list[Body] | list[None]


class Surroundings:
    def __init__(self) -> None:
        self.vehicle: Vehicle | None = None
        self._stamp = -math.inf
        self._bodies, self._panning, self._yaw = Bodies(), Steering(), Steering()

    def update(
        self,
        tracks: Array,
        stamp: float,
        interval: Interval,
        camera: Camera | None,
        odometry: Array | None,
        config: Config,
    ) -> Threats:
        """`interval` is the picture's last, and `odometry` is speed and yaw rate."""
        seconds, self._stamp = stamp - self._stamp, stamp
        if not 0 <= seconds <= config.gap_timeout:
            seconds, self._bodies, self._panning, self._yaw = 0.0, Bodies(), Steering(), Steering()
        elif seconds:
            self._panning.add(interval.camera[0] / seconds, seconds)
            self._yaw.add(interval.turn.angles[2] / seconds if odometry is None else odometry[1], seconds)
        sizes = [voted_size(tuple(votes.items()), config.class_sizes) for votes in tracks["votes"]]
        usual = np.array(sizes).reshape(-1, 4)

        self.vehicle = self._vehicle(camera, odometry, config) if camera and camera.position else None
        if camera and self.vehicle:
            seen = sightings(tracks, usual, camera, interval, seconds)
            self._bodies.update(seen, seconds, interval.turn, camera, self.vehicle)
        elif len(self._bodies.table):
            self._bodies = Bodies()
        if not len(tracks):
            return Threats([], [], [])
        if not self.vehicle:
            approach = approach_by_drift(tracks, usual, interval.size[0], self._panning, config.vehicle_width)
            return Threats(
                *impacts(approach, tracks["existence"], tracks["born_at"] < stamp), [None] * len(tracks)
            )
        approach = approach_of(self._bodies.table, self.vehicle, self._yaw.std)
        bodies = described(self._bodies.table, over_ground=odometry is not None)
        return Threats(*impacts(approach, tracks["existence"], self._bodies.table["watched"]), bodies)

    def _vehicle(self, camera: Camera, odometry: Array | None, config: Config) -> Vehicle:
        """With no setting for our front, the camera is at the end that it looks out of."""
        looks_back = bool(camera.rotation[0, 0] < -0.5)
        front = config.vehicle_front or camera.position[0] + config.vehicle_length * looks_back
        speed, yaw_rate = (None, self._yaw.rate) if odometry is None else odometry.tolist()
        return Vehicle(
            front, config.vehicle_length, config.vehicle_width, config.vehicle_height, speed, float(yaw_rate)
        )
