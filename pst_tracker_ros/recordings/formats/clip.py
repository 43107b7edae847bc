"""The recording that a file of boxes describes, and which of its frames a name or a number means."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ...errors import InputError
from ..events import Problems
from ..folders import PICTURE_SUFFIXES

Role = Literal["labels", "detections"]

_ROBOFLOW = re.compile(r"_(jpe?g|png)\.rf\.[0-9a-zA-Z]+$")  # what Roboflow adds to a picture's name
# It numbers the samples that it takes of a video, and not their frames.
_SAMPLE = re.compile(r"_(mp4|mov|avi|mkv)-\d+$", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"(\d{1,30})\D*$")


@dataclass(frozen=True)
class Clip:
    name: str = ""
    length: int = 0
    pictures: Mapping[str, int] = field(default_factory=dict)
    """For a folder: each picture's frame, by its name without the ending."""
    size: Callable[[], tuple[int, int]] = lambda: (0, 0)
    rate: Callable[[], float] = lambda: 0.0
    first_frame: int | None = None
    """The file's number for the first frame, if the user gave it."""
    role: Role = "labels"
    problems: Problems = field(default_factory=Problems)

    @property
    def option(self) -> str:
        """The one that gives `first_frame`."""
        return f"--{self.role}-from"

    def frames_named(self, path: Path, names: Collection[str], usual: int | None = None) -> dict[str, int]:
        """The frame of each of a file's pictures. `usual` is the first number, where its tool is known."""
        stems = {name: stem(name) for name in names}
        stems = {
            name: text if text in self.pictures else _ROBOFLOW.sub("", text) for name, text in stems.items()
        }
        if self.first_frame is None and any(one in self.pictures for one in stems.values()):
            if stray := next((name for name in names if stems[name] not in self.pictures), None):
                raise InputError(f"{path} names {stray[:80]!r}, which is no picture of {self.name}")
            frames = {name: self.pictures[stems[name]] for name in names}
        else:
            frames = self._by_number(path, stems, usual)
        named: dict[int, str] = {}
        for name, frame in frames.items():
            if named.setdefault(frame, name) != name:
                raise InputError(f"{path}: {named[frame][:80]!r} and {name[:80]!r} are the same frame")
        return frames

    def choose_video(self, path: Path, videos: Iterable[str]) -> str:
        """Of those in a file: the only one, or that with the recording's name."""
        names = sorted(set(videos))
        own = [name for name in names if self.name in (name, Path(name).stem)] if len(names) > 1 else names
        if names and len(own) != 1:
            listed = ", ".join(name[:40] for name in names[:5])
            raise InputError(f"{path} describes {len(names)} videos, such as {listed}, but not {self.name}")
        return own[0] if own else ""

    def check_size(self, path: Path, width: float, height: float) -> None:
        if width and height and (width, height) != (size := self.size()) and all(size):
            own, other = "{} x {}".format(*size), f"{width:g} x {height:g}"
            message = f"{path} is for pictures of {other}, but those of {self.name} are {own}"
            self.problems.once("other_size", f"{message}; its boxes are not scaled")

    def _by_number(self, path: Path, stems: Mapping[str, str], usual: int | None) -> dict[str, int]:
        numbers = {}
        for name, text in stems.items():
            if (number := _number(text)) is None or _SAMPLE.search(text):
                raise InputError(
                    f"{path} names {name[:80]!r}, which is no picture of {self.name} and no frame's number"
                )
            numbers[name] = number
        own = {_number(text): frame for text, frame in self.pictures.items()}
        is_open = self.first_frame is None and usual is None
        if is_open and len(own) == len(self.pictures) and own.keys() >= set(numbers.values()):
            return {name: own[number] for name, number in numbers.items()}
        lowest, highest = min(numbers.values(), default=0), max(numbers.values(), default=0)
        # The numbers themselves tell where they start if they reach an end of the recording.
        evident = 0 if lowest == 0 else 1 if highest >= self.length else usual
        if (first := evident if self.first_frame is None else self.first_frame) is None:
            raise InputError(
                f"{path} numbers its frames from {lowest} to {highest}, which does not show whether "
                f"the first of {self.name} is 0 or 1; give {self.option} 0 or {self.option} 1"
            )
        if lowest < first:
            raise InputError(f"{path} names frame {lowest}, but {self.option} says that the first is {first}")
        return {name: number - first for name, number in numbers.items()}


def stem(name: str) -> str:
    """Without its folders, of either system, and a picture's ending."""
    last = re.split(r"[/\\]", name)[-1]
    return last.rpartition(".")[0] if last.lower().endswith(PICTURE_SUFFIXES) else last


def _number(text: str) -> int | None:
    found = _LAST_NUMBER.search(text[-100:])
    return int(found[1]) if found else None
