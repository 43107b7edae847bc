"""From inputs and trackers to an Evaluation."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..appearance.weights import weight_files
from ..batch import Checkpoints, Failed, Task, run_batch
from ..batch.work import attempt
from ..config import Config
from ..errors import InputError
from ..recordings.formats import box_files, own_boxes
from ..recordings.layouts import find_recordings, recording_name
from ..recordings.outputs import check_output
from .hota import load_trackeval
from .peers import OpenCvPeer
from .plan import Plan, Run
from .results import Evaluation, Failure, Row
from .trackers import TrackerUnderTest, start
from .trial import Trial
from .truth import label_file


def evaluate(
    inputs: Iterable[Path | str] | Path | str,
    trackers: Mapping[str, TrackerUnderTest] | None = None,
    plan: Plan | None = None,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    checkpoints: Path | None = None,
    outputs: Sequence[Path] = (),
    on_progress: Callable[[int, int], None] = lambda finished, total: None,
) -> Evaluation:
    """Runs each tracker on each recording, or on each recording of a data set.

    A recording that cannot be evaluated is listed in the result's `failures`. Finished runs are stored
    under `checkpoints`, and used again while the settings, the input files and this package are unchanged;
    a change inside a tracker of your own goes unnoticed. `outputs` are files that the caller means to
    write: if one of them is part of an input, nothing is run.
    """
    trackers = dict(trackers or {"pst": Config()})
    plan = _settled(plan or Plan(), trackers)
    paths, reasons = _find([inputs] if isinstance(inputs, Path | str) else inputs)
    _check_one_each(plan, len(paths))
    tasks: list[Task] = []
    entries: list[tuple[str, str, Run]] = []
    for name, path in paths.items():
        survey = attempt(partial(_survey, path, plan, one_of_many=len(paths) > 1))
        if isinstance(survey, Failed):
            reasons[name, survey.reason] = []
            continue
        protocol, files = survey
        for output in outputs:
            check_output(output, overwrite=True, inputs=files)
        for tracker_name, tracker in trackers.items():
            for run in plan.runs(protocol):
                # Without the plan's other runs, so that a stored result outlives a change to those.
                trial = Trial(path, tracker, run, replace(plan, detect_every=(1,), withheld=(), late=()))
                tasks.append(Task(trial, (*files, *_model_files(tracker))))
                entries.append((name, tracker_name, run))
    _check_ready(plan, {run.protocol for _, _, run in entries}, trackers.values() if not scheduler else ())

    store = Checkpoints(checkpoints) if checkpoints else None
    outcomes = run_batch(tasks, jobs=jobs, scheduler=scheduler, checkpoints=store, on_progress=on_progress)
    runs = []
    for (name, tracker_name, run), outcome in zip(entries, outcomes, strict=True):
        if isinstance(outcome, Failed):
            reasons[name, outcome.reason].append(tracker_name)
        else:
            runs.append(Row(outcome["benchmark"], name, tracker_name, run.detect_every, [outcome], run.late))
    failures = [
        Failure(name, reason, sorted(set(who or trackers))) for (name, reason), who in reasons.items()
    ]
    return Evaluation(plan, trackers, runs, failures)


def _settled(plan: Plan, trackers: Mapping[str, TrackerUnderTest]) -> Plan:
    """With paths that mean the same in a worker's folder, and the protocol that OpenCV's trackers need."""
    if peers := [name for name, tracker in trackers.items() if isinstance(tracker, OpenCvPeer)]:
        if plan.protocol in ("many", "agreement") or plan.detections or plan.detection_topic:
            raise InputError(f"{peers[0]} follows one target from its first box, and cannot use detections")
        plan = replace(plan, protocol="single")
    detections, labels, distances, camera = (
        Path(path).absolute() if path else None
        for path in (plan.detections, plan.labels, plan.distances, plan.camera)
    )
    rates = tuple(dict.fromkeys(plan.detect_every))
    return replace(
        plan, detections=detections, labels=labels, distances=distances, camera=camera, detect_every=rates
    )


def _find(inputs: Iterable[Path | str]) -> tuple[dict[str, Path], dict[tuple[str, str], list[str]]]:
    """Each recording under a name of its own, and why the other inputs gave none."""
    found: dict[Path, Path] = {}
    reasons: dict[tuple[str, str], list[str]] = defaultdict(list)
    for given in map(Path, inputs):
        try:
            for path in find_recordings(given):
                found.setdefault(path.resolve(), path)
        except (InputError, OSError) as error:
            reasons[str(given), str(error)] = []
    names = {path: recording_name(path) for path in found.values()}
    uses = Counter(names.values())
    return {name if uses[name] == 1 else str(path): path.absolute() for path, name in names.items()}, reasons


def _check_one_each(plan: Plan, recordings: int) -> None:
    for option, path in (
        ("--labels", plan.labels),
        ("--detections", plan.detections),
        ("--distances", plan.distances),
    ):
        if path and not path.exists():
            raise InputError(f"{option} names {path}, which does not exist")
        if path and path.is_file() and recordings > 1:
            advice = "" if option == "--distances" else "; name a folder with NAME.txt for each"
            raise InputError(f"{option} {path} is for one recording, but there are {recordings}{advice}")


def _survey(path: Path, plan: Plan, *, one_of_many: bool) -> tuple[str, list[Path]]:
    """A recording's protocol, and every file that a trial of it reads."""
    for boxes in filter(None, (plan.labels, plan.detections)):
        own_boxes(boxes, recording_name(path), one_of_many=one_of_many)
    recording = plan.open(path)
    truth = [
        file for path in (label_file(recording, plan), plan.distances) if path for file in box_files(path)
    ]
    return plan.protocol_for(recording), [*recording.files, *truth]


def _model_files(tracker: TrackerUnderTest) -> list[Path]:
    if isinstance(tracker, Config):
        return weight_files(tracker)
    return sorted(tracker.folder.glob("*.onnx")) if isinstance(tracker, OpenCvPeer) and tracker.folder else []


def _check_ready(plan: Plan, protocols: set[str], trackers: Iterable[TrackerUnderTest]) -> None:
    """What would fail on every recording alike, such as missing weights, fails once and at once."""
    for tracker in trackers if protocols else ():
        start(tracker)
    if "many" in protocols:
        load_trackeval()
    elif protocols == {"single"} and (plan.delay or plan.detect_every[0] != 1):
        logging.getLogger("pst_tracker_ros").warning(
            "no detector is in use, so its rate and delay play no part"
        )
