"""Feeds a recording to a tracker: every frame, and each detection as late as it came."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol

from ..errors import InputError
from ..geometry.boxes import Array
from ..objects import Detection, Problem, Track
from ..tracking.clock import SAME_STAMP
from .events import Boxes, Event, Frame, Problems


class Follower(Protocol):
    """The part of `Tracker` that a replay calls."""

    def update(
        self, image: Array, stamp: float, detections: Sequence[Detection] | None = None
    ) -> list[Track]: ...

    def add_detections(self, detections: Sequence[Detection], stamp: float) -> None: ...

    def add_targets(self, detections: Sequence[Detection], stamp: float) -> None: ...


def stale_frames(tracker: object) -> int:
    """How often `update` has answered a frame that was out of order with the boxes of a later one."""
    return getattr(tracker, "counts", {}).get("stale_frame", 0)


def tell_of_vehicle(tracker: Any, frame: Frame, report: Callable[[Problem], None]) -> None:
    """The frame's camera and odometry, for a tracker that takes them. No camera leaves the last one."""
    if frame.camera and hasattr(tracker, "set_camera"):
        tracker.set_camera(frame.camera)
    for motion in frame.odometry if hasattr(tracker, "add_odometry") else ():
        try:
            tracker.add_odometry(*motion)
        except InputError as error:
            report(Problem("bad_odometry", f"left out the odometry at {motion.stamp:.3f} s: {error}"))


def schedule(events: Iterable[Event], detect_every: int = 1, delay: float = 0.0) -> Iterator[Event]:
    """The events with a slower detector: only every Nth of its outputs, each `delay` seconds later."""
    if detect_every < 1:
        raise InputError(f"--detect-every must be 1 or more, not {detect_every}")
    if not 0 <= delay < math.inf:
        raise InputError(f"--detector-delay must be 0 or more seconds, not {delay}")
    waiting: deque[Boxes] = deque()
    outputs = 0
    for event in events:
        while waiting and waiting[0].arrival < event.arrival - SAME_STAMP:
            yield waiting.popleft()
        if isinstance(event, Frame) or event.pinned:
            yield event
        else:
            if outputs % detect_every == 0:
                waiting.append(replace(event, arrival=event.arrival + delay))
            outputs += 1
    yield from waiting


def replay(
    events: Iterable[Event],
    tracker: Follower,
    *,
    detect_every: int = 1,
    delay: float = 0.0,
    on_problem: Callable[[Problem], None] | None = None,
    on_stale: Callable[[Frame], None] = lambda frame: None,
) -> Iterator[tuple[Frame, list[Track]]]:
    """Each frame with its tracks. An unreadable frame is a Problem, and costs only itself.

    A frame that came after a later one has no tracks of its own, and goes to `on_stale` instead.
    """
    report = on_problem or Problems()
    tracked, failure = False, "it has none"
    for frame, arrived in _by_frame(schedule(events, detect_every, delay)):
        tell_of_vehicle(tracker, frame, report)
        own = None
        for boxes in arrived:
            if boxes.refusal:
                if hasattr(tracker, "refuse_detections"):
                    tracker.refuse_detections(boxes.refusal)
            elif boxes.pinned:
                tracker.add_targets(boxes.detections, boxes.stamp)
            elif abs(boxes.stamp - frame.stamp) <= SAME_STAMP:
                own = [*(own or ()), *boxes.detections]
            else:
                tracker.add_detections(boxes.detections, boxes.stamp)
        stale = stale_frames(tracker)
        try:
            tracks = tracker.update(frame.image, frame.stamp, own)
        except InputError as error:
            failure = str(error)
            report(Problem("bad_frame", f"left out the frame at {frame.stamp:.3f} s: {error}"))
            continue
        tracked = True
        if stale_frames(tracker) > stale:
            on_stale(frame)
        else:
            yield frame, tracks
    if not tracked:
        raise InputError(f"no frame of the recording can be used: {failure}")


def _by_frame(events: Iterable[Event]) -> Iterator[tuple[Frame, list[Boxes]]]:
    """Each frame with the boxes that arrived since the one before, those of the same instant included."""
    frame: Frame | None = None
    arrived: list[Boxes] = []
    for event in events:
        if frame and (isinstance(event, Frame) or event.arrival > frame.arrival + SAME_STAMP):
            yield frame, arrived
            frame, arrived = None, []
        if isinstance(event, Frame):
            frame = event
        else:
            arrived.append(event)
    if frame:
        yield frame, arrived
