"""Where a replay's tracks go: rows, a CSV, a bag or an annotated video, chosen by the file's name."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..drawing import as_shown, draw_tracks, title
from ..errors import InputError
from ..geometry.boxes import Array
from ..objects import Track
from ..tracking.tracker import Tracker
from .events import Frame
from .rows import CSV_COLUMNS, csv_cells, kitti_row, mot_row

Sink = Callable[[Frame, Sequence[Track]], None]

_ENDINGS = {"kitti": r"(^|[._-])kitti(\.txt)?$", "mot": r"\.(txt|mot)$", "csv": r"\.csv$", "mcap": r"\.mcap$"}


def output_format(path: Path) -> str:
    for name, ending in _ENDINGS.items():
        if re.search(ending, path.name.lower()):
            return name
    raise InputError(
        f"the name {path.name!r} does not say what to write: end it in .txt (MOTChallenge), "
        ".kitti.txt (KITTI), .csv or .mcap, or give --format. For a video, use --video"
    )


@contextmanager
def open_sink(path: Path, kind: str, rate: float, tracker: Tracker) -> Iterator[Sink]:
    """`kind` is "video", "viewable", or one that `output_format` gives. The tracks come from `tracker`."""
    if kind == "video":
        from .video.writer import VideoWriter

        with VideoWriter(path, rate) as video:
            yield lambda frame, tracks: video.write(_annotated(frame, tracks, tracker))
    elif kind in ("mcap", "viewable"):
        from .bags.writer import bag_writer  # rosbags takes a while to import

        with bag_writer(path, tracker, pictures=kind == "viewable") as write:
            yield write
    else:
        with path.open("w", encoding="utf-8", newline="") as text:
            yield text_sink(text, kind)


def _annotated(frame: Frame, tracks: Sequence[Track], tracker: Tracker) -> Array:
    tracks, notice = as_shown(tracks, frame.assumed_rate)
    heading = f"frame {frame.index}  {notice}" if notice else title(frame.index, frame.stamp)
    return draw_tracks(frame.image, tracks, heading, tracker.vehicle, tracker.blindness)


def text_sink(text: TextIO, kind: str) -> Sink:
    if kind == "csv":
        table = csv.writer(text)
        table.writerow(CSV_COLUMNS)
        return lambda frame, tracks: table.writerows(csv_cells(frame, track) for track in tracks)
    row = kitti_row if kind == "kitti" else mot_row
    return lambda frame, tracks: text.writelines(row(frame.index, track) for track in tracks)
