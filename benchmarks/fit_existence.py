"""Fits the likelihoods in `estimation/existence.py` and `estimation/detector.py` to logged tracks.

    python benchmarks/fit_existence.py [--hold-out 0000 0100 --hold-out 0001 0017] [--jobs 2]

The loss is the cross-entropy of each track's probability on each frame against whether it lies on a label.
Association, and what was learned of the detector, stay as they were logged.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
from fit_logs import Log, LoggedFrame, detector_runs, fit_in_turn, on_labels, parser, record_all, split
from scipy.special import xlogy

from pst_tracker_ros import Config
from pst_tracker_ros.estimation import detector, existence
from pst_tracker_ros.geometry.boxes import Array, area, clip, intersection, visible_share
from pst_tracker_ros.tracking.scan import ScanUpdate
from pst_tracker_ros.tracking.tracks import boxes_of, rows_of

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
            "PLAIN_VIEW",
            "HARD_IN_VIEW",
            "COASTING",
            "EDGE_POWER",
        )
    ),
]
FIELDS = "stamp", "redetection", "recall", "presence", "unseen", "visible", "truth"
ROW = np.dtype([*((name, float) for name in FIELDS), ("seen", bool)])
"""One track on one frame. NaN stands for no detection, no miss, and no truth."""


def truths(frame: LoggedFrame) -> Array:
    """Whether each track is on a label. One that is only near counts for half."""
    boxes, truth = clip(boxes_of(frame.tracks), frame.size), np.zeros(len(frame.tracks))
    followed = frame.tracks["existence"] >= existence.FOLLOWED
    for least in (0.3, 0.5):
        truth[np.flatnonzero(followed)[list(on_labels(boxes[followed], frame.labels, least))]] += 0.5
    regions = np.array([label.box for label in frame.labels if label.label in ("DontCare", "Cyclist")])
    unlabelled = (intersection(boxes[:, None], regions.reshape(-1, 4)) > area(boxes)[:, None] / 2).any(1)
    excused = (unlabelled | (boxes[:, 3] < LEAST_HEIGHT)) & (truth == 0)
    return np.where(followed & ~excused, truth, np.nan)


def histories(log: Log) -> list[Array]:
    rows = defaultdict(list)
    for frame in log.frames:
        tracks = frame.tracks
        table = np.zeros(len(tracks), ROW)
        table["stamp"], table["unseen"], table["truth"] = (
            frame.stamp,
            frame.stamp - tracks["seen_at"],
            truths(frame),
        )
        table["seen"], table["presence"] = tracks["seen"], tracks["presence"]
        table["visible"] = visible_share(boxes_of(tracks), frame.size)
        table["redetection"] = table["recall"] = np.nan
        for scan in (update for update in frame.updates if isinstance(update, ScanUpdate)):
            found, kept = rows_of(tracks, np.concatenate([scan.detected, scan.born["id"]]))
            log_odds = np.concatenate([scan.objects.log_odds, scan.born["log_odds"]])[kept]
            table["redetection"][found] = (log_odds + detector.TRUTH_OFFSET) / detector.TRUTH_SLOPE
            missed, kept = rows_of(tracks, scan.missed)
            table["recall"][missed] = scan.recall[kept]
        for key, row in zip(tracks["id"].tolist(), table, strict=True):
            rows[key].append(row)
    return [np.array(history) for history in rows.values()]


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
            log_odds, misses, np.nan_to_num(rows["recall"]), rows["presence"], now - judged_at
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
    options = parser(__doc__).parse_args()
    logs = record_all(detector_runs(options.data), options.jobs)
    fit_in_turn(
        FITTED,
        options.hold_out,
        partial(split, logs, histories),
        lambda ages: {"cross-entropy": cross_entropy(ages)},
        {"cross-entropy": 0.1},
    )


if __name__ == "__main__":
    main()
