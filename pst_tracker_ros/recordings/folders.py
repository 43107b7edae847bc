"""A folder of pictures as frames."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median_low

from ..errors import InputError
from ..geometry.boxes import Array
from ..messages.encodings import decode_picture
from ..messages.scaling import Scaler
from .events import ASSUMED_RATE, Frame, Problems, timed_frame

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")
_DIGITS = re.compile(r"([0-9]+)")
_CAMERA = re.compile(r"cam(?:era)?_?[0-9](?![0-9])")


def natural_order(path: Path) -> list[str | int]:
    """Sorts frame9 before frame10."""
    parts = _DIGITS.split(path.name.lower())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def listing(folder: Path, suffixes: tuple[str, ...] = ("",)) -> list[Path]:
    """In natural order, and without what operating systems leave behind, such as `._0001.jpg`."""
    names = (path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX", "@eaDir")))
    return sorted((path for path in names if path.name.lower().endswith(suffixes)), key=natural_order)


def numbered_series(pictures: list[Path]) -> list[list[Path]]:
    """Pictures whose names differ only in their numbers, other than a camera's, the longest series first."""
    series = defaultdict(list)
    for path in pictures:
        name, numbers = _DIGITS.subn("0", path.stem.lower())
        cameras = _CAMERA.findall(path.stem.lower()) if numbers > 1 else []
        series[(name, *cameras)].append(path)
    return sorted(series.values(), key=len, reverse=True)


class PictureFolder:
    def __init__(self, folder: Path, rate: float | None, problems: Problems) -> None:
        self.rate, self.assumed_rate = rate or ASSUMED_RATE, None if rate else ASSUMED_RATE
        self.files = _sequence(folder, problems)
        self._indices = _indices(self.files)
        self.length = self._indices[-1] + 1
        if missing := self.length - len(self.files):
            gap = next(place for place, index in enumerate(self._indices) if index != place)
            message = f"{missing} of {self.length} frames are missing, the first after {self.files[gap - 1]}"
            problems.once("missing_frames", message)

    @property
    def indices(self) -> dict[str, int]:
        """Each picture's frame, by its name without the ending."""
        return {path.stem: index for path, index in zip(self.files, self._indices, strict=True)}

    def frames(self) -> Iterator[Frame]:
        scaler = Scaler()
        for index, path in zip(self._indices, self.files, strict=True):
            frame = timed_frame(index, index / self.rate, scaler.loader(partial(self._load, path)))
            yield replace(frame, assumed_rate=self.assumed_rate)

    def _load(self, path: Path) -> Array:
        try:
            return decode_picture(path.read_bytes())
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None


def _sequence(folder: Path, problems: Problems) -> list[Path]:
    pictures = listing(folder, PICTURE_SUFFIXES)
    if not pictures:
        raise InputError(f"{folder} has no pictures")
    longest, *others = numbered_series(pictures)
    runner_up = others[0] if others else []
    if len(runner_up) > 1 and 2 * len(runner_up) > len(longest):
        raise InputError(
            f"{folder} has more than one series of frames, such as {longest[0].name} and "
            f"{runner_up[0].name}; put each in a folder of its own"
        )
    if len(longest) == 1 or 2 * len(longest) < len(pictures):
        return pictures  # not numbered, so they go by name
    if others:
        strays = len(pictures) - len(longest)
        problems.once("stray_files", f"left out {strays} not named like the frames, such as {runner_up[0]}")
    return longest


def _indices(files: list[Path]) -> list[int]:
    """From 0. Where the names count in ones, a gap stays a gap, so that labels keep to their frames."""
    names = [natural_order(Path(path.stem)) for path in files]
    for (name, path), (next_name, next_path) in pairwise(zip(names, files, strict=True)):
        if name == next_name:
            raise InputError(f"{path} and {next_path.name} are the same frame; remove one")
    if len(files) > 1 and all(len(name) > 1 and name[:-2] == names[0][:-2] for name in names):
        numbers = [int(name[-2]) for name in names]
        if median_low(after - before for before, after in pairwise(numbers)) == 1:
            return [number - numbers[0] for number in numbers]
    return list(range(len(files)))
