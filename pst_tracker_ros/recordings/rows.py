"""Tracks as rows of text, each format counting frames and pixels from its own origin."""

import re

from ..messages.kinematics import METRIC_FIELDS, metric_values
from ..objects import Track
from .events import Frame

CSV_COLUMNS = (
    *("frame", "stamp", "id", "label", "state", "score", "left", "top", "width", "height"),
    *("u", "v", "du", "dv", "inverse_ttc", "inverse_ttc_std", "age"),
    *METRIC_FIELDS,
)


def mot_row(index: int, track: Track) -> str:
    left, top, width, height = track.box
    box = f"{left + 1:.2f},{top + 1:.2f},{width:.2f},{height:.2f}"
    return f"{index + 1},{track.id},{box},{track.score:.4f},-1,-1,-1\n"


def kitti_row(index: int, track: Track) -> str:
    left, top, width, height = track.box
    kind = re.sub(r'[\s,;"]', "_", track.label) or "Misc"  # a separator would shift every later column
    box = f"{left:.2f} {top:.2f} {left + width:.2f} {top + height:.2f}"
    return f"{index} {track.id} {kind} -1 -1 -10 {box} -1 -1 -1 -1000 -1000 -1000 -10 {track.score:.4f}\n"


def csv_cells(frame: Frame, track: Track) -> list[str | int]:
    left, top, width, height = track.box
    pixels = (*track.box, left + width / 2, top + height / 2, *track.velocity)
    rest = (track.inverse_ttc, track.inverse_ttc_std, track.age, *metric_values(track))
    seconds, nanoseconds = divmod(abs(frame.stamp_ns), 10**9)
    stamp = f"{'-' * (frame.stamp_ns < 0)}{seconds}.{nanoseconds:09}"
    cells: list[str | int] = [
        frame.index,
        stamp,
        track.id,
        as_text(track.label),
        track.state,
        f"{track.score:.4f}",
    ]
    return [*cells, *(f"{value:.2f}" for value in pixels), *(f"{value:.4f}" for value in rest)]


def as_text(cell: str) -> str:
    """Keeps a spreadsheet from running a user's text as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) or cell[:1] in ("\t", "\r") else cell
