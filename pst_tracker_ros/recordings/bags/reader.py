"""A bag as frames, boxes and ground truth."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice, pairwise
from pathlib import Path
from statistics import median
from typing import Any

from ...config import Config
from ...errors import InputError
from ...geometry.boxes import Array
from ...messages.calibration import Calibration
from ...messages.common import stamp_nanoseconds
from ...messages.detectors import DETECTIONS, DETECTORS, detections_stamp, read_detections
from ...messages.encodings import decode_compressed, decode_image
from ...messages.scaling import Scaler
from ...objects import Detection
from ..events import Boxes, Event, Frame, Problems
from ..labels import Label, Labels
from ..video import DEFAULT_RATE
from .clock import BagClock
from .definitions import COMPRESSED_IMAGE, IMAGE, Topic, check_readable, deserialize
from .storage import Storage, inflated
from .topics import choose_topic
from .vehicle import BagVehicle, vehicle_topics


class Bag:
    def __init__(
        self,
        path: Path,
        image_topic: str | None,
        problems: Problems,
        config: Config,
        calibration: Calibration | None,
        odometry_topic: str | None,
    ) -> None:
        self._path, self._problems = path, problems
        self._silence_counts = config.detector_silent_when_empty
        self._storage = Storage(path, problems)
        self.files = self._storage.files
        counts = self._storage.counts
        topic = choose_topic(path, counts, (IMAGE, COMPRESSED_IMAGE), image_topic, "--image-topic")
        if topic is None:
            listed = ", ".join(f"{name} ({kind})" for (name, kind), count in sorted(counts.items()) if count)
            cause = f"no image topic; it has {listed}" if listed else "no messages that can be read"
            raise InputError(f"{path} has {cause}")
        self.image_topic = topic
        self._new_vehicle = partial(BagVehicle, config, topic, calibration, problems)
        self._vehicle_topics = vehicle_topics(
            path, counts, None if calibration else topic, odometry_topic, problems
        )
        self.length = sum(count for (name, _), count in counts.items() if name == topic)

    def detection_topic(self, wanted: str | None, besides: str | None) -> str | None:
        """The standard type goes first, since another beside it is usually its source."""
        choose = partial(
            choose_topic, self._path, self._storage.counts, option="--detection-topic", besides=besides
        )
        return (None if wanted else choose((DETECTIONS,), None)) or choose(tuple(DETECTORS), wanted)

    def truth_topic(self, wanted: str) -> str | None:
        return choose_topic(self._path, self._storage.counts, (DETECTIONS,), wanted, "--truth-topic")

    def targets_topic(self, besides: str | None) -> str | None:
        """The node's `targets` input, if the bag has exactly one."""
        counts = self._storage.counts
        names = [name for name, kind in +counts if kind == DETECTIONS and name.endswith("/targets")]
        return names[0] if len(names) == 1 and names[0] != besides else None

    @cached_property
    def rate(self) -> float:
        stamps = [frame.stamp for frame in islice(self.frames(), 16)]
        steps = [after - before for before, after in pairwise(stamps) if after > before]
        return 1 / median(steps) if steps else DEFAULT_RATE

    def frames(self) -> Iterator[Frame]:
        return (event for event in self.events() if isinstance(event, Frame))

    def events(self, detection_topic: str | None = None, targets_topic: str | None = None) -> Iterator[Event]:
        clock, scaler, vehicle, index = BagClock(), Scaler(), self._new_vehicle(), 0
        names = [name for name in (self.image_topic, detection_topic, targets_topic) if name]
        for topic, logged, data in self._storage.messages([*names, *self._vehicle_topics]):
            if topic.name not in names:
                try:
                    vehicle.take(topic, data)
                except InputError as error:
                    self._problems.once("bad_message", f"left out messages on {topic.name}: {error}")
                continue
            arrival = clock.arrive(logged)
            if topic.name == self.image_topic:
                frame = self._frame(topic, data, index, clock, scaler, arrival)
                odometry = vehicle.odometry(clock, frame.stamp_ns)
                yield replace(frame, camera=vehicle.camera(frame.frame_id), odometry=odometry)
                index += 1
                continue
            check_readable(topic)
            try:
                message = deserialize(topic, inflated(topic, data))
                detections = read_detections(message, topic.type)
            except InputError as error:
                self._problems.once(
                    "bad_message", f"left out a message on {topic.name} at {arrival:.3f} s: {error}"
                )
                if self._silence_counts and topic.name == detection_topic:
                    # No silence, so a box that the tracker refuses stands in for it.
                    stamp = clock.boxes_stamp(0, topic.name)
                    yield Boxes([Detection((math.nan,) * 4)], clock.seconds(stamp), arrival, stamp)
                continue
            stamp = clock.boxes_stamp(_own_stamp(message, topic.type), topic.name)
            yield Boxes(detections, clock.seconds(stamp), arrival, stamp, pinned=topic.name == targets_topic)

    def _frame(
        self, topic: Topic, data: bytes, index: int, clock: BagClock, scaler: Scaler, arrival: float
    ) -> Frame:
        try:
            message = deserialize(topic, inflated(topic, data))
        except InputError as error:
            own_stamp, frame_id, load = 0, "", partial(_fail, str(error))
        else:
            decode = decode_compressed if topic.type == COMPRESSED_IMAGE else decode_image
            own_stamp, frame_id = stamp_nanoseconds(message.header.stamp), message.header.frame_id
            load = partial(decode, message)
        stamp = clock.frame_stamp(own_stamp)
        return Frame(index, clock.seconds(stamp), arrival, stamp, scaler.loader(load), frame_id, clock.logged)

    def labels(self, truth_topic: str) -> Labels:
        """Each message goes to the frame nearest its stamp, if that is within half a frame."""
        frames = sorted((frame.stamp_ns, frame.index) for frame in self.frames())
        by_frame: dict[int, tuple[int, Any]] = {}
        for topic, _, data in self._storage.messages([truth_topic]):
            message = deserialize(topic, inflated(topic, data))
            stamp = _own_stamp(message, topic.type)
            place = bisect_left(frames, (stamp, 0))
            near = [(abs(taken - stamp), index) for taken, index in frames[max(place - 1, 0) : place + 1]]
            distance, index = min(near, default=(0, -1))
            if near and distance < by_frame.get(index, (0.5e9 / self.rate,))[0]:
                by_frame[index] = distance, list(zip(_ids(message), read_detections(message), strict=True))
        if not by_frame:
            raise InputError(f"{self._path}: no stamp on {truth_topic} matches a frame of {self.image_topic}")
        numbers: dict[str, int] = {}
        rows = []
        for index, (_, objects) in sorted(by_frame.items()):
            if len({name for name, _ in objects}) < len(objects):
                raise InputError(
                    f"{self._path}: the boxes on {truth_topic} need distinct ids; see frame {index}"
                )
            for name, found in objects:
                rows.append(Label(index, numbers.setdefault(name, len(numbers) + 1), found.box, found.label))
        return Labels("topic", rows, frozenset(by_frame))


def _own_stamp(message: Any, kind: str) -> int:
    stamp = detections_stamp(message, kind)
    return 0 if stamp is None else stamp_nanoseconds(stamp)


def _ids(message: Any) -> list[str]:
    return [getattr(found, "id", getattr(found, "tracking_id", "")) for found in message.detections]


def _fail(cause: str) -> Array:
    raise InputError(cause)
