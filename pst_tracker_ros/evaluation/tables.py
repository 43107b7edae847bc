"""An evaluation's figures as tables of text, for the terminal and for the report."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from .metrics import METRICS
from .results import Evaluation, Row

_ONLY_IN_FILES = (
    "frames",
    "success",
    "ttc_at_rest",
    "ms_p95",
    "distance_error_p90",
    "distance_within_2std",
    "across_error",
)
_UNBOUNDED = 10_000


@dataclass(frozen=True)
class Grid:
    headings: list[str]
    """The first `names` columns hold names, the rest numbers."""
    names: int
    rows: list[list[str]]


def grid(rows: Sequence[Row], leave_out: Sequence[str] = ()) -> Grid:
    """With only the columns that have something in them."""
    metrics = [name for name in METRICS if name not in leave_out and any(name in row.figures for row in rows)]
    by_rate = any(row.detect_every for row in rows)
    headings = [
        "recording",
        "tracker",
        *["detect every"] * by_rate,
        *(METRICS[name].heading for name in metrics),
    ]
    cells = [
        [
            row.recording or f"all {len(row.scores)}",
            row.tracker,
            *[str(row.detect_every)] * by_rate,
            *(METRICS[name].text(row.figures.get(name)) for name in metrics),
        ]
        for row in rows
    ]
    return Grid(headings, 2, cells)


def print_tables(evaluation: Evaluation) -> None:
    console = Console(width=_UNBOUNDED, highlight=False)  # a narrow terminal must not cut digits off
    for benchmark in evaluation.benchmarks:
        runs = [row for row in evaluation.runs if row.benchmark == benchmark]
        several = len({row.recording for row in runs}) > 1
        totals = [row for row in evaluation.totals if several and row.benchmark == benchmark]
        content = grid([*runs, *totals], _ONLY_IN_FILES)
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
        for column, heading in enumerate(content.headings):
            table.add_column(
                heading.replace(" ", "\n"), justify="left" if column < content.names else "right"
            )
        for number, cells in enumerate(content.rows, 1):
            style = "bold" if number > len(runs) else None
            table.add_row(
                *map(_printable, cells), style=style, end_section=bool(totals) and number == len(runs)
            )
        console.print(_printable(benchmark), table, "")


def _printable(text: str) -> Text:
    return Text("".join(letter if letter.isprintable() else "?" for letter in text))
