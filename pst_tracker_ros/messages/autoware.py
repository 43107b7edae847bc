"""Autoware's classes, and `objects` with `kinematics` as its `TrackedObjects`."""

import math
from typing import Any
from uuid import UUID, uuid5

import numpy as np

from ..class_names import class_key
from ..geometry.boxes import Array
from .common import Make, pose_message

CLASSES = (
    *("unknown", "car", "truck", "bus", "trailer", "motorcycle", "bicycle", "pedestrian"),
    *("animal", "hazard", "over_drivable", "under_drivable"),
)
"""By the labels of `ObjectClassification`."""
_IN_EVERY_RELEASE = 8
_OWN_NAMES = {"person_sitting": "pedestrian", "van": "car", "cyclist": "bicycle"}
_SIGN_UNKNOWN, _AVAILABLE = 1, 2
_BOUNDING_BOX = 0
_SURELY = 0.8  # the probability from which a target is said to stand, or to move
UNKNOWN_VARIANCE = 30.0**2  # of a rate that is not estimated: wider than anything on a road


def tracked_objects_message(make: Make, objects: Any, rows: Array, ids: UUID) -> Any:
    """`rows` are those of the same frame's `kinematics`. `ids` keeps one tracker's ids from another's."""
    tracked = [_tracked(make, *pair, ids) for pair in zip(objects.detections, rows, strict=True)]
    return make("autoware_perception_msgs/msg/TrackedObjects", header=objects.header, objects=tracked)


def _tracked(make: Make, found: Any, row: Any, ids: UUID) -> Any:
    guess = found.results[0].hypothesis
    name = class_key(guess.class_id)
    name = _OWN_NAMES.get(name, name)
    label = CLASSES.index(name) if name in CLASSES[:_IN_EVERY_RELEASE] else 0
    identity = np.frombuffer(uuid5(ids, found.id).bytes, np.uint8)
    return make(
        "autoware_perception_msgs/msg/TrackedObject",
        object_id=make("unique_identifier_msgs/msg/UUID", uuid=identity),
        existence_probability=guess.score,
        classification=[
            make("autoware_perception_msgs/msg/ObjectClassification", label=label, probability=1.0)
        ],
        kinematics=_kinematics(make, found.results[0].pose, row),
        shape=make("autoware_perception_msgs/msg/Shape", type=_BOUNDING_BOX, dimensions=found.bbox.size),
    )


def _kinematics(make: Make, placed: Any, row: Any) -> Any:
    """Autoware takes a twist to be over the ground, and in the object's own axes."""
    heading, unknown = float(row.heading), UNKNOWN_VARIANCE * np.eye(6)
    velocity, covariance = np.zeros(2), unknown.copy()
    if row.over_ground:  # a relative velocity would set every parked car driving at us
        axes = np.array([[math.cos(heading), math.sin(heading)], [-math.sin(heading), math.cos(heading)]])
        velocity = axes @ (row.velocity_x, row.velocity_y)
        covariance[:2, :2] = axes * np.square([row.velocity_x_std, row.velocity_y_std]) @ axes.T
    moving = bool(row.over_ground and row.standing < 1 - _SURELY)
    if moving and velocity[0] < 0:  # its front is the end that goes first
        heading, velocity = heading + math.pi, -velocity
    centre = placed.pose.position
    turn = 0, 0, math.sin(heading / 2), math.cos(heading / 2)
    pose = pose_message(make, (centre.x, centre.y, centre.z), turn)
    linear = make("geometry_msgs/msg/Vector3", x=float(velocity[0]), y=float(velocity[1]), z=0.0)
    twist = make("geometry_msgs/msg/Twist", linear=linear)
    return make(
        "autoware_perception_msgs/msg/TrackedObjectKinematics",
        pose_with_covariance=make(
            "geometry_msgs/msg/PoseWithCovariance", pose=pose, covariance=placed.covariance
        ),
        twist_with_covariance=make(
            "geometry_msgs/msg/TwistWithCovariance", twist=twist, covariance=covariance.ravel()
        ),
        acceleration_with_covariance=make(
            "geometry_msgs/msg/AccelWithCovariance", covariance=unknown.ravel()
        ),
        orientation_availability=_AVAILABLE if moving else _SIGN_UNKNOWN,
        is_stationary=bool(row.over_ground and row.standing > _SURELY),
    )
