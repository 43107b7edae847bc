"""Label and detection files, each in its own tool's format."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...limits import MAX_BOX_FILE_BYTES
from ..labels import BoxFile, Label
from .clip import Clip
from .cvat import read_cvat
from .rows import class_list, read_box_rows
from .yolo import frame_files, names_file, read_yolo, why_not_yolo

__all__ = ["Clip", "box_files", "open_boxes", "own_boxes"]


def own_boxes(path: Path, name: str, *, one_of_many: bool = False) -> Path:
    """A folder stands for what it holds under a recording's name. Failing that, it is YOLO's.

    A recording that is `one_of_many` takes only YOLO files with its name, since the rest are another's.
    """
    if not path.is_dir():
        return path
    named = (path / f"{name}{ending}" for ending in (".txt", ".json", ".xml", ""))
    own = next((place for place in named if place.exists()), path)
    if own.is_dir() and (cause := why_not_yolo(own, name if one_of_many and own == path else None)):
        raise InputError(f"{own} has no {name}.txt, .json or .xml, and {cause}")
    return own


def box_files(path: Path) -> list[Path]:
    """All that is read for this file or YOLO folder."""
    if path.is_dir():
        return [*frame_files(path), *filter(None, [names_file(path)])]
    return [path, *filter(None, [class_list(path)])]


def open_boxes(path: Path, clip: Clip) -> BoxFile:
    file = _open(path, clip)
    return replace(file, rows=_from_first_frame(path, file.rows))


def _from_first_frame(path: Path, rows: Iterator[Label]) -> Iterator[Label]:
    for row in rows:
        if row.frame < 0:
            raise InputError(f"{path}, {row.place}: it comes before the first frame")
        yield row


def _open(path: Path, clip: Clip) -> BoxFile:
    if path.is_dir():
        return read_yolo(path, clip)
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if size > MAX_BOX_FILE_BYTES:
        raise InputError(f"{path} has {size / 1e9:.1f} GB; the limit is {MAX_BOX_FILE_BYTES // 10**9} GB")
    if path.suffix.lower() == ".xml":
        return read_cvat(path, clip)
    if path.suffix.lower() != ".json":
        return read_box_rows(path, clip)
    from . import bdd, coco
    from .streamed_json import JsonFile

    document = JsonFile(path)
    if document.has("annotations") or document.has("", "image_id") or document.is_empty_list:
        return coco.read_coco(document, clip)
    if any(document.has(place, key) for place in ("", "frames") for key in ("labels", "name", "frameIndex")):
        return bdd.read_bdd(document, clip)
    raise InputError(f"{path} is neither COCO's annotations or results, nor BDD100K's list of frames")
