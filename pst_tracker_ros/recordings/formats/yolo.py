"""A YOLO folder: a text file for each frame, whose boxes are fractions of the picture."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import InputError
from ..documents import read_yaml
from ..folders import listing
from ..labels import NO_ID, BoxFile, Label
from ..tables import Row, read_names, read_rows
from .clip import Clip

_NAME_FILES = "classes.txt", "obj.names", "classes.names", "data.yaml", "dataset.yaml"
_NOT_FRAMES = re.compile(r"classes|labels|train|val|valid|test|readme.*", re.IGNORECASE)
_OVERHANG = 1.0  # of the picture, by which a box may reach past it; a pixel count goes further


def frame_files(folder: Path) -> list[Path]:
    """In the folder itself, or else where Ultralytics, Roboflow and CVAT put them, in all their subsets."""
    for pattern in (".", "labels", "labels/*", "*/labels", "obj_*_data"):
        places = [folder] if pattern == "." else sorted(filter(Path.is_dir, folder.glob(pattern)))
        texts = (file for place in places for file in listing(place, (".txt",)))
        if files := [file for file in texts if not _NOT_FRAMES.fullmatch(file.stem)]:
            return files
    return []


def why_not_yolo(folder: Path, name: str | None) -> str | None:
    """With a `name`, only the files that begin with it count."""
    files = [file for file in frame_files(folder) if name is None or file.stem.rpartition("_")[0] == name]
    for file in files:
        if first := next((row for row in read_rows(file) if not row.is_header), None):
            try:
                _fractions(first)
            except ValueError as error:
                return f"{file.name}, line {first.line}, is no YOLO row: {error}"
            break
    return None if files else f"no YOLO files{f' such as {name}_1.txt' if name else ''}"


def read_yolo(folder: Path, clip: Clip) -> BoxFile:
    files: dict[str, Path] = {}
    for file in frame_files(folder):
        if files.setdefault(file.stem, file) != file:
            raise InputError(f"{files[file.stem]} and {file} are the same frame")
    # Ultralytics puts the frames of all its videos in one folder, as VIDEO_1.txt and on.
    numbered = {name: re.fullmatch(r"(.+)_[1-9]\d*", name) for name in files}
    is_of_videos = all(numbered.values()) and not files.keys() & clip.pictures.keys()
    if is_of_videos:
        videos = {name: found[1] for name, found in numbered.items() if found}
        video = clip.choose_video(folder, videos.values())
        files = {name: file for name, file in files.items() if videos[name] == video}
        is_of_videos = video == clip.name
    frames = clip.frames_named(folder, files, usual=1 if is_of_videos else None)
    classes, size = _class_names(folder), clip.size()

    def labels() -> Iterator[Label]:
        for name, file in files.items():
            inner = file.relative_to(folder)
            for row in read_rows(file):
                place = f"{inner}, line {row.line}"
                try:
                    yield _label(row, frames[name], size, classes)._replace(place=place)
                except ValueError as error:
                    raise InputError(f"{folder}/{place}: {error}") from None

    # A detector writes no file where it sees nothing, but a labelling tool writes an empty one.
    return BoxFile("yolo", labels(), set(frames.values()) if clip.role == "labels" else set())


def _label(row: Row, frame: int, size: tuple[int, int], classes: dict[str, str]) -> Label:
    if len(row.cells) > 7:
        raise ValueError(f"it has {len(row.cells)} columns; outlines, turned boxes and poses are not read")
    (x, y, width, height), kind = _fractions(row), str(row.whole(0))
    box = (x - width / 2) * size[0], (y - height / 2) * size[1], width * size[0], height * size[1]
    # A sixth column is a score or a track's id, and only an id is written as a whole number.
    has_id = len(row.cells) == 7 or (len(row.cells) == 6 and row.cells[5].isdecimal())
    score = row.number(5) if len(row.cells) - has_id == 6 else 1.0
    return Label(
        frame, row.whole(len(row.cells) - 1) if has_id else NO_ID, box, classes.get(kind, kind), score
    )


def _fractions(row: Row) -> list[float]:
    if len(row.cells) < 5:
        raise ValueError(f"it has {len(row.cells)} columns, but needs a class, x, y, width and height")
    fractions = [row.number(column) for column in range(1, 5)]
    if not all(-_OVERHANG <= part <= 1 + _OVERHANG for part in fractions):
        raise ValueError("x, y, width and height must be fractions of the picture, from 0 to 1")
    return fractions


def names_file(folder: Path) -> Path | None:
    """That which names the classes, in the folder or in the data set round it."""
    home = folder.absolute()
    places = [home, *([home.parent] if home.name == "obj_train_data" else [])]
    if "labels" in home.parts[-2:]:
        places += home.parents[:2]
    return next((place / name for place in places for name in _NAME_FILES if (place / name).is_file()), None)


def _class_names(folder: Path) -> dict[str, str]:
    """By number."""
    if (path := names_file(folder)) is None:
        return {}
    if path.suffix != ".yaml":
        names = read_names(path)
    else:
        try:
            document = read_yaml(path)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        names = document.get("names", []) if isinstance(document, dict) else []
    pairs = names.items() if isinstance(names, dict) else enumerate(names if isinstance(names, list) else ())
    return {str(number): str(name) for number, name in pairs}
