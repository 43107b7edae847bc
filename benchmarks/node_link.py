"""A timed node in another process, and the camera, detector and consumer at the other end of DDS."""

import os
import struct
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray
from visualization_msgs.msg import MarkerArray

from pst_tracker_ros import Camera, Detection, TrackerError
from pst_tracker_ros.geometry.boxes import Array
from pst_tracker_ros.memory import reuse_large_allocations
from pst_tracker_ros.messages.detections import detections_message
from pst_tracker_ros.recordings.events import Frame
from pst_tracker_ros.ros.environment import keep_private, large_image_environment
from pst_tracker_ros.ros.listener import node_process
from pst_tracker_ros.ros.messages import header_message, make
from pst_tracker_ros.ros.player import Player, player_node
from pst_tracker_ros.ros.session import ros_session

DETECT_EVERY = 10  # frames
DETECTOR_DELAY = 3
START_TIMEOUT = 120


class Link:
    def __init__(self, node: Any, player: Player, process: psutil.Process, rate: float) -> None:
        self.player, self.process, self.rate = player, process, rate
        self.sent: dict[int, float] = {}
        self.received: dict[int, float] = {}
        self.status: dict[str, float] = {}
        self.spans = np.zeros(0)
        """When the node was inside Tracker. Known once the node has ended."""
        self._start, self._origin = time.monotonic(), time.time_ns()
        self._node, self._namespace = node, node.get_namespace()
        self._vehicle: Frame | None = None
        # Raw, so that unpacking fifty boxes in this process is not counted against the node.
        node.create_subscription(Detection2DArray, "tracks", self._take_tracks, 100, raw=True)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._take_status, 10)

    def add_vehicle(self, camera: Camera, speed: float) -> None:
        """Sends the calibration and odometry with each image, and listens as RViz would."""
        self._vehicle = Frame(0, 0.0, 0.0, 0, np.zeros, camera=camera, odometry=((0.0, speed, 0.0),))
        for kind, topic in ((MarkerArray, "markers"), (Image, "debug_image")):
            self._node.create_subscription(kind, topic, lambda data: None, 1, raw=True)

    def connect(self, images: Sequence[Any]) -> None:
        """Shows an empty road until the node answers, and starts the clock."""
        for index in range(round(START_TIMEOUT * self.rate)):
            if self.process.status() == psutil.STATUS_ZOMBIE:
                break
            self.send_image(index, images[index % 2])
            self.send_boxes(index, [])
            if self.player.heard() and len(self.received) > 10:
                self._start, self._origin = self._start + (index + 1) / self.rate, self._stamp(index + 1)
                self.sent.clear()
                return
        raise TrackerError("the node did not start")

    def send_image(self, index: int, message: Any, *, expect_answer: bool = True) -> None:
        """When it is due."""
        self.player.spin_until(lambda: False, self._start + index / self.rate - time.monotonic())
        message.header = header_message(self._stamp(index), "camera")
        if self._vehicle:
            self.player.vehicle.publish(self._vehicle, message.header)
        if expect_answer:
            self.sent[self._stamp(index)] = time.monotonic()
        self.player.images.publish(message)

    def send_boxes(self, index: int, detections: Sequence[Detection]) -> None:
        header = header_message(self._stamp(index), "camera")
        self.player.detections.publish(detections_message(make, header, detections))

    def memory_mb(self) -> float:
        return round(self.process.memory_info().rss / 1e6, 1)

    def figures(self, stamps: Sequence[int]) -> dict[str, Any]:
        """For these frames: latency from publishing the image to receiving `tracks`, and its two parts."""
        times = np.reshape([(self.sent[s], self.received[s]) for s in stamps if s in self.received], (-1, 2))
        if not len(times):
            return {"frames": len(stamps), "answered": 0.0}
        busy_so_far = np.r_[0, np.cumsum(np.diff(self.spans) * (np.arange(len(self.spans) - 1) % 2 == 0))]
        latency = np.diff(times).ravel()
        inside = np.diff(np.interp(times, self.spans, busy_so_far)).ravel()
        return {
            "frames": len(stamps),
            "answered": round(len(times) / len(stamps), 4),
            "latency_ms": _spread(latency),
            "in_tracker_ms": _spread(inside),
            "beyond_tracker_ms": _spread(latency - inside),
        }

    def _stamp(self, index: int) -> int:
        return self._origin + round(index / self.rate * 10**9)

    def _take_tracks(self, data: bytes) -> None:
        seconds, nanoseconds = struct.unpack_from("<iI", data, 4)  # the stamp follows CDR's four bytes
        self.received[seconds * 10**9 + nanoseconds] = time.monotonic()

    def _take_status(self, message: Any) -> None:
        for status in message.status:
            if status.name.startswith(f"{self._namespace[1:]}/"):
                self.status = {item.key: float(item.value) for item in status.values}


def _spread(seconds: Array) -> dict[str, float]:
    shares = {"p50": 50, "p95": 95, "p99": 99, "max": 100}
    return {name: round(1000 * float(np.percentile(seconds, share)), 2) for name, share in shares.items()}


@contextmanager
def linked_node(settings: dict[str, Any], rate: float, qos: Any = 10) -> Iterator[Link]:
    """Confines this process to loopback for good."""
    keep_private()
    os.environ.update(large_image_environment())
    reuse_large_allocations()
    namespace = ["-r", f"__ns:=/pst_benchmark_{os.getpid()}"]
    parameters = [word for name, value in settings.items() for word in ("-p", f"{name}:={value}")]
    with TemporaryDirectory() as scratch:
        program = [str(Path(__file__).with_name("node_timed.py")), f"{scratch}/spans"]
        with (
            ros_session(player_node, ["--ros-args", *namespace]) as (node, executor),
            node_process([*namespace, *parameters], program, stdout=sys.__stderr__) as process,
        ):
            player = Player(node, executor, settings.get("transport", "raw"), clock=False, qos=qos)
            link = Link(node, player, psutil.Process(process.pid), rate)
            yield link
            player.spin_until(lambda: max(link.sent) in link.received, 5)
            player.spin_until(lambda: False, 1.1)  # for the last report
        link.spans = np.fromfile(f"{scratch}/spans")
