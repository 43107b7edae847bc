"""A detection file, dealt out frame by frame."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import InputError
from ..objects import Detection
from .events import Boxes, Event, Frame, Problems
from .labels import Label, label_format, stream_labels

_NO_SCORE = -1


class DetectionFile:
    """Checked whole before any frame is tracked, and then streamed if its rows are in order of frame."""

    def __init__(self, path: Path, default_label: str, problems: Problems) -> None:
        self.path, self._default_label = path, default_label
        self.format = label_format(path)
        if self.format == "otb":
            raise InputError(f"{path} has OTB labels, not MOTChallenge or KITTI detections; use --box")
        self.last: Label | None = None
        """The first row of the last frame."""
        self._in_order = True
        for row in stream_labels(path):
            if self.last is None or row.frame > self.last.frame:
                self.last = row
            self._in_order &= row.frame == self.last.frame
            if row.score != _NO_SCORE and not 0 <= row.score <= 1 and not problems.counts["score_range"]:
                cause = f"the score {row.score:g} is outside 0 to 1; such scores are clipped to that range"
                problems.once("score_range", f"{path}, line {row.line}: {cause}")
        if self.last is None:
            problems.once("no_detections", f"{path} has no rows")

    def beside(self, events: Iterable[Event]) -> Iterator[Event]:
        """Each frame, and then its boxes. A frame with no rows is one on which the detector saw nothing."""
        rows = stream_labels(self.path)
        if not self._in_order:
            rows = iter(sorted(rows, key=lambda row: row.frame))
        row = next(rows, None)
        for event in events:
            yield event
            if isinstance(event, Frame):
                found = []
                while row and row.frame <= event.index:
                    if row.frame == event.index and row.label != "DontCare":
                        found.append(self._detection(row))
                    row = next(rows, None)
                yield Boxes(found, event.stamp, event.arrival, event.stamp_ns)

    def _detection(self, row: Label) -> Detection:
        score = 1.0 if row.score == _NO_SCORE else min(max(row.score, 0.0), 1.0)
        return Detection(row.box, score, row.label or self._default_label)
