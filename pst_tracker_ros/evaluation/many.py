"""The protocol `many`: a detector's boxes in, tracks out, all targets in one tracker."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..geometry.boxes import Array, clip, overlap
from ..recordings.events import Boxes, Event, Problems
from ..recordings.labels import Label, Labels
from ..recordings.replay import Follower, replay
from .collision import SETTLING, CollisionErrors
from .scores import Comparison
from .truth import is_class, nearest_distance


def of_class(events: Iterable[Event], wanted: str | None, problems: Problems) -> Iterator[Event]:
    """The benchmarks score one class at a time, so the tracker is given only that one."""
    seen: set[str] = set()
    for event in events:
        if isinstance(event, Boxes):
            seen.update(box.label for box in event.detections)
            yield replace(event, detections=[box for box in event.detections if is_class(box.label, wanted)])
        else:
            yield event
    if seen and not any(is_class(label, wanted) for label in seen):
        found = ", ".join(sorted(seen)[:10])
        problems.once("wrong_class", f"the class {wanted!r} is scored, but the detections are only {found}")


class Reported(NamedTuple):
    """One frame's tracks."""

    ids: list[int]
    boxes: Array
    inverse_ttc: Array
    """NaN for a track too young to be scored."""


@dataclass
class Output:
    stamps: dict[int, float] = field(default_factory=dict)
    frames: dict[int, Reported] = field(default_factory=dict)
    stale: set[int] = field(default_factory=set)
    """Frames that came out of order, and so have no answer to score."""

    def scored_frames(self, labels: Labels) -> list[int]:
        return sorted(set(labels.labelled or range(1 + max(self.frames))) - self.stale)


def collect(events: Iterable[Event], tracker: Follower, problems: Problems) -> Output:
    output = Output()
    replayed = replay(
        events, tracker, on_problem=problems, on_stale=lambda frame: output.stale.add(frame.index)
    )
    for frame, tracks in replayed:
        height, width = frame.image.shape[:2]
        boxes = clip(np.array([track.box for track in tracks], float).reshape(-1, 4), (width, height))
        inside = np.flatnonzero((boxes[:, 2:] > 0).all(1)).tolist()
        rates = np.array([track.inverse_ttc if track.age >= SETTLING else np.nan for track in tracks])
        output.stamps[frame.index] = frame.stamp
        output.frames[frame.index] = Reported([tracks[i].id for i in inside], boxes[inside], rates[inside])
    return output


def compare(frame: int, stamp: float, truth: Array, reported: Array) -> Comparison:
    """A frame's error is its count of missed and false boxes."""
    hits = len(_match(truth, reported))
    missed, false = len(truth) - hits, len(reported) - hits
    return Comparison(frame, stamp, truth, reported, missed + false, f"{missed} missed, {false} false")


def collision_errors(rows: Iterable[Label], output: Output) -> CollisionErrors:
    """Of the tracks that lie on a label with depth."""
    distances: dict[int, dict[int, float]] = defaultdict(dict)
    estimates: dict[int, dict[int, float]] = defaultdict(dict)
    ranged = defaultdict(list)
    for row in rows:
        if distance := nearest_distance(row):
            distances[row.id][row.frame] = distance
            ranged[row.frame].append(row)
    for frame in ranged.keys() & output.frames.keys():
        reported = output.frames[frame]
        for label, track in _match(np.array([row.box for row in ranged[frame]]), reported.boxes).items():
            estimates[ranged[frame][label].id][frame] = float(reported.inverse_ttc[track])
    errors = CollisionErrors(output.stamps)
    for identity, series in estimates.items():
        errors.add(distances[identity], series)
    return errors


def _match(truth: Array, reported: Array) -> Mapping[int, int]:
    overlaps = overlap(truth[:, None], reported[None])
    overlaps[overlaps < 0.5] = 0
    pairs = zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)
    return {row: column for row, column in pairs if overlaps[row, column]}
