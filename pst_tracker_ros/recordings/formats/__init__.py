"""Label and detection files, each in its own tool's format."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...limits import MAX_BOX_FILE_BYTES
from ..folders import listing
from ..labels import BoxFile, Label
from .clip import Clip
from .cvat import read_cvat
from .rows import read_box_rows
from .yolo import names_file, read_yolo, yolo_folder

__all__ = ["Clip", "box_files", "open_boxes", "own_boxes"]


def own_boxes(path: Path, name: str) -> Path:
    """A folder stands for what it holds under a recording's name. Failing that, it is YOLO's."""
    if not path.is_dir():
        return path
    named = [path / f"{name}{ending}" for ending in (".txt", ".json", ".xml", "")]
    found = [place for place in named if place.exists()]
    if len(found) > 1 and found[1].is_file():
        raise InputError(f"{path} has both {found[0].name} and {found[1].name}; name one of them")
    own = next(iter(found), path)
    if not own.is_dir():
        return own
    if folder := yolo_folder(own):
        return folder
    raise InputError(
        f"{path} has no {name}.txt, .json or .xml, and no YOLO files, "
        "whose rows are a class and then x, y, width and height as fractions of the picture"
    )


def box_files(path: Path) -> list[Path]:
    """All that is read for this file or YOLO folder."""
    return [*listing(path, (".txt",)), *filter(None, [names_file(path)])] if path.is_dir() else [path]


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
