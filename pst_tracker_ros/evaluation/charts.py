"""The report's charts, as SVG pictures that can stand in a `data:` address."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

Lines = Mapping[int, tuple[Any, Any]]
"""The x and y values of each tracker, under its place in the report's legend."""

COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#8c564b", "#9467bd"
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
) -> str:
    """The names of trackers and recordings stay out of it, in the page, where they are plain text."""
    with rc_context(_STYLE):
        figure = Figure(figsize=(7.2, 2.1) if wide else (4.8, 3.3), layout="constrained")
        axes = figure.subplots()
        for place, (x, y) in lines.items():
            colour, marker = COLOURS[place % len(COLOURS)], "o" if ticks else ""
            axes.plot(x, y, color=colour, marker=marker, linewidth=1.2 if wide else 2, clip_on=False)
        axes.set(xlabel=x_label, ylabel=y_label, ylim=(0, top))
        if ticks:
            axes.set_xticks(ticks)
        else:
            axes.margins(x=0)
        axes.grid(color="#e4e4e4")
        picture = io.BytesIO()
        figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
