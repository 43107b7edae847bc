"""False and missed warnings, judged with hindsight."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from ..objects import WARNING_SECONDS, Track
from ..recordings.labels import Labels
from .collision import CollisionErrors
from .many import Output
from .matching import boxes_of, match
from .pairing import ON_A_LABEL, LabelledFrame
from .paths import Place, paths_of
from .scores import Samples

# Between these two true times to impact, either answer is right.
_DUE, _EARLY = 0.9 * WARNING_SECONDS, 1.6 * WARNING_SECONDS


def is_warning(track: Track) -> bool:
    return track.time_to_impact < WARNING_SECONDS


def measure_warnings(
    frames: Sequence[LabelledFrame], labels: Labels, output: Output, width: float
) -> Samples:
    """Against labels with depth, for a vehicle of this width."""
    true_rates = CollisionErrors(output.stamps).true_rates
    times = {}
    for identity, path in paths_of(labels.rows).items():
        rates = true_rates({frame: place.nearest for frame, place in path.items() if place.nearest > 0})
        times[identity] = dict(_impacts(path, rates, output.period, width))
    false, missed = [], []
    for frame in frames if times else ():
        warnings = list(filter(is_warning, frame.tracks))
        truth = [times.get(row.id, {}).get(frame.number, math.inf) for row in frame.objects]
        pairs = match(boxes_of(frame.objects), boxes_of(warnings), ON_A_LABEL)
        false.append(sum(truth[place] < _EARLY for place in pairs) < len(warnings))
        missed += [place not in pairs for place, time in enumerate(truth) if time < _DUE]
    return _samples(false, missed)


def lead_warnings(rates: Mapping[int, float], warned: Mapping[int, bool]) -> Samples:
    """For one target that is in our path. `rates` are its true inverse times to collision, by frame."""
    frames = sorted(rates.keys() & warned.keys())
    return _samples(
        [warned[frame] and rates[frame] < 1 / _EARLY for frame in frames],
        [not warned[frame] for frame in frames if rates[frame] > 1 / _DUE],
    )


def _impacts(
    path: Mapping[int, Place], rates: Mapping[int, float], period: float, width: float
) -> Iterator[tuple[int, float]]:
    """A target was a threat if it was in our way when its time ran out, however either had turned by then."""
    first, last = min(rates, default=0), max(rates, default=0)  # a rate needs frames on both sides
    for frame in path if rates else ():
        rate = rates[min(max(frame, first), last)] if frame in rates or not first < frame < last else 0
        if rate > 1 / _EARLY:
            then = path[
                next(index for index in range(frame + round(1 / rate / period), -1, -1) if index in path)
            ]
            if abs(then.left) < then.half_width + width / 2:
                yield frame, 1 / rate


def _samples(false: list[bool], missed: list[bool]) -> Samples:
    """A run of frames with a false warning counts once."""
    found = {"false_warnings": [wrong for wrong, _ in groupby(false)], "missed_warnings": missed}
    return {name: list(map(float, cases)) for name, cases in found.items() if cases}
