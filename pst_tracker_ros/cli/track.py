"""`pst-tracker track`."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from . import options

if TYPE_CHECKING:
    from ..recordings.job import Summary, TrackJob

_NAME = "{name}"
_OUTPUTS = "Outputs"


class Format(str, Enum):
    mot = "mot"
    kitti = "kitti"
    csv = "csv"


def track(
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", help="Bags, videos, picture folders, or OTB, KITTI or MOT data."),
    ],
    out: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="By its ending: .txt (MOTChallenge), .kitti.txt, .csv (with kinematics) or .mcap. "
            "Repeatable. {name} stands for each recording's name. Default: rows on standard output.",
            rich_help_panel=_OUTPUTS,
        ),
    ] = None,
    video: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="An annotated video, such as out.mp4.", rich_help_panel=_OUTPUTS),
    ] = None,
    rows: Annotated[
        Format | None,
        typer.Option("--format", help="The kind of rows, whatever the name.", rich_help_panel=_OUTPUTS),
    ] = None,
    overwrite: options.Overwrite = False,
    box: options.FirstBoxes = None,
    detections: options.DetectionsFile = None,
    min_score: options.MinScore = 0.0,
    detect_every: options.DetectEvery = 1,
    detector_delay: options.DetectorDelay = 0.0,
    image_topic: options.ImageTopic = None,
    detection_topic: options.DetectionTopic = None,
    odometry_topic: options.OdometryTopic = None,
    camera: options.CameraFile = None,
    fps: options.FrameRate = None,
    config: options.ConfigFile = None,
    overrides: options.Overrides = None,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
) -> None:
    """Track the targets in recordings, on every frame, and write their boxes."""
    from ..recordings.job import TrackJob
    from ..recordings.layouts import find_recordings
    from ..recordings.parameters import load_config

    settings = load_config(config, overrides or ())
    source = {
        "boxes": options.parse_boxes(box),
        "detections": detections,
        "min_score": min_score,
        "image_topic": image_topic,
        "detection_topic": detection_topic,
        "odometry_topic": odometry_topic,
        "camera": camera,
        "rate": fps,
    }
    paths = []
    for given in inputs:
        try:
            paths += find_recordings(given)
        except InputError:
            if len(inputs) == 1:
                raise
            paths.append(given)  # it fails in its turn, and stops no other
    outputs = _outputs(paths, out or [], video, rows, config)
    work = [
        TrackJob(path, files, settings, source, detect_every, detector_delay, overwrite)
        for path, files in zip(paths, outputs, strict=True)
    ]
    if len(work) > 1 or scheduler:
        _run_many(work, jobs, scheduler)
        return
    job = work[0] if outputs[0] else replace(work[0], printed=(rows or Format.mot).value)
    with options.progress_bar("frames", hidden=bool(job.printed) and sys.stdout.isatty()) as progress:
        summary = job(progress)
    _report(job, summary)


def _outputs(
    paths: Sequence[Path], out: Sequence[Path], video: Path | None, rows: Format | None, config: Path | None
) -> list[dict[Path, str]]:
    """For each recording, its files and their kinds."""
    from ..recordings.layouts import recording_name
    from ..recordings.sinks import output_format

    patterns = [
        (name, rows.value if rows and name.suffix != ".mcap" else output_format(name)) for name in out
    ]
    patterns += [(video, "video")] if video else []
    if len(paths) > 1 and not (patterns and all(_NAME in str(pattern) for pattern, _ in patterns)):
        raise InputError(f"{len(paths)} recordings need an output each, as in --out 'results/{_NAME}.txt'")
    inputs = {path.resolve() for path in (*paths, config) if path}
    writers: dict[Path, Path] = {}
    outputs: list[dict[Path, str]] = []
    for path in paths:
        outputs.append({})
        for pattern, kind in patterns:
            file = Path(str(pattern).replace(_NAME, recording_name(path)))
            if file.resolve() in inputs:
                raise InputError(f"{file} is an input, which is never written over; choose another name")
            if other := writers.get(file.resolve()):
                raise InputError(f"{file} would be written twice, for {other} and for {path}")
            writers[file.resolve()], outputs[-1][file] = path, kind
    return outputs


def _run_many(work: Sequence["TrackJob"], jobs: int, scheduler: str | None) -> None:
    from ..batch import Checkpoints, Failed, run_batch

    if not work[0].outputs:
        raise InputError("a scheduler's workers need a file to write to; give --out")
    first = next(iter(work[0].outputs))
    folder = first.absolute().parent / ".pst-tracker-unfinished"
    checkpoints = Checkpoints(folder)
    keyed = {job.identity(): job.anchored() for job in work}
    for key, job in keyed.items():
        if not all(path.exists() for path in job.outputs):
            checkpoints.discard(key)
    with options.progress_bar("recordings") as progress:
        outcomes = run_batch(
            keyed, jobs=jobs, scheduler=scheduler, checkpoints=checkpoints, on_progress=progress
        )
    for job, outcome in zip(work, outcomes.values(), strict=True):
        if isinstance(outcome, Failed):
            subject = "" if str(job.path) in outcome.reason else f"{job.path}: "
            typer.echo(f"error: {subject}{outcome.reason}", err=True)
        else:
            _report(job, outcome)
    if failed := sum(isinstance(outcome, Failed) for outcome in outcomes.values()):
        raise InputError(f"{failed} of {len(work)} recordings failed; the same command will retry only those")
    for key in keyed:
        checkpoints.discard(key)
    with suppress(OSError):  # another run is using it
        folder.rmdir()


def _report(job: "TrackJob", summary: "Summary") -> None:
    from ..recordings.blindness import describe

    lines = ["{path}: frames {frames}, tracks {tracks}, in {seconds:.2f} s".format(path=job.path, **summary)]
    if not summary["tracks"]:
        lines.append("  no detection of the chosen classes became a track")
    lines += [f"  {describe(cause, blindness)}" for cause, blindness in summary["blind"].items()]
    if summary["problems"]:
        lines.append(
            "  problems: " + ", ".join(f"{kind} {count}" for kind, count in summary["problems"].items())
        )
    typer.echo("\n".join([*lines, *(f"  wrote {path}" for path in job.outputs)]), err=True)
