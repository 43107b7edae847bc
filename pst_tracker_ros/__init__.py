"""Point-to-set metric tracking for collision avoidance."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .config import Config
from .errors import ConfigError, InputError, TrackerError, WeightsError
from .objects import Body, Detection, Problem, Track, Vehicle

if TYPE_CHECKING:
    from .geometry.camera import Camera
    from .tracking.tracker import Tracker

__version__ = "0.1.0"
__all__ = [
    "Body",
    "Camera",
    "Config",
    "ConfigError",
    "Detection",
    "InputError",
    "Problem",
    "Track",
    "Tracker",
    "TrackerError",
    "Vehicle",
    "WeightsError",
]


def __getattr__(name: str) -> Any:
    # These bring OpenCV and SciPy with them, which `pst-tracker --help` should not wait for.
    modules = {"Camera": ".geometry.camera", "Tracker": ".tracking.tracker"}
    if name in modules:
        return getattr(import_module(modules[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
