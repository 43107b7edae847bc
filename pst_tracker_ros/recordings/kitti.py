"""KITTI's `calib/` and `oxts/` files."""

import math
from pathlib import Path

from ..errors import InputError
from .tables import read_rows, row_error

CAMERA_POSITION = (1.08, 0.0, 1.65)  # metres: ahead of the inertial unit and above the road, on KITTI's car
_FORWARD_SPEED, _YAW_RATE, _OXTS_COLUMNS = 8, 22, 30


def read_projection(path: Path, camera: int) -> tuple[float, ...]:
    """The flat 3 × 4 matrix of this rectified camera."""
    for row in read_rows(path):
        if row.cells[0].rstrip(":") == f"P{camera}":
            return _numbers(path, row.line, row.cells[1:], 12)
    raise InputError(f"{path} has no row P{camera}")


def read_oxts(path: Path) -> list[tuple[float, float]]:
    """The speed and the yaw rate on each frame."""
    rows = (
        _numbers(path, row.line, row.cells, _OXTS_COLUMNS) for row in read_rows(path) if not row.is_header
    )
    return [(row[_FORWARD_SPEED], row[_YAW_RATE]) for row in rows]


def _numbers(path: Path, line: int, cells: list[str], count: int) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, cells))
    except ValueError:
        numbers = ()
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        raise row_error(path, line, f"it must have {count} finite numbers")
    return numbers
