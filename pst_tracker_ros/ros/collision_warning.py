"""An example consumer: `kinematics` in, a forward-collision warning out. Not a safety component."""

from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Bool

from ..messages.kinematics import STATES, read_kinematics, rows_message
from ..objects import WARNING_SECONDS
from .messages import make

CONFIRMATIONS = 3  # frames in a row, so that one jolt of a box sets nothing off


class CollisionWarning(Node):
    """Answers each `kinematics`. Silence means that the tracker is blind, not a clear road."""

    def __init__(self, **options: Any) -> None:
        super().__init__("collision_warning", **options)
        self._horizon = self.declare_parameter("horizon", WARNING_SECONDS).value
        if "half_width" in self._parameter_overrides:
            self.get_logger().warning("half_width is not used: give the tracker twice that as vehicle_width")
        self._streaks: dict[int, int] = {}
        self._warning = self.create_publisher(Bool, "collision_warning", 10)
        self._threats = self.create_publisher(PointCloud2, "collision_threats", 10)
        self.create_subscription(PointCloud2, "kinematics", self._judge, 10)

    def _judge(self, message: PointCloud2) -> None:
        rows = read_kinematics(message)
        if "time_to_impact" not in (rows.dtype.names or ()):
            text = "These kinematics have no time_to_impact; track the recording again with this release"
            self.get_logger().error(text, once=True)
            return
        suspects = rows[rows.time_to_impact < self._horizon]
        # A coasting row is a prediction: it keeps a warning up, but is no further evidence for one.
        self._streaks = {
            row.id: self._streaks.get(row.id, 0) + (STATES[row.state] == "tracking") for row in suspects
        }
        threats = suspects[[self._streaks[row.id] >= CONFIRMATIONS for row in suspects]]
        threats = threats[threats.time_to_impact.argsort()]
        self._threats.publish(rows_message(make, message.header, threats))
        self._warning.publish(Bool(data=len(threats) > 0))
        for threat in threats[:1]:
            text = f"Collision with track {threat.id} in {threat.time_to_impact:.1f} s"
            self.get_logger().warning(text, throttle_duration_sec=0.5)
