"""Options that several commands share."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..objects import Box

_BOXES, _SOURCE, _SETTINGS, _MANY = "Boxes", "Recording", "Settings", "Many recordings"

ConfigFile = Annotated[
    Path | None,
    typer.Option("--config", metavar="YAML", help="The node's parameter file.", rich_help_panel=_SETTINGS),
]
Overrides = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="Override one setting. Repeatable.", rich_help_panel=_SETTINGS
    ),
]
FirstBoxes = Annotated[
    list[str] | None,
    typer.Option(
        "--box",
        metavar="X,Y,W,H",
        help="A target on the first frame: left, top, width, height, from pixel 0. Repeatable.",
        rich_help_panel=_BOXES,
    ),
]
DetectionsFile = Annotated[
    Path | None,
    typer.Option(
        "--detections",
        metavar="FILE",
        help="MOTChallenge or KITTI rows, or a folder with a file named after each recording.",
        rich_help_panel=_BOXES,
    ),
]
MinScore = Annotated[
    float,
    typer.Option(
        "--min-score",
        metavar="SCORE",
        min=0,
        max=1,
        help="Drop detections under this score, as the detector's own threshold would.",
        rich_help_panel=_BOXES,
    ),
]
DetectEvery = Annotated[
    int,
    typer.Option(
        "--detect-every",
        metavar="N",
        min=1,
        help="Use only every Nth output of the detector.",
        rich_help_panel=_BOXES,
    ),
]
DetectorDelay = Annotated[
    float,
    typer.Option(
        "--detector-delay",
        metavar="SECONDS",
        min=0,
        help="Deliver detections this much later.",
        rich_help_panel=_BOXES,
    ),
]
ImageTopic = Annotated[
    str | None,
    typer.Option(
        "--image-topic", metavar="TOPIC", help="Needed if a bag has several.", rich_help_panel=_SOURCE
    ),
]
DetectionTopic = Annotated[
    str | None,
    typer.Option(
        "--detection-topic", metavar="TOPIC", help="Needed if a bag has several.", rich_help_panel=_SOURCE
    ),
]
OdometryTopic = Annotated[
    str | None,
    typer.Option(
        "--odometry-topic", metavar="TOPIC", help="Needed if a bag has several.", rich_help_panel=_SOURCE
    ),
]
CameraFile = Annotated[
    Path | None,
    typer.Option(
        "--camera",
        metavar="FILE",
        help="ROS's calibration YAML, instead of the recording's own.",
        rich_help_panel=_SOURCE,
    ),
]
FrameRate = Annotated[
    float | None,
    typer.Option(
        "--fps",
        metavar="HZ",
        help="The frame rate of a folder or video. Default: its own, else 30.",
        rich_help_panel=_SOURCE,
    ),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace outputs that exist.", rich_help_panel="Outputs")
]

Jobs = Annotated[
    int, typer.Option("--jobs", metavar="N", min=1, help="Local processes.", rich_help_panel=_MANY)
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        "--scheduler",
        metavar="ADDRESS",
        help="A Dask scheduler, whose workers see the same files.",
        rich_help_panel=_MANY,
    ),
]


@contextmanager
def progress_bar(unit: str, *, hidden: bool = False) -> Iterator[Callable[[int, int | None], None]]:
    """Call the result with the count done and the total. It shows only on a terminal."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = progress.BarColumn(), progress.MofNCompleteColumn(), unit, progress.TimeRemainingColumn()
    hidden = hidden or not console.is_terminal
    with progress.Progress(
        *columns, console=console, refresh_per_second=4, redirect_stdout=False, disable=hidden
    ) as bar:
        task = bar.add_task(unit, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def parse_boxes(texts: Sequence[str] | None) -> list[Box]:
    """Only the form is checked here. The tracker reports an unusable box, and follows the others."""
    boxes = []
    for text in texts or ():
        try:
            left, top, width, height = map(float, re.split(r"[,;\s]+", text.strip("()[] ")))
        except ValueError:
            raise InputError(f"--box takes four numbers, as left,top,width,height, not {text!r}") from None
        boxes.append((left, top, width, height))
    return boxes
