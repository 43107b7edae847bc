"""Limits that turn an evaluation into a pass or a failure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..config import Config
from ..errors import InputError
from .metrics import METRICS
from .results import Evaluation

_FORM = re.compile(r"\s*([\w -]+?)\s*(?:@\s*([1-9]\d{0,8})\s*)?=\s*(-?\d*\.?\d+)\s*(%?)\s*")
_OPTIONS = {True: "--fail-under", False: "--fail-over"}


@dataclass(frozen=True)
class Gate:
    metric: str
    limit: float
    detect_every: int | None = None
    """None: the first rate that was run."""
    too_much: bool = False
    """For a two-sided figure: the limit is a ceiling."""

    @classmethod
    def parse(cls, text: str, *, floor: bool) -> "Gate":
        """From METRIC=VALUE or METRIC@N=VALUE. A gate that could hardly ever fail is refused."""
        option = _OPTIONS[floor]
        if not (parts := _FORM.fullmatch(text)):
            raise InputError(f"{option} takes METRIC=VALUE, such as hota=70 or hota@3=65.5, not {text!r}")
        name, limit = re.sub("[ -]", "_", parts[1].lower()), float(parts[3])
        metric = METRICS.get(name)
        if metric is None or metric.higher_is_better is None:
            names = [
                name
                for name, metric in METRICS.items()
                if metric.higher_is_better == floor or metric.two_sided
            ]
            raise InputError(f"{option} knows {', '.join(names)}, but not {parts[1]!r}")
        too_much = metric.two_sided and not floor
        if metric.higher_is_better != floor and not too_much:
            raise InputError(f"{name} gets better the other way, so it goes with {_OPTIONS[not floor]}")
        in_per_cent = metric.highest == 100
        if parts[4] and not in_per_cent:
            limit /= 100
        if limit > metric.highest:
            never = "pass" if floor else "fail"
            raise InputError(f"{name} is at most {metric.highest:g}, so {text!r} could never {never}")
        if in_per_cent and not parts[4] and 0 < limit <= 1:
            raise InputError(f"{name} is in per cent: write {100 * limit:g}, or {limit:g}% if that is meant")
        return cls(name, limit, int(parts[2]) if parts[2] else None, too_much)

    def breaches(self, evaluation: Evaluation) -> Sequence[str]:
        """It holds for each of this package's trackers, on every benchmark that has the figure."""
        metric, every = METRICS[self.metric], self.detect_every or evaluation.plan.detect_every[0]
        rates = (every,) if self.detect_every else (every, None)
        ours = [name for name, tracker in evaluation.trackers.items() if isinstance(tracker, Config)]
        is_floor, found = metric.higher_is_better and not self.too_much, []
        for tracker in ours:
            rows = [row for row in evaluation.totals if row.tracker == tracker and row.detect_every in rates]
            values = {row.benchmark: row.figures[self.metric] for row in rows if self.metric in row.figures}
            name = self.metric + (f"@{self.detect_every}" if self.detect_every else "")
            if not values:
                found.append(f"{tracker}: {name} was not measured on these recordings")
            for benchmark, value in values.items():
                if value < self.limit if is_floor else value > self.limit:
                    side = "under" if is_floor else "over"
                    found.append(f"{tracker}: {name} is {value:.5g}, {side} {self.limit:g} ({benchmark})")
        return found
