"""What to measure, and where the boxes and the labels come from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..config import Config
from ..errors import InputError
from ..objects import Box
from ..recordings.recording import Recording, check_min_score

PROTOCOLS = ("auto", "single", "many", "agreement")


class Run(NamedTuple):
    """One pass of a tracker over a recording."""

    protocol: str
    detect_every: int | None = None
    """None for the protocol `single`."""
    late: float = 0.0
    """Seconds on top of the plan's delay."""
    shows_errors: bool = False
    shows_threats: bool = False
    """Whether it keeps, for a report, its worst moments, and its warnings' pictures and time to collision."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    protocol: str = "auto"
    """`single` follows each labelled target alone from its first box; `many` tracks a detector's boxes.

    `agreement` needs no labels: it withholds some of those boxes, and scores the tracks against them.
    """
    detect_every: Sequence[int] = (1,)
    """With a detector: one run for each of these."""
    withheld: Sequence[int] = (3, 5, 10)
    """For `agreement`: more such rates, besides 1 and 2."""
    late: Sequence[float] = (0.1, 0.2, 0.5)
    """For `agreement`: a run at the full rate for each of these seconds, on top of `delay`."""
    delay: float = 0.0
    only_class: str | Sequence[str] | None = None
    """One class or several, or "all". None: the road classes with KITTI labels, and elsewhere all."""
    min_score: float = 0.0
    """Detections with a lower score are dropped."""
    detections: Path | None = None
    labels: Path | None = None
    detections_from: int | None = None
    labels_from: int | None = None
    """Those files' numbers for the first frame, where it is not their format's own."""
    distances: Path | None = None
    """Rows of frame and metres, for a recording with one target."""
    boxes: Sequence[Box] = ()
    """The first box of a target that has distances and no labels."""
    image_topic: str | None = None
    detection_topic: str | None = None
    truth_topic: str | None = None
    odometry_topic: str | None = None
    camera: Path | None = None
    """A calibration file, instead of each recording's own."""
    rate: float | None = None
    pictures: bool = False
    """Keep what a report needs: the baseline, and pictures, which take a second pass over the frames."""

    def __post_init__(self) -> None:
        if self.protocol not in PROTOCOLS:
            raise InputError(f"the protocol must be one of {', '.join(PROTOCOLS)}, not {self.protocol!r}")
        if not self.detect_every or min([*self.detect_every, *self.withheld]) < 1:
            raise InputError(f"--detect-every takes whole numbers from 1, not {list(self.detect_every)}")
        for delay in (self.delay, *self.late):
            if not 0 <= delay < math.inf:
                raise InputError(f"the detector's delay must be 0 seconds or more, not {delay}")
        check_min_score(self.min_score)
        if self.boxes and (len(self.boxes) > 1 or not self.distances or self.labels or self.truth_topic):
            raise InputError("--box starts the one target of --distances; labels bring their own first boxes")
        detector = self.detections or self.detection_topic
        if self.distances and (detector or self.protocol in ("many", "agreement")):
            raise InputError("--distances describes one target, so it goes with --protocol single")
        if detector and self.protocol == "single":
            raise InputError("--protocol single starts from the labels, and would not use the detections")

    @property
    def classes(self) -> tuple[str, ...]:
        texts = [self.only_class] if isinstance(self.only_class, str) else self.only_class or ()
        names = (name.strip().lower() for text in texts for name in text.split(","))
        return tuple(dict.fromkeys(filter(None, names)))

    def open(self, path: Path, config: Config | None = None) -> Recording:
        return Recording(
            path,
            image_topic=self.image_topic,
            detection_topic=self.detection_topic,
            truth_topic=self.truth_topic,
            detections=self.detections,
            min_score=self.min_score,
            rate=self.rate,
            camera=self.camera,
            odometry_topic=self.odometry_topic,
            config=config,
            detections_from=self.detections_from,
            labels_from=self.labels_from,
        )

    def runs(self, protocol: str) -> list[Run]:
        if protocol == "single":
            return [Run(protocol, None, 0.0, self.pictures, self.pictures)]
        if protocol == "many":
            rates, delays = list(dict.fromkeys(self.detect_every)), []
            errors = threats = rates[0]
        else:
            rates, delays = sorted({1, 2, *self.detect_every, *self.withheld}), sorted(set(self.late) - {0})
            errors, threats = 2, 1
        return [
            *(
                Run(protocol, n, 0.0, self.pictures and n == errors, self.pictures and n == threats)
                for n in rates
            ),
            *(Run(protocol, 1, late) for late in delays),
        ]

    def protocol_for(self, recording: Recording) -> str:
        if self.protocol != "auto":
            return self.protocol
        if not (self.labels or self.truth_topic or self.distances or recording.label_file):
            if recording.has_detector:
                return "agreement"
            raise InputError(
                f"{recording.path} has no labels and no detections; give --labels or --detections"
            )
        if self.detections:
            return "many"
        return "single" if self.distances or recording.layout == "otb" or not recording.has_boxes else "many"
