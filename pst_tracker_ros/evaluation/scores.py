"""What one run over one recording leaves behind. Plain JSON, so that it can travel and be stored."""

from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np

from ..geometry.boxes import Array

OVERLAPS = np.linspace(0, 1, 21)
PIXELS = np.arange(51)

Samples = dict[str, list[float]]
"""The single cases of the figures in metres and of warnings, by name."""


class TargetScore(TypedDict):
    id: int
    overlap: float
    centre_error: float
    success: list[float]
    """The share of frames whose overlap is above each of OVERLAPS."""
    precision: list[float]
    """The share of frames whose centre error is within each of PIXELS."""
    reported: list[int]
    """Frames with a box, and frames in all."""
    ghost: bool | None
    """None for a target that does not leave the picture."""


class Moment(TypedDict):
    frame: int
    stamp: float
    error: float
    caption: str
    jpeg: str
    """Base64."""


class Reliability(TypedDict):
    """Counts, so that recordings can be pooled. A pair is the cases that hold, and all cases."""

    unreported: list[int]
    ttc_within_2std: list[int]
    score_bins: list[list[float]]
    """For each fifth of the scores: its tracks, those on a label, and the sum of their scores."""


class Score(TypedDict):
    benchmark: str
    """Scores are pooled only where this and the protocol are the same."""
    frames: int
    frame_ms: list[float]
    cpu_ms: float
    targets: list[TargetScore]
    trackeval: dict[str, dict[str, Any]]
    reliability: Reliability | None
    ttc_errors: list[float]
    ttc_at_rest: list[float]
    samples: Samples
    timeline: list[tuple[float, float]]
    """Stamp and error."""
    moments: list[Moment]
    notes: list[str]


@dataclass(frozen=True)
class Comparison:
    """The labels and the tracker's boxes on one frame."""

    frame: int
    stamp: float
    truth: Array
    reported: Array
    error: float
    caption: str
