"""Labels and distances, checked for what scoring needs of them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from ..errors import InputError
from ..recordings.formats import own_boxes
from ..recordings.labels import Label, Labels
from ..recordings.recording import Recording
from ..recordings.tables import read_rows, row_error
from .classes import ClassChoice, choose_labels
from .plan import Plan

KITTI_MIN_HEIGHT = 25  # pixels; KITTI's own limit for a box that counts
_IDS_OPTIONAL = "yolo", "coco", "cvat", "bdd"


def nearest_distance(row: Label) -> float | None:
    """KITTI gives the depth of the centre, but it is the nearest corner that is hit."""
    if row.depth is None:
        return None
    turn = row.rotation_y or 0
    extent = (row.length or 0) * abs(math.sin(turn)) + (row.width or 0) * abs(math.cos(turn))
    return row.depth - extent / 2


def distances_by_id(rows: Iterable[Label]) -> dict[int, dict[int, float]]:
    """For each object with depth, its distance on each frame on which it is ahead."""
    distances: dict[int, dict[int, float]] = {}
    for row in rows:
        if (distance := nearest_distance(row) or 0) > 0:
            distances.setdefault(row.id, {})[row.frame] = distance
    return distances


def label_file(recording: Recording, plan: Plan) -> Path | None:
    return own_boxes(plan.labels, recording.name) if plan.labels else recording.label_file


def read_truth(
    recording: Recording, plan: Plan, class_names: tuple[str, ...] = ()
) -> tuple[Labels, ClassChoice]:
    """The labels of the plan's classes, without the rows by which OTB marks a frame that lacks its target."""
    labels, source = recording.labels(plan.labels), label_file(recording, plan)
    if labels.format in _IDS_OPTIONAL:
        labels = _identified(labels)
    rows, seen = [], set()
    for row in labels.rows:
        is_box = all(map(math.isfinite, row.box)) and min(row.box[2:]) >= 0
        if labels.format == "otb" and not (is_box and min(row.box[2:]) > 0):
            continue
        cause = None
        if not is_box:
            cause = "a box must be finite, with no negative width or height"
        elif not row.is_region:
            if row.id < 0:
                cause = "it has no id, like a detection; ground truth needs one for each object"
            elif (row.frame, row.id) in seen:
                cause = f"the id {row.id} comes twice on one frame"
            seen.add((row.frame, row.id))
        if cause:
            where = f"{source}, {row.place}" if row.place else f"{plan.truth_topic}, frame {row.frame}"
            raise InputError(f"{where}: {cause}")
        rows.append(row)
    if not rows:
        raise InputError(f"{source or plan.truth_topic} holds no labels")
    chosen, classes = choose_labels(
        replace(labels, rows=rows), plan.classes, class_names, own=not plan.labels
    )
    if not any(row.score and not row.is_region for row in chosen.rows) and plan.classes:
        kinds = ", ".join(sorted({row.label[:40] for row in rows})[:20])
        recording.problems.once(
            "other_classes", f"the labels of {recording.name} have only the classes {kinds}"
        )
    return chosen, classes


def _identified(labels: Labels) -> Labels:
    """A tool for single pictures gives a box no id, or a new one on each frame."""
    uses = Counter(row.id for row in labels.rows if not row.is_region)
    followed = sum(times for identity, times in uses.items() if identity >= 0 and times > 1)
    if 2 * followed < uses.total():
        places: defaultdict[int, Iterator[int]] = defaultdict(count)
        return replace(
            labels, rows=[row._replace(id=next(places[row.frame])) for row in labels.rows], has_ids=False
        )
    fresh = count(max(uses, default=0) + 1)
    return replace(labels, rows=[row if row.id >= 0 else row._replace(id=next(fresh)) for row in labels.rows])


def read_distances(path: Path, frames: int) -> dict[int, float]:
    """Rows of a frame, counted from 0, and metres. A frame may be left out, or have NaN."""
    distances: dict[int, float] = {}
    columns = None
    for row in read_rows(path):
        if row.is_header:
            columns = _named_columns(row.cells)
            continue
        try:
            frame, metres = map(float, [row.cells[column] for column in columns] if columns else row.cells)
        except (ValueError, IndexError):
            cause = (
                f"a row must be two numbers, the frame and metres (or NaN), not {', '.join(row.cells)[:60]!r}"
            )
            raise row_error(path, row.line, cause) from None
        if frame % 1 or not 0 <= frame < frames or frame in distances:
            cause = f"frames must be whole numbers from 0 to {frames - 1}, each once, not {frame:g}"
            raise row_error(path, row.line, cause)
        if metres <= 0 or math.isinf(metres):
            raise row_error(path, row.line, f"a distance must be above 0 and finite, not {metres:g}")
        if not math.isnan(metres):
            distances[int(frame)] = metres
    if not distances:
        raise InputError(f"{path} holds no distances; it needs rows of a frame and metres")
    return distances


def _named_columns(header: list[str]) -> list[int] | None:
    """Of the frame and the distance, if the header names exactly one of each."""
    found = [
        [column for column, name in enumerate(header) if re.search(pattern, name, re.IGNORECASE)]
        for pattern in (r"^\W*frame", "metre|meter|distance|depth|range")
    ]
    return [columns[0] for columns in found] if all(len(columns) == 1 for columns in found) else None
