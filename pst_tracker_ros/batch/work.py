"""A piece of work, the key to its result, and how it may end."""

import hashlib
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ..errors import TrackerError
from ..recordings.folders import listing

Work = Callable[[], Any]
"""Must pickle to leave this process, and return what JSON can hold to be checkpointed."""


@dataclass(frozen=True)
class Task:
    work: Work
    """Its `repr` must show every setting."""
    inputs: tuple[Path, ...] = ()
    """The files and folders that it reads."""
    outputs: tuple[Path, ...] = ()
    """Files that the work writes as `checkpoints.draft_of` each, and that the batch puts in place."""
    overwrite: bool = False

    @cached_property
    def key(self) -> str:
        """Changes with anything that the result depends on, this package's code included."""
        return digest([repr(self.work), _code_state(), *map(file_state, _files(self.inputs))])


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


def digest(facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def file_state(path: Path) -> list[str | int] | None:
    """Survives a move to another folder, but no write. None if there is no such file."""
    try:
        facts = path.stat()
    except OSError:
        return None
    return [path.name, facts.st_size, facts.st_mtime_ns]


@cache
def _code_state() -> str:
    return digest(list(map(file_state, sorted(Path(__file__).parents[1].rglob("*.py")))))


def _files(places: Iterable[Path]) -> list[Path]:
    files = []
    for place in places:
        with suppress(OSError):  # the work itself will say what is wrong with it
            files += listing(place) if place.is_dir() else [place]
    return files
