"""The Tracker: frames and detections in, tracks out."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

from ..appearance.backbone import load_backbone
from ..appearance.recipe import Recipe, recipe_for
from ..config import SETTINGS, Config
from ..errors import ConfigError, InputError
from ..geometry.boxes import Array
from ..geometry.camera import Camera
from ..memory import reuse_freed_memory
from ..objects import Detection, Problem, Track, Vehicle
from ..threads import limit_threads
from .blindness import camera_faults
from .ego import Ego
from .executor import Executor
from .history import Skipped
from .intake import checked_image, checked_message, checked_stamp
from .manager import TrackManager, still
from .stall import StallWatch
from .surroundings import Surroundings
from .timeline import NO_STAMP, Timeline
from .tracks import is_reported, no_tracks, report

logger = logging.getLogger("pst_tracker_ros")


class Tracker:
    """Follows any number of targets. Call it from one thread at a time.

    `on_problem` hears of input that was set aside; by default that is logged as a warning.
    `recipe` replaces that of `config.method`, for experiments with other appearance models.
    """

    def __init__(
        self,
        config: Config | None = None,
        on_problem: Callable[[Problem], None] | None = None,
        *,
        recipe: Recipe | None = None,
    ) -> None:
        config = config or Config()
        reuse_freed_memory()
        self.counts: Counter[str] = Counter()
        """How many Problems there have been of each kind."""
        # Not a method: parts that referred back to the tracker would keep a dropped one's memory.
        self._report = partial(_report, self.counts, on_problem or _log)
        self._executor = Executor(load_backbone(config), config.threads, self._report)
        self._ego, self._surroundings = Ego(config), Surroundings()
        recipe = recipe or recipe_for(config)
        self._manager = TrackManager(config, recipe, self._executor, self._ego, self._report)
        self._timeline = Timeline(self._manager, self._report)
        self._stall, self._detector_silent = StallWatch(), False
        self._unused: set[str] = set()

    @property
    def config(self) -> Config:
        return self._manager.config

    @property
    def camera(self) -> Camera | None:
        """The one in use, with its place. None too while the one given is for images of another size."""
        return self._ego.camera

    @property
    def vehicle(self) -> Vehicle | None:
        """Our outline and motion on the last frame. None if that had no metres."""
        return self._surroundings.vehicle

    def update(
        self, image: Array, stamp: float, detections: Iterable[Detection] | None = None
    ) -> list[Track]:
        """Track one frame. `detections` is None if no detector ran on it, and empty if one saw nothing."""
        stamp, image = checked_stamp(stamp), checked_image(image)
        message = None if detections is None else checked_message(detections, stamp, False, self._report)
        with limit_threads(1):  # the matrices are too small to share out; windows are shared out instead
            self._executor.next_frame()
            self._timeline.add_frame(image, stamp, message)
            self._manager.finish()
            tracks = self._placed_tracks()
        self._report_silence()
        return tracks

    def set_camera(self, camera: Camera | None) -> None:
        """For the frames from now on. With no position of its own, it has that of the settings, if any."""
        if not isinstance(camera, Camera | None):
            raise InputError(f"the camera must be a Camera or None, not {type(camera).__name__}")
        self._ego.set_camera(camera)

    def add_odometry(self, stamp: float, speed: float, yaw_rate: float = 0.0) -> None:
        """Of the vehicle's origin: m/s forward, and rad/s to the left."""
        self._ego.odometry.add(checked_stamp(stamp), speed, yaw_rate)

    def add_detections(self, detections: Iterable[Detection], stamp: float | None) -> None:
        """Boxes found on the frame with this stamp, past or still to come. None means the newest frame."""
        self._add(detections, stamp, pinned=False)

    def add_targets(self, detections: Iterable[Detection], stamp: float | None) -> None:
        """Like `add_detections`, for tracks that no detector's silence can end."""
        self._add(detections, stamp, pinned=True)

    def refuse_detections(self, reason: str) -> None:
        """A detector's message could not be read, so an empty result does not mean a clear road."""
        self._timeline.watch.refuse(self._timeline.newest, reason)

    def set_detector_connected(self, connected: bool) -> None:
        """While it is not, `detector_silent_when_empty` takes no silence for an empty road."""
        self._timeline.detector_connected = connected

    def skip(self, decode: Callable[[], Array], stamp: float, nbytes: int) -> None:
        """Keep a frame that there is no time to track. `decode` is called only if detections come for it."""
        self._timeline.skip(Skipped(checked_stamp(stamp), decode, nbytes))

    def remove(self, track_id: int) -> bool:
        """End a track for good. False if there is none with this id."""
        kept = self._tracks()["id"] != track_id
        if not kept.all():
            self._manager.keep(kept)
        return not kept.all()

    def reset(self) -> None:
        """Forget every track, frame and waiting detection. Ids go on counting."""
        self._timeline.reset()
        self._surroundings, self._stall = Surroundings(), StallWatch()

    def reconfigure(self, config: Config) -> None:
        for name, entry in SETTINGS.items():
            if not entry.live and getattr(config, name) != getattr(self.config, name):
                raise ConfigError(f"setting '{name}' cannot change while the tracker runs")
        self._manager.config = self._ego.config = config

    @property
    def blindness(self) -> str | None:
        """Why the last result cannot be taken for all that is on the road, if it cannot."""
        tracks = self._tracks()
        if causes := self._camera_faults(tracks):
            return causes[0].kind
        causes = [] if is_reported(tracks).any() else self.detector_faults
        return causes[0].kind if causes else None

    @property
    def concerns(self) -> list[Problem]:
        """What is wrong now, in words: the cause of `blindness` first, and also what does not blind."""
        watch, faults = self._timeline.watch, self.detector_faults
        tracks = self._tracks()
        if is_reported(tracks).any() and not watch.was_running:
            faults = [fault for fault in faults if fault.kind != "no detector"]
        mismatch = any(fault.kind == "class mismatch" for fault in faults)
        notices = [] if mismatch else watch.notices(self.config)
        unused = self._ego.faults(present.until) if (present := self._manager.present) else ()
        return [*self._camera_faults(tracks), *faults, *notices, *unused]

    @property
    def detector_faults(self) -> list[Problem]:
        """Why a new target would go unseen, even by a tracker that is meant to follow first boxes alone."""
        present = self._manager.present
        return self._timeline.watch.faults(present.until if present else NO_STAMP, self.config)

    def census(self) -> dict[str, int]:
        tracks = self._tracks()
        reported, tracking = is_reported(tracks).sum(), (is_reported(tracks) & tracks["seen"]).sum()
        return {
            "tracking": int(tracking),
            "coasting": int(reported - tracking),
            "lost": int(len(tracks) - reported),
        }

    def _add(self, detections: Iterable[Detection], stamp: float | None, *, pinned: bool) -> None:
        stamp = self._timeline.newest if stamp is None else checked_stamp(stamp)
        message = checked_message(detections, stamp, pinned, self._report)
        with limit_threads(1):
            self._timeline.add_message(message)

    def _placed_tracks(self) -> list[Track]:
        present, tracks = self._manager.present, self._tracks()
        assert present
        frame, now, odometry = present.frame, present.until, self._ego.motion(present.until)
        self._stall.note(frame, now, 0 if odometry is None else odometry[0])
        unused = {fault.kind: fault.message for fault in self._ego.faults(now)}
        for kind in sorted(unused.keys() - self._unused):
            self._report(kind.replace(" ", "_"), unused[kind])
        self._unused = set(unused)
        interval = present.interval if now == present.stamp else still(0.0, frame)
        tracks = tracks[is_reported(tracks)]
        threats = self._surroundings.update(tracks, now, interval, self.camera, odometry, self.config)
        return report(tracks, now, frame.picture.size, *threats)

    def _tracks(self) -> Array:
        present = self._manager.present
        return self._manager.tracks_at(present.until) if present else no_tracks()

    def _camera_faults(self, tracks: Array) -> list[Problem]:
        present, clock, backbone = self._manager.present, self._timeline.clock, self._executor.backbone_fault
        return (
            list(camera_faults(present, tracks, clock, self._stall, backbone, self.config)) if present else []
        )

    def _report_silence(self) -> None:
        watch, present = self._timeline.watch, self._manager.present
        assert present
        running = watch.was_running and self.config.detector_timeout
        silence = watch.silence(present.until, self.config) if running else None
        if silence and not self._detector_silent and is_reported(present.tracks).any():
            self._report("detector_silent", f"{silence}; the tracks go on, but new targets go unseen")
        self._detector_silent = bool(silence)


def _report(counts: Counter[str], on_problem: Callable[[Problem], None], kind: str, message: str) -> None:
    counts[kind] += 1
    on_problem(Problem(kind, message))


def _log(problem: Problem) -> None:
    logger.warning("%s", problem.message)
