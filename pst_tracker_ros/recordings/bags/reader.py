"""A bag as frames, boxes and ground truth."""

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
from ...messages.calibration import Calibration
from ...messages.common import stamp_nanoseconds
from ...messages.detectors import DETECTIONS, DETECTORS, detections_stamp, read_detections
from ...messages.scaling import Scaler
from ...objects import Detection
from ..events import ASSUMED_RATE, Boxes, Event, Frame, Problems
from ..labels import Label, Labels
from .clock import BagClock
from .definitions import COMPRESSED_IMAGE, IMAGE, VIDEO, Topic, check_readable, deserialize
from .pictures import Shot, with_shots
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
        self._storage = Storage(path, problems)
        self.files = self._storage.files
        counts = self._storage.counts
        topic = self._choose((IMAGE, COMPRESSED_IMAGE), VIDEO, image_topic, "--image-topic")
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
        return self._choose((DETECTIONS,), tuple(DETECTORS), wanted, "--detection-topic", besides)

    def _choose(
        self,
        usual: tuple[str, ...],
        others: tuple[str, ...],
        wanted: str | None,
        option: str,
        besides: str | None = None,
    ) -> str | None:
        """The usual types go first, since another beside them is mostly the same in another form."""
        choose = partial(choose_topic, self._path, self._storage.counts, option=option, besides=besides)
        return (None if wanted else choose(usual, None)) or choose((*usual, *others), wanted)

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
        return 1 / median(steps) if steps else ASSUMED_RATE

    def frames(self) -> Iterator[Frame]:
        return (event for event in self.events() if isinstance(event, Frame))

    def events(self, detection_topic: str | None = None, targets_topic: str | None = None) -> Iterator[Event]:
        clock, scaler, vehicle, index = BagClock(), Scaler(), self._new_vehicle(), 0
        names = [name for name in (self.image_topic, detection_topic, targets_topic) if name]
        messages = self._storage.messages([*names, *self._vehicle_topics])
        for topic, logged, content in with_shots(messages, self.image_topic):
            if isinstance(content, Shot):
                arrival, stamp = clock.arrive(logged), clock.frame_stamp(content.stamp)
                frame = Frame(
                    index,
                    clock.seconds(stamp),
                    arrival,
                    stamp,
                    scaler.loader(content.load),
                    content.frame_id,
                    logged,
                )
                odometry = vehicle.odometry(clock, stamp)
                yield replace(frame, camera=vehicle.camera(frame.frame_id), odometry=odometry)
                index += 1
            elif topic.name in names:
                yield self._boxes(
                    topic, content, clock, clock.arrive(logged), pinned=topic.name == targets_topic
                )
            else:
                try:
                    vehicle.take(topic, content)
                except InputError as error:
                    self._problems.once("bad_message", f"left out messages on {topic.name}: {error}")

    def _boxes(self, topic: Topic, data: bytes, clock: BagClock, arrival: float, *, pinned: bool) -> Boxes:
        check_readable(topic)
        detections: list[Detection] = []
        own_stamp, refusal = 0, None
        try:
            message = deserialize(topic, inflated(topic, data))
            detections, own_stamp = read_detections(message, topic.type), _own_stamp(message, topic.type)
        except InputError as error:
            refusal = f"left out a message on {topic.name} at {arrival:.3f} s: {error}"
            self._problems.once("bad_message", refusal)
        stamp = clock.boxes_stamp(own_stamp, topic.name)
        if lead := clock.foreign_lead(stamp, topic.name):
            side = "ahead of" if lead > 0 else "behind"
            text = f"the stamps on {topic.name} are {abs(lead):.0f} s {side} those on {self.image_topic}"
            advice = "The detector must copy each image's stamp, and not read a clock of its own"
            self._problems.once("other_clock", f"{text}, so its boxes find no frame. {advice}")
        return Boxes(detections, clock.seconds(stamp), arrival, stamp, pinned, refusal)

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
