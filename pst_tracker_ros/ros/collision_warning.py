"""An example consumer: `kinematics` in, a forward-collision warning out. Not a safety component."""

from typing import Any

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Bool

from ..geometry.boxes import Array
from ..messages.kinematics import STATES, read_kinematics

TARGET_HEIGHT = 1.6  # metres; about right for cars and people, and it errs towards warning of a truck
TARGET_HALF_WIDTH = 0.9
CONFIRMATIONS = 3  # frames in a row, so that one jolt of a box sets nothing off


def on_collision_course(rows: Any, horizon: float, half_width: float) -> Array:
    """Which rows will reach the camera's plane within `horizon` seconds, and within our own width."""
    soon = rows.inverse_ttc - rows.inverse_ttc_std > 1 / horizon
    # With u = fX/Z, du × TTC is f/Z times the sideways offset at contact, and the box's height gives f/Z.
    # A car in the next lane closes as fast as one ahead: only this drift tells them apart.
    metres_a_second = np.abs(rows.du) * TARGET_HEIGHT / rows.height
    return soon & (metres_a_second < (half_width + TARGET_HALF_WIDTH) * rows.inverse_ttc)


class CollisionWarning(Node):
    """Answers each `kinematics` with a Bool. Silence means that the tracker is blind, not a clear road."""

    def __init__(self, **options: Any) -> None:
        super().__init__("collision_warning", **options)
        self._horizon = self.declare_parameter("horizon", 2.5).value
        self._half_width = self.declare_parameter("half_width", 0.9).value
        self._streaks: dict[int, int] = {}
        self._warning = self.create_publisher(Bool, "collision_warning", 10)
        self.create_subscription(PointCloud2, "kinematics", self._judge, 10)

    def _judge(self, message: PointCloud2) -> None:
        rows = read_kinematics(message)
        suspects = rows[on_collision_course(rows, self._horizon, self._half_width)]
        # A coasting row is a prediction: it keeps a warning up, but is no further evidence for one.
        self._streaks = {
            row.id: self._streaks.get(row.id, 0) + (STATES[row.state] == "tracking") for row in suspects
        }
        threats = [row for row in suspects if self._streaks[row.id] >= CONFIRMATIONS]
        self._warning.publish(Bool(data=len(threats) > 0))
        for threat in threats:
            text = f"Collision with track {threat.id} in {1 / threat.inverse_ttc:.1f} s"
            self.get_logger().warning(text, throttle_duration_sec=0.5)
