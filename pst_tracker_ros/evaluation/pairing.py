"""Each frame's labels, with the tracks that lie on them."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..geometry.boxes import visible_share
from ..objects import Track
from ..recordings.labels import Label, Labels
from .many import Output
from .matching import boxes_of, match

ON_A_LABEL = 0.3  # overlap; a loose box still tells a planner that something is there


class LabelledFrame(NamedTuple):
    number: int
    objects: list[Label]
    tracks: list[Track]
    pairs: dict[int, int]
    """From the place of an object to that of the track on it."""
    in_view: list[bool]
    """For each object: whether it is inside the picture and at most partly hidden."""
    unlabelled: list[Label]
    """Regions in which a track with no label may be right."""


def labelled_frames(labels: Labels, output: Output) -> list[LabelledFrame]:
    def is_object(row: Label) -> bool:
        return not row.is_region and (labels.format != "mot" or row.score != 0)

    def is_in_view(row: Label) -> bool:
        if labels.format == "kitti":
            return not row.truncated and row.occluded < 2
        size = output.sizes.get(row.frame)
        is_inside = min(row.box[2:]) > 0 and (not size or visible_share(np.array(row.box), size) > 0.95)
        return bool(is_inside) and row.visibility >= 0.5

    frames, by_frame = [], defaultdict(list)
    for row in labels.rows:
        by_frame[row.frame].append(row)
    for index in output.scored_frames(labels):
        objects, tracks = list(filter(is_object, by_frame[index])), output.tracks.get(index, [])
        pairs = dict(match(boxes_of(objects), boxes_of(tracks), ON_A_LABEL))
        # A cyclist has one label, but a detector rightly finds a rider and a bicycle.
        unlabelled = [row for row in by_frame[index] if not is_object(row) or row.label.lower() == "cyclist"]
        frames.append(
            LabelledFrame(index, objects, tracks, pairs, list(map(is_in_view, objects)), unlabelled)
        )
    return frames
