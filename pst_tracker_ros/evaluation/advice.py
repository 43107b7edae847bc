"""An evaluation without labels in words: how slow and how late the detector may be, and what went wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING

from ..recordings.blindness import describe
from .scores import CollisionWarning

if TYPE_CHECKING:
    from .results import Row

KEPT = 0.9  # of the agreement with the detector at its fastest
_CLASSES_NAMED, _WARNINGS_NAMED = 8, 20


@dataclass(frozen=True)
class Allowance:
    """The furthest of the runs that keep `KEPT` of the agreement, with every run before it."""

    tracker: str
    reference: float
    reference_every: int
    """The agreement of the fastest run that has one, and that run's rate."""
    detect_every: int
    late: float | None
    """None if no delay was tried."""
    is_slowest_tried: bool
    is_latest_tried: bool
    detector_rate: float | None

    def __str__(self) -> str:
        rate = f" ({self.detector_rate / self.detect_every:.3g} Hz)" if self.detector_rate else ""
        is_slower = self.detect_every > self.reference_every
        slow = f"give 1 in {self.detect_every}{rate}" if is_slower else "run no slower than that"
        best = f"1 in {self.reference_every}" if self.reference_every > 1 else "all"
        text = f"Agreement is {self.reference:.1f} with {best} of the detector's outputs. "
        text += f"To keep {KEPT:.0%} of that, it may {slow}"
        text += ", the slowest tried" * (self.is_slowest_tried and is_slower)
        if self.late is not None:
            text += f". At its full rate, it may {f'come {self.late:g} s' if self.late else 'not come'} later"
            text += ", the latest tried" * self.is_latest_tried
        return f"{text}."


def allowance(rows: Sequence["Row"]) -> Allowance | None:
    """From one tracker's totals. None unless two of them can be compared."""
    # At the full rate, only the recordings with a late detector have an agreement.
    recordings = [sum("agreement" in score["samples"] for score in row.scores) for row in rows]
    scored = [
        row
        for row, count in zip(rows, recordings, strict=True)
        if "agreement" in row.figures and (count == max(recordings) or row.late)
    ]
    slower = sorted((row for row in scored if not row.late), key=lambda row: row.detect_every or 1)
    later = sorted((row for row in scored if row.late), key=lambda row: row.late)
    if len(scored) < 2 or not slower or not (reference := slower[0].figures["agreement"]):
        return None
    slow, late = (
        list(takewhile(lambda row: row.figures["agreement"] >= KEPT * reference, runs))
        for runs in (slower, later)
    )
    return Allowance(
        rows[0].tracker,
        reference,
        slower[0].detect_every or 1,
        slow[-1].detect_every or 1,
        max((row.late for row in late), default=0.0) if later else None,
        len(slow) == len(slower),
        bool(later) and len(late) == len(later),
        rows[0].figures.get("detector_rate"),
    )


def findings(run: "Row", *, warnings: bool = True) -> list[tuple[str, str]]:
    """Each a heading and its text, of the run that had the detector as it was recorded."""
    if not (troubles := run.scores[0]["troubles"]):
        return []
    classes, scores = list(troubles["classes"].items()), troubles["scores"]
    warned = run.scores[0]["warnings"] if warnings else []
    weak = sum(scores[: len(scores) // 2]) / max(sum(scores), 1)
    found = {
        "Detections": [
            f"{sum(count for _, count in classes)} boxes from {run.scores[0]['detector']}",
            f"{weak:.0%} score under 0.5",
        ],
        "Classes": _some([f"{name or '(none)'} {count}" for name, count in classes], _CLASSES_NAMED),
        "Longest gaps": [f"{length:.2f} s after {stamp:.2f} s" for stamp, length in troubles["gaps"]],
        "Problems": [f"{kind} {count}" for kind, count in troubles["problems"].items()],
        "Stretches": [describe(cause, blindness) for cause, blindness in troubles["blind"].items()],
        "Collision warnings": _some(list(map(describe_warning, warned)), _WARNINGS_NAMED),
    }
    return [(heading, "; ".join(parts)) for heading, parts in found.items() if parts]


def describe_warning(warning: CollisionWarning) -> str:
    who = f"{warning['label'] or 'track'} {warning['id']}"
    when = f"from {warning['stamp']:.1f} to {warning['until']:.1f} s"
    return f"{who} {when}, down to {warning['soonest']:.1f} s from impact"


def _some(parts: list[str], most: int) -> list[str]:
    return parts if len(parts) <= most else [*parts[:most], f"and {len(parts) - most} more"]
