"""A camera, a detector and a consumer round a real node. They wait on conditions, never on sleeps."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from statistics import fmean
from types import SimpleNamespace

import cv2
import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.srv import ChangeState, GetState
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection3DArray

from pst_tracker_ros.messages.common import stamp_nanoseconds
from pst_tracker_ros.messages.detections import detections_message
from pst_tracker_ros.recordings.events import Frame, Motion
from pst_tracker_ros.rendering import render_drive
from pst_tracker_ros.ros.demo import match_truth
from pst_tracker_ros.ros.listener import Listener
from pst_tracker_ros.ros.messages import header_message, image_message, make
from pst_tracker_ros.ros.player import Player

TIMEOUT = 90  # reached only by a failure
SIZE = (620, 188)
BEST_EFFORT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)


@cache
def drive(scene="closing", duration=2.0, size=SIZE, rate=15):
    return tuple(
        replace(frame, stamp=100 + frame.stamp)
        for frame in render_drive(scene, size=size, rate=rate, duration=duration)
    )


def nanoseconds(frame):
    return round(frame.stamp * 10**9)


def header(frame):
    return header_message(nanoseconds(frame), "front_optical")


def boxes(frame, detections=None):
    return detections_message(make, header(frame), frame.detections() if detections is None else detections)


def score(frames, answers):
    """The mean overlap with the truth, and the ids that each vehicle was given."""
    overlaps, ids = [], defaultdict(set)
    for frame, tracks in zip(frames, answers, strict=True):
        for vehicle, (identity, share) in match_truth(frame, tracks).items():
            overlaps.append(share)
            ids[vehicle] |= {identity} - {None}
    return fmean(overlaps), dict(ids)


def write_recording(frames, folder):
    """A folder of pictures, and a MOTChallenge file of their true boxes."""
    folder.mkdir()
    rows = []
    for number, frame in enumerate(frames, 1):
        cv2.imwrite(str(folder / f"{number}.png"), frame.image)
        rows += [
            f"{number},-1,{x + 1},{y + 1},{w},{h},1\n" for x, y, w, h in (d.box for d in frame.detections())
        ]
    detections = folder.with_suffix(".txt")
    detections.write_text("".join(rows))
    return folder, detections


class Rig:
    def __init__(self, namespace, transport="raw", qos=10, image="image", watch=True):
        self.node = Node("rig", namespace=namespace, cli_args=["--ros-args", "-r", f"image:={image}"])
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.tracker, self.transport = None, transport
        self.player = Player(self.node, self.executor, transport, clock=False, qos=qos)
        self.listener = Listener(self.node)
        self.pictures, self.statuses, self._clients = {}, [], {}
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._take_status, 10)
        self.placed = {}
        self.node.create_subscription(Detection3DArray, "objects", self._take_objects, 100)
        if watch:
            self.watch()
        for kind, name in [(ChangeState, "change_state"), (GetState, "get_state"), (Trigger, "reset")]:
            self._client(kind, name)

    def close(self):
        self.executor.shutdown()
        self.node.destroy_node()
        if self.tracker is not None:
            self.tracker.destroy_node()

    def watch(self):
        def take(message):
            self.pictures[stamp_nanoseconds(message.header.stamp)] = message

        self.node.create_subscription(Image, "debug_image", take, 10)

    def wait(self, condition):
        assert self.player.spin_until(condition, TIMEOUT), f"timed out; last status: {self.statuses[-1:]}"

    def connect(self):
        """Repeats an empty road until every topic has carried it. Discovery across processes takes time."""
        self.wait(self.player.heard)
        for answers in (self.pictures, self.listener.arrays, self.listener.clouds):
            answers.clear()
        noise = np.random.default_rng(0)
        for attempt in range(TIMEOUT * 4):
            frame = replace(
                drive()[0], stamp=1 + attempt / 30, image=noise.integers(0, 255, (48, 64, 3), np.uint8)
            )
            self.send(frame)
            self.player.detections.publish(boxes(frame, []))
            if self.player.spin_until(
                lambda: self.pictures and self.listener.arrays and self.listener.clouds, 0.25
            ):
                assert self.call(Trigger, "reset").success
                return self
        raise AssertionError(f"the node never answered: {self.statuses[-1:]}")

    def send(self, frame):
        self.player.images.publish(image_message(header(frame), frame.image, self.transport))

    def step(self, frame, message=None):
        """One frame, in lock step. `debug_image` acknowledges it, since `tracks` rightly may not."""
        stamp = nanoseconds(frame)
        for answers in (self.pictures, self.listener.arrays, self.listener.clouds):
            answers.pop(stamp, None)
        if message is None:
            self.send(frame)
        else:
            self.player.images.publish(message)
        self.wait(lambda: stamp in self.pictures)

    def answer(self, frame):
        self.wait(lambda: self.listener.answered(nanoseconds(frame)))
        return self.listener.tracks(nanoseconds(frame))

    def objects(self, frame):
        self.wait(lambda: nanoseconds(frame) in self.placed)
        return self.placed[nanoseconds(frame)]

    def follow(self, frames, every=5, late=2, vehicle=False):
        """The tracks of each frame from the first that can have any, with a slow and late detector."""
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
                self.player.detections.publish(boxes(frames[index - late]))
        return answers

    def status(self, condition=lambda status: True):
        """The first report from now on that meets the condition, with its values as numbers in a dict."""
        self.statuses.clear()
        self.wait(lambda: any(map(condition, self.statuses)))
        return next(filter(condition, self.statuses))

    def counted(self, **counts):
        return self.status(lambda status: all(status.figures.get(key) == n for key, n in counts.items()))

    def told(self, words):
        return self.status(lambda status: words in status.message)

    def call(self, kind, name, **fields):
        client = self._client(kind, name)
        self.wait(client.service_is_ready)
        future = client.call_async(kind.Request(**fields))
        self.wait(future.done)
        return future.result()

    def _client(self, kind, name):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, f"pst_tracker/{name}")
        return self._clients[name]

    def _take_objects(self, message):
        self.placed[stamp_nanoseconds(message.header.stamp)] = message

    def _take_status(self, message):
        for status in message.status:
            if status.name == f"{self.node.get_namespace()[1:]}/pst_tracker: tracking":
                figures = {item.key: float(item.value) for item in status.values}
                self.statuses.append(
                    SimpleNamespace(level=status.level, message=status.message, figures=figures)
                )
