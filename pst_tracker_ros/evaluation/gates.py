"""Limits that turn an evaluation into a pass or a failure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..config import Config
from ..errors import InputError
from .metrics import METRICS
from .results import Evaluation, Row
from .scores import AGREEMENT

_FORM = re.compile(r"\s*([\w -]+?)\s*(?:@\s*([1-9]\d{0,8}|\d{0,3}\.?\d+\s*s)\s*)?=\s*(-?\d*\.?\d+)\s*(%?)\s*")
_OPTIONS = {True: "--fail-under", False: "--fail-over"}


@dataclass(frozen=True)
class Gate:
    metric: str
    limit: float
    detect_every: int | None = None
    """None: the first rate that was run."""
    too_much: bool = False
    """For a two-sided figure: the limit is a ceiling."""
    late: float = 0.0
    """For `agreement`: the run with this further delay."""

    @classmethod
    def parse(cls, text: str, *, floor: bool) -> "Gate":
        """From METRIC=VALUE, METRIC@N=VALUE or METRIC@0.2s=VALUE. One that could hardly fail is refused."""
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
        if parts[2] and parts[2].endswith("s"):
            return cls(name, limit, 1, too_much, float(parts[2][:-1]))
        return cls(name, limit, int(parts[2]) if parts[2] else None, too_much)

    def breaches(self, evaluation: Evaluation) -> Sequence[str]:
        """It holds for each of this package's trackers, on every benchmark that has the figure."""
        metric, found = METRICS[self.metric], []
        ours = [name for name, tracker in evaluation.trackers.items() if isinstance(tracker, Config)]
        is_floor = metric.higher_is_better and not self.too_much
        name = self.metric + (
            f"@{self.late:g}s" if self.late else f"@{self.detect_every}" if self.detect_every else ""
        )
        for tracker in ours:
            rows = self._rows(evaluation, tracker)
            if not rows:
                found.append(f"{tracker}: {name} was not measured on these recordings")
            elif bare := _unlabelled(evaluation, tracker, rows):
                found.append(f"{tracker}: {name} needs labels, and {bare} has none")
            for row in rows:
                value = row.figures[self.metric]
                if value < self.limit if is_floor else value > self.limit:
                    side = "under" if is_floor else "over"
                    found.append(f"{tracker}: {name} is {value:.5g}, {side} {self.limit:g} ({row.benchmark})")
        return found

    def _rows(self, evaluation: Evaluation, tracker: str) -> list[Row]:
        """One for each benchmark."""
        every, chosen = self.detect_every or evaluation.plan.detect_every[0], {}
        for row in evaluation.totals:
            if (row.tracker, row.late) == (tracker, self.late) and self.metric in row.figures:
                # Only some runs have agreement, and one has the troubles. Unless told, the first stands in.
                is_default = not self.detect_every and (
                    row.detect_every is None or row.benchmark.startswith(AGREEMENT)
                )
                if row.detect_every == every or (is_default and row.benchmark not in chosen):
                    chosen[row.benchmark] = row
        return list(chosen.values())


def _unlabelled(evaluation: Evaluation, tracker: str, rows: Sequence[Row]) -> str | None:
    """A recording whose labels have gone missing must not slip past a gate on them."""
    if any(row.benchmark.startswith(AGREEMENT) for row in rows):
        return None
    bare = (run for run in evaluation.runs if run.tracker == tracker and run.benchmark.startswith(AGREEMENT))
    return next((run.recording for run in bare), None)
