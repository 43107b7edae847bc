"""An evaluation's figures as tables of text, for the terminal and for the report."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from .advice import findings
from .metrics import METRICS, TROUBLES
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
    by_rate, by_delay = any(row.detect_every for row in rows), any(row.late for row in rows)
    runs = {"detect every": [str(row.detect_every) for row in rows]} if by_rate else {}
    runs |= {"later s": [f"{row.late:g}" for row in rows]} if by_delay else {}
    return _grid(rows, runs, [name for name in METRICS if name not in (*leave_out, *TROUBLES)])


def troubles_grid(runs: Sequence[Row]) -> Grid:
    return _grid([run for run in runs if run.scores[0]["troubles"]], {}, list(TROUBLES))


def _grid(rows: Sequence[Row], runs: dict[str, list[str]], metrics: list[str]) -> Grid:
    columns = {
        "recording": [row.recording or f"all {len(row.scores)}" for row in rows],
        "tracker": [row.tracker for row in rows],
        **runs,
        **{
            METRICS[name].heading: [METRICS[name].text(row.figures.get(name)) for row in rows]
            for name in metrics
            if any(name in row.figures for row in rows)
        },
    }
    return Grid(list(columns), 2, [list(cells) for cells in zip(*columns.values(), strict=True)])


def print_tables(evaluation: Evaluation) -> None:
    console = Console(width=_UNBOUNDED, highlight=False)  # a narrow terminal must not cut digits off
    for benchmark in evaluation.benchmarks:
        runs = [row for row in evaluation.runs if row.benchmark == benchmark]
        several = len({row.recording for row in runs}) > 1
        totals = [row for row in evaluation.totals if several and row.benchmark == benchmark]
        console.print(_printable(benchmark), _table(grid([*runs, *totals], _ONLY_IN_FILES), len(runs)), "")
        for allowance in evaluation.allowances(benchmark):
            console.print(_printable(f"{allowance.tracker}: {allowance}"))
        if (troubles := troubles_grid(runs)).rows:
            console.print("\nWhat would trouble the node", _table(troubles, len(troubles.rows)), "")
        for run in runs:
            if found := findings(run):
                console.print(_printable(f"{run.recording} ({run.tracker})"))
                console.print(*(_printable(f"  {heading}: {text}") for heading, text in found), sep="\n")


def _table(content: Grid, plain_rows: int) -> Table:
    """The rows after the plain ones are totals."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for column, heading in enumerate(content.headings):
        table.add_column(heading.replace(" ", "\n"), justify="left" if column < content.names else "right")
    for number, cells in enumerate(content.rows, 1):
        style = "bold" if number > plain_rows else None
        table.add_row(
            *map(_printable, cells), style=style, end_section=number == plain_rows < len(content.rows)
        )
    return table


def _printable(text: str) -> Text:
    return Text("".join(letter if letter.isprintable() else "?" for letter in text))
