"""Which labelled objects the protocol `single` follows, and on which frames each is scored."""

from collections import defaultdict
from dataclasses import dataclass, field

from ..objects import Box
from ..recordings.labels import Label, Labels
from .classes import KITTI_ROAD_USERS, is_class
from .truth import KITTI_MIN_HEIGHT, distances_by_id

_MIN_FRAMES = 10
_GHOST_FRAMES = 5  # half a second of KITTI


@dataclass
class Target:
    id: int
    first: int
    first_box: Box
    last: int | None
    """The last frame that it is followed on. None: to the end."""
    boxes: dict[int, Box] = field(default_factory=dict)
    """The truth, on the frames that are scored."""
    distances: dict[int, float] = field(default_factory=dict)
    gone: int | None = None
    """A frame by which it has long left the picture, so that a box there is a ghost."""


def find_targets(labels: Labels, classes: tuple[str, ...]) -> list[Target]:
    kitti = labels.format == "kitti"
    tracks: dict[int, dict[int, Label]] = defaultdict(dict)
    for row in labels.rows:
        wanted = (
            is_class(row.label, classes or KITTI_ROAD_USERS)
            if kitti
            else labels.format != "mot" or row.score != 0
        )
        if wanted and not row.is_region and row.box[2] > 0 and row.box[3] > 0:
            tracks[row.id][row.frame] = row
    if kitti:
        return [target for rows in tracks.values() if (target := _road_user(rows))]
    # OTB's published figures count the first frame, on which the answer is given.
    return [_target(list(rows.values()), score_first=labels.format == "otb") for rows in tracks.values()]


def _road_user(rows: dict[int, Label]) -> Target | None:
    """From its first whole, clear box until it is mostly out of the picture."""
    clear = [
        i
        for i, row in rows.items()
        if not row.truncated and row.occluded < 2 and row.box[3] >= KITTI_MIN_HEIGHT
    ]
    run = []
    frame = min(clear, default=-1)
    while frame in rows and rows[frame].truncated < 2:
        run.append(rows[frame])
        frame += 1
    if len(run) < _MIN_FRAMES:
        return None
    target = _target(run, score_first=False)
    if rows[max(rows)].truncated > 0:
        target.gone = target.last = max(rows) + _GHOST_FRAMES
    return target


def _target(rows: list[Label], *, score_first: bool) -> Target:
    rows = sorted(rows, key=lambda row: row.frame)
    boxes = {row.frame: row.box for row in rows[0 if score_first else 1 :]}
    distances = distances_by_id(row for row in rows if not row.truncated).get(rows[0].id, {})
    return Target(rows[0].id, rows[0].frame, rows[0].box, rows[-1].frame, boxes, distances)
