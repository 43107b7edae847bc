"""Label and detection files: OTB, MOTChallenge and KITTI rows, with frames and pixels counted from 0."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from ..errors import InputError
from ..objects import Box
from .tables import Row, is_number, read_rows, row_error

Format = Literal["otb", "mot", "kitti", "topic"]


class Label(NamedTuple):
    """One row. A column that the format lacks keeps its default."""

    frame: int
    id: int
    box: Box
    label: str = ""
    """KITTI's type, or MOTChallenge's class number as text."""
    score: float = 1.0
    """In MOTChallenge ground truth, 0 marks a row to ignore."""
    truncated: float = 0.0
    occluded: int = 0
    visibility: float = 1.0
    depth: float | None = None
    """Metres ahead of the camera, to the object's centre."""
    length: float | None = None
    width: float | None = None
    rotation_y: float | None = None
    line: int = 0
    across: float | None = None
    """Metres to the right of the camera."""


@dataclass(frozen=True)
class Labels:
    format: Format
    rows: list[Label]
    labelled: frozenset[int] | None = None
    """The frames that a ground-truth topic spoke of. None: all of them."""


_COLUMNS: dict[Format, list[str]] = {
    "otb": ["left", "top", "width", "height"],
    "mot": ["frame", "id", "left", "top", "width", "height", "score"],
    "kitti": ["frame", "id", "type", "truncated", "occluded", "alpha", "left", "top", "right", "bottom"],
}
_FORMAT_NAMES = {"otb": "OTB", "mot": "MOTChallenge", "kitti": "KITTI"}
_SYNONYMS = {
    "frame": "frame frameid frameindex",
    "id": "id trackid",
    "left": "left bbleft bboxleft x1 xmin x",
    "top": "top bbtop bboxtop y1 ymin y",
    "width": "width bbwidth w",
    "height": "height bbheight h",
    "right": "right bboxright x2 xmax",
    "bottom": "bottom bboxbottom y2 ymax",
    "score": "score conf confidence",
    "centre": "cx cy xc yc xcenter ycenter centerx centery u v",
}
_MEANINGS = {name: meaning for meaning, names in _SYNONYMS.items() for name in names.split()}
_KITTI_UNKNOWN_DEPTH = -1000


def read_labels(path: Path) -> Labels:
    """Every row of the file, whose format is known by its columns."""
    return Labels(label_format(path), list(stream_labels(path)))


def label_format(path: Path) -> Format:
    """A file with no rows counts as MOTChallenge: nothing was seen."""
    headers: list[Row] = []
    for row in read_rows(path):
        if not row.is_header:
            kind = _format_of(path, row)
            if headers and 4 <= len(headers[-1].cells) <= len(row.cells):
                _check_header(path, headers[-1], kind)
            return kind
        headers = [*headers[-1:], row]
    if headers and not any(map(_meaning, headers[-1].cells)):
        raise InputError(f"{path} has no rows of numbers; it must hold OTB, MOTChallenge or KITTI rows")
    return "mot"


def stream_labels(path: Path) -> Iterator[Label]:
    kind = label_format(path)
    first: Row | None = None
    for position, row in enumerate(row for row in read_rows(path) if not row.is_header):
        first = first or row
        try:
            if len(row.cells) != len(first.cells):
                raise ValueError(
                    f"it has {len(row.cells)} columns, but line {first.line} has {len(first.cells)}"
                )
            label = _otb(row, position) if kind == "otb" else _mot(row) if kind == "mot" else _kitti(row)
        except ValueError as error:
            raise row_error(path, row.line, str(error)) from None
        yield label


def _format_of(path: Path, row: Row) -> Format:
    count = len(row.cells)
    if count == 4:
        return "otb"
    if count in (17, 18) or (count > 10 and not is_number(row.cells[2])):
        return "kitti"
    if 6 <= count <= 10:
        return "mot"
    cause = (
        f"it has {count} columns, which fits neither OTB (4), MOTChallenge (6 to 10) "
        "nor KITTI tracking (17 or 18, with the class in the third)"
    )
    raise row_error(path, row.line, cause)


def _check_header(path: Path, header: Row, kind: Format) -> None:
    """Columns are read by place, so a header that gives them another order must not pass."""
    for column, (name, expected) in enumerate(zip(header.cells, _COLUMNS[kind], strict=False), 1):
        if _meaning(name) not in (None, expected):
            order = ", ".join(_COLUMNS[kind])
            cause = f"column {column} is named {name!r}, but {_FORMAT_NAMES[kind]} rows go {order}"
            raise row_error(path, header.line, cause)


def _meaning(column_name: str) -> str | None:
    return _MEANINGS.get(re.sub(r"[\W_]", "", column_name.lower()))


def _otb(row: Row, position: int) -> Label:
    left, top, width, height = (_number(row, column) for column in range(4))
    return Label(position, 1, (left - 1, top - 1, width, height), line=row.line)


def _mot(row: Row) -> Label:
    left, top, width, height, *rest = (_number(row, column) for column in range(2, len(row.cells)))
    frame, box = _frame(row, 1, "MOTChallenge"), (left - 1, top - 1, width, height)
    score = rest[0] if rest else 1.0
    if len(rest) == 3 and rest[1] >= 0:  # since MOT16; before, these columns were a place in the world
        return Label(
            frame, _whole(row, 1), box, str(_whole(row, 7)), score, visibility=rest[2], line=row.line
        )
    return Label(frame, _whole(row, 1), box, score=score, line=row.line)


def _kitti(row: Row) -> Label:
    truncated, _, _, left, top, right, bottom, *rest = (_number(row, n) for n in range(3, len(row.cells)))
    if len(rest) not in (1, 7, 8):
        raise ValueError(f"it has {len(row.cells)} columns, but KITTI rows have 17, or 18 with a score")
    score = rest.pop() if len(rest) != 7 else 1.0
    box = (left, top, right - left, bottom - top)
    label = Label(
        _frame(row, 0, "KITTI"),
        _whole(row, 1),
        box,
        row.cells[2],
        score,
        truncated,
        _whole(row, 4),
        line=row.line,
    )
    if rest and rest[5] != _KITTI_UNKNOWN_DEPTH and label.label != "DontCare":
        return label._replace(
            depth=rest[5], width=rest[1], length=rest[2], rotation_y=rest[6], across=rest[3]
        )
    return label


def _frame(row: Row, first: int, format_name: str) -> int:
    if (frame := _whole(row, 0)) < first:
        raise ValueError(f"the frame is {frame}, but {format_name} rows count frames from {first}")
    return frame - first


def _whole(row: Row, column: int) -> int:
    value = _number(row, column)
    if not math.isfinite(value) or value % 1:
        raise ValueError(f"column {column + 1} must be a whole number, not {row.cells[column]!r}")
    return int(value)


def _number(row: Row, column: int) -> float:
    try:
        return float(row.cells[column])
    except ValueError:
        raise ValueError(f"column {column + 1} must be a number, not {row.cells[column][:40]!r}") from None
