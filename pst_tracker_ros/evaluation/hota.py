"""HOTA, MOTA and IDF1 by TrackEval, with each benchmark's own rules for what is ignored.

TrackEval reads only files, so the labels and the tracks are written out in its plainest form.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..errors import TrackerError
from ..objects import Box
from ..recordings.labels import Label, Labels
from .classes import KITTI_SCORED, MOT_CLASSES, is_class
from .many import Output
from .matching import SUBMITTED_SCORE, boxes_of, compare, match, mostly_inside
from .scores import Comparison

Results = dict[str, dict[str, Any]]
"""TrackEval's fields, under the name of the metric that made them."""

_KITTI_TYPES = {"car", "van", "pedestrian", "person", "dontcare"}  # the others play no part


def load_trackeval() -> ModuleType:
    try:
        import trackeval
    except ImportError as error:
        raise TrackerError(
            f"HOTA needs TrackEval, which the package's extra 'evaluate' brings: {error}"
        ) from None
    return trackeval


def score_tracks(
    labels: Labels, output: Output, classes: tuple[str, ...], benchmark: str = ""
) -> tuple[Results, list[Comparison]]:
    """Also returns, for each frame, the boxes that the benchmark's rules left to be compared.

    Labels without ids have only those.
    """
    frames = output.scored_frames(labels)
    steps = {frame: step for step, frame in enumerate(frames)}
    with tempfile.TemporaryDirectory() as scratch:
        if labels.format == "kitti":
            data = _by_kitti_rules(Path(scratch), labels, steps, output, classes)
        else:
            data = _by_mot_rules(Path(scratch), labels, steps, _outside_regions(labels, output), benchmark)
    results = {
        name: {key: np.asarray(value).tolist() for key, value in metric.eval_sequence(data).items()}
        for name, metric in _metrics().items()
        if labels.has_ids
    }
    return results, [
        compare(frame, output.stamps[frame], data["gt_dets"][step], data["tracker_dets"][step])
        for frame, step in steps.items()
        if frame in output.stamps
    ]


def box_f1(comparisons: Sequence[Comparison]) -> list[float]:
    """The boxes of either side that have a partner, and all boxes."""
    boxes = sum(len(one.truth) + len(one.reported) for one in comparisons)
    return [boxes - sum(one.error for one in comparisons), boxes]


def combine(results: Sequence[Results]) -> Results:
    """Several recordings as one, weighted as the benchmarks weight them."""
    return {
        name: metric.combine_sequences(
            {i: {key: np.array(value) for key, value in one[name].items()} for i, one in enumerate(results)}
        )
        for name, metric in _metrics().items()
    }


def _metrics() -> dict[str, Any]:
    metrics = load_trackeval().metrics
    return {name: getattr(metrics, name)({"PRINT_CONFIG": False}) for name in ("HOTA", "CLEAR", "Identity")}


def _by_kitti_rules(
    folder: Path, labels: Labels, steps: Mapping[int, int], output: Output, classes: tuple[str, ...]
) -> dict[str, Any]:
    (chosen,) = classes
    scored = chosen if chosen in KITTI_SCORED else "car"

    def line(step: int, identity: int, kind: str, cut: float, hidden: float, box: Box) -> str:
        left, top, width, height = box
        return f"{step} {identity} {kind} {cut} {hidden} 0 {left} {top} {left + width} {top + height}\n"

    if chosen == scored:
        rows = [row for row in labels.rows if row.label.lower() in _KITTI_TYPES]
    else:  # a class that the benchmark does not score goes by its rules for cars
        rows = [row for row in labels.rows if row.is_region]
        rows += [row._replace(label=scored) for row in labels.rows if is_class(row.label, classes)]
    truth = [
        line(step, n, row.label, row.truncated, row.occluded, row.box) for step, n, row in _truth(rows, steps)
    ]
    tracks = [line(step, n, scored, 0, 0, box) for step, n, box in _tracks(output, steps, classes)]
    (folder / "evaluate_tracking.seqmap.training").write_text(f"0 empty 0 {len(steps)}\n")
    data = _prepared("Kitti2DBox", folder, truth, tracks, scored, CLASSES_TO_EVAL=[scored])
    for corners in data["gt_dets"] + data["tracker_dets"]:
        corners[:, 2:] -= corners[:, :2]
    return data


def _by_mot_rules(
    folder: Path, labels: Labels, steps: Mapping[int, int], output: Output, benchmark: str
) -> dict[str, Any]:
    """A row scored 0 does not count, and a box on it is forgiven if its class is a distractor.

    MOT20 has one more such class than MOT17.
    """

    def line(step: int, identity: int, box: Box, ignored_class: str | None = None) -> str:
        ending = (
            "1,1" if ignored_class is None else f"0,{ignored_class if ignored_class in MOT_CLASSES else 1}"
        )
        return f"{step + 1},{identity},{box[0]},{box[1]},{box[2]},{box[3]},{ending}\n"

    mot, rows = labels.format == "mot", [row for row in labels.rows if not row.is_region]
    truth = [
        line(step, n, row.box, row.label if mot and row.score == 0 else None)
        for step, n, row in _truth(rows, steps)
    ]
    return _prepared(
        "MotChallenge2DBox",
        folder,
        truth,
        [line(*track) for track in _tracks(output, steps)],
        "pedestrian",
        BENCHMARK="MOT20" if benchmark == "MOT20" else "MOT17",
        SKIP_SPLIT_FOL=True,
        SEQ_INFO={"0": len(steps)},
        GT_LOC_FORMAT="{gt_folder}/label_02/{seq}.txt",
    )


def _outside_regions(labels: Labels, output: Output) -> Output:
    """Without the tracks that lie on no label and mostly in a crowd."""
    crowded, by_frame = {row.frame for row in labels.rows if row.is_region}, defaultdict(list)
    for row in labels.rows if crowded else ():
        by_frame[row.frame, row.is_region].append(row)
    tracks = dict(output.tracks)
    for frame in crowded & tracks.keys():
        likely = [track for track in tracks[frame] if track.score >= SUBMITTED_SCORE]
        boxes = boxes_of(likely)
        on_labels = match(boxes, boxes_of(by_frame[frame, False]))
        excused = mostly_inside(boxes, boxes_of(by_frame[frame, True]))
        tracks[frame] = [
            track for place, track in enumerate(likely) if place in on_labels or not excused[place]
        ]
    return replace(output, tracks=tracks)


def _prepared(
    dataset: str, folder: Path, truth: list[str], tracks: list[str], scored: str, **settings: Any
) -> dict[str, Any]:
    for path, lines in ((folder / "label_02/0.txt", truth), (folder / "runs/run/data/0.txt", tracks)):
        path.parent.mkdir(parents=True)
        path.write_text("".join(lines))
    settings |= {"GT_FOLDER": str(folder), "TRACKERS_FOLDER": str(folder / "runs"), "PRINT_CONFIG": False}
    reader = getattr(load_trackeval().datasets, dataset)(settings)
    return reader.get_preprocessed_seq_data(reader.get_raw_seq_data("run", "0"), scored)


def _truth(rows: Sequence[Label], steps: Mapping[int, int]) -> Iterator[tuple[int, int, Label]]:
    # Ids are counted afresh, here and below, because TrackEval makes an array as long as the largest.
    numbers: dict[int, int] = {}
    return (
        (steps[row.frame], numbers.setdefault(row.id, len(numbers)), row)
        for row in rows
        if row.frame in steps
    )


def _tracks(
    output: Output, steps: Mapping[int, int], classes: Sequence[str] = ()
) -> Iterator[tuple[int, int, Box]]:
    numbers: dict[int, int] = {}
    for frame, tracks in output.tracks.items():
        for track in tracks:
            if frame in steps and track.score >= SUBMITTED_SCORE and is_class(track.label, classes):
                yield steps[frame], numbers.setdefault(track.id, len(numbers)), track.box
