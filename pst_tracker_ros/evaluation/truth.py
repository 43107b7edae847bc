"""Labels and distances, checked for what scoring needs of them."""

import math
import re
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from ..recordings.labels import Label, Labels
from ..recordings.recording import Recording
from ..recordings.tables import read_rows, row_error
from .plan import Plan

KITTI_MIN_HEIGHT = 25  # pixels; KITTI's own limit for a box that counts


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
    if plan.labels:
        return plan.labels / f"{recording.name}.txt" if plan.labels.is_dir() else plan.labels
    return recording.label_file


def read_truth(recording: Recording, plan: Plan) -> Labels:
    """Without the rows by which OTB marks a frame that lacks its target."""
    labels, source = recording.labels(plan.labels), label_file(recording, plan)
    rows, seen = [], set()
    for row in labels.rows:
        is_box = all(map(math.isfinite, row.box)) and min(row.box[2:]) >= 0
        if labels.format == "otb" and not (is_box and min(row.box[2:]) > 0):
            continue
        cause = None
        if not is_box:
            cause = "a box must be finite, with no negative width or height"
        elif row.label.lower() != "dontcare":
            if row.id < 0:
                cause = "it has no id, like a detection; ground truth needs one for each object"
            elif (row.frame, row.id) in seen:
                cause = f"the id {row.id} comes twice on one frame"
        if cause:
            where = f"{plan.truth_topic}, frame {row.frame}"
            raise row_error(source, row.line, cause) if source else InputError(f"{where}: {cause}")
        seen.add((row.frame, row.id))
        rows.append(row)
    if not rows:
        raise InputError(f"{source or plan.truth_topic} holds no labels")
    return Labels(labels.format, rows, labels.labelled)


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
