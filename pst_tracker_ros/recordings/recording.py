"""One reader for every kind of recording."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..config import Config
from ..errors import InputError
from ..limits import MAX_RATE, MIN_RATE
from ..messages.vehicle import is_rectified
from ..objects import Box, Detection
from .calibration import read_calibration_file
from .described import Described
from .detections import DetectionFile
from .events import Boxes, Event, Footage, Frame, Problems
from .folders import PictureFolder
from .formats import box_files, own_boxes
from .labels import Labels
from .layouts import Layout, find_recordings, identify, recording_name
from .vehicle import VehicleFiles

if TYPE_CHECKING:
    from .bags.reader import Bag


class Recording:
    """A bag, a video, a folder of pictures or a data set's sequence. It holds no file open.

    Boxes come from `detections` (a file, a YOLO folder, or a folder with either under each recording's
    name), from `detection_topic` and from `boxes`, which are pinned on the first frame. With none of those
    they are the recording's own. Detections that score under `min_score` are dropped. `detections_from` and
    `labels_from` are those files' numbers for the first frame, where it is not their format's own.

    Each frame has the camera and the odometry that the recording knows of. `camera` is a calibration file to
    use instead of its own, and `config` says how to read both.
    """

    def __init__(
        self,
        path: Path | str,
        *,
        image_topic: str | None = None,
        detection_topic: str | None = None,
        truth_topic: str | None = None,
        detections: Path | None = None,
        boxes: Sequence[Box] = (),
        min_score: float = 0.0,
        rate: float | None = None,
        camera: Path | None = None,
        odometry_topic: str | None = None,
        config: Config | None = None,
        detections_from: int | None = None,
        labels_from: int | None = None,
    ) -> None:
        check_min_score(min_score)
        self._min_score = min_score
        self.path = _only_recording(Path(path))
        self.name = recording_name(self.path)
        self._found = identify(self.path)
        self.layout = self._found.kind
        self.label_file = next(iter(self._found.label_files), None)
        self.problems = Problems()
        self.warnings = self.problems.messages
        if detections and detection_topic:
            raise InputError("give --detections or --detection-topic, not both")
        self._boxes, self._detections = list(boxes), detections and own_boxes(detections, self.name)
        self._detections_from, self._labels_from = detections_from, labels_from
        self._detection_topic, self._truth_topic = detection_topic, None
        self._uses_own_boxes = not (boxes or detections or detection_topic)
        config, self._camera_file = config or Config(), camera
        self._scales_boxes = bool(config.detector_width)
        rectified = is_rectified(config, image_topic or "")
        calibration = read_calibration_file(camera, rectified=rectified) if camera else None
        self._bag: Bag | None = None
        self._vehicle: VehicleFiles | None = None
        self._footage: Footage
        if self.layout == "bag":
            from .bags import reader  # rosbags takes a while to import

            if rate is not None:
                raise InputError(f"{self.path} is a bag, whose frames have their own stamps; leave out --fps")
            self._footage = self._bag = reader.Bag(
                self.path, image_topic, self.problems, config, calibration, odometry_topic
            )
            self._truth_topic = truth_topic and self._bag.truth_topic(truth_topic)
        elif topic := image_topic or detection_topic or truth_topic or odometry_topic:
            raise InputError(f"{self.path} is not a bag, so it has no topic {topic}")
        else:
            self._footage = _open_footage(self._found, rate, self.problems)
            self._vehicle = VehicleFiles(self._found, self._footage, calibration, config, self.problems)
        self._described = Described(self.path, self.name, self._footage, self.problems)
        self.length = self._footage.length
        """The number of frames that the recording claims, if it does."""
        self.benchmark = self._found.benchmark
        self.is_rate_assumed = isinstance(self._footage, PictureFolder) and bool(self._footage.assumed_rate)
        if self.is_rate_assumed and self.layout != "otb":  # OTB's own figures need no time
            self.warn_of_rate()

    def warn_of_rate(self) -> None:
        if self.is_rate_assumed:
            text = f"{self.path} has no frame rate, so {self.rate:g} Hz is assumed"
            advice = "Speeds and times to collision rest on that guess, and none is drawn; give --fps"
            self.problems.once("assumed_rate", f"{text}. {advice}")

    @property
    def rate(self) -> float:
        return self._footage.rate

    @property
    def files(self) -> list[Path]:
        """Every file that belongs to the input, and so must never be written."""
        described = [self.path / name for name in ("metadata.yaml", "seqinfo.ini")]
        texts = [*self._found.texts, *filter(None, (self._detections, self._camera_file)), *described]
        return [*self._footage.files, *(file for path in texts if path.exists() for file in box_files(path))]

    @property
    def has_boxes(self) -> bool:
        return self.has_detector or self.has_targets

    @property
    def has_detector(self) -> bool:
        return bool(self.detector_source)

    @property
    def detector_source(self) -> str:
        """The file or the topic, if there is one."""
        return str(self._detection_path or self._box_topics[0] or "")

    @property
    def has_targets(self) -> bool:
        return bool(self._first_boxes or self._box_topics[1])

    def frames(self) -> Iterator[Frame]:
        frames = self._footage.frames()
        return self._vehicle.beside(frames) if self._vehicle else frames

    def events(self) -> Iterator[Event]:
        """Frames and boxes in the order in which they arrived."""
        events = self._bag.events(*self._box_topics) if self._bag else self.frames()
        if self._detection_file:
            events = self._detection_file.beside(events)
        if self._min_score:
            events = _without_weak(events, self._min_score)
        return _with_targets(events, self._first_boxes)

    def __iter__(self) -> Iterator[Event]:
        return self.events()

    def labels(self, path: Path | None = None) -> Labels:
        """The ground truth: of this file or folder, else of the truth topic, else the data set's own."""
        if path is None and self._bag and self._truth_topic:
            return self._bag.labels(self._truth_topic)
        files = [own_boxes(path, self.name)] if path else self._found.label_files
        if not files:
            raise InputError(
                f"{self.path} has no labels of its own; give a label file or a ground-truth topic"
            )
        parts = [self._described.labels(file, self._labels_from) for file in files]
        if len(parts) == 1:
            return parts[0]
        return Labels("otb", [row._replace(id=n) for n, part in enumerate(parts, 1) for row in part.rows])

    @cached_property
    def _first_boxes(self) -> list[Box]:
        if self._uses_own_boxes and self.layout == "otb":
            return [row.box for row in self.labels().rows if row.frame == 0]
        return self._boxes

    @cached_property
    def _box_topics(self) -> tuple[str | None, str | None]:
        """Of detections, and of targets."""
        if not self._bag or not (self._uses_own_boxes or self._detection_topic):
            return None, None
        detections = self._bag.detection_topic(self._detection_topic, self._truth_topic)
        targets = self._bag.targets_topic(besides=self._truth_topic)
        return detections, None if targets == detections else targets

    @cached_property
    def _detection_path(self) -> Path | None:
        own = self._found.detection_files if self._uses_own_boxes else ()
        if len(own) > 1:
            choices = ", ".join(map(str, own))
            raise InputError(f"{self.path} has several detectors; choose one with --detections: {choices}")
        return self._detections or next(iter(own), None)

    @cached_property
    def _detection_file(self) -> DetectionFile | None:
        if (path := self._detection_path) is None:
            return None
        if path.is_dir() and self._scales_boxes:
            raise InputError(
                f"{path} has fractions of the picture, so set detector_width and detector_height to 0"
            )
        return self._described.detections(
            path, self._detections_from, "pedestrian" if self.layout == "mot" else ""
        )


open_recording = Recording


def check_min_score(min_score: float) -> None:
    if not 0 <= min_score <= 1:
        raise InputError(f"--min-score must be from 0 to 1, not {min_score:g}")


def _only_recording(path: Path) -> Path:
    first, *others = find_recordings(path)
    if others:
        names = ", ".join(map(str, [first, *others][:8]))
        raise InputError(f"{path} holds {len(others) + 1} recordings; choose one, such as {names}")
    return first


def _open_footage(found: Layout, rate: float | None, problems: Problems) -> Footage:
    rate = found.rate if rate is None else rate
    if rate is not None and not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(
            f"the frame rate of {found.footage} must be from {MIN_RATE} to {MAX_RATE}, not {rate:g}"
        )
    if found.footage.is_dir():
        return PictureFolder(found.footage, rate, problems)
    from .video.reader import VideoFile

    return VideoFile(found.footage, rate, problems)


def _without_weak(events: Iterable[Event], min_score: float) -> Iterator[Event]:
    for event in events:
        if isinstance(event, Boxes) and not event.pinned:
            yield replace(event, detections=[box for box in event.detections if box.score >= min_score])
        else:
            yield event


def _with_targets(events: Iterable[Event], boxes: list[Box]) -> Iterator[Event]:
    for event in events:
        yield event
        if boxes and isinstance(event, Frame):
            yield Boxes(
                [Detection(box) for box in boxes], event.stamp, event.arrival, event.stamp_ns, pinned=True
            )
            boxes = []
