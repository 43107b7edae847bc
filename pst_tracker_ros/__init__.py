"""Point-to-set metric tracking for collision avoidance."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .config import Config
from .errors import ConfigError, InputError, TrackerError, WeightsError
from .objects import Detection, Problem, Track

if TYPE_CHECKING:
    from .tracking.tracker import Tracker

__version__ = "0.1.0"
__all__ = [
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
    # Tracker brings OpenCV and SciPy with it, which `pst-tracker --help` should not wait for.
    if name == "Tracker":
        return import_module(".tracking.tracker", __name__).Tracker
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
