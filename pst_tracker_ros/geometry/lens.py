"""The distortion models of `CameraInfo`, between directions and the normalised image plane.

OpenCV has these, but its polynomials fold back outside the field of view, where the corners of a passing
car lie, and its inverse stops before a wide lens has converged.
"""

import numpy as np
from numpy.polynomial.polynomial import polyval

from .boxes import Array

COEFFICIENTS = {"plumb_bob": 5, "rational_polynomial": 8, "equidistant": 4}
"""How many each model has."""

_STEPS = 4096
_LEAST_SLOPE = 0.2  # of the radius against the angle; where it is flatter, a fit has ceased to mean anything
_WIDEST = {"plumb_bob": 1.45, "rational_polynomial": 1.45, "equidistant": 2.2}  # radians off the axis
_TANGENTIAL_ROUNDS = 4


class Lens:
    """Directions are in the optical frame: x right, y down and z ahead."""

    def __init__(self, model: str, coefficients: tuple[float, ...]) -> None:
        k = np.pad(coefficients, (0, 8 - len(coefficients)))
        angles = np.linspace(0, _WIDEST[model], _STEPS)
        if model == "equidistant":
            undistorted, self._tangential = angles, np.zeros(2)
            radii = angles * polyval(angles**2, [1, *k[:4]])
        else:
            undistorted, self._tangential = np.tan(angles), k[2:4]
            squares = undistorted**2
            radii = undistorted * polyval(squares, [1, *k[[0, 1, 4]]]) / polyval(squares, [1, *k[5:]])
        end = max(int(np.append(np.diff(radii) > _LEAST_SLOPE * angles[1], False).argmin()), 1) + 1
        reach = radii[end - 1]  # up to which the model holds; further out it goes on in a straight line
        self._angles = np.append(angles[:end], np.pi)
        self._radii = np.append(radii[:end], reach + (np.pi - angles[end - 1]) * max(reach, 1))
        self._undistorted = np.append(undistorted[:end], undistorted[end - 1])

    def project(self, directions: Array) -> Array:
        off_axis = np.hypot(directions[..., :1], directions[..., 1:2]) + 1e-12
        way, angles = directions[..., :2] / off_axis, np.arctan2(off_axis, directions[..., 2:])
        points = way * np.interp(angles, self._angles, self._radii)
        return points + self._decentring(way, angles) if self._tangential.any() else points

    def unproject(self, points: Array) -> Array:
        """Unit directions."""
        way, angles = self._polar(points)
        for _ in range(_TANGENTIAL_ROUNDS if self._tangential.any() else 0):
            way, angles = self._polar(points - self._decentring(way, angles))
        return np.concatenate([way * np.sin(angles), np.cos(angles)], -1)

    def _polar(self, points: Array) -> tuple[Array, Array]:
        radii = np.hypot(points[..., :1], points[..., 1:]) + 1e-12
        return points / radii, np.interp(radii, self._radii, self._angles)

    def _decentring(self, way: Array, angles: Array) -> Array:
        towards, squares = self._tangential[::-1], np.interp(angles, self._angles, self._undistorted) ** 2
        return squares * (towards + 2 * way * (way @ towards)[..., None])
