"""One HTML page that needs no other file, no script and no network."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import cv2
import numpy as np

from .. import __version__
from ..config import SETTINGS, Config
from ..errors import TrackerError
from .advice import describe_warning, findings
from .metrics import METRICS, curves, score_bins
from .peers import OpenCvPeer
from .results import Evaluation, Row
from .scores import AGREEMENT, OVERLAPS, PIXELS, Closing
from .tables import grid, troubles_grid

try:
    import jinja2

    from .charts import BASELINE, IMPACT, TRUTH, chart, collision_chart, colour_of
except ImportError as error:
    raise TrackerError(
        f"a report needs Jinja2 and Matplotlib, which the extra 'evaluate' brings: {error}"
    ) from None

_RECORDINGS_SHOWN = 12
_BY_RATE = "hota", "box_f1", "agreement"


def render_report(evaluation: Evaluation) -> str:
    """The baseline, the charts over time and the pictures are there if the plan asked for `pictures`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pst_tracker_ros.evaluation", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    measured = {name for run in evaluation.runs for name in run.figures}
    notes = [(run.recording, note) for run in evaluation.runs for note in run.scores[0]["notes"]]
    return environment.get_template("report.html").render(
        version=__version__,
        delay=evaluation.plan.delay,
        min_score=evaluation.plan.min_score,
        trackers=[
            (name, colour_of(place), _changed_settings(tracker))
            for place, (name, tracker) in enumerate(evaluation.trackers.items())
        ],
        colours={"baseline": BASELINE, "truth": TRUTH, "impact": IMPACT},
        detectors=_detectors(evaluation.runs),
        failures=evaluation.failures,
        notes=list(dict.fromkeys(notes)),
        sections=[_section(evaluation, benchmark) for benchmark in evaluation.benchmarks],
        metrics=[metric for name, metric in METRICS.items() if name in measured],
    )


def _changed_settings(tracker: object) -> str:
    if not isinstance(tracker, Config):
        return f"from OpenCV {cv2.__version__}" if isinstance(tracker, OpenCvPeer) else "another tracker"
    changed = [
        f"{name}={value}" for name, value in asdict(tracker).items() if value != SETTINGS[name].default
    ]
    return ", ".join(changed) or "default settings"


def _detectors(runs: Sequence[Row]) -> dict[str, list[str]]:
    """The recordings by where their detections came from. A folder stands for the files named after them."""
    sources = defaultdict(list)
    for name, source in {run.recording or "": run.scores[0]["detector"] for run in runs}.items():
        if source:
            sources[re.sub(rf"(?<=/){re.escape(name)}(?=[./]|$)", "NAME", source)].append(name)
    return {
        source.replace("NAME", names[0]) if len(names) == 1 else source: names
        for source, names in sources.items()
    }


def _section(evaluation: Evaluation, benchmark: str) -> dict[str, Any]:
    places = {name: place for place, name in enumerate(evaluation.trackers)}
    runs = [row for row in evaluation.runs if row.benchmark == benchmark]
    totals = [row for row in evaluation.totals if row.benchmark == benchmark]
    recordings: dict[str | None, list[Row]] = defaultdict(list)
    for run in runs:
        recordings[run.recording].append(run)
    worst_first = sorted(recordings.values(), key=_merit)
    is_agreement = benchmark.startswith(AGREEMENT)
    return {
        "title": benchmark,
        "is_agreement": is_agreement,
        "allowances": evaluation.allowances(benchmark),
        "totals": grid(totals if len(recordings) > 1 else runs),
        "runs": grid(runs) if len(recordings) > 1 else None,
        "troubles": troubles_grid(runs),
        "has_baseline": any(f"held_{name}" in row.figures for row in totals for name in _BY_RATE),
        "charts": [
            *_curve_charts(totals, places),
            *_detector_charts(totals, places),
            *_score_chart(totals, places),
        ],
        # A warning must be seen, however well its recording scores.
        "recordings": [
            _recording(rows, places, in_full=place < _RECORDINGS_SHOWN)
            for place, rows in enumerate(worst_first)
            if place < _RECORDINGS_SHOWN or is_agreement or any(row.scores[0]["warnings"] for row in rows)
        ],
        "left_out": max(len(recordings) - _RECORDINGS_SHOWN, 0),
    }


def _merit(rows: Sequence[Row]) -> float:
    return next(
        (row.figures[name] for row in rows for name in (*_BY_RATE, "overlap") if name in row.figures), -1
    )


def _curve_charts(totals: Sequence[Row], places: dict[str, int]) -> list[tuple[str, str]]:
    shares = {places[row.tracker]: found for row in totals if (found := curves(row.scores))}
    return [
        (
            name.title(),
            chart({place: (x, y[name]) for place, y in shares.items()}, label, "share of frames", top=1),
        )
        for name, x, label in (
            ("success", OVERLAPS, "overlap above"),
            ("precision", PIXELS, "centre error within (pixels)"),
        )
        if shares
    ]


def _detector_charts(totals: Sequence[Row], places: dict[str, int]) -> Iterator[tuple[str, str]]:
    by_rate = [(float(row.detect_every), row) for row in totals if row.detect_every and not row.late]
    by_delay = [(row.late, row) for row in totals if row.detect_every == 1]
    for title, axis, runs in (
        ("detector rate", "every Nth output of the detector", by_rate),
        ("detector delay", "seconds later", by_delay if any(row.late for row in totals) else []),
    ):
        for name in _BY_RATE:
            points, held = defaultdict[int, dict[float, float]](dict), dict[float, float]()
            for x, row in sorted(runs, key=lambda run: run[0]):
                if name in row.figures:
                    points[places[row.tracker]][x] = row.figures[name]
                if f"held_{name}" in row.figures:
                    held.setdefault(x, row.figures[f"held_{name}"])
            if points:
                lines = {place: (list(line), list(line.values())) for place, line in points.items()}
                baseline, heading = (list(held), list(held.values())) if held else None, METRICS[name].heading
                ticks = sorted({x for line in points.values() for x in line})
                picture = chart(lines, axis, f"{heading} (%)", top=100, ticks=ticks, baseline=baseline)
                yield f"{heading[0].upper()}{heading[1:]} against {title}", picture


def _score_chart(totals: Sequence[Row], places: dict[str, int]) -> list[tuple[str, str]]:
    lines = {}
    for row in totals:
        tracks, real, scores = score_bins(row.scores).T
        if len(tracks) and row.detect_every == totals[0].detect_every:
            lines[places[row.tracker]] = scores / tracks, real / tracks
    if not lines:
        return []
    picture = chart(lines, "score", "share of tracks on a label", top=1, ticks=(0, 0.2, 0.4, 0.6, 0.8, 1))
    return [("What a score is worth", picture)]


def _recording(rows: Sequence[Row], places: dict[str, int], *, in_full: bool) -> dict[str, Any]:
    """From all the runs of one."""
    erring = [row for row in rows if row.scores[0]["timeline"] and in_full]
    closing = {
        places[row.tracker]: row.scores[0]["closing"] for row in rows if row.scores[0]["closing"] and in_full
    }
    lines = {places[row.tracker]: tuple(np.transpose(row.scores[0]["timeline"])) for row in erring}
    every = erring[0].detect_every if erring else None
    label, top = ("unmatched boxes", None) if every else ("1 − overlap", 1)
    first_runs = [row for row in rows if (row.detect_every, row.late) == (rows[0].detect_every, 0)]
    return {
        "name": rows[0].recording,
        "detect_every": every,
        "findings": [(row.tracker, found) for row in rows if (found := findings(row, warnings=False))],
        "closing": collision_chart(closing) if closing else None,
        "has_truth": any(Closing(*points[0]).truth is not None for points in closing.values()),
        "warnings": [
            (row.tracker, warning, describe_warning(warning))
            for row in first_runs
            for warning in row.scores[0]["warnings"]
        ],
        "timeline": chart(lines, "seconds", label, top=top, wide=True) if lines else None,
        "moments": [(row.tracker, moment) for row in erring for moment in row.scores[0]["moments"]],
    }
