"""The `objects` topic: the tracks' bodies as a `vision_msgs/Detection3DArray`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..objects import Body, Track
from .common import Make, pose_message
from .detections import result_message

_TO_CENTRE = np.eye(3, 9) + np.outer([0, 0, 0.5], np.eye(9)[8])
"""From a body's nine values to the middle of its solid, which is half its height above its footprint."""


def objects_message(make: Make, header: Any, tracks: Sequence[Track]) -> Any:
    """The header's frame is the vehicle's. Every track must have a body."""
    detections = []
    for track in tracks:
        assert track.body
        body, covariance = track.body, np.zeros((6, 6))
        covariance[:3, :3] = _TO_CENTRE @ body.covariance @ _TO_CENTRE.T
        covariance[5, 5] = body.heading_std**2
        centre, (length, width, height) = centre_pose(make, body), body.size
        size = make("geometry_msgs/msg/Vector3", x=length, y=width, z=height)
        detections.append(
            make(
                "vision_msgs/msg/Detection3D",
                header=header,
                results=[result_message(make, track, centre, covariance.ravel())],
                bbox=make("vision_msgs/msg/BoundingBox3D", center=centre, size=size),
                id=str(track.id),
            )
        )
    return make("vision_msgs/msg/Detection3DArray", header=header, detections=detections)


def centre_pose(make: Make, body: Body) -> Any:
    x, y, z = body.position
    turn = 0, 0, math.sin(body.heading / 2), math.cos(body.heading / 2)
    return pose_message(make, (x, y, z + body.size[2] / 2), turn)
