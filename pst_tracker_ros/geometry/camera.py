"""A calibrated camera and its place on the vehicle, whose axes are x forward, y left and z up."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ..errors import InputError
from ..limits import LOWEST_CAMERA, MAX_IMAGE_SIDE
from .boxes import Array
from .lens import COEFFICIENTS, Lens

OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])
"""From an optical frame, with x right, y down and z ahead, to the axes of the camera's body."""
FURTHEST = 100.0  # metres from the vehicle's origin
LEAST_FOCAL = 0.05  # of the image's width; a lens that saw all round would have 0.16


@dataclass(frozen=True)
class Camera:
    """Takes any sequences or arrays. A value that cannot be right raises an InputError that names it."""

    size: tuple[int, int]
    """The image's width and height."""
    matrix: Any
    """3 × 3, as `CameraInfo` and OpenCV have it: with a pixel's centre at its index."""
    position: Any = None
    """x, y and z in metres, with z = 0 on the road. Without it there are no metres."""
    orientation: Any = (0.0, 0.0, 0.0)
    """Roll, pitch and yaw in radians, as in a URDF. Zero is level and forward; positive pitch looks down."""
    distortion_model: str = "plumb_bob"
    distortion: Any = ()

    def __post_init__(self) -> None:
        size, flat = _numbers("size", self.size, 2), _numbers("matrix", self.matrix, 9)
        if not any(flat):
            raise InputError("the camera's matrix is all zeros, so the camera has not been calibrated")
        if not all(side % 1 == 0 and 1 <= side <= MAX_IMAGE_SIDE for side in size):
            raise InputError(f"the camera's size must be a width and a height in pixels, not {self.size}")
        if min(flat[0], flat[4]) < LEAST_FOCAL * size[0] or (flat[3], *flat[6:]) != (0, 0, 0, 1):
            raise InputError(f"the camera's matrix must be [fx 0 cx, 0 fy cy, 0 0 1] in pixels, not {flat}")
        checked = {
            "size": (int(size[0]), int(size[1])),
            "matrix": (flat[:3], flat[3:6], flat[6:]),
            "position": None if self.position is None else _position(self.position),
            "orientation": _numbers("orientation", self.orientation, 3),
            "distortion": _distortion(self.distortion_model, self.distortion),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def mounted(self, position: Any, rotation: Array) -> "Camera":
        """At this position, and turned by this matrix."""
        angles = Rotation.from_matrix(rotation @ self.rotation).as_euler("xyz")
        return replace(self, position=position, orientation=angles)

    def directions(self, pixels: Array) -> Array:
        """Unit vectors in the vehicle's axes, for points of the image where pixel i covers [i, i + 1)."""
        scale, centre = self._intrinsics
        return self._lens.unproject((pixels - centre) @ np.linalg.inv(scale)) @ self._from_optical.T

    def pixels(self, directions: Array) -> Array:
        """The inverse of `directions`, for vectors of any length."""
        scale, centre = self._intrinsics
        return self._lens.project(directions @ self._from_optical) @ scale + centre

    @property
    def focal(self) -> float:
        return self.matrix[1][1]

    @cached_property
    def rotation(self) -> Array:
        """From the axes of the camera's body to the vehicle's. Its first column is the optical axis."""
        return Rotation.from_euler("xyz", self.orientation).as_matrix()

    @cached_property
    def _from_optical(self) -> Array:
        return self.rotation @ OPTICAL

    @cached_property
    def _intrinsics(self) -> tuple[Array, Array]:
        matrix = np.array(self.matrix)
        return matrix[:2, :2].T, matrix[:2, 2] + 0.5

    @cached_property
    def _lens(self) -> Lens:
        known = self.distortion_model in COEFFICIENTS
        return Lens(self.distortion_model if known else "plumb_bob", self.distortion)


def _numbers(name: str, given: Any, count: int | None = None) -> tuple[float, ...]:
    try:
        numbers = tuple(np.asarray(given, float).ravel().tolist())
    except (TypeError, ValueError):
        numbers = (math.nan,)
    if count not in (None, len(numbers)) or not all(map(math.isfinite, numbers)):
        raise InputError(f"the camera's {name} must be {count or 'a list of'} finite numbers, not {given!r}")
    return numbers


def _position(given: Any) -> tuple[float, ...]:
    position = _numbers("position", given, 3)
    if position[2] < LOWEST_CAMERA or math.hypot(*position) > FURTHEST:
        shown = ", ".join(f"{value:g}" for value in position)
        raise InputError(f"the camera's position must be in metres, with z above the road, not ({shown})")
    return position


def _distortion(model: str, given: Any) -> tuple[float, ...]:
    """Drivers leave the model empty where there is no distortion, and some pad the rest with zeros."""
    coefficients = tuple(np.trim_zeros(_numbers("distortion", given), "b"))
    if model not in COEFFICIENTS and (model or coefficients):
        raise InputError(f"the distortion model must be one of {', '.join(COEFFICIENTS)}, not {model!r}")
    if coefficients and len(coefficients) > COEFFICIENTS[model]:
        raise InputError(f"{model} has {COEFFICIENTS[model]} coefficients, not {len(coefficients)}")
    return coefficients
