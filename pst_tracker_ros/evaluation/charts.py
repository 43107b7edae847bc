"""The report's charts, as SVG pictures that can stand in a `data:` address."""

import base64
import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from ..geometry.boxes import Array
from ..objects import WARNING_SECONDS
from .scores import Closing

Lines = Mapping[int, tuple[Any, Any]]
"""The x and y values of each tracker, under its place in the report's legend."""

BASELINE, TRUTH, IMPACT = "#8a8a8a", "#111111", "#c8102e"
_WIDE = 11.5, 2.1  # inches
_LONGEST_TIME = 20  # seconds
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#8c564b", "#9467bd"
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def chart(
    lines: Lines,
    x_label: str,
    y_label: str,
    *,
    top: float | None = None,
    ticks: Sequence[float] = (),
    wide: bool = False,
    baseline: tuple[Any, Any] | None = None,
) -> str:
    """The names of trackers and recordings stay out of it, in the page, where they are plain text."""

    def draw(axes: Any) -> None:
        marker = "o" if ticks else ""
        if baseline:
            axes.plot(*baseline, color=BASELINE, marker=marker, linestyle="--", linewidth=2, clip_on=False)
        for place, (x, y) in lines.items():
            axes.plot(
                x, y, color=colour_of(place), marker=marker, linewidth=1.2 if wide else 2, clip_on=False
            )
        axes.set(xlabel=x_label, ylabel=y_label, ylim=(0, top))
        if ticks:
            axes.set_xticks(ticks)
        else:
            axes.margins(x=0)

    return _svg(draw, _WIDE if wide else (4.8, 3.3))


def collision_chart(series: Mapping[int, Sequence[Closing]]) -> str:
    """Dots, since the soonest target changes from frame to frame."""

    def seconds(rates: Array) -> Array:
        return 1 / np.where(rates > 1 / _LONGEST_TIME, rates, np.nan)

    def draw(axes: Any) -> None:
        axes.axhspan(0, WARNING_SECONDS, color=IMPACT, alpha=0.08, linewidth=0)
        for place, points in series.items():
            stamps, estimates, impacts, truth = np.array(points, float).T
            axes.plot(stamps, seconds(truth), "_", color=TRUTH, markersize=6)
            axes.plot(stamps, seconds(estimates), ".", color=colour_of(place), markersize=4)
            axes.plot(stamps, seconds(impacts), "o", color=IMPACT, markersize=6, fillstyle="none")
            axes.update_datalim(np.c_[stamps, np.zeros(len(stamps))])
        axes.set(xlabel="seconds", ylabel="time to collision (s)", ylim=(0, _LONGEST_TIME))
        axes.margins(x=0.005)

    return _svg(draw, (_WIDE[0], 2.8))


def colour_of(place: int) -> str:
    return _COLOURS[place % len(_COLOURS)]


def _svg(draw: Callable[[Any], None], inches: tuple[float, float]) -> str:
    with rc_context(_STYLE):
        figure = Figure(figsize=inches, layout="constrained")
        axes = figure.subplots()
        draw(axes)
        axes.grid(color="#e4e4e4")
        picture = io.BytesIO()
        figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
