"""Fits the levels in `estimation/noise.py`, by running the filter again over logged measurements.

    python benchmarks/fit_noise.py [--hold-out 0000 0100 --hold-out 0001 0017] [--jobs 2]

The loss rewards overlap with the labels, and the likelihood of three things under the filter's own
covariance: each detection, each step that flow measured, and the labels' time to collision. The
measurements depend a little on the levels that logged them, so run it again after a large change.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
from fit_logs import (
    LONGEST,
    Log,
    detector_runs,
    first_box_runs,
    fit_in_turn,
    on_labels,
    parser,
    rain_runs,
    record_all,
    split,
)
from scipy.special import expit

from pst_tracker_ros.estimation import dynamics, measurements, noise, state
from pst_tracker_ros.estimation.kalman import Gaussian, diagonals
from pst_tracker_ros.geometry.boxes import Array, clip, corners, overlap
from pst_tracker_ros.tracking.scan import ScanUpdate
from pst_tracker_ros.tracking.tracks import boxes_of

SETTLED = 0.5  # seconds after which a track's time to collision counts
# The logged runs cannot fit these. A match is made round the box that the filter gave then, and a track
# that moved too fast for its first frames was lost and left no log. They are set by the tracker's accuracy.
FIXED = {"PATCH_SCALE", "PATCH_ASPECT", "SLIP", "FLOW_SHIFT", "GROWTH_DOUBT", "JUMP", "MANOEUVRE"}
FIXED |= {"FIRST_VELOCITY", "FIRST_INVERSE_TTC", "FLOW_LOOSE"}
FIXED |= {"USUAL_PERSPECTIVE", "PERSPECTIVE"}  # these span the lenses in use, and the footage has few
WEIGHTS = {
    "lost overlap": 1,
    "detection": 0.004,
    "step": 0.003,
    "ttc": 0.02,
    "ttc error": 0.2,
    "lidar": 0.002,
    "lidar error": 0.1,
}

ROW = np.dtype(
    [
        ("measured", measurements.MEASUREMENTS),
        *((name, float) for name in ("seconds", "jitter", "precision", "age", "true_rate")),
        *((name, float, 2) for name in ("camera", "size")),
        *((name, float, 4) for name in ("detection", "learned", "true_box")),
        ("lidar", bool),
        ("rain", bool),
    ]
)
"""One track on one frame. NaN stands for what there was not."""


def histories(log: Log) -> list[Array]:
    """Of each track that began on a label, while it stays there."""
    rows, label_of, ended = defaultdict(list), {}, set()
    for frame in log.frames:
        scans = [update for update in frame.updates if isinstance(update, ScanUpdate)]
        learned = {
            key: box
            for update in frame.updates
            if update not in scans
            for key, box in zip(*update.args, strict=True)
        }
        labels = {label.id: label for label in frame.labels}
        boxes = clip(boxes_of(frame.tracks), frame.size)
        for index, label in on_labels(boxes, frame.labels, 0.5).items():
            if frame.tracks["born_at"][index] == frame.stamp:
                label_of[frame.tracks["id"][index]] = label.id
        for track, box in zip(frame.tracks, boxes, strict=True):
            key, label = track["id"], labels.get(label_of.get(track["id"], -2))
            if (
                key in ended
                or not label
                or overlap(box, np.array(label.box)) < 0.3
                or track["existence"] < 0.05
            ):
                ended.add(key)
                continue
            row = np.zeros((), ROW)
            row["detection"] = row["true_box"] = np.nan
            row["seconds"], row["jitter"], row["camera"] = frame.interval[:3]
            row["size"], row["age"], row["learned"] = (
                frame.size,
                frame.stamp - track["born_at"],
                learned.get(key, np.nan),
            )
            row["true_rate"], row["lidar"] = frame.inverse_ttc.get(label.id, np.nan), label.label == "lidar"
            row["rain"] = log.run.rain
            if not row["lidar"]:
                row["true_box"] = label.box
            if label.occluded > 1 or (label.depth and label.depth < 4):
                row["true_rate"] = np.nan
            if not rows[key]:
                row["detection"], row["precision"] = boxes_of(track[None])[0], expit(track["log_odds"])
            else:
                row["measured"] = frame.measurements[frame.measurements["id"] == key][0]
            for scan in scans:
                for index in np.flatnonzero(scan.detected == key):
                    row["detection"], row["precision"] = (
                        scan.objects.boxes[index],
                        expit(scan.objects.log_odds[index]),
                    )
            rows[key].append(row)
    whole = [np.array(history) for history in rows.values() if len(history) > 2]
    return [history[: LONGEST // 2 if log.run.every and not log.run.rain else LONGEST] for history in whole]


def surprise(errors: Array, variances: Array) -> Array:
    """The negative log-likelihood under Student's t with 4 degrees of freedom."""
    return (np.log(variances) + 5 * np.log1p(errors**2 / (4 * variances))).ravel() / 2


def figures(ages: Sequence[Array]) -> dict[str, float]:
    terms, first = defaultdict(list), ages[0]
    edge_noise = measurements.edge_variances(first["detection"], first["precision"])
    now = state.started(first["detection"], measurements.box_covariance(edge_noise))
    for rows in ages[1:]:
        measured, now = rows["measured"], Gaussian(*(part[: len(rows)] for part in now))
        interval = dynamics.Interval(rows["seconds"], rows["jitter"], rows["camera"], rows["size"])
        now = dynamics.predicted(now, interval)
        flowed, size = measured["flowed"], state.sizes(now.mean)
        miss, spread = (
            measured["shift"] - now.mean[:, state.SHIFT],
            diagonals(now.covariance)[:, state.SHIFT],
        )
        terms["step"].append(surprise((miss / size)[flowed], (spread / size**2)[flowed] + 1e-6))
        now = dynamics.stepped(measurements.with_flow(now, measured, rows["seconds"]), rows["seconds"])
        now = measurements.with_match(now, measured)

        hit = np.isfinite(rows["detection"][:, 0])
        before, boxes = Gaussian(*(part[hit] for part in now)), rows["detection"][hit]
        edge_noise, size = (
            measurements.edge_variances(boxes, rows["precision"][hit]),
            np.tile(boxes[:, 2:], 2),
        )
        miss = corners(boxes) - corners(clip(state.as_boxes(before.mean[:, state.BOX]), rows["size"][hit]))
        spread = diagonals(measurements.edge_covariance(before)) + edge_noise
        terms["detection"].append(surprise(miss / size, spread / size**2))
        now.mean[hit], now.covariance[hit] = measurements.with_detection(
            before, boxes, edge_noise, rows["size"][hit], measured["seen"][hit]
        )
        new = np.isfinite(rows["learned"][:, 0])
        now.mean[new], now.covariance[new] = state.with_patch(
            Gaussian(*(part[new] for part in now)), rows["learned"][new]
        )

        terms["lost overlap"].append(
            1 - overlap(clip(state.as_boxes(now.mean[:, state.BOX]), rows["size"]), rows["true_box"])
        )
        truth = np.where(rows["age"] >= SETTLED, rows["true_rate"], np.nan)
        miss, variance = (
            now.mean[:, state.INVERSE_TTC] - truth,
            diagonals(now.covariance)[:, state.INVERSE_TTC],
        )
        terms["ttc"].append(surprise(miss, 0.6 * variance))  # t's scale for a standard deviation of 1
        terms["within 2 std"].append(np.where(np.isnan(miss) | rows["lidar"], np.nan, miss**2 < 4 * variance))
        error = np.tanh(np.abs(miss / np.maximum(truth, 0.05)) * 3) / 3
        terms["ttc error"].append(error[(truth > 0.1) & ~rows["lidar"]])
        terms["lidar error"].append(error[rows["lidar"] & ~rows["rain"]])
        terms["lidar"].append(terms["ttc"][-1][rows["lidar"]])
        terms["ttc"][-1] = terms["ttc"][-1][~rows["lidar"]]
    return {
        name: float(np.ma.masked_invalid(np.concatenate(parts)).mean() or 0) for name, parts in terms.items()
    }


def main() -> None:
    options = parser(__doc__).parse_args()
    runs = *first_box_runs(options.data), *rain_runs(options.data), *detector_runs(options.data)
    logs = record_all(runs, options.jobs)
    constants = [(noise, name) for name in vars(noise) if name.isupper() and name not in FIXED]
    fit_in_turn(constants, options.hold_out, partial(split, logs, histories), figures, WEIGHTS)


if __name__ == "__main__":
    main()
