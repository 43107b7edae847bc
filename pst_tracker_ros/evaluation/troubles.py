"""What a recording's stamps and detections are like, and what of that would trouble the node."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from ..class_names import class_name
from ..config import Config
from ..recordings.blindness import BlindnessLog
from ..recordings.events import Boxes, Event, Frame
from .scores import Samples, Troubles

GAP = 1.5  # of the usual step between frames
SET_ASIDE = "bad_box", "outside_image", "too_many_detections", "unplaced_detections", "refused_message"
_CLASSES_KEPT, _GAPS_KEPT = 1000, 5
_SCORE_BINS = 10


class Survey:
    def __init__(self, config: Config) -> None:
        self.blindness = BlindnessLog()
        self._names = config.class_names
        self._frames, self._outputs, self._delays = array("d"), array("d"), array("d")
        self._scores = [0] * _SCORE_BINS
        self._classes: Counter[str] = Counter()
        self._refused = 0

    def noting(self, events: Iterable[Event]) -> Iterator[Event]:
        lag = None  # of the recorder's clock behind the camera's, with the image's own way to it
        for event in events:
            if isinstance(event, Frame):
                self._frames.append(event.stamp)
                lag = event.arrival - event.stamp
            elif event.refusal:
                self._refused += 1
            elif not event.pinned:
                self._note(event, lag)
            yield event

    def result(self, problems: Mapping[str, int], answered: int) -> tuple[Samples, Troubles]:
        problems = +Counter({**problems, "refused_message": self._refused})
        stamps = np.array(self._frames)
        steps = np.diff(stamps)
        period = float(np.median(steps[steps > 0])) if (steps > 0).any() else np.inf
        gaps = np.flatnonzero(steps > GAP * period)
        longest = sorted(gaps[np.argsort(-steps[gaps], kind="stable")[:_GAPS_KEPT]])
        samples: Samples = {
            "set_aside": [sum(problems[kind] for kind in SET_ASIDE)],
            "blind": [sum(cause["frames"] for cause in self.blindness.causes.values()), answered],
        }
        if np.isfinite(period):
            samples["frame_rate"], samples["stamp_gaps"] = [1 / period], [len(gaps)]
            samples["longest_gap"] = [float(steps.max())]
            samples["jitter_ms"] = [1e3 * float(np.percentile(np.abs(np.delete(steps, gaps) - period), 95))]
        if (between := np.diff(self._outputs)).max(initial=0) > 0:
            samples["detector_rate"] = [float(1 / between[between > 0].mean())]
            samples["detector_gap"] = [float(between.max())]
        if self._delays:
            # A box from the future is as far from its frame as a late one.
            median, high = np.round(np.percentile(np.abs(self._delays), [50, 95]), 6).tolist()
            samples["detector_delay"], samples["detector_delay_p95"] = [median], [high]
        return samples, Troubles(
            gaps=[(float(stamps[place]), float(steps[place])) for place in longest],
            scores=self._scores,
            classes=dict(self._classes.most_common()),
            problems=dict(problems),
            blind=self.blindness.causes,
        )

    def _note(self, output: Boxes, lag: float | None) -> None:
        self._outputs.append(output.stamp)
        if lag is not None:
            self._delays.append(output.arrival - output.stamp - lag)
        for found in output.detections:
            name = class_name(found.label, self._names)[:40]
            if name in self._classes or len(self._classes) < _CLASSES_KEPT:
                self._classes[name] += 1
            if 0 <= found.score <= 1:
                self._scores[min(int(found.score * _SCORE_BINS), _SCORE_BINS - 1)] += 1
