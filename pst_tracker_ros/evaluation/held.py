"""The baseline of having no tracker: the detector's last boxes stand until its next."""

import math
from collections import deque
from collections.abc import Sequence
from itertools import count
from typing import Any

from ..config import Config
from ..geometry.boxes import Array, clip
from ..objects import Detection, Track
from ..tracking.clock import SAME_STAMP
from ..tracking.intake import checked_message, in_image, of_classes
from ..tracking.timeline import MOST_WAITING
from .matching import boxes_of, match

_SAME_OBJECT = 0.3  # overlap with a box of the output before, at which a box keeps that one's id


class Held:
    """Stands in front of a tracker, and so is told exactly what that is."""

    def __init__(self, tracker: Any, config: Config) -> None:
        self._tracker, self._config, self._ids = tracker, config, count(1)
        self._waiting: deque[tuple[Sequence[Detection], float]] = deque(maxlen=MOST_WAITING)
        self.boxes: list[Track] = []
        self.stamp: float | None = None
        """Of the output that `boxes` are from."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._tracker, name)

    def add_detections(self, detections: Sequence[Detection], stamp: float) -> None:
        self._tracker.add_detections(detections, stamp)
        self._waiting.append((detections, stamp))

    def update(
        self, image: Array, stamp: float, detections: Sequence[Detection] | None = None
    ) -> list[Track]:
        tracks = self._tracker.update(image, stamp, detections)
        if detections is not None:
            self._waiting.append((detections, stamp))
        due = [output for output in self._waiting if output[1] <= stamp + SAME_STAMP]
        if due:
            given, self.stamp = due[-1]
            self._hold(usable(given, (image.shape[1], image.shape[0]), self._config))
            self._waiting = deque((one for one in self._waiting if one[1] > stamp + SAME_STAMP), MOST_WAITING)
        return tracks

    def _hold(self, found: list[Detection]) -> None:
        pairs = match(boxes_of(found), boxes_of(self.boxes), _SAME_OBJECT)
        ids = [
            self.boxes[pairs[place]].id if place in pairs else next(self._ids) for place in range(len(found))
        ]
        self.boxes = [
            Track(identity, one.box, one.label, one.score, "tracking", (0.0, 0.0), math.nan, math.nan, 0.0)
            for identity, one in zip(ids, found, strict=True)
        ]


def usable(detections: Sequence[Detection], size: tuple[int, int], config: Config) -> list[Detection]:
    """Those that a tracker with these settings takes in, cut to the picture as its tracks are."""

    def unreported(kind: str, message: str) -> None:
        """The tracker tells of the same faults."""

    message = in_image(checked_message(detections, 0.0, False, unreported), size, config, unreported)
    kept = of_classes(message.detections, config)
    boxes = clip(boxes_of(kept), size).tolist()
    return [Detection(tuple(box), one.score, one.label) for box, one in zip(boxes, kept, strict=True)]
