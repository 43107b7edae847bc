"""A camera, a detector and a consumer round a real node. They wait on conditions, never on sleeps."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.srv import ChangeState, GetState
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection3DArray

from ..errors import TrackerError
from ..messages.common import stamp_nanoseconds
from ..objects import Track
from ..recordings.events import Frame, Motion
from ..rendering import RenderedFrame
from ..ros.environment import keep_private
from ..ros.listener import Listener
from ..ros.messages import image_message
from ..ros.player import Player
from .drives import boxes, drive, header, nanoseconds

TIMEOUT = 90  # seconds, reached only by a failure
BEST_EFFORT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
_RETRY = 0.25  # seconds


class Report(NamedTuple):
    """The node's entry in /diagnostics."""

    level: bytes
    message: str
    figures: dict[str, float]


class Rig:
    """For a node named `pst_tracker` in this namespace. Other keywords rename topics, as in `image="raw"`.

    With `detector=False` it leaves `detections` and `targets` to others.
    """

    def __init__(
        self,
        namespace: str = "/",
        transport: str = "raw",
        qos: Any = 10,
        *,
        watch: bool = True,
        detector: bool = True,
        **topics: str,
    ) -> None:
        if rclpy.get_default_context().get_domain_id() != keep_private():
            raise TrackerError("the rig must not join a live graph: call keep_private() before rclpy.init()")
        rules = [word for name, topic in topics.items() for word in ("-r", f"{name}:={topic}")]
        self.node = Node("rig", namespace=namespace, cli_args=["--ros-args", *rules])
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.tracker: Any = None
        """A node of this process that the rig spins and destroys, if it is given one."""
        self.transport = transport
        self.player = Player(
            self.node, self.executor, transport, clock=False, qos=qos, detector=detector, targets=detector
        )
        self.listener = Listener(self.node)
        # The messages on debug_image, objects and status, by their stamps in nanoseconds.
        self.pictures: dict[int, Any] = {}
        self.placed: dict[int, Any] = {}
        self.verdicts: dict[int, Any] = {}
        self.reports: list[Report] = []
        self._clients: dict[str, Any] = {}
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._take_report, 10)
        self.node.create_subscription(Detection3DArray, "objects", partial(_keep, self.placed), 100)
        self.node.create_subscription(DiagnosticArray, "status", partial(_keep, self.verdicts), 100)
        self._watching: Any = None
        if watch:
            self.watch()
        for kind, name in [(ChangeState, "change_state"), (GetState, "get_state"), (Trigger, "reset")]:
            self._client(kind, name)

    def close(self) -> None:
        self.executor.shutdown()
        self.node.destroy_node()
        if self.tracker is not None:
            self.tracker.destroy_node()

    def watch(self) -> None:
        self._watching = self.node.create_subscription(
            Image, "debug_image", partial(_keep, self.pictures), 10
        )

    def wait(self, condition: Callable[[], object]) -> None:
        if not self.player.spin_until(condition, TIMEOUT):
            raise AssertionError(f"timed out; the node's last report: {self.reports[-1:]}")

    def connect(self) -> "Rig":
        """Repeats an empty road until every topic has carried it. Discovery across processes takes time."""
        self.wait(self.player.heard)
        answers = [self.verdicts, *([self.pictures] if self._watching else [])]
        if self.player.detections:  # or the node is blind
            answers += [self.listener.arrays, self.listener.clouds]
        for answer in answers:
            answer.clear()
        noise = np.random.default_rng(0)
        for attempt in range(round(TIMEOUT / _RETRY)):
            frame = replace(
                drive()[0], stamp=1 + attempt / 30, image=noise.integers(0, 255, (48, 64, 3), np.uint8)
            )
            self.send(frame)
            if self.player.detections:
                self.player.detections.publish(boxes(frame, []))
            if self.player.spin_until(lambda: all(answers), _RETRY):
                self.call(Trigger, "reset")
                return self
        raise AssertionError(f"the node never answered: {self.reports[-1:]}")

    def send(self, frame: RenderedFrame) -> None:
        self.player.images.publish(image_message(header(frame), frame.image, self.transport))

    def step(self, frame: RenderedFrame, message: Any = None) -> None:
        """One frame, or this message for it, in lock step: it returns once the node has dealt with it."""
        stamp = nanoseconds(frame)
        for answers in (self.pictures, self.verdicts, self.listener.arrays, self.listener.clouds):
            answers.pop(stamp, None)
        if message is None:
            self.send(frame)
        else:
            self.player.images.publish(message)
        self.wait(lambda: stamp in self.verdicts and (stamp in self.pictures or not self._watching))

    def verdict(self, frame: RenderedFrame) -> Any:
        """Its `DiagnosticStatus` on `status`."""
        self.wait(lambda: nanoseconds(frame) in self.verdicts)
        return self.verdicts[nanoseconds(frame)].status[0]

    def answer(self, frame: RenderedFrame) -> list[Track]:
        if (verdict := self.verdict(frame)).name in ("blind", "skipped"):
            raise AssertionError(f"the frame at {frame.stamp:.3f} s is {verdict.name}: {verdict.message}")
        self.wait(lambda: self.listener.answered(nanoseconds(frame)))
        return self.listener.tracks(nanoseconds(frame))

    def objects(self, frame: RenderedFrame) -> Any:
        self.wait(lambda: nanoseconds(frame) in self.placed)
        return self.placed[nanoseconds(frame)]

    def follow(
        self,
        frames: Sequence[RenderedFrame],
        every: int = 5,
        late: int = 2,
        vehicle: bool = False,
        detect: Callable[[RenderedFrame], None] | None = None,
    ) -> list[list[Track]]:
        """The tracks of `frames[late + 1:]`, with boxes for every so many frames, so many frames late.

        `vehicle` adds the calibration, TF and odometry. `detect` publishes a frame's boxes instead.
        """
        detect = detect or (lambda frame: self.player.detections.publish(boxes(frame)))
        answers = []
        for index, frame in enumerate(frames):
            if vehicle:
                odometry = (Motion(frame.stamp, frame.speed, frame.yaw_rate),)
                event = Frame(
                    index, frame.stamp, 0, 0, frame.image.view, camera=frame.camera, odometry=odometry
                )
                self.player.vehicle.publish(event, header(frame))
            self.step(frame)
            if index > late:
                answers.append(self.answer(frame))
            if index >= late and (index - late) % every == 0:
                detect(frames[index - late])
        return answers

    def report(self, condition: Callable[[Report], object] = lambda report: True) -> Report:
        """The first from now on that meets the condition."""
        self.reports.clear()
        self.wait(lambda: any(map(condition, self.reports)))
        return next(filter(condition, self.reports))

    def counted(self, **counts: float) -> Report:
        return self.report(lambda report: all(report.figures.get(key) == n for key, n in counts.items()))

    def told(self, words: str) -> Report:
        return self.report(lambda report: words in report.message)

    def call(self, kind: Any, name: str, **fields: Any) -> Any:
        """One of the node's services."""
        client = self._client(kind, name)
        self.wait(client.service_is_ready)
        future = client.call_async(kind.Request(**fields))
        self.wait(future.done)
        return future.result()

    def _client(self, kind: Any, name: str) -> Any:
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, f"pst_tracker/{name}")
        return self._clients[name]

    def _take_report(self, message: Any) -> None:
        for status in message.status:
            if status.name == f"{self.node.get_namespace()}/pst_tracker: tracking".lstrip("/"):
                figures = {item.key: float(item.value) for item in status.values}
                self.reports.append(Report(status.level, status.message, figures))


def _keep(messages: dict[int, Any], message: Any) -> None:
    messages[stamp_nanoseconds(message.header.stamp)] = message
