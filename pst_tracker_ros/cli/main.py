"""The entry point: lists the commands, and prints what the user can mend without a traceback."""

import logging
import os
import signal
import sys
from typing import Annotated

import typer

from .. import __version__
from ..errors import TrackerError
from .demo import demo
from .evaluate import evaluate
from .fetch_weights import fetch_weights
from .play import play
from .track import track

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(track)
app.command()(evaluate)
app.command()(demo)
app.command()(play)
app.command()(fetch_weights)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(__version__)
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Follow road users through videos, bags and data sets, with a time to collision for each."""


class _Warnings(logging.Handler):
    """Prints each once, though every run of an evaluation meets the same faults."""

    def __init__(self) -> None:
        super().__init__()
        self._printed: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (line := f"{record.levelname.lower()}: {record.getMessage()}") not in self._printed:
            self._printed.add(line)
            print(line, file=sys.stderr)  # looked up each time, since a progress bar stands in for it


def main() -> None:
    logging.getLogger("pst_tracker_ros").addHandler(_Warnings())
    # A damaged picture gets one message, ours.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "ERROR")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwind, to remove partial files
    try:
        app(prog_name="pst-tracker")
    except (TrackerError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
