"""A detection file, dealt out frame by frame."""

import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from math import nan
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..objects import Detection
from .events import Boxes, Event, Frame, Problems
from .labels import BoxFile, Label

_NO_SCORE = -1


class DetectionFile:
    """Checked whole before any frame is tracked.

    Its boxes may come in any order, so they wait in a temporary database, which takes no memory to sort.
    """

    def __init__(self, path: Path, file: BoxFile, default_label: str, problems: Problems) -> None:
        if file.format == "otb":
            raise InputError(f"{path} has OTB labels, not a detector's boxes; use --box")
        self._path, self._default_label, self._problems = path, default_label, problems
        self.last: Label | None = None
        """The first row of the last frame."""
        self._boxes = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._boxes.close)
        try:
            with self._boxes:
                self._boxes.execute("CREATE TABLE boxes (frame, x, y, width, height, score, label)")
                self._boxes.executemany("INSERT INTO boxes VALUES (?, ?, ?, ?, ?, ?, ?)", self._rows(file))
                self._boxes.execute("CREATE INDEX frames ON boxes (frame)")
        except sqlite3.OperationalError as error:
            raise InputError(f"{path} cannot be sorted in $TMPDIR: {error}") from None
        self._covered = file.covered
        if self.last is None:
            problems.once("no_detections", f"{path} has no boxes")

    def beside(self, events: Iterable[Event]) -> Iterator[Event]:
        """Each frame, and then its boxes. Where the file covers a frame and has none, there were none."""
        query = "SELECT x, y, width, height, score, label FROM boxes WHERE frame = ? ORDER BY rowid"
        for event in events:
            yield event
            if isinstance(event, Frame):
                found = list(map(_detection, self._boxes.execute(query, (event.index,))))
                if found or not self._covered or event.index in self._covered:
                    yield Boxes(found, event.stamp, event.arrival, event.stamp_ns)

    def _rows(self, file: BoxFile) -> Iterator[tuple[float | str, ...]]:
        for row in file.rows:
            if self.last is None or row.frame > self.last.frame:
                self.last = row
            score = 1.0 if row.score == _NO_SCORE else row.score
            if not 0 <= score <= 1 and not self._problems.counts["score_range"]:
                cause = f"the score {score:g} is outside 0 to 1; such scores are clipped to that range"
                self._problems.once("score_range", f"{self._path}, {row.place}: {cause}")
            if not row.is_region:
                label = (row.label or self._default_label).encode(errors="replace").decode()
                yield float(row.frame), *row.box, min(max(score, 0.0), 1.0), label


def _detection(row: tuple[Any, ...]) -> Detection:
    values: list[Any] = [nan if value is None else value for value in row]  # SQLite stores a NaN as nothing
    return Detection(tuple(values[:4]), *values[4:])
