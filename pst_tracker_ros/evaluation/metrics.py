"""The figures that an evaluation gives, and how they are pooled over recordings."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..geometry.boxes import Array
from .hota import combine
from .scores import OVERLAPS, Samples, Score


@dataclass(frozen=True)
class Metric:
    heading: str
    meaning: str
    decimals: int
    higher_is_better: bool | None = None
    """None for a count that is neither good nor bad."""
    highest: float = math.inf
    two_sided: bool = False
    """Whether too much of it is a fault as well."""

    def text(self, value: float | None) -> str:
        if value is None:
            return "-"
        # A time to collision that was not foreseen at all has no finite error.
        return f"{value:.{self.decimals}f}" if value < 1e4 or not self.decimals else ">9999"


_HELD = "The same with no tracker: each output of the detector stands until its next."
TROUBLES = {
    "frame_rate": Metric("frame Hz", "One over the median step between the frames' stamps.", 1, True),
    "stamp_gaps": Metric("gaps", "Steps that are over 1.5 times that.", 0, False),
    "longest_gap": Metric("longest s", "The longest step.", 2, False),
    "jitter_ms": Metric(
        "jitter ms", "The 95th percentile of the other steps' distance from the median.", 1, False
    ),
    "detector_rate": Metric("detector Hz", "The detector's outputs in a second.", 1, True),
    "detector_gap": Metric("silence s", "The longest step between their stamps.", 2, False),
    "detector_delay": Metric(
        "delay s", "The median time from an image's arrival to that of its boxes.", 3, False
    ),
    "detector_delay_p95": Metric("delay p95", "The 95th percentile of that time.", 3, False),
    "set_aside": Metric("set aside", "Boxes, and whole messages, that the tracker could not use.", 0, False),
    "blind": Metric("blind", "The share of frames for which the node would publish no tracks.", 3, False, 1),
    "warnings": Metric("warnings", "Times that a track's time to impact fell under 2.5 s.", 0, False),
}
"""Of a recording without labels, with its detector as it was recorded."""

METRICS = {
    "frames": Metric("frames", "Frames read.", 0),
    "targets": Metric("targets", "Targets followed.", 0),
    "overlap": Metric(
        "overlap", "Intersection over union: the mean over frames, then over targets.", 3, True, 1
    ),
    "centre_error": Metric("centre error", "Pixels between the centres, averaged likewise.", 1, False),
    "success": Metric("success", "The share of frames with an overlap above 0.5.", 3, True, 1),
    "precision": Metric("precision", "The share of frames with a centre error within 20 pixels.", 3, True, 1),
    "reported": Metric("reported", "The share of labelled frames on which a box was reported.", 3, True, 1),
    "ghosts": Metric("ghosts", "Targets still reported half a second after they left the picture.", 0, False),
    "left": Metric("left", "Targets that left the picture.", 0),
    "hota": Metric(
        "HOTA",
        "Higher-order tracking accuracy, in per cent. Like MOTA and IDF1, of tracks from a score of 0.5.",
        1,
        True,
        100,
    ),
    "held_hota": Metric("HOTA held", _HELD, 1),
    "box_f1": Metric(
        "box F1", "The share of labels and likely tracks that overlap by 0.5, in per cent.", 1, True, 100
    ),
    "held_box_f1": Metric("F1 held", _HELD, 1),
    "compared": Metric("compared", "Outputs of the detector that the tracker had not been given.", 0),
    "agreement": Metric(
        "agreement",
        "The mean overlap of those boxes and the tracks with each other, weighted by score, in per cent. "
        "It is no accuracy: the detector's mistakes count as right, and ids play no part.",
        1,
        True,
        100,
    ),
    "held_agreement": Metric("held", _HELD, 1),
    "mota": Metric("MOTA", "Multi-object tracking accuracy, in per cent.", 1, True, 100),
    "idf1": Metric("IDF1", "The F1 score of identities, in per cent.", 1, True, 100),
    "id_switches": Metric("id switches", "Times that a labelled object changed its track.", 0, False),
    "unreported": Metric(
        "unreported",
        "Of near objects in plain view, once detected, the share of frames with no track.",
        3,
        False,
        1,
    ),
    "phantoms": Metric("phantoms", "The share of all reported tracks that lie on no label.", 3, False, 1),
    "score_gap": Metric(
        "score gap", "The mean distance between a score and the share of such tracks on a label.", 3, False, 1
    ),
    "ttc_error": Metric("TTC error", "Median relative error of a time to collision under 20 s.", 3, False),
    "ttc_error_p90": Metric("TTC p90", "The 90th percentile of that error.", 3, False),
    "ttc_at_rest": Metric("TTC rest", "The largest |inverse_ttc|, in 1/s, at a steady distance.", 3, False),
    "ttc_within_2std": Metric(
        "TTC 2std",
        "The share of inverse_ttc within two of its standard deviations of the truth; 0.95 is right.",
        3,
        True,
        1,
        two_sided=True,
    ),
    "distance_error": Metric(
        "distance error", "Median relative error of the distance, from 3 to 50 m.", 3, False
    ),
    "distance_error_p90": Metric("distance p90", "The 90th percentile of that error.", 3, False),
    "distance_within_2std": Metric(
        "distance 2std",
        "The share of distances within two of their standard deviations.",
        3,
        True,
        1,
        two_sided=True,
    ),
    "across_error": Metric(
        "across error", "Median error of the place across our heading, in metres.", 2, False
    ),
    "parked_speed_error": Metric("parked m/s", "Median error of a standing target's velocity.", 2, False),
    "moving_speed_error": Metric("moving m/s", "The same for a target that moves over the ground.", 2, False),
    "false_warnings": Metric(
        "false warnings", "Times that a time to impact fell under 2.5 s with no threat within 4 s.", 0, False
    ),
    "missed_warnings": Metric(
        "missed warnings", "Of the frames of threats within 2.25 s, the share with no warning.", 3, False, 1
    ),
    "ms": Metric(
        "ms", "Mean time in the tracker for a frame; with one target, for a frame and target.", 2, False
    ),
    "ms_p95": Metric("ms p95", "The 95th percentile of that time.", 2, False),
    "cpu_ms": Metric("CPU ms", "Like ms, but processor time, of all threads together.", 2, False),
    **TROUBLES,
}


def _share(parts_and_wholes: Array) -> float:
    part, whole = parts_and_wholes.reshape(-1, 2).sum(axis=0)
    return part / whole if whole else math.nan


_FROM_SAMPLES: dict[str, tuple[str, Callable[[Array], Any]]] = {
    **{
        name: (name, lambda sums: 100 * _share(sums))
        for name in ("agreement", "held_agreement", "box_f1", "held_box_f1")
    },
    **{name: (name, np.sum) for name in ("compared", "stamp_gaps", "set_aside", "warnings")},
    # Of several recordings, the worst stands for all.
    **{name: (name, np.min) for name in ("frame_rate", "detector_rate")},
    **{
        name: (name, np.max)
        for name in ("longest_gap", "jitter_ms", "detector_gap", "detector_delay", "detector_delay_p95")
    },
    "blind": ("blind", _share),
    **{
        f"{name}_error": (f"{name}_error", np.median)
        for name in ("distance", "across", "parked_speed", "moving_speed")
    },
    "distance_error_p90": ("distance_error", lambda errors: np.percentile(errors, 90)),
    "distance_within_2std": ("distance_deviations", lambda deviations: np.mean(deviations <= 2)),
    "false_warnings": ("false_warnings", np.sum),
    "missed_warnings": ("missed_warnings", np.mean),
}


def figures(scores: Sequence[Score]) -> dict[str, float]:
    """Those of METRICS that the labels allow."""
    frame_ms = [ms for score in scores for ms in score["frame_ms"]]
    found: dict[str, float] = {"frames": sum(score["frames"] for score in scores)}
    if frame_ms:
        found["ms"], found["ms_p95"] = float(np.mean(frame_ms)), float(np.percentile(frame_ms, 95))
        found["cpu_ms"] = sum(score["cpu_ms"] for score in scores) / len(frame_ms)
    if errors := [error for score in scores for error in score["ttc_errors"]]:
        found["ttc_error"], found["ttc_error_p90"] = np.percentile(errors, [50, 90]).tolist()
    if at_rest := [rate for score in scores for rate in score["ttc_at_rest"]]:
        found["ttc_at_rest"] = max(at_rest)
    found |= (
        _one_target(scores)
        | _many_targets(scores)
        | _reliability(scores)
        | pooled([score["samples"] for score in scores])
    )
    return {name: found[name] for name in METRICS if name in found}


def pooled(parts: Sequence[Samples]) -> dict[str, float]:
    found = {}
    for name, (source, reduce) in _FROM_SAMPLES.items():
        if cases := [case for part in parts for case in part.get(source, ())]:
            found[name] = float(reduce(np.array(cases)))
    return {name: value for name, value in found.items() if not math.isnan(value)}


def curves(scores: Sequence[Score]) -> dict[str, list[float]]:
    """Success over OVERLAPS and precision over PIXELS, with every target weighing the same."""
    targets = [target for score in scores for target in score["targets"]]
    if not targets:
        return {}
    return {
        "success": np.mean([target["success"] for target in targets], axis=0).tolist(),
        "precision": np.mean([target["precision"] for target in targets], axis=0).tolist(),
    }


def score_bins(scores: Sequence[Score]) -> Array:
    """A row for each bin of scores that is in use: its tracks, those on a label, and their scores' sum."""
    parts = [score["reliability"]["score_bins"] for score in scores if score["reliability"]]
    bins = np.sum(parts, axis=0) if parts else np.zeros((0, 3))
    return bins[bins[:, 0] > 0]


def _reliability(scores: Sequence[Score]) -> dict[str, float]:
    parts = [score["reliability"] for score in scores if score["reliability"]]
    found = {}
    for name, pairs in (
        ("unreported", [part["unreported"] for part in parts]),
        ("ttc_within_2std", [part["ttc_within_2std"] for part in parts]),
    ):
        if cases := sum(cases for _, cases in pairs):
            found[name] = sum(hits for hits, _ in pairs) / cases
    tracks, real, score_sums = score_bins(scores).T
    if len(tracks):
        found["phantoms"] = float(1 - real.sum() / tracks.sum())
        found["score_gap"] = float(np.abs(score_sums - real).sum() / tracks.sum())
    return found


def _one_target(scores: Sequence[Score]) -> dict[str, float]:
    targets = [target for score in scores for target in score["targets"]]
    if not targets:
        return {}
    shares = curves(scores)
    found = {
        "targets": len(targets),
        "overlap": float(np.mean([target["overlap"] for target in targets])),
        "centre_error": float(np.mean([target["centre_error"] for target in targets])),
        "success": shares["success"][len(OVERLAPS) // 2],
        "precision": shares["precision"][20],
    }
    reported, followed = np.sum([target["reported"] for target in targets], axis=0).tolist()
    if followed:
        found["reported"] = reported / followed
    if ghosts := [target["ghost"] for target in targets if target["ghost"] is not None]:
        found |= {"ghosts": sum(ghosts), "left": len(ghosts)}
    return found


def _many_targets(scores: Sequence[Score]) -> dict[str, float]:
    results = [score["trackeval"] for score in scores if score["trackeval"]]
    if not any(result["CLEAR"]["CLR_TP"] + result["CLEAR"]["CLR_FN"] for result in results):
        return {}  # with nothing labelled, TrackEval's zeros would read as a bad tracker
    total, held = combine(results), [score["held_trackeval"] for score in scores if score["held_trackeval"]]
    return {
        **({"held_hota": 100 * float(combine(held)["HOTA"]["HOTA"].mean())} if held else {}),
        "hota": 100 * float(total["HOTA"]["HOTA"].mean()),
        "mota": 100 * float(total["CLEAR"]["MOTA"]),
        "idf1": 100 * float(total["Identity"]["IDF1"]),
        "id_switches": int(total["CLEAR"]["IDSW"]),
    }
