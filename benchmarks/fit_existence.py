"""Fits the likelihoods in `estimation/existence.py` and `estimation/detector.py` to logged tracks.

    python benchmarks/fit_existence.py [--hold-out 0000 0100] [--jobs 2]

The loss is the cross-entropy of each track's probability on each frame against whether it lies on a label.
Association, and what was learned of the detector, stay as they were logged.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from fit_logs import Log, add_options, detector_runs, fit, on_labels, record_all
from scipy.special import xlogy
from study import parser

from pst_tracker_ros import Config
from pst_tracker_ros.estimation import detector, existence
from pst_tracker_ros.geometry.boxes import Array, area, clip, intersection, visible_share
from pst_tracker_ros.tracking.scan import ScanUpdate
from pst_tracker_ros.tracking.tracks import boxes_of

LEAST_HEIGHT = 25  # pixels; KITTI does not label all that is smaller
FITTED = [
    *((detector, name) for name in ("TRUTH_SLOPE", "TRUTH_OFFSET")),
    *((existence, name) for name in ("MEMORY_SECONDS", "DETECTION_WEIGHT", "REDETECTION", "FORGETTING")),
    *(
        (existence, name)
        for name in (
            "SUREST",
            "HARD_TARGETS",
            "MISS_SECONDS",
            "HARD_WEIGHT",
            "HARD_PER_SIMILARITY",
            "COASTING",
            "EDGE_POWER",
        )
    ),
]
ROW = np.dtype(
    [
        *((name, float) for name in ("stamp", "redetection", "recall", "unseen", "visible", "truth")),
        *(
            (name, float)
            for name in ("height", "score", "shadow", "run", "flowstd", "strength", "sim", "iou")
        ),
        ("seen", bool),
    ]
)
"""One track on one frame. NaN stands for no detection, no miss, and no truth."""


def histories(log: Log) -> list[Array]:
    rows = defaultdict(list)
    for frame in log.frames:
        tracks, boxes = frame.tracks, clip(boxes_of(frame.tracks), frame.size)
        table = np.zeros(len(tracks), ROW)
        table["stamp"], table["seen"], table["unseen"] = (
            frame.stamp,
            tracks["seen"],
            frame.stamp - tracks["seen_at"],
        )
        table["visible"], table["redetection"], table["recall"] = (
            visible_share(boxes_of(tracks), frame.size),
            np.nan,
            np.nan,
        )
        table["height"] = boxes[:, 3]
        table["run"] = log.run.every + 100 * next(
            (i for i, n in enumerate(("rrc", "nano", "detr")) if n in str(log.run.detections)), 3
        )
        m = frame.measurements
        ok = np.isin(m["id"], tracks["id"])
        r = tracks["id"].searchsorted(m["id"][ok])
        table["flowstd"][r] = m["flow"][ok, 7]
        table["strength"][r] = m["presence"][ok]
        table["sim"][r] = 1 / m["spread"][ok, 1]
        for scan in (update for update in frame.updates if isinstance(update, ScanUpdate)):
            ids = np.concatenate([scan.detected, scan.born["id"]])
            log_odds = np.concatenate([scan.objects.log_odds, scan.born["log_odds"]])
            found = np.concatenate([scan.objects.boxes, boxes_of(scan.born)])
            sc = np.concatenate([scan.objects.scores, scan.born["last_score"]])
            from pst_tracker_ros.geometry.boxes import overlap

            table["iou"][tracks["id"].searchsorted(ids)] = (
                overlap(found[:, None], found) * (sc > sc[:, None])
            ).max(1, initial=0)
            table["score"][tracks["id"].searchsorted(ids)] = sc
            table["shadow"][tracks["id"].searchsorted(ids)] = (
                intersection(found[:, None], found) / area(found)[:, None] * (sc > sc[:, None])
            ).max(1, initial=0)
            table["redetection"][tracks["id"].searchsorted(ids)] = (
                log_odds + detector.TRUTH_OFFSET
            ) / detector.TRUTH_SLOPE
            kept = np.isin(scan.missed, tracks["id"])
            table["recall"][tracks["id"].searchsorted(scan.missed[kept])] = scan.recall[kept]
        followed = np.flatnonzero(tracks["existence"] >= existence.FOLLOWED)
        # A box that is near a label counts for half.
        for least in (0.3, 0.5):
            table["truth"][followed[list(on_labels(boxes[followed], frame.labels, least))]] += 0.5
        unlabelled = np.array(
            [label.box for label in frame.labels if label.label in ("DontCare", "Cyclist")]
        ).reshape(-1, 4)
        excused = (intersection(boxes[:, None], unlabelled) > area(boxes)[:, None] / 2).any(1) | (
            boxes[:, 3] < LEAST_HEIGHT
        )
        table["truth"][excused & (table["truth"] == 0) | (tracks["existence"] < existence.FOLLOWED)] = np.nan
        for key, row in zip(tracks["id"].tolist(), table, strict=True):
            rows[key].append(row)
    return [np.array(history) for history in rows.values()]


def by_age(logs: Sequence[Log]) -> list[Array]:
    tracks = sorted((history for log in logs for history in histories(log)), key=len, reverse=True)
    return [
        np.array([history[age] for history in tracks if len(history) > age]) for age in range(len(tracks[0]))
    ]


def probabilities(ages: Sequence[Array]) -> Array:
    def box_log_odds(rows: Array) -> Array:
        return detector.TRUTH_SLOPE * rows["redetection"] - detector.TRUTH_OFFSET

    log_odds, chances = existence.first_log_odds(box_log_odds(ages[0])), []
    detected_at = judged_at = ages[0]["stamp"]
    misses = np.zeros(len(log_odds))
    for age, rows in enumerate(ages):
        misses = misses[: len(rows)]
        log_odds, detected_at, judged_at = (
            column[: len(rows)] for column in (log_odds, detected_at, judged_at)
        )
        now, hit, miss = (
            rows["stamp"],
            np.isfinite(rows["redetection"]) & (age > 0),
            np.isfinite(rows["recall"]),
        )
        log_odds = np.where(
            hit, existence.after_detection(log_odds, box_log_odds(rows), now - detected_at), log_odds
        )
        missed = existence.after_miss(
            log_odds, misses, np.nan_to_num(rows["recall"]), rows["sim"] * rows["seen"], now - judged_at
        )
        log_odds, misses = missed[0], missed[1] * ~hit
        detected_at, judged_at = np.where(hit, now, detected_at), np.where(hit | miss, now, judged_at)
        chances.append(
            existence.probability(
                log_odds, rows["seen"], rows["unseen"], rows["visible"], Config.coast_timeout
            )
        )
    return np.concatenate(chances)


def cross_entropy(ages: Sequence[Array]) -> float:
    truth, chances = (
        np.concatenate([rows["truth"] for rows in ages]),
        probabilities(ages).clip(1e-3, 1 - 1e-3),
    )
    return -float(np.nanmean(xlogy(truth, chances) + xlogy(1 - truth, 1 - chances)))


def main() -> None:
    arguments = parser(__doc__)
    add_options(arguments)
    options = arguments.parse_args()
    logs = record_all(detector_runs(options.data, (1, 3, 10)), options.jobs)
    groups = {"fitted": by_age([log for log in logs if log.run.path.name not in options.hold_out])}
    if options.hold_out:
        groups["held out"] = by_age([log for log in logs if log.run.path.name in options.hold_out])
    before = {name: cross_entropy(ages) for name, ages in groups.items()}
    fit(FITTED, lambda: cross_entropy(groups["fitted"]), options.rounds, 1e-3)
    for name, ages in groups.items():
        print(f"{name}: cross-entropy {before[name]:.3f} → {cross_entropy(ages):.3f}")


if __name__ == "__main__":
    main()
