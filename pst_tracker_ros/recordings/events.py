"""What every recording is a stream of."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from ..errors import InputError
from ..geometry.boxes import Array
from ..geometry.camera import Camera
from ..objects import Detection, Problem

ASSUMED_RATE = 30.0
_SHOWN_OF_A_KIND = 5


class Motion(NamedTuple):
    """One sample of odometry."""

    stamp: float
    speed: float
    yaw_rate: float


@dataclass(frozen=True)
class Frame:
    """Times count from the recording's start, so that its date cannot change a result by rounding."""

    index: int
    """From 0. An unreadable or missing frame keeps its place."""
    stamp: float
    arrival: float
    stamp_ns: int
    """The stamp on the recording's own clock."""
    load: Callable[[], Array]
    frame_id: str = "camera"
    logged_ns: int | None = None
    """When a bag's recorder received it."""
    camera: Camera | None = None
    odometry: tuple[Motion, ...] = ()
    """What has come since the frame before."""
    assumed_rate: float | None = None
    """Set where its stamp rests on a guess."""

    @cached_property
    def image(self) -> Array:
        """Decoded on first use. Raises InputError if the frame is unreadable."""
        return self.load()


@dataclass(frozen=True)
class Boxes:
    """One output of a detector, or the targets that a user chose. The stamps are those of their frame."""

    detections: list[Detection]
    stamp: float
    arrival: float
    stamp_ns: int
    pinned: bool = False
    refusal: str | None = None
    """Why the message could not be read. It then has no boxes, but does not say that there were none."""


Event = Frame | Boxes


class Footage(Protocol):
    """A bag, a video or a folder of pictures."""

    @property
    def files(self) -> list[Path]: ...

    @property
    def length(self) -> int | None: ...

    @property
    def rate(self) -> float: ...

    def frames(self) -> Iterator[Frame]: ...


def first_size(frames: Iterable[Frame]) -> tuple[int, int] | None:
    """The width and the height of the first that can be read."""
    for frame in frames:
        with suppress(InputError):
            return frame.image.shape[1], frame.image.shape[0]
    return None


def timed_frame(index: int, seconds: float, load: Callable[[], Array]) -> Frame:
    """A frame of a video or a folder, which arrives the moment it is taken."""
    return Frame(index, seconds, seconds, round(seconds * 1e9), load)


class Problems:
    """Counts problems and logs the first few of each kind, so that a long recording cannot flood the log."""

    def __init__(self, name: str = "") -> None:
        self.counts: Counter[str] = Counter()
        self.messages: list[str] = []
        self._told: set[tuple[str, str]] = set()
        self._prefix = f"{name}: " if name else ""

    def __call__(self, problem: Problem) -> None:
        self.counts[problem.kind] += 1
        if self.counts[problem.kind] <= _SHOWN_OF_A_KIND:
            self.messages.append(problem.message)
            logging.getLogger("pst_tracker_ros").warning("%s%s", self._prefix, problem.message)

    def once(self, kind: str, message: str) -> None:
        """For a fault of the file itself, which every pass over it finds again."""
        if (kind, message) not in self._told:
            self._told.add((kind, message))
            self(Problem(kind, message))
