"""`pst-tracker track`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from . import options
from .groups import with_groups

if TYPE_CHECKING:
    from ..recordings.job import Summary, TrackJob

_NAME = "{name}"
_OUTPUTS = "Outputs"


class Format(str, Enum):
    mot = "mot"
    kitti = "kitti"
    csv = "csv"


@with_groups
def track(
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", help="Bags, videos, picture folders, or OTB, KITTI or MOT data."),
    ],
    shared: options.Shared,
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
    viewable: Annotated[
        bool,
        typer.Option(
            "--viewable",
            help="Put the images, annotations and markers in the .mcap too, for Foxglove.",
            rich_help_panel=_OUTPUTS,
        ),
    ] = False,
    overwrite: options.Overwrite = False,
    detect_every: options.DetectEvery = 1,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
) -> None:
    """Track the targets in recordings, on every frame, and write their boxes."""
    from ..recordings.job import TrackJob
    from ..recordings.layouts import find_recordings

    settings, source = shared.settings(), shared.source()
    paths = []
    for given in inputs:
        try:
            paths += find_recordings(given)
        except InputError:
            if len(inputs) == 1:
                raise
            paths.append(given)  # it fails in its turn, and stops no other
    outputs = _outputs(paths, _patterns(out or [], video, rows, viewable=viewable), shared.config)
    work = [
        TrackJob(
            path,
            files,
            settings,
            source,
            detect_every,
            shared.detector_delay,
            overwrite,
            one_of_many=len(paths) > 1,
        )
        for path, files in zip(paths, outputs, strict=True)
    ]
    if len(work) > 1 or scheduler:
        _run_many(work, jobs, scheduler)
        return
    job = work[0] if outputs[0] else replace(work[0], printed=(rows or Format.mot).value)
    with options.progress_bar("frames", hidden=bool(job.printed) and sys.stdout.isatty()) as progress:
        summary = job(progress)
    _report(job, summary)


def _patterns(
    out: Sequence[Path], video: Path | None, rows: Format | None, *, viewable: bool
) -> list[tuple[Path, str]]:
    """Each name that was given, with its kind."""
    from ..recordings.sinks import output_format

    kinds = [rows.value if rows and name.suffix != ".mcap" else output_format(name) for name in out]
    if viewable and "mcap" not in kinds:
        raise InputError("--viewable adds to a bag, so it needs an --out that ends in .mcap")
    kinds = ["viewable" if viewable and kind == "mcap" else kind for kind in kinds]
    return [*zip(out, kinds, strict=True), *([(video, "video")] if video else [])]


def _outputs(
    paths: Sequence[Path], patterns: Sequence[tuple[Path, str]], config: Path | None
) -> list[dict[Path, str]]:
    """For each recording, its files and their kinds."""
    from ..recordings.layouts import recording_name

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
    from ..batch.checkpoints import UNFINISHED

    if not work[0].outputs:
        raise InputError("a scheduler's workers need a file to write to; give --out")
    checkpoints = Checkpoints(next(iter(work[0].outputs)).absolute().parent / UNFINISHED)
    tasks = [job.as_task() for job in work]
    with options.progress_bar("recordings") as progress:
        outcomes = run_batch(
            tasks, jobs=jobs, scheduler=scheduler, checkpoints=checkpoints, on_progress=progress
        )
    for job, outcome in zip(work, outcomes, strict=True):
        if isinstance(outcome, Failed):
            subject = "" if str(job.path) in outcome.reason else f"{job.path}: "
            typer.echo(f"error: {subject}{outcome.reason}", err=True)
        else:
            _report(job, outcome)
    if failed := sum(isinstance(outcome, Failed) for outcome in outcomes):
        raise InputError(f"{failed} of {len(work)} recordings failed; the same command will retry only those")
    checkpoints.discard(tasks)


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
