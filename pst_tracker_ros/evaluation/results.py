"""The outcome of an evaluation: its runs, their totals, and what failed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from .. import __version__
from ..config import Config
from .advice import Allowance, allowance
from .metrics import curves, figures
from .plan import Plan
from .scores import OVERLAPS, PIXELS, Score
from .trackers import TrackerUnderTest


@dataclass(frozen=True)
class Row:
    """One tracker at one detector rate: on one recording, or pooled over a benchmark's."""

    benchmark: str
    recording: str | None
    tracker: str
    detect_every: int | None
    """None for the protocol `single`."""
    scores: Sequence[Score]
    late: float = 0.0
    """For `agreement`: seconds by which the detector was delayed further."""

    @cached_property
    def figures(self) -> dict[str, float]:
        return figures(self.scores)


@dataclass(frozen=True)
class Failure:
    recording: str
    reason: str
    trackers: Sequence[str]


@dataclass(frozen=True)
class Evaluation:
    plan: Plan
    trackers: Mapping[str, TrackerUnderTest]
    runs: Sequence[Row]
    failures: Sequence[Failure]

    @cached_property
    def totals(self) -> list[Row]:
        """Over the recordings that could be evaluated; look at `failures` before trusting them."""
        pooled: dict[tuple[str, str, int | None, float], list[Score]] = defaultdict(list)
        for run in self.runs:
            pooled[run.benchmark, run.tracker, run.detect_every, run.late] += run.scores
        return [
            Row(benchmark, None, name, every, scores, late)
            for (benchmark, name, every, late), scores in pooled.items()
        ]

    @property
    def benchmarks(self) -> list[str]:
        return list(dict.fromkeys(run.benchmark for run in self.runs))

    def allowances(self, benchmark: str) -> list[Allowance]:
        """For each tracker: how slow and how late the detector may be, by agreement."""
        totals = (
            [row for row in self.totals if (row.benchmark, row.tracker) == (benchmark, name)]
            for name in self.trackers
        )
        return list(filter(None, map(allowance, totals)))

    def figures(
        self,
        tracker: str,
        *,
        detect_every: int | None = None,
        recording: str | None = None,
        late: float = 0.0,
    ) -> dict[str, float]:
        """One tracker's totals, or its figures on one recording; by default at the first detector rate."""
        every = detect_every or self.plan.detect_every[0]
        rows = [
            row
            for row in (self.runs if recording else self.totals)
            if (row.tracker, row.recording, row.late) == (tracker, recording, late)
            and row.detect_every in (None, every)
        ]
        if len(rows) != 1:
            causes = [row.benchmark for row in rows] or [failure.reason for failure in self.failures]
            raise LookupError(f"{len(rows)} results for {tracker!r} where one was expected: {causes}")
        return rows[0].figures

    def as_json(self) -> dict[str, Any]:
        def describe(row: Row) -> dict[str, Any]:
            names = {"benchmark": row.benchmark, "tracker": row.tracker, "detect_every": row.detect_every}
            return {**names, "late": row.late, "figures": row.figures}

        return {
            "version": __version__,
            "detector_delay": self.plan.delay,
            "min_score": self.plan.min_score,
            "trackers": {
                name: asdict(tracker) if isinstance(tracker, Config) else None
                for name, tracker in self.trackers.items()
            },
            "thresholds": {"success": OVERLAPS.round(2).tolist(), "precision": PIXELS.tolist()},
            "totals": [
                {**describe(row), "recordings": len(row.scores), "curves": curves(row.scores)}
                for row in self.totals
            ],
            "allowances": [
                asdict(one) for benchmark in self.benchmarks for one in self.allowances(benchmark)
            ],
            "recordings": [
                {
                    "recording": row.recording,
                    **describe(row),
                    "detector": row.scores[0]["detector"],
                    "notes": row.scores[0]["notes"],
                    "troubles": row.scores[0]["troubles"],
                    "warnings": [
                        {key: value for key, value in warning.items() if key != "jpeg"}
                        for warning in row.scores[0]["warnings"]
                    ],
                }
                for row in self.runs
            ],
            "failures": [asdict(failure) for failure in self.failures],
        }
