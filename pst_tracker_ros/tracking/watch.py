"""Whether the detector's word can be taken for all that is on the road, and if not, why."""

import math
from collections.abc import Iterable

from ..class_names import class_name
from ..config import Config
from ..objects import Problem

MOST_NAMED = 12  # classes


class DetectorWatch:
    def __init__(self) -> None:
        self.heard_at = self._refused_at = -math.inf
        self.quiet_since: float | None = None
        """The first frame since the detector last sent anything, usable or not."""
        self.heard_silence = False
        """Whether `heard_at` rests on a silence that was taken for an empty road."""
        self._messages = 0
        self._refusal = ""
        self._chosen: tuple[str, ...] = ()
        self._others: set[str] | None = set()
        """The classes that have come, until one of the chosen has."""

    def hear(self, stamp: float) -> None:
        """A message that could be used, for a picture that showed something."""
        self.heard_at, self._messages = max(self.heard_at, stamp), self._messages + 1

    def note_arrival(self) -> None:
        """Of any message. It ends a silence, and with it the reason to take the road for clear."""
        if self.heard_silence:
            self.heard_at = -math.inf
        self.quiet_since, self.heard_silence = None, False

    def refuse(self, stamp: float, reason: str) -> None:
        self.note_arrival()
        self._refused_at, self._refusal = stamp, reason

    def note_classes(self, labels: Iterable[str], chosen: tuple[str, ...], *, any_chosen: bool) -> None:
        if chosen != self._chosen:
            self._chosen, self._others = chosen, set()
        if any_chosen:
            self._others = None
        elif self._others is not None:
            self._others = set(sorted(self._others.union(label[:40] for label in labels))[:MOST_NAMED])

    def faults(self, now: float, config: Config) -> list[Problem]:
        """Each is a reason why a new target would go unseen. Its kind is the name of that blindness."""
        faults, chosen = [], [class_name(name, config.class_names) for name in config.classes]
        if now - self._refused_at <= config.detector_timeout:
            faults.append(Problem("boxes refused", self._refusal))
        if (others := self._other_classes(config)) and not _kinds(others) & _kinds(chosen):
            advice = "write it as the detector does, in names or in numbers, or set class_names"
            faults.append(Problem("class mismatch", f"{self._describe(others)}; {advice}"))
        if silence := self.silence(now, config):
            faults.append(Problem("no detector", silence))
        return faults

    def silence(self, now: float, config: Config) -> str | None:
        """In words, if the detector is overdue."""
        if not math.isfinite(self.heard_at):
            return "no usable detections have come yet"
        overdue = now - self.heard_at > config.detector_timeout
        return f"no usable detections have come for {now - self.heard_at:.1f} s" if overdue else None

    def notices(self, config: Config) -> list[Problem]:
        others = self._other_classes(config)
        return [Problem("other classes", self._describe(others))] if others else []

    @property
    def was_running(self) -> bool:
        """One message alone is a set of first boxes, and no detector."""
        return self._messages > 1

    def _other_classes(self, config: Config) -> set[str]:
        return self._others if self._others and config.classes == self._chosen else set()

    def _describe(self, others: set[str]) -> str:
        chosen, came = (", ".join(map(repr, names)) for names in (self._chosen, sorted(others)))
        return f"the setting 'classes' has {chosen}, but the detector has sent only {came}"


def _kinds(labels: Iterable[str]) -> set[str]:
    """Some detectors give a class's number as one raw byte, which may pass for a letter."""
    return {
        "none"
        if not label
        else "number"
        if label.strip().isdecimal()
        else "name"
        if len(label) > 1
        else "byte"
        for label in labels
    }
