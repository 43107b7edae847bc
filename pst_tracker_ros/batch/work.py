"""A piece of work, and how it may end."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..errors import TrackerError

Work = Callable[[], Any]
"""Must pickle to leave this process, and return what JSON can hold to be checkpointed."""


@dataclass(frozen=True)
class Failed:
    reason: str


def attempt(work: Work) -> Any:
    """The result, or Failed: whatever goes wrong costs this piece alone."""
    try:
        return work()
    except (TrackerError, OSError) as error:
        return Failed(str(error))
    except Exception as error:
        logging.getLogger("pst_tracker_ros").debug("unexpected failure", exc_info=True)
        return Failed(f"{type(error).__name__}: {error}")
