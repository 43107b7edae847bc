"""What to measure, and where the boxes and the labels come from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..config import Config
from ..errors import InputError
from ..objects import Box
from ..recordings.recording import Recording, check_min_score

PROTOCOLS = ("auto", "single", "many")


@dataclass(frozen=True, kw_only=True)
class Plan:
    protocol: str = "auto"
    """`single` follows each labelled target alone from its first box; `many` tracks a detector's boxes."""
    detect_every: Sequence[int] = (1,)
    """For `many`: one run for each of these."""
    delay: float = 0.0
    only_class: str | Sequence[str] | None = None
    """One class or several, or "all". None: the road classes with KITTI labels, and elsewhere all."""
    min_score: float = 0.0
    """Detections with a lower score are dropped."""
    detections: Path | None = None
    labels: Path | None = None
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
    """Keep the worst moments for a report, which takes a second pass over the frames."""

    def __post_init__(self) -> None:
        if self.protocol not in PROTOCOLS:
            raise InputError(f"the protocol must be one of {', '.join(PROTOCOLS)}, not {self.protocol!r}")
        if not self.detect_every or min(self.detect_every) < 1:
            raise InputError(f"--detect-every takes whole numbers from 1, not {list(self.detect_every)}")
        if not 0 <= self.delay < math.inf:
            raise InputError(f"the detector's delay must be 0 seconds or more, not {self.delay}")
        check_min_score(self.min_score)
        if self.boxes and (len(self.boxes) > 1 or not self.distances or self.labels or self.truth_topic):
            raise InputError("--box starts the one target of --distances; labels bring their own first boxes")
        detector = self.detections or self.detection_topic
        if self.distances and (detector or self.protocol == "many"):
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
        )

    def protocol_for(self, recording: Recording) -> str:
        if self.protocol != "auto":
            return self.protocol
        if self.detections:
            return "many"
        return "single" if self.distances or recording.layout == "otb" or not recording.has_boxes else "many"
