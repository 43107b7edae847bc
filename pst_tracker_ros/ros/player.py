"""Publishes a recording as its camera and its detector did."""

import math
import time
from collections.abc import Callable, Iterable
from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from vision_msgs.msg import Detection2DArray

from ..config import Config
from ..errors import InputError
from ..messages.detections import detections_message
from ..objects import Detection
from ..recordings.events import Boxes, Event, Frame
from .messages import header_message, image_message, image_topic, make, message_type
from .rivals import RivalWatch
from .subscription import DEPTH
from .vehicle_publisher import VehiclePublisher

_SECOND = 10**9
_CLOCK_PERIOD = 0.025
_PATIENCE = 2.0  # seconds for a listener to finish subscribing, or to acknowledge the last messages


class Player:
    """`executor` holds `node`, and is spun whenever the player waits.

    It advertises boxes only if it has a `detector` or `targets`, so that a live detector can have the topic.
    """

    def __init__(
        self,
        node: Any,
        executor: Any,
        transport: str = "raw",
        *,
        clock: bool = True,
        detector: bool = True,
        targets: bool = True,
        qos: Any = DEPTH,
        config: Config | None = None,
    ) -> None:
        self._node, self._executor, self._transport = node, executor, transport
        kind, name = image_topic(node, transport)
        self.images = node.create_publisher(message_type(kind), name, qos)
        self.detections: Any = (
            node.create_publisher(Detection2DArray, "detections", qos) if detector else None
        )
        self.targets: Any = node.create_publisher(Detection2DArray, "targets", qos) if targets else None
        self.vehicle = VehiclePublisher(node, qos, (config or Config()).base_frame)
        self._clock = node.create_publisher(Clock, "/clock", DEPTH) if clock else None
        self._rivals: RivalWatch | None = None

    def spin_until(self, condition: Callable[[], object], timeout: float = math.inf) -> bool:
        deadline = time.monotonic() + timeout
        while not condition():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            self._executor.spin_once(timeout_sec=min(left, _CLOCK_PERIOD))
        return True

    def heard(self) -> bool:
        """Whether a tracker has finished subscribing, so that the first frame and boxes will reach it."""
        listeners = self._node.get_subscriptions_info_by_topic(self.images.topic)
        settled = any(one.qos_profile.reliability == self.images.qos_profile.reliability for one in listeners)
        return settled and all(
            out.get_subscription_count() for out in self._publishers() if out is not self._clock
        )

    def refuse_rivals(self) -> None:
        """Raises, now or while it plays, if another node publishes a topic that it uses."""
        self._rivals = RivalWatch(self._node)
        self.spin_until(self._rivals.settled)
        self._rivals.check(self._publishers())

    def wait_for_listener(self) -> None:
        self.spin_until(self.images.get_subscription_count)
        self.spin_until(self.heard, _PATIENCE)  # a viewer, say, never will

    def play(self, events: Iterable[Event], rate: float = 1.0) -> int:
        """One pass, `rate` times as fast as it was recorded. Returns the number of frames."""
        start, frames, frame_id = None, 0, ""
        for event in events:
            stamp = published_stamp(event)
            if isinstance(event, Boxes):
                publisher = self.targets if event.pinned else self.detections
                # Neither silence nor an empty message, so a box that the node refuses stands in for it.
                boxes = [Detection((math.nan,) * 4)] if event.refusal else event.detections
                message = detections_message(make, header_message(stamp, frame_id), boxes)
            else:
                frame_id = event.frame_id or "camera"
                try:
                    message = image_message(header_message(stamp, frame_id), event.image, self._transport)
                except InputError as error:
                    self._node.get_logger().warning(f"skipped frame {event.index}: {error}")
                    continue
                publisher, frames = self.images, frames + 1
            if self._rivals:
                vehicle = self.vehicle.publishers(event) if isinstance(event, Frame) else []
                self._rivals.check([*self._publishers(), *vehicle])
            if start is None:
                start, origin = time.monotonic() - event.arrival / rate, stamp - round(event.stamp * _SECOND)
            self._keep_time(start, origin, event.arrival, rate)
            if isinstance(event, Frame):
                self.vehicle.publish(event, message.header)
            publisher.publish(message)
        return frames

    def finish(self) -> None:
        """What has not been delivered when the process ends is lost."""
        for publisher in self._publishers():
            publisher.wait_for_all_acked(Duration(seconds=_PATIENCE))

    def _publishers(self) -> list[Any]:
        return list(filter(None, (self.images, self.detections, self.targets, self._clock)))

    def _keep_time(self, start: float, origin: int, until: float, rate: float) -> None:
        while True:
            played = min((time.monotonic() - start) * rate, until)
            if self._clock is not None:
                self._clock.publish(Clock(clock=header_message(origin + round(played * _SECOND), "").stamp))
            if played >= until:
                return
            self.spin_until(lambda: False, min((until - played) / rate, _CLOCK_PERIOD))


def published_stamp(event: Event) -> int:
    """Its own, but a recording that starts at zero is moved on a second: to ROS, zero means no stamp."""
    starts_at_zero = event.stamp_ns - event.stamp * _SECOND < _SECOND / 2
    return event.stamp_ns + _SECOND * starts_at_zero


def player_node() -> Node:
    return Node("pst_player")
