"""Messages in, one call to the Tracker, messages out. Exists while the node is active."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from rclpy.qos import ReliabilityPolicy

from ..errors import InputError
from ..geometry.boxes import Array
from ..messages.common import stamp_seconds
from ..messages.detectors import DETECTIONS, DETECTORS, detections_stamp, read_detections
from ..messages.encodings import decode_compressed, decode_image
from ..messages.scaling import Scaler
from ..messages.status import status_causes
from ..objects import Problem
from ..tracking.tracker import Tracker
from .health import Health
from .messages import image_topic
from .outputs import Outputs
from .parameters import Parameters
from .subscription import Subscription
from .vehicle import VehicleInputs

_OVERTAKEN = Problem("behind", "a newer frame came before this one could be tracked")


class _Frame(NamedTuple):
    message: Any
    stamp: float
    load: Callable[[], Array]


class _Outcome(NamedTuple):
    verdict: str
    causes: Sequence[Problem] = ()
    show: Callable[[], bool] | None = None
    """Publishes the picture, which can wait until the status is out."""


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
            kinds: list[str], topic: str, take: Callable[[Any], None], alone: ReliabilityPolicy
        ) -> Subscription:
            return Subscription(node, kinds, topic, partial(self._wake, take), parameters, alone)

        # Until a publisher shows: any camera suits best effort, but boxes sent only once must not be lost.
        kind, topic = image_topic(node, tracker.config.transport)
        self.images = subscribe([kind], topic, self._take_image, ReliabilityPolicy.BEST_EFFORT)
        self.detections = subscribe(
            list(DETECTORS), "detections", self._take_detections, ReliabilityPolicy.RELIABLE
        )
        self.targets = subscribe([DETECTIONS], "targets", self._take_targets, ReliabilityPolicy.RELIABLE)
        self.vehicle = VehicleInputs(
            node, tracker, self.images.topic, parameters, health.losses, self._costing_only
        )
        self.subscriptions = (
            self.images,
            self.detections,
            self.targets,
            self.vehicle.info,
            self.vehicle.odometry,
        )
        self.follow_publishers()

    def follow_publishers(self) -> None:
        for subscription in self.subscriptions:
            subscription.follow_publishers()
        self.tracker.set_detector_connected(self.detections.connected)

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
        if self._newest is None:
            return
        frame, self._newest, outcome = self._newest, None, _Outcome("blind")
        with self._costing_only("frames_malformed", self.images.topic):
            outcome = self._track(frame)
        causes = [*outcome.causes, *self.health.take_news()]
        self._outputs.judge(frame.message.header, outcome.verdict, causes)
        with self._costing_only("frames_malformed", self.images.topic):
            if outcome.show and outcome.show():
                self.health.count("frames_drawn")

    def _take_waiting_images(self) -> None:
        for message in self.images.waiting():
            self._take_image(message)

    def _take_image(self, message: Any) -> None:
        stamp = stamp_seconds(message.header.stamp)
        self.health.frame(stamp)
        if not stamp:
            text = f"an image on {self.images.topic} has no stamp; the time of its arrival stands in"
            self.health.problem(Problem("frames_unstamped", text))
            stamp = self._now()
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
            self._outputs.judge(message.header, "skipped", [_OVERTAKEN])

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
                stamp = detections_stamp(message, subscription.kind)
                add(
                    read_detections(message, subscription.kind),
                    None if stamp is None else stamp_seconds(stamp),
                )
            except Exception as error:
                self.tracker.refuse_detections(f"a message on {subscription.topic} was dropped: {error}")
                raise

    def _track(self, frame: _Frame) -> _Outcome:
        header, stamp, tracker = frame.message.header, frame.stamp, self.tracker
        image, stale = frame.load(), tracker.counts["stale_frame"]
        self.vehicle.catch_up(header.frame_id)
        tracks = tracker.update(image, stamp)
        if tracker.counts["stale_frame"] > stale:  # the boxes are those of a later frame
            return _Outcome("skipped")
        if blindness := tracker.blindness:  # an empty array would say that the road is clear
            self.health.count("frames_blind")
        else:
            self._outputs.publish(header, tracks, tracker)
        self.health.count("frames_tracked")
        self.health.timing("processing", time.monotonic() - self._woken)
        self.health.timing("latency", self._now() - stamp)
        causes = [*status_causes(tracker), *self.vehicle.faults]
        number = self.health.counts["frames_received"] - 1
        show = partial(self._outputs.show, header, image, tracks, tracker, number)
        return _Outcome("blind" if blindness else "complete", causes, show)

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
