"""A `sensor_msgs/CameraInfo` as a Camera, and back."""

import re
from array import array
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ..errors import InputError
from ..geometry.camera import OPTICAL, Camera
from ..geometry.lens import COEFFICIENTS
from .common import Make

Numbers = tuple[float, ...]


class Calibration(NamedTuple):
    """The fields of `CameraInfo`. The matrices are flat, and for the whole sensor."""

    size: tuple[int, int]
    model: str
    d: Numbers
    k: Numbers
    r: Numbers
    p: Numbers
    binning: tuple[int, int] = (0, 0)
    region: tuple[int, int, int, int] = (0, 0, 0, 0)
    """Left, top, width and height. As with the binning, zeros mean none."""

    def camera(self, *, rectified: bool) -> Camera:
        """For the image as published. Like image_geometry, it takes TF's frame for the rectified one."""
        if rectified and any(self.k) and not any(self.p):
            raise InputError("the images are rectified, but the calibration's P is all zeros")
        matrix = np.reshape(self.p, (3, 4))[:, :3] if rectified else np.reshape(self.k, (3, 3))
        matrix, binning = matrix.astype(float), np.maximum(self.binning, 1)
        if matrix.any():
            # A binned pixel's centre lies in the middle of those that it joins.
            matrix[:2, 2] -= np.add(self.region[:2], (binning - 1) / 2)
            matrix[:2] /= binning[:, None]
        width, height = (np.array(self.region[2:] if any(self.region[2:]) else self.size) // binning).tolist()
        if rectified:
            return Camera((width, height), matrix)
        rectification = np.reshape(self.r, (3, 3)) if any(self.r) else np.eye(3)
        if not np.allclose(rectification @ rectification.T, np.eye(3), atol=0.01) or rectification[2, 2] < 0:
            raise InputError(f"the calibration's R must be a rotation, not {self.r}")
        angles = Rotation.from_matrix(OPTICAL @ rectification @ OPTICAL.T).as_euler("xyz")
        return Camera((width, height), matrix, None, angles, self.model, self.d)

    @property
    def offset(self) -> float:
        """Metres to the right of TF's frame, which for a stereo pair is the left camera's."""
        return -self.p[3] / self.p[0] if self.p[0] else 0.0


def read_calibration(msg: Any) -> Calibration:
    d, k, r, p = (
        tuple(map(float, getattr(msg, name if hasattr(msg, name) else name.upper())))  # as ROS 1 has them
        for name in "dkrp"
    )
    region = msg.roi.x_offset, msg.roi.y_offset, msg.roi.width, msg.roi.height
    binning = msg.binning_x, msg.binning_y
    return Calibration((msg.width, msg.height), msg.distortion_model, d, k, r, p, binning, region)


def calibration_message(make: Make, header: Any, camera: Camera) -> Any:
    matrix, model = np.array(camera.matrix), camera.distortion_model or "plumb_bob"
    return make(
        "sensor_msgs/msg/CameraInfo",
        header=header,
        height=camera.size[1],
        width=camera.size[0],
        distortion_model=model,
        d=array("d", camera.distortion + (0,) * (COEFFICIENTS[model] - len(camera.distortion))),
        k=matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.c_[matrix, np.zeros(3)].ravel(),
        binning_x=0,
        binning_y=0,
        roi=make(
            "sensor_msgs/msg/RegionOfInterest", x_offset=0, y_offset=0, height=0, width=0, do_rectify=False
        ),
    )


def beside(image_topic: str) -> str:
    """Where image_transport looks for an image's `camera_info`."""
    namespace, slash, _ = re.sub("/(compressed|ffmpeg|foxglove)$", "", image_topic).rpartition("/")
    return f"{namespace}{slash}camera_info"
