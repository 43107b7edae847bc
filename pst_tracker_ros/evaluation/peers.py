"""OpenCV's one-target trackers, behind `Tracker.update`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

import cv2

from ..errors import InputError
from ..geometry.boxes import Array
from ..objects import Detection, Track

PEERS = {
    "csrt": "TrackerCSRT_create",
    "kcf": "TrackerKCF_create",
    "medianflow": "legacy.TrackerMedianFlow_create",
    "mil": "TrackerMIL_create",
    "nano": "TrackerNano_create",
}
_NANO_FILES = "nanotrack_backbone_sim.onnx", "nanotrack_head_sim.onnx"


@dataclass(frozen=True)
class OpenCvPeer:
    """A tracker under test for the protocol `single`. NanoTrack needs the folder with its two ONNX files."""

    name: str
    folder: Path | None = None

    def __call__(self) -> "_Peer":
        if self.name not in PEERS:
            raise InputError(f"OpenCV's trackers are {', '.join(PEERS)}, not {self.name!r}")
        try:
            create = attrgetter(PEERS[self.name])(cv2)
        except AttributeError:
            raise InputError(
                f"OpenCV {cv2.__version__} as installed here has no {self.name} tracker; "
                "opencv-contrib-python-headless has them all"
            ) from None
        if self.name != "nano":
            return _Peer(create())
        if not self.folder or not all((self.folder / name).is_file() for name in _NANO_FILES):
            raise InputError(f"nano needs --nanotrack to name a folder with {' and '.join(_NANO_FILES)}")
        models = attrgetter("TrackerNano_Params")(cv2)()
        models.backbone, models.neckhead = (str(self.folder / name) for name in _NANO_FILES)
        try:
            return _Peer(create(models))
        except cv2.error as error:
            raise InputError(f"{self.folder}: OpenCV cannot load NanoTrack's files: {error.err}") from None


class _Peer:
    def __init__(self, tracker: Any) -> None:
        self._tracker = tracker

    def update(
        self, image: Array, stamp: float, detections: Sequence[Detection] | None = None
    ) -> list[Track]:
        if image.ndim == 2:
            image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
        if detections:
            box = detections[0].box
            self._tracker.init(image, tuple(round(value) for value in box))
        else:
            try:
                found, box = self._tracker.update(image)
            except cv2.error:  # how several of them say that the box has left the picture
                return []
            if not found:
                return []
        # None of them gives a velocity or a time to collision.
        return [Track(1, box, "", 1.0, "tracking", (0.0, 0.0), math.nan, math.nan, stamp)]
