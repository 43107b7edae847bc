"""Point-to-set metric tracking for collision avoidance."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .config import Config
from .errors import ConfigError, InputError, TrackerError, WeightsError
from .objects import Detection, Problem, Track

if TYPE_CHECKING:
    from .geometry.camera import Camera
    from .tracking.tracker import Tracker

__version__ = "0.1.0"
__all__ = [
    "Camera",
    "Config",
    "ConfigError",
    "Detection",
    "InputError",
    "Problem",
    "Track",
    "Tracker",
    "TrackerError",
    "WeightsError",
]


def __getattr__(name: str) -> Any:
    # These bring OpenCV and SciPy with them, which `pst-tracker --help` should not wait for.
    modules = {"Camera": ".geometry.camera", "Tracker": ".tracking.tracker"}
    if name in modules:
        return getattr(import_module(modules[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
