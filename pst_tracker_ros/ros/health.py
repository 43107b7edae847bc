"""What the node has done lately, for its diagnostics. Times come from a steady clock. Imports no ROS."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable

import numpy as np

from ..objects import Problem
from .losses import Losses

LOG_PERIOD = 5.0  # seconds between two log lines of one kind
_WINDOW = 5  # reports over which rates and problems count as recent
_SAMPLES = 300
_ALWAYS_SHOWN = (
    *("frames_received", "frames_tracked", "frames_skipped", "frames_missing", "frames_malformed"),
    *("frames_blind", "frames_drawn", "detections_received", "targets_received", "detections_malformed"),
    "unplaced_detections",
)


class Health:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self.counts = Counter(dict.fromkeys(_ALWAYS_SHOWN, 0))
        self.recent: Counter[str] = Counter()
        self.problems: dict[str, str] = {}
        """The last message of each kind."""
        self._news: dict[str, Problem] = {}
        self.losses = Losses()
        self._warn = warn
        self._logged: dict[str, float] = {}
        self._started = time.monotonic()
        self._last: dict[str, float] = {}
        self._reports = deque([(self._started, self.counts.copy())], maxlen=_WINDOW)
        self._timings: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_SAMPLES))

    @property
    def uptime(self) -> float:
        return time.monotonic() - self._started

    def count(self, event: str) -> None:
        self.counts[event] += 1
        self._last[event] = time.monotonic()

    def silence(self, event: str) -> float:
        """Seconds since it last happened, or since the start."""
        return time.monotonic() - self._last.get(event, self._started)

    def problem(self, problem: Problem) -> None:
        self.count(problem.kind)
        self.problems[problem.kind] = problem.message
        self._news.setdefault(problem.kind, problem)
        self.log(problem.kind, problem.message)

    def take_news(self) -> list[Problem]:
        """The first problem of each kind since the last call."""
        news, self._news = self._news, {}
        return list(news.values())

    def log(self, kind: str, message: str) -> None:
        # rclpy throttles by line of source, so one frequent problem would hide the others.
        now = time.monotonic()
        if now - self._logged.get(kind, -LOG_PERIOD) >= LOG_PERIOD:
            self._logged[kind] = now
            self._warn(message)

    def frame(self, stamp: float) -> None:
        """Counts it, and the frames that a gap in the stamps shows never arrived. 0 is no stamp."""
        self.count("frames_received")
        if stamp and (missing := self.losses.add_image(stamp)):
            self.counts["frames_missing"] += missing
            self._news["frames_missing"] = Problem(
                "frames_missing", f"{missing} earlier frames never arrived"
            )

    def timing(self, name: str, seconds: float) -> None:
        self._timings[name].append(seconds)

    def report(self) -> dict[str, float]:
        """The figures, by name. Moves `recent` on, so call it once for each report."""
        now, (then, before) = time.monotonic(), self._reports[0]
        self.recent = self.counts - before
        self._reports.append((now, self.counts.copy()))
        rates = {"image": "frames_received", "track": "frames_tracked", "detection": "detections_received"}
        figures = {
            f"{name}_rate_hz": round(self.recent[key] / (now - then), 1) for name, key in rates.items()
        }
        for name, samples in self._timings.items():
            for percent in (50, 95, 99):
                figures[f"{name}_p{percent}_ms"] = round(1000 * float(np.percentile(samples, percent)), 1)
        return figures | self.counts
