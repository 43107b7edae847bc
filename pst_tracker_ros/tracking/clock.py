"""How far a camera's stamps can be trusted, from how regular they are.

A camera exposes at a steady rate and may drop frames. Many drivers stamp a frame when it arrives, so what
is left over from a whole number of periods is the stamps' own error.
"""

import math
from collections import deque

WINDOW = 12  # intervals
BURST = 8  # how many times shorter an interval within a burst is than one between two
STUCK_FRAMES = 6  # in a row with one stamp; a simulator's coarse clock gives fewer
SAME_STAMP = 1e-6  # seconds
SHORTEST_PERIOD, LONGEST_PERIOD = 1 / 240, 0.1  # seconds, assumed until there are intervals to go by


class FrameClock:
    def __init__(self) -> None:
        self._last = -math.inf
        self._intervals: deque[float] = deque(maxlen=WINDOW)
        self._repeats = 0
        self.period = LONGEST_PERIOD
        self.jitter = 0.0
        """The standard deviation of the last stamp, in seconds."""

    @property
    def stuck(self) -> bool:
        return self._repeats >= STUCK_FRAMES

    def tick(self, stamp: float) -> None:
        interval = stamp - self._last
        if interval < 0:
            return
        self._last = stamp
        self._repeats = self._repeats + 1 if interval < SAME_STAMP else 0
        if math.isfinite(interval) and not self.stuck:
            self._intervals.append(interval)
            self.period, bursts = self._period()
            # A long interval between bursts is late stamps. Any other may be dropped frames.
            counts = [1 if bursts else max(round(interval / self.period), 1) for interval in self._intervals]
            errors = [
                abs(one / count - self.period) for one, count in zip(self._intervals, counts, strict=True)
            ]
            # An interval has the errors of two stamps.
            self.jitter = max(math.hypot(*errors) / math.sqrt(2 * len(errors)), errors[-1] / 2)

    def rewind(self, stamp: float) -> None:
        """The last stamp was a stray, and this one came before it."""
        self._last = stamp
        if self._intervals:
            self._intervals.pop()

    def _period(self) -> tuple[float, bool]:
        """And whether the stamps come in bursts."""
        ordered = sorted(self._intervals)
        short, long = ordered[len(ordered) // 4], ordered[-2 if len(ordered) == WINDOW else -1]
        bursts = BURST * short < min(long, LONGEST_PERIOD)
        period = sum(ordered) / len(ordered) if bursts else short
        return period if period >= SHORTEST_PERIOD else LONGEST_PERIOD, bursts
