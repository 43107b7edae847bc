"""Keeps a recording out of a graph in which something else publishes the same topics."""

import math
import time
from collections.abc import Iterable
from typing import Any

from ..errors import TrackerError

DISCOVERY = 2.0  # seconds for the middleware to find who is there
_PERIOD = 0.5  # seconds between two looks at one topic


class RivalWatch:
    def __init__(self, node: Any) -> None:
        self._node, self._started = node, time.monotonic()
        self._looked: dict[str, float] = {}

    def settled(self) -> bool:
        return time.monotonic() - self._started > DISCOVERY

    def check(self, publishers: Iterable[Any]) -> None:
        """Raises if another node publishes on the topic of one of these."""
        now, rivals = time.monotonic(), []
        for publisher in publishers:
            if now - self._looked.get(publisher.topic_name, -math.inf) > _PERIOD:
                self._looked[publisher.topic_name] = now
                # `topic` is the name before remapping, which rclpy does again.
                found = self._node.get_publishers_info_by_topic(publisher.topic)
                nodes = [f"{one.node_namespace.rstrip('/')}/{one.node_name}" for one in found]
                if (own := self._node.get_fully_qualified_name()) in nodes:
                    nodes.remove(own)  # once, since a second player has the same name
                rivals += [f"{publisher.topic_name} by {node}" for node in nodes]
        if rivals:
            raise TrackerError(
                f"this may be a live vehicle, since these are published already: {', '.join(rivals)}. Play "
                "in another ROS_DOMAIN_ID, or avoid them with --remap or --no-clock; --force plays anyway"
            )
