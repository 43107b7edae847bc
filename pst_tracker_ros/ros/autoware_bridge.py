"""`objects` and `kinematics` in, Autoware's `TrackedObjects` out."""

from functools import partial
from typing import Any
from uuid import uuid4

from rclpy.node import Node
from sensor_msgs.msg import PointCloud2
from vision_msgs.msg import Detection3DArray

from ..errors import TrackerError
from ..messages.autoware import tracked_objects_message
from ..messages.common import stamp_nanoseconds
from ..messages.kinematics import read_kinematics
from .messages import make, message_type

DEPTH = 10
_WARNING_PERIOD = 5.0  # seconds


class AutowareBridge(Node):
    """Answers each frame that has both. It is silent while the tracker is blind or has no metres."""

    def __init__(self, **options: Any) -> None:
        try:
            kind = message_type("autoware_perception_msgs/msg/TrackedObjects")
        except ImportError as error:
            raise TrackerError(
                f"the bridge needs autoware_perception_msgs; source Autoware: {error}"
            ) from None
        super().__init__("autoware_bridge", **options)
        self._ids = uuid4()
        self._halves: dict[int, dict[str, Any]] = {}
        self._tracked = self.create_publisher(kind, "tracked_objects", DEPTH)
        for kind, topic in ((Detection3DArray, "objects"), (PointCloud2, "kinematics")):
            self.create_subscription(kind, topic, partial(self._take, topic), DEPTH)

    def _take(self, topic: str, message: Any) -> None:
        stamp = stamp_nanoseconds(message.header.stamp)
        halves = self._halves.setdefault(stamp, {})
        halves[topic] = message
        if len(halves) == 2:
            self._publish(**self._halves.pop(stamp))
        elif len(self._halves) > DEPTH:
            (came,) = self._halves.pop(next(iter(self._halves)))
            text = (
                f"Only {came} came for a frame. The tracker sends objects once it has a camera and its place"
            )
            self.get_logger().warning(text, throttle_duration_sec=_WARNING_PERIOD)

    def _publish(self, objects: Any, kinematics: Any) -> None:
        rows = read_kinematics(kinematics)
        if [found.id for found in objects.detections] != list(map(str, rows.id)):
            text = "objects and kinematics have different tracks; both must come from one tracker"
            self.get_logger().error(text, throttle_duration_sec=_WARNING_PERIOD)
            return
        if not rows.over_ground.all():
            text = "The tracker has no odometry, so velocities are sent as unknown"
            self.get_logger().warning(text, throttle_duration_sec=_WARNING_PERIOD)
        self._tracked.publish(tracked_objects_message(make, objects, rows, self._ids))
