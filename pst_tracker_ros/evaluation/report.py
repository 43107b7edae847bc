"""One HTML page that needs no other file, no script and no network."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import cv2
import numpy as np

from .. import __version__
from ..config import SETTINGS, Config
from ..errors import TrackerError
from .metrics import METRICS, curves, score_bins
from .peers import OpenCvPeer
from .results import Evaluation, Row
from .scores import OVERLAPS, PIXELS
from .tables import grid

try:
    import jinja2

    from .charts import COLOURS, chart
except ImportError as error:
    raise TrackerError(
        f"a report needs Jinja2 and Matplotlib, which the extra 'evaluate' brings: {error}"
    ) from None

_RECORDINGS_SHOWN = 12


def render_report(evaluation: Evaluation) -> str:
    """The error over time and the worst moments are there if the plan asked for `pictures`."""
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
            (name, COLOURS[place % len(COLOURS)], _changed_settings(tracker))
            for place, (name, tracker) in enumerate(evaluation.trackers.items())
        ],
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


def _section(evaluation: Evaluation, benchmark: str) -> dict[str, Any]:
    places = {name: place for place, name in enumerate(evaluation.trackers)}
    runs = [row for row in evaluation.runs if row.benchmark == benchmark]
    totals = [row for row in evaluation.totals if row.benchmark == benchmark]
    pictured: dict[str | None, list[Row]] = defaultdict(list)
    for run in runs:
        if run.scores[0]["timeline"]:
            pictured[run.recording].append(run)
    worst_first = sorted(
        pictured.values(), key=lambda rows: rows[0].figures.get("hota", rows[0].figures.get("overlap", 100))
    )
    return {
        "title": benchmark,
        "totals": grid(totals),
        "runs": grid(runs),
        "charts": _curve_charts(totals, places) + _rate_chart(totals, places) + _score_chart(totals, places),
        "recordings": [_recording(rows, places) for rows in worst_first[:_RECORDINGS_SHOWN]],
        "pictured": len(pictured),
    }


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


def _rate_chart(totals: Sequence[Row], places: dict[str, int]) -> list[tuple[str, str]]:
    points = defaultdict(list)
    for row in totals:
        if "hota" in row.figures and row.detect_every:
            points[places[row.tracker]].append((row.detect_every, row.figures["hota"]))
    if not points:
        return []
    lines = {place: tuple(np.transpose(sorted(pairs))) for place, pairs in points.items()}
    rates = sorted({every for pairs in points.values() for every, _ in pairs})
    picture = chart(lines, "every Nth output of the detector", "HOTA (%)", top=100, ticks=rates)
    return [("HOTA against detector rate", picture)]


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


def _recording(rows: Sequence[Row], places: dict[str, int]) -> dict[str, Any]:
    lines = {places[row.tracker]: tuple(np.transpose(row.scores[0]["timeline"])) for row in rows}
    every = rows[0].detect_every
    label, top = ("missed + false boxes", None) if every else ("1 − overlap", 1)
    return {
        "name": rows[0].recording,
        "detect_every": every,
        "timeline": chart(lines, "seconds", label, top=top, wide=True),
        "moments": [(row.tracker, moment) for row in rows for moment in row.scores[0]["moments"]],
    }
