"""Markdown tables, which are what the benchmarks print."""

from collections.abc import Iterable, Sequence


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row appears as soon as it is measured. The first column holds names, and the rest numbers."""
    print(f"\n{title}\n")
    _print_row(headings)
    _print_row(["---", *["---:"] * (len(headings) - 1)])
    for row in rows:
        _print_row(row)


def _print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
