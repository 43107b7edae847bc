"""Recent frames, kept so that late detections can go to the frame that they came from."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from ..geometry.boxes import Array
from ..geometry.picture import Picture
from .camera import camera_shift, exposure_fault, thumbnail

MOST_FRAMES = 2000
PYRAMID_SHARE = 4 / 3  # memory of an image with its pyramid
_stamp_of = attrgetter("stamp")


@dataclass(frozen=True, eq=False)
class Frame:
    stamp: float
    picture: Picture
    small: Array
    fault: str | None
    """Black or white."""
    since: float
    """The stamp at which this very picture first came."""
    camera: Array
    """How far the camera has shifted the picture since the first frame."""
    repeats: bool = False

    @classmethod
    def after(cls, previous: "Frame | None", picture: Picture, stamp: float) -> "Frame":
        small = thumbnail(picture)
        fault = exposure_fault(small)
        if previous is None:
            return cls(stamp, picture, small, fault, stamp, np.zeros(2))
        if np.array_equal(small, previous.small) and np.array_equal(picture.image, previous.picture.image):
            return cls(stamp, picture, small, fault, previous.since, previous.camera, repeats=True)
        shift = 0 if fault or previous.fault else camera_shift(previous.small, small, picture.size)
        return cls(stamp, picture, small, fault, stamp, previous.camera + shift)


@dataclass(frozen=True, eq=False)
class Skipped:
    """A frame that was not tracked, and is decoded only if detections come for it."""

    stamp: float
    decode: Callable[[], Array]
    nbytes: int


class History:
    def __init__(self) -> None:
        self._entries: list[Frame | Skipped] = []
        self.nbytes = 0.0

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def oldest(self) -> float:
        return self._entries[0].stamp

    def add(self, entry: Frame | Skipped) -> None:
        """Of two with one stamp, the later stands, unless it is only skipped."""
        index = bisect_left(self._entries, entry.stamp, key=_stamp_of)
        if index < len(self) and self._entries[index].stamp == entry.stamp:
            if isinstance(entry, Skipped):
                return
            self._drop(index)
        self._entries.insert(index, entry)
        self.nbytes += _bytes(entry)

    def trim(self, now: float, seconds: float, megabytes: int) -> None:
        """Drop the oldest frames, but never the present one."""
        while len(self) > 1 and (
            self.nbytes > megabytes * 2**20 or len(self) > MOST_FRAMES or self.oldest < now - seconds
        ):
            self._drop(1 if self.oldest == now else 0)

    def nearest(self, stamp: float, latest: float = math.inf) -> Frame | Skipped:
        index = bisect_left(self._entries, stamp, key=_stamp_of)
        near = [entry for entry in self._entries[max(index - 1, 0) : index + 1] if entry.stamp <= latest]
        return min(near, key=lambda entry: abs(entry.stamp - stamp))

    def fill_in(self, stamp: float, picture: Picture) -> Frame:
        """Put a skipped frame's picture in its place."""
        following = self.tracked_after(stamp)[0]
        frame = replace(Frame.after(following, picture, stamp), since=stamp, repeats=False)
        self.add(frame)
        return frame

    def tracked_after(self, stamp: float) -> list[Frame]:
        later = self._entries[bisect_right(self._entries, stamp, key=_stamp_of) :]
        return [entry for entry in later if isinstance(entry, Frame)]

    def _drop(self, index: int) -> None:
        self.nbytes -= _bytes(self._entries.pop(index))


def _bytes(entry: Frame | Skipped) -> float:
    return entry.nbytes if isinstance(entry, Skipped) else entry.picture.image.nbytes * PYRAMID_SHARE
