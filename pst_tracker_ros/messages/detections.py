"""Detections and tracks as a `vision_msgs/Detection2DArray`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array
from ..limits import MAX_DETECTIONS
from ..objects import Box, Detection, Track
from .common import Make, pose_message, stamp_nanoseconds


def detections_stamp(msg: Any) -> Any | None:
    """The array's stamp, else its first detection's, or None if the detector set neither."""
    stamps = (part.header.stamp for part in (msg, *msg.detections[:1]))
    return next((stamp for stamp in stamps if stamp_nanoseconds(stamp)), None)


def read_detections(msg: Any) -> list[Detection]:
    """A `Detection2DArray` of any distribution. A bad box is passed on, for the tracker to report."""
    if len(msg.detections) > MAX_DETECTIONS:
        raise InputError(f"the message has {len(msg.detections)} detections; the limit is {MAX_DETECTIONS}")
    return [Detection(_upright_box(found.bbox), *_best_guess(found.results)) for found in msg.detections]


def _upright_box(bbox: Any) -> Box:
    centre = getattr(bbox.center, "position", bbox.center)  # before Humble there was no `position`
    width, height, theta = float(bbox.size_x), float(bbox.size_y), float(bbox.center.theta)
    if not math.isfinite(theta):
        width = height = math.nan
    elif width > 0 and height > 0:
        cos, sin = abs(math.cos(theta)), abs(math.sin(theta))
        width, height = width * cos + height * sin, width * sin + height * cos
    return centre.x - width / 2, centre.y - height / 2, width, height


def _best_guess(results: Sequence[Any]) -> tuple[float, str]:
    if not results:
        return 1.0, ""
    guesses = (getattr(result, "hypothesis", result) for result in results)  # Foxy and ROS 1 have it flat
    best = max(guesses, key=lambda guess: (not math.isnan(guess.score), guess.score))
    return float(best.score), str(best.class_id if hasattr(best, "class_id") else best.id)


def tracks_message(make: Make, header: Any, tracks: Sequence[Track]) -> Any:
    """The `Detection2DArray` for one frame, whose header this is."""
    return _detection_array(make, header, tracks, [str(track.id) for track in tracks])


def detections_message(make: Make, header: Any, detections: Sequence[Detection]) -> Any:
    """What a detector would have published."""
    return _detection_array(make, header, detections, [""] * len(detections))


def result_message(make: Make, item: Track | Detection, pose: Any, covariance: Array) -> Any:
    guess = make("vision_msgs/msg/ObjectHypothesis", class_id=item.label, score=float(item.score))
    placed = make("geometry_msgs/msg/PoseWithCovariance", pose=pose, covariance=covariance)
    return make("vision_msgs/msg/ObjectHypothesisWithPose", hypothesis=guess, pose=placed)


def _detection_array(make: Make, header: Any, found: Sequence[Track | Detection], ids: list[str]) -> Any:
    no_pose = pose_message(make, (0, 0, 0), (0, 0, 0, 1)), np.zeros(36)
    detections = []
    for item, identity in zip(found, ids, strict=True):
        # Anything but a Python float in a float64 field is corrupted by some builds of rclpy.
        left, top, width, height = map(float, item.box)
        position = make("vision_msgs/msg/Point2D", x=left + width / 2, y=top + height / 2)
        centre = make("vision_msgs/msg/Pose2D", position=position, theta=0.0)
        bbox = make("vision_msgs/msg/BoundingBox2D", center=centre, size_x=width, size_y=height)
        result = result_message(make, item, *no_pose)
        detections.append(
            make("vision_msgs/msg/Detection2D", header=header, results=[result], bbox=bbox, id=identity)
        )
    return make("vision_msgs/msg/Detection2DArray", header=header, detections=detections)
