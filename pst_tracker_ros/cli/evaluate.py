"""`pst-tracker evaluate`."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InputError
from . import options

_RATES_FOR_A_REPORT = 1, 3, 10


def _option(panel: str, metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel)


def evaluate(
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", help="Bags, videos, picture folders, or OTB, KITTI or MOT data."),
    ],
    labels: Annotated[
        Path | None,
        _option(
            "Truth",
            "FILE",
            "OTB, MOTChallenge or KITTI rows, or a folder of NAME.txt. Default: the data set's.",
        ),
    ] = None,
    truth_topic: Annotated[str | None, _option("Truth", "TOPIC", "A bag's labelled boxes, with ids.")] = None,
    distances: Annotated[
        Path | None, _option("Truth", "FILE", "Rows of frame and metres, for one target.")
    ] = None,
    only_class: Annotated[
        list[str] | None,
        _option(
            "Truth",
            "NAME,...",
            "The classes to follow, or all. Default: KITTI's road classes, else all.",
            "--class",
        ),
    ] = None,
    protocol: Annotated[
        str,
        _option(
            "Truth",
            "single|many",
            "Each target from its first label, or a detector's boxes if there are any.",
        ),
    ] = "auto",
    box: options.FirstBoxes = None,
    detections: options.DetectionsFile = None,
    min_score: options.MinScore = 0.0,
    detect_every: Annotated[
        list[str] | None,
        _option(
            "Boxes", "N,...", "Use every Nth output of the detector. Default: 1, and 1,3,10 with --html."
        ),
    ] = None,
    detector_delay: options.DetectorDelay = 0.0,
    image_topic: options.ImageTopic = None,
    detection_topic: options.DetectionTopic = None,
    odometry_topic: options.OdometryTopic = None,
    camera: options.CameraFile = None,
    fps: options.FrameRate = None,
    config: options.ConfigFile = None,
    overrides: options.Overrides = None,
    compare: Annotated[
        list[str] | None,
        _option(
            "Settings",
            "WHAT",
            "Also run a method, a YAML file, NAME=VALUE, csrt, kcf, medianflow, mil or nano. Repeatable.",
        ),
    ] = None,
    nanotrack: Annotated[Path | None, _option("Settings", "DIR", "Holds nano's two ONNX files.")] = None,
    json_file: Annotated[
        Path | None, _option("Outputs", "FILE", "Write every figure as JSON.", "--json")
    ] = None,
    html: Annotated[
        Path | None, _option("Outputs", "FILE", "Write a report with charts and pictures.")
    ] = None,
    overwrite: options.Overwrite = False,
    fail_under: Annotated[
        list[str] | None,
        _option("Outputs", "METRIC=VALUE", "Exit with 1 below this, as in hota=70. Repeatable."),
    ] = None,
    fail_over: Annotated[
        list[str] | None,
        _option("Outputs", "METRIC=VALUE", "Exit with 1 above this, as in ghosts=1. Repeatable."),
    ] = None,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
    checkpoints: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Keep finished runs here for good. Default: your cache, until all finish."
        ),
    ] = None,
) -> None:
    """Score the tracker against labels: overlap, HOTA, time to collision, metres, warnings and speed."""
    from .. import evaluation
    from ..evaluation.lineup import line_up
    from ..evaluation.tables import print_tables
    from ..recordings.outputs import check_output, staged

    os.environ.setdefault("OPENCV_FFMPEG_THREADS", "1")  # else videos decode while the tracker is timed
    gates = [evaluation.Gate.parse(text, floor=True) for text in fail_under or ()]
    gates += [evaluation.Gate.parse(text, floor=False) for text in fail_over or ()]
    rates = _rates(detect_every) if detect_every else _RATES_FOR_A_REPORT if html else (1,)
    trackers = line_up(config, overrides or (), compare or (), nanotrack)
    plan = evaluation.Plan(
        protocol=protocol,
        detect_every=(*rates, *(gate.detect_every for gate in gates if gate.detect_every)),
        delay=detector_delay,
        only_class=only_class,
        detections=detections,
        min_score=min_score,
        labels=labels,
        distances=distances,
        boxes=options.parse_boxes(box),
        image_topic=image_topic,
        detection_topic=detection_topic,
        truth_topic=truth_topic,
        odometry_topic=odometry_topic,
        camera=camera,
        rate=fps,
        pictures=html is not None,
    )
    if json_file and html and json_file.resolve() == html.resolve():
        raise InputError(f"--json and --html both name {html}")
    outputs = [path for path in (json_file, html) if path]
    given = [
        *inputs,
        *map(Path, compare or ()),
        *filter(None, (config, labels, detections, distances, camera)),
    ]
    for output in outputs:
        check_output(output, overwrite=overwrite, inputs=given)
    if html:
        from ..evaluation.report import render_report

    folder = checkpoints or _unfinished(inputs, trackers, plan)
    with options.progress_bar("runs") as progress:
        result = evaluation.evaluate(
            inputs,
            trackers,
            plan,
            jobs=jobs,
            scheduler=scheduler,
            checkpoints=folder,
            outputs=outputs,
            on_progress=progress,
        )
    print_tables(result)
    for output in outputs if result.runs else ():
        text = render_report(result) if output == html else json.dumps(result.as_json(), indent=1) + "\n"
        with staged(output, overwrite=overwrite) as draft:
            draft.write_text(text, encoding="utf-8", errors="replace")
        typer.echo(f"wrote {output}", err=True)
    if not checkpoints and not (result.failures and result.runs):  # else only the failures need a second try
        shutil.rmtree(folder, ignore_errors=True)

    complaints = [
        f"error: {item.recording} ({', '.join(item.trackers)}): {item.reason}" for item in result.failures
    ]
    complaints += [f"failed: {breach}" for gate in gates for breach in gate.breaches(result)]
    if complaints:
        typer.echo("\n".join(complaints), err=True)
        raise typer.Exit(1)


def _rates(texts: Sequence[str]) -> list[int]:
    try:
        return [int(part) for text in texts for part in re.split(r"[,\s]+", text.strip())]
    except ValueError:
        raise InputError(
            f"--detect-every takes whole numbers, such as 1,3,10, not {' '.join(texts)!r}"
        ) from None


def _unfinished(inputs: Sequence[Path], *settings: object) -> Path:
    """The same folder whenever the same command is given."""
    command = ascii([[path.absolute() for path in inputs], settings])
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "pst_tracker_ros/unfinished" / hashlib.sha256(command.encode()).hexdigest()[:16]
