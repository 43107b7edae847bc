"""What can be evaluated, and the stopwatch round it."""

import time
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from ..config import Config
from ..geometry.boxes import Array
from ..objects import Detection, Problem, Track
from ..tracking.tracker import Tracker


class Follower(Protocol):
    """All that the protocol `single` needs. `many` also calls `add_detections` and `add_targets`."""

    def update(
        self, image: Array, stamp: float, detections: Sequence[Detection] | None, /
    ) -> list[Track]: ...


TrackerUnderTest = Config | Callable[[], Follower]
"""Settings for this package's Tracker, or something that makes a fresh tracker of another kind."""


def start(tracker: TrackerUnderTest, on_problem: Callable[[Problem], None] | None = None) -> Follower:
    return Tracker(tracker, on_problem) if isinstance(tracker, Config) else tracker()


class Stopwatch:
    """The time spent inside trackers, without that of reading, decoding and scoring."""

    def __init__(self, threads: int) -> None:
        # The process's clock also counts threads that are not the tracker's.
        self._cpu_clock = time.thread_time if threads == 1 else time.process_time
        self.frame_ms: list[float] = []
        self.cpu_ms = 0.0
        self._running_ms = 0.0

    def call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        wall, cpu = time.perf_counter(), self._cpu_clock()
        result = method(*arguments)
        self.cpu_ms += 1e3 * (self._cpu_clock() - cpu)
        self._running_ms += 1e3 * (time.perf_counter() - wall)
        return result

    def end_frame(self) -> None:
        self.frame_ms.append(round(self._running_ms, 3))
        self._running_ms = 0.0


class Timed:
    """A tracker under a stopwatch. The work on late boxes counts towards the next frame."""

    def __init__(self, tracker: Any, stopwatch: Stopwatch) -> None:
        self._tracker, self._stopwatch = tracker, stopwatch

    def __getattr__(self, name: str) -> Any:
        """What a tracker may or may not have, such as `counts` and `set_camera`."""
        return getattr(self._tracker, name)

    def update(
        self, image: Array, stamp: float, detections: Sequence[Detection] | None = None
    ) -> list[Track]:
        tracks = self._stopwatch.call(self._tracker.update, image, stamp, detections)
        self._stopwatch.end_frame()
        return tracks

    def add_detections(self, detections: Sequence[Detection], stamp: float | None) -> None:
        self._stopwatch.call(self._tracker.add_detections, detections, stamp)

    def add_targets(self, detections: Sequence[Detection], stamp: float | None) -> None:
        self._stopwatch.call(self._tracker.add_targets, detections, stamp)
