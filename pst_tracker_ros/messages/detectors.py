"""The messages of known detectors as detections. They are read by field name, so none has to be installed."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import InputError
from ..geometry.boxes import upright_box
from ..limits import MAX_DETECTIONS
from ..objects import Box, Detection
from .autoware import CLASSES
from .common import stamp_nanoseconds

DETECTIONS = "vision_msgs/msg/Detection2DArray"


def read_detections(msg: Any, kind: str = DETECTIONS) -> list[Detection]:
    """A message of this type, of any distribution. A bad box is passed on, for the tracker to report."""
    layout = DETECTORS[kind]
    try:
        if len(entries := layout.entries(msg)) > MAX_DETECTIONS:
            raise InputError(f"the message has {len(entries)} detections; the limit is {MAX_DETECTIONS}")
        return list(map(layout.detection, entries))
    except AttributeError as error:
        raise InputError(f"this version of {kind} has other fields than are known: {error}") from None


def detections_stamp(msg: Any, kind: str = DETECTIONS) -> Any | None:
    """The message's stamp, else its first detection's, or None if the detector set neither."""
    parts = (msg, *DETECTORS[kind].entries(msg)[:1])
    stamps = (part.header.stamp for part in parts if hasattr(part, "header"))
    return next((stamp for stamp in stamps if stamp_nanoseconds(stamp)), None)


def _standard(found: Any) -> Detection:
    box = _upright_box(found.bbox.center, found.bbox.size_x, found.bbox.size_y)
    if not found.results:
        return Detection(box)
    guesses = (getattr(one, "hypothesis", one) for one in found.results)  # Foxy and ROS 1 have it flat
    best = max(guesses, key=lambda guess: (not math.isnan(guess.score), guess.score))
    return Detection(box, float(best.score), str(best.class_id if hasattr(best, "class_id") else best.id))


def _yolo_ros(found: Any) -> Detection:
    box = _upright_box(found.bbox.center, found.bbox.size.x, found.bbox.size.y)
    return Detection(box, float(found.score), found.class_name or str(found.class_id))


def _autoware(found: Any) -> Detection:
    roi = found.feature.roi
    box = float(roi.x_offset), float(roi.y_offset), float(roi.width), float(roi.height)
    best = max(found.object.classification, key=lambda guess: guess.probability, default=None)
    # Older releases leave the existence at 0, and give the score as the class's probability.
    score = found.object.existence_probability or (best.probability if best else 1.0)
    label = "" if best is None else CLASSES[best.label] if best.label < len(CLASSES) else str(best.label)
    return Detection(box, float(score), label)


def _upright_box(pose: Any, size_x: float, size_y: float) -> Box:
    centre = getattr(pose, "position", pose)  # before Humble there was no `position`
    return upright_box(centre.x, centre.y, float(size_x), float(size_y), float(pose.theta))


class _Layout(NamedTuple):
    entries: Callable[[Any], Sequence[Any]]
    detection: Callable[[Any], Detection]


DETECTORS: Mapping[str, _Layout] = {
    DETECTIONS: _Layout(lambda msg: msg.detections, _standard),
    "yolo_msgs/msg/DetectionArray": _Layout(lambda msg: msg.detections, _yolo_ros),
    "ultralytics_ros/msg/YoloResult": _Layout(lambda msg: msg.detections.detections, _standard),
    "tier4_perception_msgs/msg/DetectedObjectsWithFeature": _Layout(
        lambda msg: msg.feature_objects, _autoware
    ),
}
