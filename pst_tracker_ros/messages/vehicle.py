"""What `camera_info`, TF and odometry say of the vehicle, for the node and for a bag alike."""

import math
import re
from functools import lru_cache
from typing import Any

import numpy as np

from ..config import Config
from ..errors import InputError
from ..geometry.camera import OPTICAL, Camera
from .calibration import Calibration, read_calibration
from .common import stamp_seconds
from .transforms import TransformTree, pose_along

UPRIGHT = 0.8  # sine of an optical axis's elevation, past which its frame is no optical one
POSE_SPEED = 1.0  # m/s of a pose, which a twist of exact zeros cannot be right for


def is_rectified(config: Config, image_topic: str) -> bool:
    named = re.search(r"(?<![a-z])rect(ified)?(?![a-z])", image_topic.lower())
    return bool(named) if config.rectification == "auto" else config.rectification == "rectified"


class VehicleMessages:
    def __init__(self, config: Config, image_topic: str, calibration: Calibration | None = None) -> None:
        self.tree, self.calibration = TransformTree(), calibration
        self.frame = ""
        """The camera's, in TF."""
        self.fault: str | None = None
        """Why the last `camera` had to do without something that was given."""
        self._base, self._rectified = config.base_frame, is_rectified(config, image_topic)
        self._info_frame = ""
        self._last_pose: tuple[float, tuple[float, float]] | None = None
        self._moved_without_twist = False

    def add_info(self, msg: Any) -> None:
        self.calibration, self._info_frame = read_calibration(msg), msg.header.frame_id

    def camera(self, image_frame: str) -> Camera | None:
        self.frame = self._info_frame or image_frame
        if not self.calibration:
            return None
        camera, self.fault = _camera(
            self.calibration, self._rectified, self.tree.path(self._base, self.frame)
        )
        return camera

    @property
    def needs_moving_transforms(self) -> bool:
        """`/tf` is busy, and is read only while the static transforms do not place the camera."""
        path = self.tree.path(self._base, self.frame)
        return bool(self.calibration and self.frame) and not (
            path and all(link.static for link in sum(path, ()))
        )

    def motion(self, msg: Any) -> tuple[float, float]:
        """The speed and the yaw rate of the vehicle's origin, from a `nav_msgs/Odometry`."""
        twist = msg.twist.twist
        linear, angular = (np.array([part.x, part.y, part.z]) for part in (twist.linear, twist.angular))
        self._check_filled(msg, filled=bool(linear.any() or angular.any()))
        if (path := self.tree.path(self._base, msg.child_frame_id)) and any(path):
            pose = pose_along(path)
            angular = pose[:3, :3] @ angular
            linear = pose[:3, :3] @ linear - np.cross(angular, pose[:3, 3])
        return float(linear[0]), float(angular[2])

    def _check_filled(self, msg: Any, *, filled: bool) -> None:
        """Some localisers send a pose alone, which would read as standing still."""
        stamp, place = stamp_seconds(msg.header.stamp), (msg.pose.pose.position.x, msg.pose.pose.position.y)
        if filled or not self._last_pose or not 0 <= stamp - self._last_pose[0] < 2:
            self._last_pose, self._moved_without_twist = None if filled else (stamp, place), False
        elif (seconds := stamp - self._last_pose[0]) > 0.2:
            self._moved_without_twist = math.dist(place, self._last_pose[1]) > POSE_SPEED * seconds
            self._last_pose = stamp, place
        if self._moved_without_twist:
            raise InputError("its pose moves but its twist is zero, and the twist is what is read")


@lru_cache(maxsize=4)
def _camera(calibration: Calibration, rectified: bool, path: Any) -> tuple[Camera | None, str | None]:
    try:
        camera = calibration.camera(rectified=rectified)
    except InputError as error:
        return None, f"the calibration is not used: {error}"
    try:
        if path is None:
            return camera, None
        pose = pose_along(path)
        if pose[2, 2] > UPRIGHT:
            raise InputError(
                "it looks at the sky; the images' frame_id must be an optical frame, with z ahead"
            )
        return camera.mounted(pose[:3, 3] + calibration.offset * pose[:3, 0], pose[:3, :3] @ OPTICAL.T), None
    except InputError as error:
        return camera, f"the camera's place in TF is not used: {error}"
