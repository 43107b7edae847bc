"""One reader for every kind of recording."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..config import Config
from ..errors import InputError
from ..messages.vehicle import is_rectified
from ..objects import Box, Detection
from .calibration import read_calibration_file
from .detections import DetectionFile
from .events import Boxes, Event, Frame, Problems
from .folders import PictureFolder
from .labels import Format, Label, Labels, read_labels
from .layouts import Layout, find_recordings, identify, recording_name
from .tables import row_error
from .vehicle import VehicleFiles
from .video import DEFAULT_RATE, VideoFile

if TYPE_CHECKING:
    from .bags.reader import Bag

MIN_RATE, MAX_RATE = 0.01, 10_000


class Recording:
    """A bag, a video, a folder of pictures or a data set's sequence. It holds no file open.

    Boxes come from `detections` (a file, or a folder with NAME.txt), from `detection_topic` and from
    `boxes`, which are pinned on the first frame. With none of those they are the recording's own.
    Detections that score under `min_score` are dropped.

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
        self._boxes, self._detections = list(boxes), detections and self._own_file(detections)
        self._detection_topic, self._truth_topic = detection_topic, None
        self._uses_own_boxes = not (boxes or detections or detection_topic)
        config, self._camera_file = config or Config(), camera
        rectified = is_rectified(config, image_topic or "")
        calibration = read_calibration_file(camera, rectified=rectified) if camera else None
        self._bag: Bag | None = None
        self._vehicle: VehicleFiles | None = None
        self._footage: Bag | VideoFile | PictureFolder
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
        self.length = self._footage.length
        """The number of frames that the recording claims, if it does."""

    @property
    def rate(self) -> float:
        return self._footage.rate

    @property
    def files(self) -> list[Path]:
        """Every file that belongs to the input, and so must never be written."""
        described = [self.path / name for name in ("metadata.yaml", "seqinfo.ini")]
        texts = [*self._found.texts, *filter(None, (self._detections, self._camera_file)), *described]
        return [*self._footage.files, *(path for path in texts if path.exists())]

    @property
    def has_boxes(self) -> bool:
        return self.has_detector or self.has_targets

    @property
    def has_detector(self) -> bool:
        return bool(self._detection_file or self._box_topics[0])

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
        files = [self._own_file(path)] if path else self._found.label_files
        if not files:
            raise InputError(
                f"{self.path} has no labels of its own; give a label file or a ground-truth topic"
            )
        parts = [read_labels(file) for file in files]
        for file, part in zip(files, parts, strict=True):
            self._check_fit(file, part.format, max(part.rows, key=lambda row: row.frame, default=None))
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
    def _detection_file(self) -> DetectionFile | None:
        own = self._found.detection_files if self._uses_own_boxes else ()
        if len(own) > 1:
            choices = ", ".join(map(str, own))
            raise InputError(f"{self.path} has several detectors; choose one with --detections: {choices}")
        if (path := self._detections or next(iter(own), None)) is None:
            return None
        file = DetectionFile(path, "pedestrian" if self.layout == "mot" else "", self.problems)
        self._check_fit(path, file.format, file.last)
        return file

    def _own_file(self, path: Path) -> Path:
        return path / f"{self.name}.txt" if path.is_dir() else path

    def _check_fit(self, path: Path, kind: Format, last: Label | None) -> None:
        """OTB has a row for every frame; the others must not run past the end."""
        if last is None:
            return

        def fits(length: int) -> bool:
            return last.frame + 1 == length if kind == "otb" else last.frame < length

        if self.length and fits(self.length):
            return
        length = max((frame.index + 1 for frame in self.frames()), default=0)  # a video's count is a guess
        if fits(length) or (self.problems.counts["cut_short"] and last.frame >= length):
            return
        if kind == "otb":
            cause = f"it ends after {last.frame + 1} rows, but needs one for each of the {length} frames"
        else:
            first = 1 if kind == "mot" else 0
            cause = f"it names frame {last.frame + first}, past the last frame, {length - 1 + first},"
        raise row_error(path, last.line, f"{cause} of {self.path}")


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


def _open_footage(found: Layout, rate: float | None, problems: Problems) -> VideoFile | PictureFolder:
    rate = found.rate if rate is None else rate
    if rate is not None and not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(
            f"the frame rate of {found.footage} must be from {MIN_RATE} to {MAX_RATE}, not {rate:g}"
        )
    if found.footage.is_dir():
        return PictureFolder(found.footage, rate or DEFAULT_RATE, problems)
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
