"""Detections and tracks as a `vision_msgs/Detection2DArray`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..geometry.boxes import Array
from ..objects import Detection, Track
from .common import Make, pose_message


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
