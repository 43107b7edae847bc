"""The errors that this package raises on purpose. Each message names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class TrackerError(Exception):
    """Something that the user can mend. Commands print it without a traceback."""


class ConfigError(TrackerError, ValueError):
    """A setting is unknown, of the wrong type or out of range."""


class InputError(TrackerError, ValueError):
    """An image, a stamp, a message or a file cannot be used."""


class WeightsError(TrackerError):
    """The backbone's weights are missing or do not fit."""


@contextmanager
def needing(purpose: str, kind: type[TrackerError] = TrackerError) -> Iterator[None]:
    """For imports that colcon and rosdep do not provide."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise kind(
            f"{purpose} needs the Python package {error.name}; docs/install.md has the line that installs it"
        ) from error
