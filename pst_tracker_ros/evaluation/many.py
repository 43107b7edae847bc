"""The protocol `many`: a detector's boxes in, tracks out, all targets in one tracker."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..geometry.boxes import clip
from ..objects import Box, Track, Vehicle
from ..recordings.events import Boxes, Event, Frame, Problems
from ..recordings.labels import Label, Labels
from ..recordings.replay import Follower, replay
from .collision import SETTLING, CollisionErrors
from .held import Held
from .matching import boxes_of, match
from .truth import distances_by_id


@dataclass
class Output:
    """What a tracker was told and what it answered, by frame."""

    stamps: dict[int, float] = field(default_factory=dict)
    sizes: dict[int, tuple[int, int]] = field(default_factory=dict)
    tracks: dict[int, list[Track]] = field(default_factory=dict)
    """With their boxes cut to the picture."""
    held: dict[int, list[Track]] = field(default_factory=dict)
    """The detector's last boxes, if the tracker was behind a `Held`."""
    detections: dict[int, list[Box]] = field(default_factory=dict)
    stale: set[int] = field(default_factory=set)
    """Frames that came out of order, and so have no answer to score."""
    cameras: dict[int, tuple[float, float]] = field(default_factory=dict)
    """The camera's x and y, where the tracker knew them."""
    motions: dict[int, tuple[float, float]] = field(default_factory=dict)
    """The speed and the yaw rate, likewise."""

    @cached_property
    def period(self) -> float:
        return CollisionErrors(self.stamps).interval

    def scored_frames(self, labels: Labels) -> list[int]:
        return sorted(set(labels.labelled or range(1 + max(self.tracks))) - self.stale)


def collect(
    events: Iterable[Event],
    tracker: Follower,
    problems: Problems,
    on_answer: Callable[[Frame, list[Track], Vehicle | None], None] = lambda *_: None,
) -> Output:
    output, told = Output(), []

    def noted() -> Iterator[Event]:
        for event in events:
            if isinstance(event, Boxes) and event.detections:
                told.append(event)
            yield event

    def leave_out(frame: Frame) -> None:
        output.stale.add(frame.index)

    for frame, tracks in replay(noted(), tracker, on_problem=problems, on_stale=leave_out):
        size = frame.image.shape[1], frame.image.shape[0]
        boxes = clip(boxes_of(tracks), size).tolist()
        output.stamps[frame.index], output.sizes[frame.index] = frame.stamp, size
        if (vehicle := getattr(tracker, "vehicle", None)) and (camera := getattr(tracker, "camera", None)):
            output.cameras[frame.index] = camera.position[:2]
            if vehicle.speed is not None:
                output.motions[frame.index] = vehicle.speed, vehicle.yaw_rate
        on_answer(frame, tracks, vehicle)
        if isinstance(tracker, Held):
            output.held[frame.index] = tracker.boxes
        output.tracks[frame.index] = [
            replace(track, box=tuple(box))
            for track, box in zip(tracks, boxes, strict=True)
            if min(box[2:]) > 0
        ]
    frames = sorted(output.stamps, key=output.stamps.__getitem__)
    stamps = np.array([output.stamps[frame] for frame in frames])
    nearest = np.searchsorted((stamps[:-1] + stamps[1:]) / 2, [event.stamp for event in told])
    for place, event in zip(nearest, told, strict=True):
        output.detections.setdefault(frames[place], []).extend(found.box for found in event.detections)
    return output


def collision_errors(rows: Sequence[Label], output: Output) -> CollisionErrors:
    """Of the tracks that lie on a label with depth."""
    distances = distances_by_id(row for row in rows if not row.truncated)
    estimates: dict[int, dict[int, float]] = defaultdict(dict)
    ranged = defaultdict(list)
    for row in rows:
        if row.frame in distances.get(row.id, ()):
            ranged[row.frame].append(row)
    for frame in ranged.keys() & output.tracks.keys():
        tracks = output.tracks[frame]
        for label, track in match(boxes_of(ranged[frame]), boxes_of(tracks)).items():
            if tracks[track].age >= SETTLING:
                estimates[ranged[frame][label].id][frame] = tracks[track].inverse_ttc
    errors = CollisionErrors(output.stamps)
    for identity, series in estimates.items():
        errors.add(distances[identity], series)
    return errors
