"""The node's optional inputs: `camera_info`, `odometry` and TF."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo
from tf2_msgs.msg import TFMessage

from ..messages.common import stamp_seconds
from ..messages.vehicle import VehicleMessages
from ..objects import Problem
from ..tracking.tracker import Tracker
from .losses import Losses
from .messages import camera_info_topic
from .parameters import Parameters
from .subscription import Subscription

_TF_DEPTH = 100  # as tf2's own listener has
STATIC_QOS = QoSProfile(depth=_TF_DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_MOVING = QoSProfile(depth=_TF_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)


class VehicleInputs:
    """`guard(kind, topic)` keeps a bad message from costing more than itself."""

    def __init__(
        self,
        node: Any,
        tracker: Tracker,
        image_topic: str,
        parameters: Parameters,
        losses: Losses,
        guard: Callable[[str, str], AbstractContextManager[None]],
    ) -> None:
        self._node, self._tracker, self._losses, self._guard = node, tracker, losses, guard
        self.messages = VehicleMessages(tracker.config, image_topic)
        self.has_odometry = False
        alone = ReliabilityPolicy.BEST_EFFORT
        self.info = Subscription(
            node,
            ["sensor_msgs/msg/CameraInfo"],
            camera_info_topic(node),
            self._take_info,
            parameters,
            alone,
        )
        self.odometry = Subscription(
            node, ["nav_msgs/msg/Odometry"], "odometry", self._take_odometry, parameters, alone
        )
        self._static = self._listen("/tf_static", STATIC_QOS, static=True)
        self._moving = None

    @property
    def faults(self) -> list[Problem]:
        fault = self.messages.fault
        return [Problem("bad_calibration", f"{self.info.topic}: {fault}")] if fault else []

    def catch_up(self, image_frame: str) -> None:
        """Tells the tracker all that has come, before it takes a frame."""
        for message in self.info.waiting():
            self._take_info(message)
        for message in self.odometry.waiting():
            self._take_odometry(message)
        self._tracker.set_camera(self.messages.camera(image_frame))
        if self.messages.needs_moving_transforms and not self._moving:
            self._moving = self._listen("/tf", _MOVING, static=False)
        elif self._moving and not self.messages.needs_moving_transforms:
            self._node.destroy_subscription(self._moving)
            self._moving = None

    def close(self) -> None:
        for subscription in filter(None, (self._static, self._moving)):
            self._node.destroy_subscription(subscription)
        self._tracker.set_camera(None)

    def _listen(self, topic: str, qos: QoSProfile, *, static: bool) -> Any:
        def take(message: TFMessage) -> None:
            self.messages.tree.add(message, static=static)

        return self._node.create_subscription(TFMessage, topic, take, qos)

    def _take_info(self, message: CameraInfo) -> None:
        self._losses.add_info(stamp_seconds(message.header.stamp))
        self.messages.add_info(message)

    def _take_odometry(self, message: Odometry) -> None:
        with self._guard("odometry_malformed", self.odometry.topic):
            stamp = stamp_seconds(message.header.stamp) or self._node.get_clock().now().nanoseconds / 10**9
            self._tracker.add_odometry(stamp, *self.messages.motion(message))
            self.has_odometry = True
