"""Opens the files of boxes that describe a recording, and checks that they fit it."""

from functools import cached_property
from pathlib import Path

from ..errors import InputError
from .detections import DetectionFile
from .events import Footage, Problems, first_size
from .folders import PictureFolder
from .formats import Clip, open_boxes
from .formats.clip import Role
from .labels import Format, Label, Labels


class Described:
    """`first` is always a file's number for the first frame, or None for its format's own."""

    def __init__(self, path: Path, name: str, footage: Footage, problems: Problems) -> None:
        self._path, self._name, self._footage, self._problems = path, name, footage, problems

    def labels(self, path: Path, first: int | None) -> Labels:
        file = open_boxes(path, self._clip("labels", first))
        rows = list(file.rows)
        self._check_fit(path, file.format, max(rows, key=lambda row: row.frame, default=None), first)
        return Labels(file.format, rows, frozenset(file.covered) or None)

    def detections(self, path: Path, first: int | None, default_label: str) -> DetectionFile:
        file = open_boxes(path, self._clip("detections", first))
        detections = DetectionFile(path, file, default_label, self._problems)
        self._check_fit(path, file.format, detections.last, first)
        return detections

    @cached_property
    def _size(self) -> tuple[int, int]:
        if not (size := first_size(self._footage.frames())):
            raise InputError(f"no frame of {self._path} can be read")
        return size

    def _clip(self, role: Role, first: int | None) -> Clip:
        footage = self._footage
        pictures = footage.indices if isinstance(footage, PictureFolder) else {}
        size, rate = (lambda: self._size), (lambda: footage.rate)  # either may take decoding
        return Clip(self._name, footage.length or 0, pictures, size, rate, first, role, self._problems)

    def _check_fit(self, path: Path, kind: Format, last: Label | None, first: int | None) -> None:
        """OTB has a row for every frame; the others must not run past the end."""
        if last is None:
            return

        def fits(length: int) -> bool:
            return last.frame + 1 == length if kind == "otb" else last.frame < length

        if self._footage.length and fits(self._footage.length):
            return
        # A video's own count is a guess.
        length = max((frame.index + 1 for frame in self._footage.frames()), default=0)
        if fits(length) or (self._problems.counts["cut_short"] and last.frame >= length):
            return
        if kind == "otb":
            cause = f"it ends after {last.frame + 1} rows, but needs one for each of the {length} frames"
        else:
            first = int(kind == "mot") if first is None else first
            cause = f"it names frame {last.frame + first}, past the last frame, {length - 1 + first},"
        raise InputError(f"{path}, {last.place}: {cause} of {self._path}")
