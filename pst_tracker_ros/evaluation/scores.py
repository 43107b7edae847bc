"""What one run over one recording leaves behind. Plain JSON, so that it can travel and be stored."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

import numpy as np

from ..geometry.boxes import Array
from ..recordings.blindness import Blindness

AGREEMENT = "No labels: agreement with withheld detections"
OVERLAPS = np.linspace(0, 1, 21)
PIXELS = np.arange(51)

Samples = dict[str, list[float]]
"""By name: the single cases of a figure or, for a share, its part and its whole."""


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
    close_up: str
    """Both in Base64. The close-up may be empty."""


class CollisionWarning(TypedDict):
    frame: int
    stamp: float
    until: float
    id: int
    label: str
    soonest: float
    """The least time to impact."""
    jpeg: str
    """Of its first frame, in Base64, or empty."""


class Closing(NamedTuple):
    """Inverse times on one frame, in 1/s."""

    stamp: float
    estimate: float
    """To collision."""
    impact: float = 0.0
    truth: float | None = None


class Troubles(TypedDict):
    gaps: list[tuple[float, float]]
    """The longest steps between frames: the stamp before each, and its seconds."""
    scores: list[int]
    """The detections in each tenth of the scores."""
    classes: dict[str, int]
    problems: dict[str, int]
    blind: dict[str, Blindness]


class Reliability(TypedDict):
    """Counts, so that recordings can be pooled. A pair is the cases that hold, and all cases."""

    unreported: list[int]
    ttc_within_2std: list[int]
    score_bins: list[list[float]]
    """For each fifth of the scores: its tracks, those on a label, and the sum of their scores."""


class Score(TypedDict):
    benchmark: str
    """Scores are pooled only where this and the protocol are the same."""
    detector: str
    """The file or the topic."""
    frames: int
    frame_ms: list[float]
    cpu_ms: float
    targets: list[TargetScore]
    trackeval: dict[str, dict[str, Any]]
    held_trackeval: dict[str, dict[str, Any]]
    """Of the detector alone."""
    reliability: Reliability | None
    ttc_errors: list[float]
    ttc_at_rest: list[float]
    samples: Samples
    troubles: Troubles | None
    warnings: list[CollisionWarning]
    closing: list[Closing]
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
