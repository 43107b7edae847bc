"""Plays a rendered drive to a real node over DDS, and scores what comes back against the truth."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..errors import TrackerError
from ..geometry.boxes import overlap
from ..memory import reuse_large_allocations
from ..objects import Track
from ..recordings.events import Boxes, Event, Frame, Motion
from ..recordings.replay import schedule
from ..rendering import RenderedFrame
from .environment import keep_private, large_image_environment
from .listener import Listener, node_process
from .player import Player, player_node, published_stamp
from .session import ros_session

_START_TIMEOUT = 120.0
_LAST_ANSWER_TIMEOUT = 5.0


@dataclass(frozen=True)
class Outcome:
    tracks: list[list[Track]]
    """For each frame; empty where the node did not answer."""
    missing: set[int]
    """Those frames."""
    answered: int
    frame_rate: float


def drive_events(frames: Sequence[RenderedFrame], detect_every: int, delay: float) -> list[Event]:
    """The drive as a camera, odometry and a slow, late detector would publish it."""

    def events() -> Iterator[Event]:
        for index, frame in enumerate(frames):
            times = (frame.stamp, frame.stamp, round(frame.stamp * 10**9))
            odometry = (Motion(frame.stamp, frame.speed, frame.yaw_rate),)
            yield Frame(index, *times, load=frame.image.view, camera=frame.camera, odometry=odometry)
            yield Boxes(frame.detections(), *times)

    return list(schedule(events(), detect_every=detect_every, delay=delay))


def match_truth(frame: RenderedFrame, tracks: Sequence[Track]) -> dict[int, tuple[int | None, float]]:
    """For each vehicle mostly in view, its track's id and their overlap; None and 0 if it has none."""
    vehicles = [item for item in frame.objects if item.visible >= 0.5]
    truth, found = (np.reshape([item.box for item in items], (-1, 4)) for items in (vehicles, tracks))
    overlaps = overlap(truth[:, None], found[None])
    matches: dict[int, tuple[int | None, float]] = {vehicle.id: (None, 0.0) for vehicle in vehicles}
    for row, column in zip(*linear_sum_assignment(overlaps, maximize=True), strict=True):
        if overlaps[row, column] > 0:
            matches[vehicles[row].id] = tracks[column].id, float(overlaps[row, column])
    return matches


def play_to_node(events: Sequence[Event]) -> Outcome:
    """Confines this process to loopback for good."""
    keep_private()
    os.environ.update(large_image_environment())
    reuse_large_allocations()
    namespace = ["-r", f"__ns:=/pst_demo_{os.getpid()}"]
    stamps = [published_stamp(event) for event in events if isinstance(event, Frame)]
    with (
        ros_session(player_node, ["--ros-args", *namespace]) as (node, executor),
        node_process(namespace) as process,
    ):
        player, listener = Player(node, executor, clock=False), Listener(node)
        player.spin_until(lambda: player.heard() or process.poll() is not None, _START_TIMEOUT)
        if not player.heard():
            raise TrackerError("the node did not start; its own message is above")
        player.play(events)
        player.spin_until(lambda: listener.answered(stamps[-1]), _LAST_ANSWER_TIMEOUT)
    arrivals = sorted(listener.arrivals.values())
    if len(arrivals) < 2:
        raise TrackerError(f"the node answered {len(arrivals)} of {len(stamps)} frames")
    missing = {index for index, stamp in enumerate(stamps) if not listener.answered(stamp)}
    frame_rate = (len(arrivals) - 1) / (arrivals[-1] - arrivals[0])
    return Outcome([listener.tracks(stamp) for stamp in stamps], missing, len(arrivals), frame_rate)
