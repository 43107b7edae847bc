"""Options that several commands share."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError
from ..objects import Box

if TYPE_CHECKING:
    from ..config import Config

_BOXES, _SOURCE, _SETTINGS, _MANY = "Boxes", "Recording", "Settings", "Many recordings"
_Topic = Annotated[
    str | None, typer.Option(metavar="TOPIC", help="Needed if a bag has several.", rich_help_panel=_SOURCE)
]


@dataclass(frozen=True)
class Shared:
    """What `track`, `evaluate` and `play` all take."""

    box: Annotated[
        list[str] | None,
        typer.Option(
            "--box",
            metavar="X,Y,W,H",
            help="A target on the first frame: left, top, width, height, from pixel 0. Repeatable.",
            rich_help_panel=_BOXES,
        ),
    ] = None
    detections: Annotated[
        Path | None,
        typer.Option(
            "--detections",
            metavar="FILE",
            help="MOTChallenge or KITTI rows, COCO or BDD100K JSON, CVAT XML, a YOLO folder, "
            "or a folder with one of those named after each recording.",
            rich_help_panel=_BOXES,
        ),
    ] = None
    detections_from: Annotated[
        int | None,
        typer.Option(
            "--detections-from",
            metavar="N",
            min=0,
            help="Their number for the first frame, such as 0 in MOTChallenge rows.",
            rich_help_panel=_BOXES,
        ),
    ] = None
    min_score: Annotated[
        float,
        typer.Option(
            "--min-score",
            metavar="SCORE",
            min=0,
            max=1,
            help="Drop detections under this score, as the detector's own threshold would.",
            rich_help_panel=_BOXES,
        ),
    ] = 0.0
    detector_delay: Annotated[
        float,
        typer.Option(
            "--detector-delay",
            metavar="SECONDS",
            min=0,
            help="Deliver detections this much later.",
            rich_help_panel=_BOXES,
        ),
    ] = 0.0
    image_topic: _Topic = None
    detection_topic: _Topic = None
    odometry_topic: _Topic = None
    camera: Annotated[
        Path | None,
        typer.Option(
            "--camera",
            metavar="FILE",
            help="ROS's calibration YAML, instead of the recording's own.",
            rich_help_panel=_SOURCE,
        ),
    ] = None
    fps: Annotated[
        float | None,
        typer.Option(
            "--fps",
            metavar="HZ",
            help="The frame rate of a folder or video. Default: its own. For pictures, 30 is assumed.",
            rich_help_panel=_SOURCE,
        ),
    ] = None
    config: Annotated[
        Path | None,
        typer.Option(
            "--config", metavar="YAML", help="The node's parameter file.", rich_help_panel=_SETTINGS
        ),
    ] = None
    overrides: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="Override one setting. Repeatable.", rich_help_panel=_SETTINGS
        ),
    ] = None

    def settings(self) -> "Config":
        from ..recordings.parameters import load_config

        return load_config(self.config, self.overrides or ())

    def source(self) -> dict[str, Any]:
        """The keywords of `Recording`, which `Plan` has too."""
        same = (
            "detections",
            "detections_from",
            "min_score",
            "image_topic",
            "detection_topic",
            "odometry_topic",
            "camera",
        )
        return {name: getattr(self, name) for name in same} | {
            "boxes": parse_boxes(self.box),
            "rate": self.fps,
        }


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
