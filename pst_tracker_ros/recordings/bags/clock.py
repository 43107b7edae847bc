"""A bag's two clocks, the recorder's and the camera's, as seconds from its start."""

from collections import Counter

_FOREIGN_SECONDS = 5  # from the newest frame; no detector is this late, or early at all
_FOREIGN_MESSAGES = 3  # in a row, since a jump in time puts one or two that far off


class BagClock:
    """Fed each message in turn. Stamps are nanoseconds, and 0 is one that was never set."""

    def __init__(self) -> None:
        self.logged: int | None = None
        self._elapsed = 0
        self._origin: int | None = None
        self._frame_stamp: int | None = None
        self._frame_elapsed = 0
        self._heard: set[str] = set()
        self._foreign: Counter[str] = Counter()

    def arrive(self, logged: int) -> float:
        """Seconds since the first message, which go on rising if the recorder's clock is set back."""
        if self.logged is not None:
            self._elapsed += max(logged - self.logged, 0)
        self.logged = logged
        return self._elapsed / 10**9

    def frame_stamp(self, stamp: int) -> int:
        """A frame with no stamp is timed by its arrival."""
        if not stamp and self._frame_stamp is not None:
            stamp = self._frame_stamp + self._elapsed - self._frame_elapsed
        self._frame_stamp, self._frame_elapsed = stamp, self._elapsed
        return stamp

    def boxes_stamp(self, stamp: int, topic: str) -> int:
        """Boxes with no stamp belong to the newest frame, but where time starts at 0 the first mean it."""
        is_first = topic not in self._heard
        self._heard.add(topic)
        if stamp or (is_first and self._origin == 0):
            return stamp
        return self._frame_stamp or 0

    def foreign_lead(self, stamp: int, topic: str) -> float | None:
        """Seconds by which a topic's stamps lead the camera's, at the moment that they show another clock."""
        lead = 0 if self._frame_stamp is None else (stamp - self._frame_stamp) / 10**9
        self._foreign[topic] = self._foreign[topic] + 1 if abs(lead) > _FOREIGN_SECONDS else 0
        return lead if self._foreign[topic] == _FOREIGN_MESSAGES else None

    def seconds(self, stamp: int) -> float:
        if self._origin is None and (stamp or self._frame_stamp is not None):
            self._origin = stamp
        return (stamp - (self._origin or 0)) / 10**9
