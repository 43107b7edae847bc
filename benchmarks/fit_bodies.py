"""Fits the levels in `world/noise.py` to KITTI's labelled places, by filtering logged tracks again.

    python benchmarks/fit_bodies.py [--hold-out 0000 0100 --hold-out 0001 0017] [--jobs 2]

The loss is that of each distance under a Laplace density of its stated doubt, and the logarithms of the
errors across and in velocity. Warnings are shown and not fitted: the drives hold too few.
"""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from fit_logs import Run, detector_runs, fit_in_turn, parser

from pst_tracker_ros import Config, Tracker
from pst_tracker_ros.evaluation import many
from pst_tracker_ros.evaluation.alarms import measure_warnings
from pst_tracker_ros.evaluation.metres import measure_metres
from pst_tracker_ros.evaluation.pairing import labelled_frames
from pst_tracker_ros.recordings.events import Problems
from pst_tracker_ros.recordings.labels import Labels
from pst_tracker_ros.recordings.recording import Recording
from pst_tracker_ros.recordings.replay import schedule
from pst_tracker_ros.tracking.surroundings import Surroundings, Threats
from pst_tracker_ros.world import noise

FITTED = "LIFT", "TILT", "EDGE_ACROSS", "EDGE_DOWN", "LOOMING", "BEARING_RATE", "STARTING", "SCALE_SECONDS"
ACROSS_FLOOR, SPEED_FLOOR = 0.1, 0.3  # m and m/s: the labels' own errors


class Drive(NamedTuple):
    name: str
    labels: Labels
    output: many.Output
    inputs: list[tuple[Any, ...]]
    """Of `Surroundings.update`, on each frame."""


class Logging(Surroundings):
    def __init__(self) -> None:
        super().__init__()
        self.inputs: list[tuple[Any, ...]] = []

    def update(self, *inputs: Any) -> Threats:  # type: ignore[override]
        self.inputs.append(inputs)
        return super().update(*inputs)


def record(run: Run) -> Drive:
    recording = Recording(run.path, detections=run.detections, min_score=run.threshold)
    tracker, logging = Tracker(Config(threads=1), lambda problem: None), Logging()
    tracker._surroundings = logging
    output = many.collect(schedule(recording.events(), run.every), tracker, Problems(recording.name))
    return Drive(recording.name, recording.labels(), output, logging.inputs)


def filtered_again(drive: Drive) -> many.Output:
    surroundings, tracks = Surroundings(), {}
    for (frame, reported), inputs in zip(drive.output.tracks.items(), drive.inputs, strict=True):
        times, _, bodies = surroundings.update(*inputs)
        rows = {identity: row for row, identity in enumerate(inputs[0]["id"])}
        tracks[frame] = [
            replace(track, body=bodies[rows[track.id]], time_to_impact=times[rows[track.id]])
            for track in reported
        ]
    return replace(drive.output, tracks=tracks)


def figures(drives: Sequence[Drive]) -> dict[str, float]:
    pooled = defaultdict(list)
    for drive in drives:
        output = filtered_again(drive)
        frames = labelled_frames(drive.labels, output)
        warnings = measure_warnings(frames, drive.labels, output, Config.vehicle_width)
        for name, values in (measure_metres(frames, drive.labels, output) | warnings).items():
            pooled[name] += values
    error, deviations, across = (
        np.array(pooled[name]) for name in ("distance_error", "distance_deviations", "across_error")
    )
    speed = np.array(pooled["parked_speed_error"] + pooled["moving_speed_error"])
    surprise = np.sqrt(2) * deviations + np.log(error / deviations)
    return {
        "loss": surprise.mean() + np.log(across + ACROSS_FLOOR).mean() + np.log(speed + SPEED_FLOOR).mean(),
        "distance": float(np.median(error)),
        "p90": float(np.percentile(error, 90)),
        "within 2 std": np.mean(deviations < 2),
        "across": float(np.median(across)),
        "speed": float(np.median(speed)),
        "false warnings": sum(pooled["false_warnings"]),
    }


def main() -> None:
    options = parser(__doc__).parse_args()
    runs = [run for run in detector_runs(options.data, [3]) if "det_nano" in str(run.detections)]
    with ProcessPoolExecutor(options.jobs) as pool:
        drives = list(pool.map(record, runs))

    def divide(fold: Sequence[str]) -> tuple[list[Drive], list[Drive]]:
        return [one for one in drives if one.name not in fold], [one for one in drives if one.name in fold]

    fit_in_turn([(noise, name) for name in FITTED], options.hold_out, divide, figures, {"loss": 1})


if __name__ == "__main__":
    main()
