"""The protocol `many`: a detector's boxes in, tracks out, all targets in one tracker."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..class_names import class_name
from ..geometry.boxes import Array, clip, overlap
from ..objects import Box, Track
from ..recordings.events import Boxes, Event, Frame, Problems
from ..recordings.labels import Label, Labels
from ..recordings.replay import Follower, replay
from .classes import ClassChoice, is_class
from .collision import SETTLING, CollisionErrors
from .scores import Comparison
from .truth import distances_by_id


def of_classes(
    events: Iterable[Event], choice: ClassChoice, names: tuple[str, ...], problems: Problems
) -> Iterator[Event]:
    seen: set[str] = set()
    for event in events:
        if isinstance(event, Boxes):
            named = [replace(box, label=class_name(box.label, names)) for box in event.detections]
            seen.update(box.label for box in named)
            given = [box for box in named if is_class(box.label, choice.given)]
            yield replace(event, detections=given)
        else:
            yield event
    if seen and not any(is_class(label, choice.scored) for label in seen):
        scored, found = ", ".join(choice.scored), ", ".join(sorted(seen)[:10])
        problems.once("wrong_class", f"the class {scored} is scored, but the detections are only {found}")


@dataclass
class Output:
    """What a tracker was told and what it answered, by frame."""

    stamps: dict[int, float] = field(default_factory=dict)
    sizes: dict[int, tuple[int, int]] = field(default_factory=dict)
    tracks: dict[int, list[Track]] = field(default_factory=dict)
    """With their boxes cut to the picture."""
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


def collect(events: Iterable[Event], tracker: Follower, problems: Problems) -> Output:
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


def compare(frame: int, stamp: float, truth: Array, reported: Array) -> Comparison:
    """A frame's error is its count of missed and false boxes."""
    hits = len(match(truth, reported))
    missed, false = len(truth) - hits, len(reported) - hits
    return Comparison(frame, stamp, truth, reported, missed + false, f"{missed} missed, {false} false")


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


def boxes_of(items: Sequence[Label] | Sequence[Track]) -> Array:
    return np.array([item.box for item in items], float).reshape(-1, 4)


def match(truth: Array, reported: Array, least_overlap: float = 0.5) -> Mapping[int, int]:
    """One to one, from rows of `truth` to rows of `reported`."""
    overlaps = overlap(truth[:, None], reported[None])
    overlaps[~(overlaps >= least_overlap)] = 0  # a detector's box may be NaN
    pairs = zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)
    return {row: column for row, column in pairs if overlaps[row, column]}
