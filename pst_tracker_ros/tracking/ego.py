"""What is known of our own vehicle: its camera, its odometry, and how it moved between two frames."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from ..config import Config
from ..estimation.dynamics import Interval
from ..geometry.boxes import Array, inside
from ..geometry.camera import Camera
from ..motion.camera import camera_shift, scene_flow
from ..motion.rotation import measure_turn
from ..objects import Problem
from ..world.odometry import Odometry
from .frame import Frame


class Ego:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.odometry = Odometry()
        self.image_size: tuple[int, int] | None = None
        self._given: Camera | None = None
        self._camera: Camera | None = None

    @property
    def camera(self) -> Camera | None:
        """None too while it is for images of another size."""
        return self._camera if self._camera and self.image_size in (None, self._camera.size) else None

    def set_camera(self, camera: Camera | None) -> None:
        if camera == self._given:
            return
        config, self._given, self._camera = self.config, camera, camera
        if camera and camera.position is None and config.camera_z:
            rotation = Rotation.from_euler(
                "xyz", [config.camera_roll, config.camera_pitch, config.camera_yaw]
            )
            self._camera = camera.mounted(
                (config.camera_x, config.camera_y, config.camera_z), rotation.as_matrix()
            )

    def motion(self, stamp: float) -> Array | None:
        """Speed and yaw rate, unless odometry is missing or stale."""
        return self.odometry.at(stamp, self.config.odometry_timeout)

    def between(self, before: Frame, after: Frame, jitter: float, targets: Array) -> Interval:
        """The boxes `targets` are on things that may move."""
        seconds, size, points, shifts = after.stamp - before.stamp, after.picture.size, *np.zeros((2, 0, 2))
        if not (before.blank or after.blank):
            points, shifts = scene_flow(before.thumbnail, after.thumbnail, size)
        interval = Interval(seconds, jitter, camera_shift(shifts), np.array(size))
        if not (camera := self.camera):
            return interval
        free = ~inside(points[:, None], targets).any(1)
        pixel, odometry = size[0] / after.thumbnail.shape[1], self.motion(after.stamp - seconds / 2)
        turn = measure_turn(points[free], (points + shifts)[free], pixel, camera, seconds, odometry)
        return interval._replace(calibration=camera, turn=turn)

    def faults(self, stamp: float) -> Iterator[Problem]:
        """Of what was given and is not used."""
        if self._camera and not self.camera and self.image_size:
            sizes = "{} × {}, but the images are {} × {}".format(*self._camera.size, *self.image_size)
            yield Problem("wrong calibration", f"the calibration is not used: it is for {sizes}")
        if (age := self.odometry.age(stamp)) is not None and abs(age) > self.config.odometry_timeout:
            when = f"{age:.1f} s older than the image" if age > 0 else f"{-age:.1f} s ahead of the image"
            yield Problem(
                "stale odometry", f"odometry is not used, and velocities are relative: it is {when}"
            )
