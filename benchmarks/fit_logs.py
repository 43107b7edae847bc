"""Runs the tracker on labelled footage and logs what it measured, for the scripts that fit its constants."""

import argparse
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment, minimize
from study import data_parser

from pst_tracker_ros import Config, Detection, Tracker
from pst_tracker_ros.estimation.dynamics import Interval
from pst_tracker_ros.evaluation.collision import CollisionErrors
from pst_tracker_ros.evaluation.targets import find_targets
from pst_tracker_ros.evaluation.truth import distances_by_id, read_distances
from pst_tracker_ros.geometry.boxes import Array, overlap
from pst_tracker_ros.recordings.events import Boxes, Frame
from pst_tracker_ros.recordings.labels import Label
from pst_tracker_ros.recordings.layouts import find_recordings
from pst_tracker_ros.recordings.recording import Recording
from pst_tracker_ros.tracking.history import Update

Case = TypeVar("Case")

SHARES = {"COASTING", "HARD_TARGETS"}  # constants that cannot pass 1
ROUNDS = 12  # of the optimiser
PULL = 1e-4  # of each constant towards its present value, for each squared factor of e
LONGEST = 77  # frames of one track
THRESHOLDS = {"rrc": 0.0, "nano": 0.25, "detr": 0.5}
"""The least score that each detector's users pass on."""
CLASSES = {"car", "person", "pedestrian", ""}
"""Those that the labels have. They leave out parked bicycles, for one."""


class Run(NamedTuple):
    path: Path
    detections: Path | None = None
    threshold: float = 0.0
    every: int = 0
    """0: from first boxes alone."""
    rain: bool = False


class LoggedFrame(NamedTuple):
    stamp: float
    size: tuple[int, int]
    interval: Interval
    measurements: Array
    updates: list[Update]
    tracks: Array
    labels: list[Label]
    inverse_ttc: dict[int, float]
    """The true one, by the label's id."""


@dataclass
class Log:
    run: Run
    frames: list[LoggedFrame] = field(default_factory=list)


def detector_runs(data: Path, periods: Sequence[int] = (1, 3, 10)) -> Iterator[Run]:
    for every in periods:
        for (name, threshold), drive in itertools.product(
            THRESHOLDS.items(), find_recordings(data / "kitti")
        ):
            if (file := data / f"kitti/det_{name}/{drive.name}.txt").exists():
                yield Run(drive, file, threshold, every)
        yield from (Run(path, every=every) for path in find_recordings(data / "mot"))


def first_box_runs(data: Path) -> list[Run]:
    recordings = *find_recordings(data / "kitti"), *find_recordings(data / "otb"), data / "braking/video.mp4"
    return list(map(Run, recordings))


def rain_runs(data: Path) -> list[Run]:
    braking = Run(data / "braking/video.mp4", data / "braking/det_nano.txt", THRESHOLDS["nano"], 3, rain=True)
    return [
        braking,
        *(run._replace(rain=True) for run in detector_runs(data, [3]) if "det_rrc" in str(run.detections)),
    ]


def wet(image: Array) -> Array:
    """Through drops that stand on the glass, each a small lens that turns the picture over."""
    height, width = image.shape[:2]
    seen, rng = image.copy(), np.random.default_rng(0)
    for x, y, radius in rng.integers([12, 12, 3], [width - 12, height - 12, 12], (width * height // 1500, 3)):
        drop = seen[y - radius : y + radius + 1, x - radius : x + radius + 1]
        reach = np.hypot(*np.mgrid[-radius : radius + 1, -radius : radius + 1]) / radius
        drop[reach < 1] = drop[::-1, ::-1][reach < 1] // 2 + 60
        drop[abs(reach - 0.9) < 0.1] = 220
    return seen


def record_all(runs: Iterable[Run], jobs: int) -> list[Log]:
    with ProcessPoolExecutor(jobs) as pool:
        return [log for logs in pool.map(record, runs) for log in logs]


def record(run: Run) -> list[Log]:
    recording = Recording(run.path, detections=run.detections)
    frames = list(recording.frames())
    stamps = {frame.index: frame.stamp for frame in frames}
    labels = _labels(recording, len(frames))
    by_frame, distances = defaultdict(list), distances_by_id(row for row in labels if not row.truncated)
    for row in labels:
        by_frame[row.frame].append(row)
    rates = {key: CollisionErrors(stamps).true_rates(series) for key, series in distances.items()}

    def follow(shown: Sequence[Frame], detect: Callable[[int], list[Detection] | None]) -> Log:
        tracker, log = Tracker(Config(threads=1), lambda problem: None), Log(run)
        for frame in shown:
            tracker.update(wet(frame.image) if run.rain else frame.image, frame.stamp, detect(frame.index))
            epoch = tracker._manager.present
            true_rates = {key: series[frame.index] for key, series in rates.items() if frame.index in series}
            taken = epoch.interval, epoch.measurements, epoch.updates, epoch.tracks
            log.frames.append(
                LoggedFrame(frame.stamp, epoch.frame.picture.size, *taken, by_frame[frame.index], true_rates)
            )
        return log

    if run.every:
        found = [
            [one for one in event.detections if one.score >= run.threshold and one.label.lower() in CLASSES]
            for event in recording.events()
            if isinstance(event, Boxes)
        ]
        return [follow(frames, lambda index: None if index % run.every else found[index])]
    starts = (
        [
            (target.first, max(target.boxes) + 1, target.first_box)
            for target in find_targets(recording.labels(), None)
        ]
        if recording.label_file
        else [
            (0, len(frames), tuple(box)) for box in np.random.default_rng(0).normal(labels[0].box, 3, (8, 4))
        ]
    )
    if recording.layout == "otb":  # several short runs, since only a track's first seconds are fitted
        starts = [
            (row.frame, row.frame + LONGEST, row.box) for row in labels[:: max(len(labels) // 3, LONGEST)]
        ]
    return [follow(frames[first:end], {first: [Detection(box)]}.get) for first, end, box in starts]


def _labels(recording: Recording, frames: int) -> list[Label]:
    if recording.label_file:
        return recording.labels().rows
    # The braking clip has a first box and distances, which give the box near enough to know the track by.
    first = np.loadtxt(recording.path.with_name("first_box.txt"), delimiter=",")
    metres = read_distances(recording.path.with_name("distance.csv"), frames)
    return [Label(index, 0, tuple(first), "lidar", depth=depth) for index, depth in metres.items()]


def on_labels(boxes: Array, labels: Sequence[Label], least: float) -> dict[int, Label]:
    """The label of each box that has one."""
    objects = [label for label in labels if label.label != "DontCare"]
    overlaps = overlap(boxes[:, None], np.array([label.box for label in objects]).reshape(-1, 4))
    overlaps[overlaps < least] = 0
    pairs = zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)
    return {row: objects[column] for row, column in pairs if overlaps[row, column]}


def parser(description: str) -> argparse.ArgumentParser:
    options = data_parser(description)
    text = "recordings to leave out of a fit and check it on; give it again for a fit without others"
    options.add_argument("--hold-out", nargs="+", action="append", metavar="NAME", help=text)
    return options


def split(
    logs: Sequence[Log], histories: Callable[[Log], list[Array]], held_out: Sequence[str]
) -> tuple[list[Array], list[Array]]:
    """The tracks to fit on and those to check on, each as the rows of all tracks at every age.

    So they are filtered together. Tracks that end sooner come last.
    """

    def by_age(checked: bool) -> list[Array]:
        chosen = (log for log in logs if (log.run.path.name in held_out) == checked)
        tracks = sorted((track for log in chosen for track in histories(log)), key=len, reverse=True)
        ages = range(max(map(len, tracks), default=0))
        return [np.array([track[age] for track in tracks if len(track) > age]) for age in ages]

    return by_age(False), by_age(True)


def fit_in_turn(
    constants: Sequence[tuple[ModuleType, str]],
    folds: Sequence[Sequence[str]] | None,
    divide: Callable[[Sequence[str]], tuple[list[Case], list[Case]]],
    figures: Callable[[list[Case]], dict[str, float]],
    weights: dict[str, float],
) -> None:
    """Without each fold, and then on everything. `divide` gives what to fit on, and what to check on."""
    for fold in (*(folds or ()), ()):
        print(f"# without {', '.join(fold)}" if fold else "# on all recordings")
        fit(constants, *divide(fold), figures, weights)


def fit(
    constants: Sequence[tuple[ModuleType, str]],
    fitted: list[Case],
    held_out: list[Case],
    figures: Callable[[list[Case]], dict[str, float]],
    weights: dict[str, float],
) -> None:
    """Prints the constants that minimise the weighted figures, and the figures."""
    first = np.array([getattr(*constant) for constant in constants])
    groups = {
        name: (ages, figures(ages)) for name, ages in (("fitted", fitted), ("held out", held_out)) if ages
    }

    def loss(logarithms: Array) -> float:
        for constant, value in zip(constants, first * np.exp(logarithms), strict=True):
            setattr(*constant, value)
        found = figures(fitted)
        return 100 * (
            sum(weight * found[name] for name, weight in weights.items()) + PULL * logarithms @ logarithms
        )

    bounds = [(-3, -np.log(getattr(module, name)) if name in SHARES else 3) for module, name in constants]
    options = {"maxiter": ROUNDS, "eps": 1e-3}
    loss(minimize(loss, np.zeros(len(first)), method="L-BFGS-B", bounds=bounds, options=options).x)
    for (module, name), value in zip(constants, first, strict=True):
        print(f"{name} = {getattr(module, name):.2g}  # from {value:.2g}")
    for group, (ages, before) in groups.items():
        print(
            f"{group}:",
            *(f"{name} {before[name]:.3f} → {value:.3f};" for name, value in figures(ages).items()),
        )
    for constant, value in zip(constants, first, strict=True):
        setattr(*constant, value)
