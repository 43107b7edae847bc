"""Files of OTB, MOTChallenge and KITTI rows, which are told apart by their columns."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import InputError
from ..labels import FORMAT_NAMES, BoxFile, Format, Label
from ..tables import Row, is_number, read_names, read_rows, row_error
from .clip import Clip

_COLUMNS: dict[Format, list[str]] = {
    "otb": ["left", "top", "width", "height"],
    "mot": ["frame", "id", "left", "top", "width", "height", "score"],
    "kitti": ["frame", "id", "type", "truncated", "occluded", "alpha", "left", "top", "right", "bottom"],
}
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


def read_box_rows(path: Path, clip: Clip) -> BoxFile:
    kind = _format(path)
    listed = class_list(path) if kind == "mot" else None
    names = {str(number): name for number, name in enumerate(read_names(listed), 1)} if listed else {}
    labels = _labels(path, kind, clip)
    return BoxFile(
        kind, (row._replace(label=names.get(row.label, row.label)) for row in labels) if names else labels
    )


def class_list(path: Path) -> Path | None:
    """CVAT's MOT export has classes of its own, which it names from 1 beside gt.txt."""
    listed = path.with_name("labels.txt")
    return (
        listed
        if path.name == "gt.txt" and listed.is_file() and all(row.is_header for row in read_rows(listed))
        else None
    )


def _format(path: Path) -> Format:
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


def _labels(path: Path, kind: Format, clip: Clip) -> Iterator[Label]:
    first: Row | None = None
    for position, row in enumerate(row for row in read_rows(path) if not row.is_header):
        first = first or row
        try:
            if len(row.cells) != len(first.cells):
                raise ValueError(
                    f"it has {len(row.cells)} columns, but line {first.line} has {len(first.cells)}"
                )
            frame = position if kind == "otb" else _frame(row, kind, clip)
            label = (
                _otb(row, frame)
                if kind == "otb"
                else _mot(row, frame)
                if kind == "mot"
                else _kitti(row, frame)
            )
        except ValueError as error:
            raise row_error(path, row.line, str(error)) from None
        yield label._replace(place=f"line {row.line}")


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
    raise row_error(path, row.line, cause + "; for YOLO's files, give their folder" * (count == 5))


def _check_header(path: Path, header: Row, kind: Format) -> None:
    """Columns are read by place, so a header that gives them another order must not pass."""
    for column, (name, expected) in enumerate(zip(header.cells, _COLUMNS[kind], strict=False), 1):
        if _meaning(name) not in (None, expected):
            order = ", ".join(_COLUMNS[kind])
            cause = f"column {column} is named {name!r}, but {FORMAT_NAMES[kind]} rows go {order}"
            raise row_error(path, header.line, cause)


def _meaning(column_name: str) -> str | None:
    return _MEANINGS.get(re.sub(r"[\W_]", "", column_name.lower()))


def _otb(row: Row, frame: int) -> Label:
    left, top, width, height = map(row.number, range(4))
    return Label(frame, 1, (left - 1, top - 1, width, height))


def _mot(row: Row, frame: int) -> Label:
    left, top, width, height = map(row.number, range(2, 6))
    count = len(row.cells)
    label = Label(
        frame, row.whole(1), (left - 1, top - 1, width, height), score=row.number(6) if count > 6 else 1.0
    )
    rest = [row.number(column) for column in range(8, count)]
    if count > 7 and not is_number(row.cells[7]):
        label = label._replace(label=row.cells[7])
    elif count > 7 and _is_class_number(row.number(7), rest):
        label = label._replace(label=str(row.whole(7)))
    return label._replace(visibility=rest[0]) if count == 9 and rest[0] >= 0 else label


def _is_class_number(number: float, rest: list[float]) -> bool:
    """Ten columns end in -1 or in VisDrone's small flags, or else in MOT15's x, y and z in the world."""
    is_place = len(rest) == 2 and (not set(rest) <= {-1, 0, 1, 2} or not any([number, *rest]))
    return number >= 0 and number.is_integer() and not is_place


def _kitti(row: Row, frame: int) -> Label:
    truncated, _, _, left, top, right, bottom, *rest = map(row.number, range(3, len(row.cells)))
    if len(rest) not in (1, 7, 8):
        raise ValueError(f"it has {len(row.cells)} columns, but KITTI rows have 17, or 18 with a score")
    score = rest.pop() if len(rest) != 7 else 1.0
    box = (left, top, right - left, bottom - top)
    label = Label(frame, row.whole(1), box, row.cells[2], score, truncated, row.whole(4))
    if rest and rest[5] != _KITTI_UNKNOWN_DEPTH and not label.is_region:
        return label._replace(
            depth=rest[5], width=rest[1], length=rest[2], rotation_y=rest[6], across=rest[3]
        )
    return label


def _frame(row: Row, kind: Format, clip: Clip) -> int:
    usual = int(kind == "mot")
    first, frame = usual if clip.first_frame is None else clip.first_frame, row.whole(0)
    if frame < first:
        rule = f"{FORMAT_NAMES[kind]} rows count frames from" if first == usual else f"{clip.option} is"
        advice = f"; if these count from 0, give {clip.option} 0" if frame == 0 else ""
        raise ValueError(f"the frame is {frame}, but {rule} {first}{advice}")
    return frame - first
