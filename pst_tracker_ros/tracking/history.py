"""Recent frames with all that the filter took in on each, so that it can be run again from any of them."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter

from ..estimation.dynamics import Interval
from ..geometry.boxes import Array
from .frame import Frame

MOST_FRAMES = 2000
PYRAMID_SHARE = 4 / 3  # memory of an image with its pyramid
_stamp_of = attrgetter("stamp")

Update = Callable[[Array], Array]
"""Changes a table of tracks, which it finds by their ids, and returns it."""


@dataclass(eq=False)
class Epoch:
    """One tracked frame."""

    frame: Frame
    interval: Interval
    """From the epoch before."""
    measurements: Array
    tracks: Array
    """After the measurements and the updates."""
    until: float
    """The last stamp at which this very picture came."""
    updates: list[Update] = field(default_factory=list)

    @property
    def stamp(self) -> float:
        return self.frame.stamp

    @property
    def nbytes(self) -> float:
        return self.frame.picture.image.nbytes * PYRAMID_SHARE + self.tracks.nbytes


@dataclass(frozen=True, eq=False)
class Skipped:
    """A frame that was not tracked, and is decoded only if detections come for it."""

    stamp: float
    decode: Callable[[], Array]
    nbytes: int

    @property
    def until(self) -> float:
        return self.stamp


class History:
    def __init__(self) -> None:
        self._entries: list[Epoch | Skipped] = []
        self._sizes: dict[Epoch | Skipped, float] = {}
        self._nbytes = 0.0

    @property
    def oldest(self) -> float:
        return self._entries[0].stamp

    def add(self, entry: Epoch | Skipped) -> None:
        """A skipped frame does not take the place of another with its stamp."""
        index = bisect_right(self._entries, entry.stamp, key=_stamp_of)
        if isinstance(entry, Skipped) and index and entry.stamp <= self._entries[index - 1].until:
            return
        self._entries.insert(index, entry)
        self._sizes[entry] = entry.nbytes
        self._nbytes += entry.nbytes

    def discard(self, entry: Epoch | Skipped) -> None:
        if entry in self._sizes:
            self._entries.remove(entry)
            self._nbytes -= self._sizes.pop(entry)

    def trim(self, present: Epoch | None, seconds: float, megabytes: int) -> None:
        """Drop the oldest frames, but never the present one."""
        horizon = (present or self._entries[-1]).until - seconds
        while len(self._entries) > 1:
            oldest = self._entries[self._entries[0] is present]
            too_large = self._nbytes > megabytes * 2**20 or len(self._entries) > MOST_FRAMES
            if not (too_large or oldest.until < horizon):
                break
            self.discard(oldest)

    def nearest(self, stamp: float, latest: float) -> tuple[Epoch | Skipped, float]:
        """The frame for this stamp, and how many seconds away it is."""
        index = bisect_right(self._entries, min(stamp, latest), key=_stamp_of)
        near = [entry for entry in self._entries[max(index - 1, 0) : index + 1] if entry.stamp <= latest]
        distances = {entry: max(entry.stamp - stamp, stamp - entry.until, 0) for entry in near}
        return min(distances.items(), key=lambda item: item[1])

    def around(self, entry: Epoch | Skipped) -> tuple[Epoch | None, list[Epoch]]:
        """The last epoch before this entry, and all those after it."""
        index = self._entries.index(entry)
        earlier = (other for other in reversed(self._entries[:index]) if isinstance(other, Epoch))
        return next(earlier, None), [
            other for other in self._entries[index + 1 :] if isinstance(other, Epoch)
        ]
