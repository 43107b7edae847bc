"""Tracks one recording into its output files."""

import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypedDict

from ..appearance.weights import weight_files
from ..batch import Task
from ..batch.checkpoints import draft_of
from ..config import Config
from ..errors import InputError
from ..threads import limit_threads
from ..tracking.tracker import Tracker
from .blindness import Blindness, BlindnessLog
from .events import Problems
from .formats import box_files, own_boxes
from .layouts import own_files, recording_name
from .outputs import check_output, staged
from .recording import Recording
from .replay import replay
from .sinks import Sink, open_sink, text_sink

Progress = Callable[[int, int | None], None]
"""Told the frames done, and their total if it is known."""


class Summary(TypedDict):
    frames: int
    tracks: int
    seconds: float
    problems: dict[str, int]
    blind: dict[str, Blindness]
    """By cause."""


@dataclass(frozen=True)
class TrackJob:
    """Calling it does the work. It pickles, so that another process can."""

    path: Path
    outputs: Mapping[Path, str]
    """Each file with its kind, as `open_sink` takes it."""
    config: Config = field(default_factory=Config)
    source: Mapping[str, Any] = field(default_factory=dict)
    """The keywords of `Recording`."""
    detect_every: int = 1
    delay: float = 0.0
    overwrite: bool = False
    printed: str | None = None
    """The kind of rows to write to standard output, if any."""
    one_of_many: bool = False
    drafts: bool = False
    """Whether a batch puts the outputs in place."""

    def __call__(self, progress: Progress = lambda done, total: None) -> Summary:
        if detections := self.source.get("detections"):
            own_boxes(detections, recording_name(self.path), one_of_many=self.one_of_many)
        recording = Recording(self.path, **self.source, config=self.config)
        if not recording.has_boxes:
            raise InputError(f"{self.path} has no boxes to follow; give --box or --detections")
        recording.warn_of_rate()
        problems = Problems(recording.name)
        tracker = Tracker(self.config, on_problem=problems)
        tracker.set_detector_connected(recording.has_detector)
        with ExitStack() as drafts, ExitStack() as writers, limit_threads(self.config.threads):
            # Every writer closes before any draft is moved, so one that fails replaces nothing.
            sinks = [text_sink(sys.stdout, self.printed)] if self.printed else []
            for path, kind in self.outputs.items():
                check_output(path, overwrite=True, inputs=recording.files)
                draft = drafts.enter_context(
                    staged(draft_of(path) if self.drafts else path, overwrite=self.overwrite)
                )
                rate = recording.rate if kind == "video" else 0.0
                sinks.append(writers.enter_context(open_sink(draft, kind, rate, tracker)))
            return self._track(recording, tracker, problems, sinks, progress)

    def as_task(self) -> Task:
        """For a batch, whose workers may have another working directory."""
        source = {
            key: part.absolute() if isinstance(part, Path) else part for key, part in self.source.items()
        }
        outputs = {path.absolute(): kind for path, kind in self.outputs.items()}
        job = replace(
            self, path=self.path.absolute(), outputs=outputs, source=source, overwrite=False, drafts=True
        )
        inputs = [*own_files(self.path), *weight_files(self.config), *filter(None, [source.get("camera")])]
        if source.get("detections"):
            with suppress(InputError, OSError):  # the job will say what is wrong
                inputs += box_files(own_boxes(source["detections"], recording_name(self.path)))
        return Task(job, tuple(inputs), tuple(outputs), self.overwrite)

    def _track(
        self,
        recording: Recording,
        tracker: Tracker,
        problems: Problems,
        sinks: list[Sink],
        progress: Progress,
    ) -> Summary:
        steps = replay(
            recording, tracker, detect_every=self.detect_every, delay=self.delay, on_problem=problems
        )
        frames, ids, started = 0, set[int](), time.perf_counter()
        blind = BlindnessLog()
        for frame, tracks in steps:
            blind.add(frame.stamp, tracker.blindness)
            for write in sinks:
                write(frame, tracks)
            frames += 1
            ids.update(track.id for track in tracks)
            progress(frame.index + 1, recording.length)
        if not ids and self.source.get("boxes") and problems.messages:
            raise InputError(f"nothing was tracked in {self.path}: {problems.messages[0]}")
        if self.source.get("camera") and tracker.camera and not tracker.vehicle:
            problems.once(
                "no_metres", "there are no metres without the camera's place: --set camera_z=HEIGHT"
            )
        counts = dict(recording.problems.counts + problems.counts)
        seconds = time.perf_counter() - started
        return Summary(frames=frames, tracks=len(ids), seconds=seconds, problems=counts, blind=blind.causes)
