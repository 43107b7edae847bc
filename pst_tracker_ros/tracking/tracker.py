"""The Tracker: frames and detections in, tracks out."""

import logging
import math
from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import replace

from ..appearance.backbone import load_backbone
from ..appearance.recipe import Recipe, recipe_for
from ..config import SETTINGS, Config
from ..errors import ConfigError, InputError
from ..geometry.boxes import Array
from ..geometry.picture import Picture
from ..objects import Detection, Problem, Track
from ..threads import limit_threads
from .association import match
from .crew import Crew
from .follower import Follower, coast, stand_still
from .history import Frame, History, Skipped
from .intake import Batch, checked_batch, checked_image, checked_stamp, in_image, masked_size
from .roster import Roster
from .step import Step
from .target import Target
from .teacher import Teacher

REORDERING = 0.35  # seconds by which a frame may be out of order; further back, time has jumped
CATCH_UP_STEP = 0.09  # seconds between the frames through which a late target is brought to the present
MOST_WAITING = 100  # messages that came before their image
SAME_STAMP = 1e-6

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
        self.config = config or Config()
        self.counts: Counter[str] = Counter()
        """How many Problems there have been of each kind."""
        self._on_problem = on_problem or (lambda problem: logger.warning("%s", problem.message))
        recipe = recipe or recipe_for(self.config)
        self._crew = Crew(load_backbone(self.config), self.config.threads, self._report)
        self._follower, self._teacher = Follower(recipe, self._crew), Teacher(recipe, self._crew)
        self._roster = Roster(self._report)
        self._waiting: deque[Batch] = deque()
        self._size = (0, 0)
        self._forget_the_past()

    def update(
        self, image: Array, stamp: float, detections: Iterable[Detection] | None = None
    ) -> list[Track]:
        """Track one frame. `detections` is None if no detector ran on it, and empty if one saw nothing."""
        stamp, image = checked_stamp(stamp), checked_image(image)
        batch = None if detections is None else checked_batch(detections, stamp, False, self._report)
        with limit_threads(1):  # the matrices are too small to share out; targets are shared out instead
            self._check_time(stamp)
            if self._frame and stamp < self._frame.stamp:
                self._report(
                    "stale_frame", f"the frame at {stamp:.3f} s came after a later one and is not tracked"
                )
                self.skip(lambda: image, stamp, image.nbytes)
            else:
                self._advance(image, stamp)
            assert self._frame
            self._place_waiting(self._frame.stamp)
            if batch:
                self._place(batch)
            return self._finish(self._frame)

    def add_detections(self, detections: Iterable[Detection], stamp: float | None) -> None:
        """Boxes found on the frame with this stamp, past or still to come. None means the newest frame."""
        self._add(detections, stamp, pinned=False)

    def add_targets(self, detections: Iterable[Detection], stamp: float | None) -> None:
        """Like `add_detections`, for tracks that no detector's silence can end."""
        self._add(detections, stamp, pinned=True)

    def skip(self, decode: Callable[[], Array], stamp: float, nbytes: int) -> None:
        """Keep a frame that there is no time to track. `decode` is called only if detections come for it."""
        stamp = checked_stamp(stamp)
        self._history.add(Skipped(stamp, decode, nbytes))
        self._trim_history(self._frame.stamp if self._frame else stamp)

    def remove(self, track_id: int) -> bool:
        """End a track for good. False if there is none with this id."""
        count = len(self._roster.targets)
        self._roster.targets = [target for target in self._roster.targets if target.id != track_id]
        return len(self._roster.targets) < count

    def reset(self) -> None:
        """Forget every track, frame and waiting detection. Ids go on counting."""
        self._forget_the_past()
        self._waiting.clear()

    def reconfigure(self, config: Config) -> None:
        for name, entry in SETTINGS.items():
            if not entry.live and getattr(config, name) != getattr(self.config, name):
                raise ConfigError(f"setting '{name}' cannot change while the tracker runs")
        self.config = config

    @property
    def blindness(self) -> str | None:
        """Why the last result cannot be taken for all that is on the road, if it cannot."""
        frame = self._frame
        if frame and (fault := self._fault(frame)):
            return fault
        heard = frame and frame.stamp - self._detector_at <= self.config.detector_timeout
        return None if heard or self._roster.live else "no detector"

    def census(self) -> dict[str, int]:
        states = Counter(target.state for target in self._roster.targets)
        return {state: states[state] for state in ("tracking", "coasting", "lost")}

    def _report(self, kind: str, message: str) -> None:
        self.counts[kind] += 1
        self._on_problem(Problem(kind, message))

    def _forget_the_past(self) -> None:
        self._roster.targets = []
        self._history = History()
        self._frame: Frame | None = None
        self._detector_at = -math.inf

    def _fault(self, frame: Frame) -> str | None:
        frozen = 0 < self.config.frozen_timeout < frame.stamp - frame.since
        return frame.fault or ("frozen" if frozen else None)

    def _check_time(self, stamp: float) -> None:
        if self._frame and stamp < self._frame.stamp - REORDERING:
            last = self._frame.stamp
            self._report(
                "time_jump", f"time jumped back from {last:.3f} s to {stamp:.3f} s; every track is dropped"
            )
            self._forget_the_past()
            while self._waiting:
                self._unplaced(self._waiting.popleft(), "time jumped back before their image came")

    def _advance(self, image: Array, stamp: float) -> None:
        size = (image.shape[1], image.shape[0])
        if self._frame and size != self._size:
            self._report(
                "size_change",
                f"the image changed from {self._size[0]} × {self._size[1]} to {size[0]} × {size[1]}; "
                "every track is dropped",
            )
            self._forget_the_past()
        self._size, before = size, self._frame
        frame = self._frame = Frame.after(before, self._picture(image), stamp)
        self._history.add(frame)
        self._trim_history(stamp)
        if before and stamp - before.stamp > self.config.gap_timeout:
            self._report(
                "time_gap", f"no frame came for {stamp - before.stamp:.3f} s; every track is withdrawn"
            )
            for target in self._roster.targets:
                target.withdraw(before.stamp)
                target.motion.forget()
            self._roster.tidy(frame, self._history.oldest, self.config)
        elif before:
            self._follow(self._roster.targets, before, frame)

    def _picture(self, image: Array) -> Picture:
        return Picture(image[: masked_size(self._size, self.config)[1]])

    def _trim_history(self, now: float) -> None:
        self._history.trim(now, self.config.history_seconds, self.config.history_megabytes)

    def _follow(self, targets: list[Target], before: Frame, after: Frame, *, wide: bool = True) -> None:
        step = Step(before, after, was_blind=bool(self._fault(before)))
        if self._fault(after):
            for target in targets:
                coast(target, step)
        elif after.since == before.since and after.repeats:
            for target in targets:
                stand_still(target, step, at_rest=not self.config.frozen_timeout)
        else:
            self._follower.advance(targets, step, wide=wide)

    def _add(self, detections: Iterable[Detection], stamp: float | None, *, pinned: bool) -> None:
        now = self._frame.stamp if self._frame else -math.inf
        batch = checked_batch(
            detections, now if stamp is None else checked_stamp(stamp), pinned, self._report
        )
        if batch is None:
            return
        if self._frame and batch.stamp <= now + SAME_STAMP:
            with limit_threads(1):
                self._place(batch)
            return
        self._waiting.append(batch)
        if len(self._waiting) > MOST_WAITING:
            self._unplaced(self._waiting.popleft(), "no image came for them")

    def _place_waiting(self, now: float) -> None:
        # Those without a stamp came before any frame, and take the first.
        batches = [
            replace(batch, stamp=now) if batch.stamp == -math.inf else batch for batch in self._waiting
        ]
        self._waiting = deque(batch for batch in batches if batch.stamp > now + SAME_STAMP)
        for batch in sorted(batches, key=lambda batch: batch.stamp):
            if batch.stamp <= now + SAME_STAMP:
                self._place(batch)

    def _unplaced(self, batch: Batch, reason: str) -> None:
        self._report(
            "unplaced_detections",
            f"{len(batch.detections)} detections at {batch.stamp:.3f} s are not used: {reason}",
        )

    def _place(self, batch: Batch) -> None:
        """Apply boxes to their own frame, and carry the result to the present."""
        frame = self._frame_of(batch)
        detections = in_image(batch, self._size, self.config, self._report) if frame else None
        if frame is None or detections is None:
            return
        if not batch.pinned:
            self._detector_at = max(self._detector_at, frame.stamp)
        start_score = 0.0 if batch.pinned else self.config.start_score
        self._drop_failed()
        matches = match(self._roster.targets, detections, frame, start_score, self._crew, pinned=batch.pinned)
        detected, behind = self._roster.apply(detections, matches, frame, batch.pinned, self.config)
        for target in detected:
            self._teacher.note_detection(target, frame)
        later = self._history.tracked_after(frame.stamp)
        if behind and later:
            self._teacher.teach(self._roster.targets, self._history, frame, self.config)
            for after in later:
                if after is later[-1] or after.stamp - frame.stamp >= CATCH_UP_STEP:
                    self._follow(behind, frame, after, wide=False)
                    frame = after

    def _frame_of(self, batch: Batch) -> Frame | None:
        assert self._frame
        entry = self._history.nearest(batch.stamp, self._frame.stamp)
        distance = abs(entry.stamp - batch.stamp)
        if distance > self.config.stamp_tolerance + SAME_STAMP:
            too_old = batch.stamp < self._history.oldest
            self._unplaced(
                batch,
                f"they are {self._frame.stamp - batch.stamp:.3f} s old, and their frame is not in the history"
                if too_old
                else f"the nearest frame is {distance:.3f} s away, more than stamp_tolerance",
            )
            return None
        if isinstance(entry, Frame):
            return entry
        try:
            image = checked_image(entry.decode())
            if image.shape[1::-1] != self._size:
                raise InputError("it is of another size")
        except InputError as error:
            self._unplaced(batch, f"their frame cannot be read: {error}")
            return None
        return self._history.fill_in(entry.stamp, self._picture(image))

    def _finish(self, frame: Frame) -> list[Track]:
        self._roster.tidy(frame, self._history.oldest, self.config)
        if not self._fault(frame):
            self._teacher.teach(self._roster.targets, self._history, frame, self.config)
        self._teacher.next_frame()
        self._drop_failed()
        return [target.as_track(frame.stamp, frame.picture.size) for target in self._roster.live]

    def _drop_failed(self) -> None:
        if failed := self._crew.failed:
            self._roster.targets = [target for target in self._roster.targets if target not in failed]
            failed.clear()
