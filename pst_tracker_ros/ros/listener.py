"""The other end of a tracker node, for the demo, the benchmarks and the tests."""

import math
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from sensor_msgs.msg import PointCloud2
from vision_msgs.msg import Detection2DArray

from ..messages.common import stamp_nanoseconds
from ..messages.detectors import read_detections
from ..messages.kinematics import STATES, read_kinematics
from ..objects import Body, Track


class Listener:
    """Keeps every answer, by its stamp in nanoseconds."""

    def __init__(self, node: Any) -> None:
        self.arrays: dict[int, Any] = {}
        self.clouds: dict[int, Any] = {}
        self.arrivals: dict[int, float] = {}
        node.create_subscription(Detection2DArray, "tracks", self._take_array, 100)
        node.create_subscription(PointCloud2, "kinematics", self._take_cloud, 100)

    def answered(self, stamp: int) -> bool:
        return stamp in self.arrays and stamp in self.clouds

    def tracks(self, stamp: int) -> list[Track]:
        """The two topics joined again. Empty for a frame that got no answer."""
        if not self.answered(stamp):
            return []
        rows = zip(read_detections(self.arrays[stamp]), read_kinematics(self.clouds[stamp]), strict=True)
        return [
            Track(
                id=int(row.id),
                box=found.box,
                label=found.label,
                score=found.score,
                state=STATES[row.state],
                velocity=(float(row.du), float(row.dv)),
                inverse_ttc=float(row.inverse_ttc),
                inverse_ttc_std=float(row.inverse_ttc_std),
                age=float(row.age),
                time_to_impact=float(row.time_to_impact),
                impact_probability=float(row.impact_probability),
                body=_body(row),
            )
            for found, row in rows
        ]

    def _take_array(self, message: Any) -> None:
        stamp = stamp_nanoseconds(message.header.stamp)
        self.arrays[stamp], self.arrivals[stamp] = message, time.monotonic()

    def _take_cloud(self, message: Any) -> None:
        self.clouds[stamp_nanoseconds(message.header.stamp)] = message


def _body(row: Any) -> Body | None:
    """As far as `kinematics` has it."""
    if math.isnan(row.distance):
        return None
    std = [row.position_x_std, row.position_y_std, 0, row.velocity_x_std, row.velocity_y_std, 0, 0, 0, 0]
    return Body(
        position=(float(row.position_x), float(row.position_y), 0.0),
        velocity=(float(row.velocity_x), float(row.velocity_y), 0.0),
        size=(float(row.size_x), float(row.size_y), float(row.size_z)),
        heading=float(row.heading),
        heading_std=math.nan,
        distance=float(row.distance),
        distance_std=float(row.distance_std),
        standing=float(row.standing),
        over_ground=bool(row.over_ground),
        covariance=np.diag(np.square(std)),
    )


@contextmanager
def node_process(
    ros_arguments: Sequence[str], program: Sequence[str] = ("-m", __package__), **options: Any
) -> Iterator["subprocess.Popen[Any]"]:
    """A `tracker_node` of this installation, stopped on the way out."""
    with subprocess.Popen([sys.executable, *program, "--ros-args", *ros_arguments], **options) as process:
        try:
            yield process
        finally:
            process.terminate()
