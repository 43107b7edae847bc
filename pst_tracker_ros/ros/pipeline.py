"""Messages in, one call to the Tracker, messages out. Exists while the node is active."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from rclpy.qos import ReliabilityPolicy
from vision_msgs.msg import Detection2DArray

from ..errors import InputError
from ..geometry.boxes import Array
from ..messages.common import stamp_seconds
from ..messages.detections import detections_stamp, read_detections
from ..messages.encodings import decode_compressed, decode_image
from ..messages.scaling import Scaler
from ..objects import Problem
from ..tracking.tracker import Tracker
from .health import Health
from .messages import image_topic
from .outputs import Outputs
from .parameters import Parameters
from .subscription import Subscription
from .vehicle import VehicleInputs


class _Frame(NamedTuple):
    message: Any
    stamp: float
    load: Callable[[], Array]


class Pipeline:
    def __init__(
        self, node: Any, tracker: Tracker, outputs: Outputs, health: Health, parameters: Parameters
    ) -> None:
        self.tracker, self.health = tracker, health
        self._clock, self._outputs = node.get_clock(), outputs
        self._newest: _Frame | None = None
        """The frame that waits to be tracked."""
        self._decode = decode_image if tracker.config.transport == "raw" else decode_compressed
        self._scaler = Scaler()
        self._last_stamp = self._woken = 0.0

        def subscribe(
            kind: Any, topic: str, take: Callable[[Any], None], alone: ReliabilityPolicy
        ) -> Subscription:
            return Subscription(node, kind, topic, partial(self._wake, take), parameters, alone)

        # Until a publisher shows: any camera suits best effort, but boxes sent only once must not be lost.
        kind, topic = image_topic(node, tracker.config.transport)
        self.images = subscribe(kind, topic, self._take_image, ReliabilityPolicy.BEST_EFFORT)
        self.detections = subscribe(
            Detection2DArray, "detections", self._take_detections, ReliabilityPolicy.RELIABLE
        )
        self.targets = subscribe(Detection2DArray, "targets", self._take_targets, ReliabilityPolicy.RELIABLE)
        self.vehicle = VehicleInputs(node, tracker, self.images.topic, parameters, self._costing_only)
        self.subscriptions = (
            self.images,
            self.detections,
            self.targets,
            self.vehicle.info,
            self.vehicle.odometry,
        )

    def close(self) -> None:
        for source in (*self.subscriptions, self.vehicle):
            source.close()
        self.tracker.reset()

    def _wake(self, take: Callable[[Any], None], message: Any) -> None:
        """Empties every queue and tracks the newest frame alone, so that delay cannot build up."""
        self._woken = time.monotonic()
        take(message)
        for queued in self.targets.waiting():
            self._take_targets(queued)
        for queued in self.detections.waiting():
            self._take_detections(queued)
        self._take_waiting_images()  # those that came while the boxes were being learned
        self._track_newest()

    def _track_newest(self) -> None:
        if self._newest is not None:
            frame, self._newest = self._newest, None
            with self._costing_only("frames_malformed", self.images.topic):
                self._track(frame)

    def _take_waiting_images(self) -> None:
        for message in self.images.waiting():
            self._take_image(message)

    def _take_image(self, message: Any) -> None:
        stamp = stamp_seconds(message.header.stamp)
        if not stamp:
            text = f"an image on {self.images.topic} has no stamp; the time of its arrival stands in"
            self.health.problem(Problem("frames_unstamped", text))
            stamp = self._now()
        self.health.frame(stamp)
        frame = _Frame(message, stamp, self._scaler.loader(partial(self._decode, message)))
        going_back, self._last_stamp = stamp < self._last_stamp, stamp
        if going_back:
            # The tracker must learn of a loop at once, or it would drop the new pass's boxes with the old.
            self._track_newest()
            self._newest = frame
            self._track_newest()
        else:
            self._skip_newest()
            self._newest = frame

    def _skip_newest(self) -> None:
        if self._newest is not None:
            message, stamp, load = self._newest
            self.health.count("frames_skipped")
            with self._costing_only("frames_malformed", self.images.topic):
                self.tracker.skip(load, stamp, len(message.data))

    def _take_detections(self, message: Any) -> None:
        self.health.count("detections_received")
        self._take_boxes(message, self.detections, self.tracker.add_detections)

    def _take_targets(self, message: Any) -> None:
        self.health.count("targets_received")
        self._take_boxes(message, self.targets, self.tracker.add_targets)

    def _take_boxes(self, message: Any, subscription: Subscription, add: Callable[..., None]) -> None:
        self._take_waiting_images()  # one of them may be the boxes' own
        with self._costing_only("detections_malformed", subscription.topic):
            try:
                stamp = detections_stamp(message)
                add(read_detections(message), None if stamp is None else stamp_seconds(stamp))
            except Exception as error:
                self.tracker.refuse_detections(f"a message on {subscription.topic} was dropped: {error}")
                raise

    def _track(self, frame: _Frame) -> None:
        header, stamp = frame.message.header, frame.stamp
        image, stale = frame.load(), self.tracker.counts["stale_frame"]
        self.vehicle.catch_up(header.frame_id)
        tracks = self.tracker.update(image, stamp)
        if self.tracker.counts["stale_frame"] > stale:  # the boxes are those of a later frame
            return
        if self.tracker.blindness:  # an empty array would say that the road is clear
            self.health.count("frames_blind")
        else:
            self._outputs.publish(header, tracks, self.tracker)
        self.health.count("frames_tracked")
        self.health.timing("processing", time.monotonic() - self._woken)
        self.health.timing("latency", self._now() - stamp)
        if self._outputs.show(header, image, tracks, self.tracker, self.health.counts["frames_received"] - 1):
            self.health.count("frames_drawn")

    def _now(self) -> float:
        return self._clock.now().nanoseconds / 10**9

    @contextmanager
    def _costing_only(self, kind: str, topic: str) -> Iterator[None]:
        """Whatever goes wrong with one message, the node lives on."""
        try:
            yield
        except InputError as error:
            self.health.problem(Problem(kind, f"dropped a message on {topic}: {error}"))
        except Exception as error:
            self.health.problem(Problem("internal_error", f"a message on {topic} raised {error!r}"))
