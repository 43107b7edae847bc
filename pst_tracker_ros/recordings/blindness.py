"""The stretches of a recording on which the tracker was blind, for its summary."""

from typing import TypedDict

_STRETCHES_KEPT = 5


class Blindness(TypedDict):
    """Of one cause."""

    frames: int
    stretches: int
    first_stretches: list[list[float]]
    """The stamps of the first and the last frame of each."""


class BlindnessLog:
    def __init__(self) -> None:
        self.causes: dict[str, Blindness] = {}
        self._previous: str | None = None

    def add(self, stamp: float, cause: str | None) -> None:
        """For each frame in turn, with `Tracker.blindness`."""
        is_new, self._previous = cause != self._previous, cause
        if not cause:
            return
        entry = self.causes.setdefault(cause, Blindness(frames=0, stretches=0, first_stretches=[]))
        entry["frames"] += 1
        entry["stretches"] += is_new
        if entry["stretches"] <= _STRETCHES_KEPT:
            if is_new:
                entry["first_stretches"].append([stamp, stamp])
            entry["first_stretches"][-1][1] = stamp


def describe(cause: str, blindness: Blindness) -> str:
    times = [f"{first:.2f} to {last:.2f} s" for first, last in blindness["first_stretches"]]
    if others := blindness["stretches"] - len(times):
        times.append(f"and {others} more")
    frames = blindness["frames"]
    return f"blind ({cause}) on {frames} frame{'s' * (frames > 1)}: {', '.join(times)}"
