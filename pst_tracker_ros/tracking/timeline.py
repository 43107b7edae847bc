"""Puts frames and detections in their order, whatever their stamps and however they arrive."""

import math
from collections import deque
from dataclasses import dataclass, field, replace

from ..config import Config
from ..errors import InputError
from ..geometry.boxes import Array
from ..geometry.picture import Picture
from ..objects import Report
from .clock import SAME_STAMP, FrameClock
from .frame import Frame
from .history import Epoch, Skipped
from .intake import Message, checked_image, in_image, masked_size, of_classes
from .manager import TrackManager
from .watch import DetectorWatch

NO_STAMP = -math.inf
REORDERING = 0.35  # seconds by which a frame may be out of order; further back, time has jumped
EARLY_PERIODS = 1.5  # by which a stamp may lead the next before it counts as a stray
MOST_WAITING = 100  # messages that came before their image


@dataclass
class _Stray:
    """A frame whose picture follows on from the last but whose stamp does not. The next stamp decides."""

    frame: Frame
    assumed: float
    """The stamp that it was tracked under."""
    messages: list[Message] = field(default_factory=list)


class Timeline:
    def __init__(self, manager: TrackManager, report: Report) -> None:
        self._manager, self._report = manager, report
        self._size = (0, 0)
        self.detector_connected = True
        self._stray: _Stray | None = None
        self.reset()

    def reset(self) -> None:
        self._waiting: deque[Message] = deque()
        self._start_again()

    @property
    def newest(self) -> float:
        """The stamp that the last tracked frame came with."""
        present = self._manager.present
        return self._stray.frame.stamp if self._stray else present.until if present else NO_STAMP

    def add_frame(self, image: Array, stamp: float, message: Message | None) -> None:
        self._settle_stray(stamp)
        self._check_size(image)
        frame, last = self._frame(image, stamp), self._manager.present
        if last and -REORDERING <= stamp - last.until < 0:
            self._report(
                "stale_frame", f"the frame at {stamp:.3f} s came after a later one and is not tracked"
            )
            self.skip(Skipped(stamp, lambda: image, image.nbytes))
        elif (
            last
            and not 0 <= stamp - last.until <= self._manager.config.gap_timeout
            and frame.resembles(last.frame)
        ):
            self._stray = _Stray(frame, last.until + self.clock.period)
            self._track(replace(frame, stamp=self._stray.assumed))
        else:
            self._track(frame)
        self._place_waiting()
        if message:
            self.add_message(message)
        self._hear_silence()

    def add_message(self, message: Message) -> None:
        if not message.pinned:
            self.watch.note_arrival()
        self._route(message)

    def _route(self, message: Message) -> None:
        stray, tolerance = self._stray, self._manager.config.stamp_tolerance
        if stray and abs(message.stamp - stray.frame.stamp) <= tolerance:
            stray.messages[MOST_WAITING - 1 :] = []
            stray.messages.append(message)
            self._place(replace(message, stamp=stray.assumed))
        elif self._is_due(message):
            self._place(message)
        else:
            self._waiting.append(message)
            if len(self._waiting) > MOST_WAITING:
                self._unplaced(
                    self._waiting.popleft(), "no image came for them; check that both use one clock"
                )

    def skip(self, skipped: Skipped) -> None:
        self._settle_stray(skipped.stamp)
        present = self._manager.present
        if not present or skipped.stamp - present.until <= self._manager.config.gap_timeout:
            self.clock.tick(skipped.stamp)
        self._manager.history.add(skipped)
        self._trim()

    def _start_again(self) -> None:
        self._manager.reset()
        self.clock, self.watch = FrameClock(), DetectorWatch()
        self._stray = None

    def _frame(self, image: Array, stamp: float) -> Frame:
        return Frame.of(Picture(image[: masked_size(self._size, self._manager.config)[1]]), stamp)

    def _check_size(self, image: Array) -> None:
        (width, height), self._size = self._size, (image.shape[1], image.shape[0])
        self._manager.ego.image_size = self._size
        if self._manager.present and (width, height) != self._size:
            change = f"from {width} × {height} to {self._size[0]} × {self._size[1]}"
            self._report("size_change", f"the image changed {change}; every track is dropped")
            self._start_again()

    def _settle_stray(self, stamp: float) -> None:
        """Takes the last frame back if this stamp shows that it was tracked at the wrong time."""
        stray, self._stray = self._stray, None
        present, previous = self._manager.present, self._manager.previous
        if stray and abs(stamp - stray.frame.stamp) < abs(stamp - stray.assumed):
            self._take_back(stray.assumed)
            self._track(stray.frame)
            for message in stray.messages:
                self._place(message)
            self._manager.finish()
        elif stray:
            self._report(
                "stray_stamp",
                f"the stamp {stray.frame.stamp:.3f} s is a stray; {stray.assumed:.3f} s stands in",
            )
        elif (
            present
            and previous
            and previous.until < stamp < present.stamp - EARLY_PERIODS * self.clock.period
        ):
            self._report(
                "stray_stamp", f"the stamp {present.stamp:.3f} s is a stray; its frame is taken back"
            )
            self._take_back(present.stamp)

    def _take_back(self, stamp: float) -> None:
        present = self._manager.present
        assert present
        if present.stamp == stamp:  # otherwise it was the same picture again
            self._manager.undo()
        assert self._manager.present
        self.clock.rewind(self._manager.present.until)
        self.watch.heard_at = min(self.watch.heard_at, self._manager.present.until)

    def _track(self, frame: Frame) -> None:
        last, config, stamp = self._manager.present, self._manager.config, frame.stamp
        if last and stamp < last.until:
            text = f"time jumped back from {last.until:.3f} s to {stamp:.3f} s; every track is dropped"
            self._report("time_jump", text)
            self._start_again()
            for message in [message for message in self._waiting if message.stamp > last.until]:
                self._waiting.remove(message)
                self._unplaced(message, "time jumped back before their image came")
            last = None
        if frame.fault or (last and stamp - last.until > _patience(config)):
            self.watch.quiet_since = None  # the detector has had nothing to answer
        self.clock.tick(stamp)
        if last and (config.frozen_timeout or stamp == last.until) and frame.repeats(last.frame):
            last.until = stamp
        elif last and self.clock.stuck:  # without time, nothing can be measured
            last.tracks["seen"], self._manager.previous = False, None
        else:
            if last and stamp - last.stamp > config.gap_timeout:
                text = f"no new picture came for {stamp - last.stamp:.3f} s; every track is withdrawn"
                self._report("time_gap", text)
            self._manager.advance(frame, self.clock.jitter)
        if frame.fault:  # what the detector said before is no longer all that there is
            self.watch.heard_at = -math.inf
        self._trim()

    def _trim(self) -> None:
        config = self._manager.config
        seconds = -math.inf if self.clock.stuck else config.history_seconds
        self._manager.history.trim(self._manager.present, seconds, config.history_megabytes)

    def _is_due(self, message: Message) -> bool:
        present, stray = self._manager.present, self._stray
        if stray and 0 < message.stamp - stray.frame.stamp < abs(message.stamp - stray.assumed):
            return False  # it is for the next frame if time has jumped
        return present is not None and message.stamp <= present.until + SAME_STAMP

    def _place_waiting(self) -> None:
        # Those without a stamp came before any frame, and take the first.
        messages = [
            replace(one, stamp=self.newest) if one.stamp == NO_STAMP else one for one in self._waiting
        ]
        self._waiting.clear()
        for message in sorted(messages, key=lambda message: message.stamp):
            self._route(message)

    def _hear_silence(self) -> None:
        """A detector that sends nothing on an empty road has seen nothing, if it has had time to answer."""
        config, present, watch = self._manager.config, self._manager.present, self.watch
        assert present
        if watch.quiet_since is None or not (config.detector_silent_when_empty and self.detector_connected):
            watch.quiet_since = present.until
        elif present.until - watch.quiet_since > _patience(config):
            self._place(Message([], present.until, pinned=False))
            watch.quiet_since, watch.heard_silence = present.until, True

    def _place(self, message: Message) -> None:
        config, present = self._manager.config, self._manager.present
        assert present
        if not (found := self._frame_of(message)) or self.clock.stuck:
            return
        entry, frame = found
        message = in_image(message, self._size, config, self._report)
        detections = message.detections if message.pinned else of_classes(message.detections, config)
        if not message.pinned and message.detections:
            labels = (detection.label for detection in message.detections)
            self.watch.note_classes(labels, config.classes, any_chosen=bool(detections))
        if message.refusal and not detections:  # which does not say that the road is clear
            self.watch.refuse(present.until, message.refusal)
            return
        if not message.pinned and not frame.fault:
            self.watch.hear(min(max(message.stamp, entry.stamp), entry.until))
        if isinstance(entry, Epoch):
            self._manager.apply(detections, entry, pinned=message.pinned)
        else:
            self._manager.apply_between(detections, entry, frame, pinned=message.pinned)

    def _frame_of(self, message: Message) -> tuple[Epoch | Skipped, Frame] | None:
        history, present = self._manager.history, self._manager.present
        assert present
        entry, distance = history.nearest(message.stamp, present.stamp)
        if distance > self._manager.config.stamp_tolerance + SAME_STAMP:
            self._unplaced(
                message,
                f"they are {present.until - message.stamp:.3f} s old, and their frame is not in the history"
                if message.stamp < history.oldest
                else f"the nearest frame is {distance:.3f} s away, more than stamp_tolerance",
            )
            return None
        if isinstance(entry, Epoch):
            return entry, entry.frame
        try:
            image = checked_image(entry.decode())
            if image.shape[1::-1] != self._size:
                raise InputError("it is of another size")
        except InputError as error:
            self._unplaced(message, f"their frame cannot be read: {error}")
            return None
        return entry, self._frame(image, entry.stamp)

    def _unplaced(self, message: Message, reason: str) -> None:
        text = f"{len(message.detections)} detections at {message.stamp:.3f} s are not used: {reason}"
        self._report("unplaced_detections", text)
        if message.detections and self._manager.present:
            self.watch.refuse(self._manager.present.until, text)


def _patience(config: Config) -> float:
    """The silence that stands for an empty message. Two fit in the timeout, so a clear road stays clear."""
    return config.detector_timeout / 2
