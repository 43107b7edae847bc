"""`pst-tracker evaluate`."""

import json
import os
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InputError
from . import options
from .groups import with_groups

_RATES_FOR_A_REPORT = 1, 3, 10


def _option(panel: str, metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel)


@with_groups
def evaluate(
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", help="Bags, videos, picture folders, or OTB, KITTI or MOT data."),
    ],
    shared: options.Shared,
    labels: Annotated[
        Path | None,
        _option(
            "Truth",
            "FILE",
            "OTB rows, or any form that --detections takes. Default: the data set's.",
        ),
    ] = None,
    labels_from: Annotated[int | None, _option("Truth", "N", "Their number for the first frame.")] = None,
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
            "single|many|agreement",
            "Default: agreement without labels, many with a detector, and else single.",
        ),
    ] = "auto",
    detect_every: Annotated[
        list[str] | None,
        _option(
            "Boxes",
            "N,...",
            "Use every Nth output. Default: 1; 1,3,10 with --html; 1,2,3,5,10 without labels.",
        ),
    ] = None,
    late: Annotated[
        list[str] | None,
        _option("Boxes", "SECONDS,...", "Without labels: further delays to try, or 0. Default: 0.1,0.2,0.5."),
    ] = None,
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
    """Score the tracker against labels or, without any, against detections that it is not given."""
    from .. import evaluation
    from ..evaluation.lineup import line_up
    from ..evaluation.tables import print_tables
    from ..recordings.outputs import check_output, staged

    gates = [evaluation.Gate.parse(text, floor=True) for text in fail_under or ()]
    gates += [evaluation.Gate.parse(text, floor=False) for text in fail_over or ()]
    rates = (
        _numbers(detect_every, int, "--detect-every takes whole numbers, such as 1,3,10")
        if detect_every
        else _RATES_FOR_A_REPORT
        if html
        else (1,)
    )
    usual = evaluation.Plan()
    delays = _numbers(late, float, "--late takes seconds, such as 0.1,0.3") if late else usual.late
    trackers = line_up(shared.config, shared.overrides or (), compare or (), nanotrack)
    plan = evaluation.Plan(
        protocol=protocol,
        detect_every=(*rates, *(gate.detect_every for gate in gates if gate.detect_every)),
        withheld=() if detect_every else usual.withheld,
        late=(*delays, *(gate.late for gate in gates)),
        delay=shared.detector_delay,
        only_class=only_class,
        labels=labels,
        labels_from=labels_from,
        distances=distances,
        truth_topic=truth_topic,
        **shared.source(),
        pictures=html is not None,
    )
    if json_file and html and json_file.resolve() == html.resolve():
        raise InputError(f"--json and --html both name {html}")
    outputs = [path for path in (json_file, html) if path]
    given = [
        *inputs,
        *map(Path, compare or ()),
        *filter(None, (shared.config, labels, shared.detections, distances, shared.camera)),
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


def _numbers(texts: Sequence[str], kind: Callable[[str], Any], rule: str) -> list[Any]:
    try:
        return [kind(part) for text in texts for part in re.split(r"[,\s]+", text.strip())]
    except ValueError:
        raise InputError(f"{rule}, not {' '.join(texts)!r}") from None


def _unfinished(inputs: Sequence[Path], *settings: object) -> Path:
    """The same folder whenever the same command is given."""
    from ..batch.work import digest

    command = digest([[path.absolute() for path in inputs], settings])
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "pst_tracker_ros/unfinished" / command[:16]
