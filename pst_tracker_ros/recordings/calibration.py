"""ROS's calibration YAML, as camera_calibration writes it."""

from pathlib import Path
from typing import Any

from ..errors import InputError
from ..messages.calibration import Calibration
from .documents import read_yaml


def read_calibration_file(path: Path, *, rectified: bool) -> Calibration:
    try:
        fields = read_yaml(path)
        if not isinstance(fields, dict):
            raise InputError("it is not ROS's calibration YAML, with image_width and camera_matrix")
        calibration = Calibration(
            (_side(fields, "image_width"), _side(fields, "image_height")),
            str(fields.get("distortion_model", "plumb_bob")),
            _numbers(fields, "distortion_coefficients"),
            _numbers(fields, "camera_matrix", 9),
            _numbers(fields, "rectification_matrix", 9) if "rectification_matrix" in fields else (0,) * 9,
            _numbers(fields, "projection_matrix", 12) if "projection_matrix" in fields else (0,) * 12,
        )
        calibration.camera(rectified=rectified)  # so that its faults are named with the file
        return calibration
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _side(fields: dict[str, Any], name: str) -> int:
    try:
        return int(fields[name])
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{name} must be a whole number, not {fields.get(name, 'missing')}") from None


def _numbers(fields: dict[str, Any], name: str, count: int | None = None) -> tuple[float, ...]:
    data = fields.get(name)
    data = data.get("data") if isinstance(data, dict) else data
    try:
        if isinstance(data, list) and count in (None, len(data)):
            return tuple(map(float, data))
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} must have {count or 'a list of'} numbers under data")
