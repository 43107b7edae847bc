"""The errors of the tracks' bodies, against labels with depth."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..recordings.labels import Labels
from .classes import KITTI_ROAD_USERS
from .many import Output
from .matching import boxes_of, match
from .pairing import LabelledFrame
from .paths import ground_velocity, paths_of
from .scores import Samples

_NEAREST, _FURTHEST = 3.0, 50.0  # metres
_SETTLED = 1.0  # seconds after which a track's velocity counts
_PARKED = 1.0  # m/s; a label's own velocity is no better than a third of that


def measure_metres(frames: Sequence[LabelledFrame], labels: Labels, output: Output) -> Samples:
    paths, samples = paths_of(labels.rows), defaultdict[str, list[float]](list)
    for frame in frames if output.cameras else ():
        for place, column in match(boxes_of(frame.objects), boxes_of(frame.tracks)).items():
            row, track, camera = frame.objects[place], frame.tracks[column], output.cameras.get(frame.number)
            truth = paths.get(row.id, {}).get(frame.number)
            counts = frame.in_view[place] and row.label.lower() in KITTI_ROAD_USERS
            if not (counts and camera and track.body and truth and _NEAREST < truth.nearest < _FURTHEST):
                continue
            error = abs(track.body.distance - camera[0] - truth.nearest)
            samples["distance_error"].append(error / truth.nearest)
            samples["distance_deviations"].append(error / track.body.distance_std)
            samples["across_error"].append(abs(track.body.position[1] - camera[1] - truth.left))
            velocity = ground_velocity(paths[row.id], frame.number, output)
            if velocity is not None and track.body.over_ground and track.age >= _SETTLED:
                kind = "moving" if np.hypot(*velocity) > _PARKED else "parked"
                samples[f"{kind}_speed_error"].append(float(np.hypot(*(velocity - track.body.velocity[:2]))))
    return dict(samples)
