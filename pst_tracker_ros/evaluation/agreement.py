"""The protocol `agreement`: tracks against the detector's outputs that the tracker had not been given.

It is no accuracy. The detector's own mistakes count as truth, and it knows nothing of identities.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..config import Config
from ..geometry.boxes import Array, overlap
from ..objects import Detection, Track
from ..recordings.events import Boxes, Event, Frame
from ..tracking.clock import SAME_STAMP
from ..tracking.timeline import MOST_WAITING
from .held import Held, usable
from .matching import SUBMITTED_SCORE, boxes_of, compare, match
from .pairing import ON_A_LABEL
from .scores import Comparison, Samples

_ANSWERS_KEPT = 300  # frames by which an output may come after its own
_LEAST_SHARE = 1 / 3  # of the outputs; the few that a prompt detector sends late say nothing of a run


class _Answer(NamedTuple):
    frame: int
    stamp: float
    size: tuple[int, int]
    tracks: list[Track]
    held: list[Track]
    told: float | None
    """The stamp of the last output that had been given."""


class Agreement:
    """Keeps only the last few seconds, so a bag may have any length."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._outputs: deque[Boxes] = deque(maxlen=MOST_WAITING)
        self._answers: deque[_Answer] = deque(maxlen=_ANSWERS_KEPT)
        self._sums = np.zeros((2, 2))
        self._offered = self._compared = 0
        self._worst: dict[int, Comparison] = {}

    @property
    def samples(self) -> Samples:
        if self._compared < _LEAST_SHARE * self._offered:
            return {}
        tracked, held = self._sums.tolist()
        return {"agreement": tracked, "held_agreement": held, "compared": [self._compared]}

    @property
    def comparisons(self) -> list[Comparison]:
        """The worst frame of each second."""
        return list(self._worst.values())

    def noting(self, events: Iterable[Event]) -> Iterator[Event]:
        """Passes on the events as they were recorded, before any is withheld."""
        for event in events:
            if isinstance(event, Boxes) and not (event.pinned or event.refusal):
                self._outputs.append(event)
                self._offered += 1
            yield event

    def add(self, frame: Frame, tracks: list[Track], held: Held) -> None:
        size = frame.image.shape[1], frame.image.shape[0]
        self._answers.append(_Answer(frame.index, frame.stamp, size, tracks, held.boxes, held.stamp))
        self.settle(frame.stamp)

    def settle(self, until: float) -> None:
        """Scores the outputs up to this stamp."""
        for _ in range(len(self._outputs) if self._answers else 0):
            if (output := self._outputs.popleft()).stamp > until + SAME_STAMP:
                self._outputs.append(output)
            else:
                self._score(
                    output, min(reversed(self._answers), key=lambda one: abs(one.stamp - output.stamp))
                )

    def _score(self, output: Boxes, answer: _Answer) -> None:
        is_unseen = answer.told is not None and abs(answer.told - output.stamp) > SAME_STAMP
        if not is_unseen or abs(answer.stamp - output.stamp) > self._config.stamp_tolerance + SAME_STAMP:
            return
        withheld = usable(output.detections, answer.size, self._config)
        self._sums += _earned(withheld, answer.tracks), _earned(withheld, answer.held)
        self._compared += 1
        likely = _likely(withheld), _likely(answer.tracks)
        frame = compare(
            answer.frame, answer.stamp, *likely, "withheld boxes with no track: {}; tracks with no box: {}"
        )
        second = int(answer.stamp)
        self._worst[second] = max(self._worst.get(second, frame), frame, key=lambda one: one.error)


def _earned(withheld: Sequence[Detection], tracks: Sequence[Track]) -> tuple[float, float]:
    """The overlaps of all boxes with their partners, and the most that those could be.

    Each box weighs as much as its score, so that no threshold has to suit the detector.
    """
    boxes, tracked = boxes_of(withheld), boxes_of(tracks)
    pairs = match(boxes, tracked, ON_A_LABEL).items()
    earned = sum(
        overlap(boxes[one], tracked[other]) * (withheld[one].score + tracks[other].score)
        for one, other in pairs
    )
    return float(earned), sum(one.score for one in withheld) + sum(one.score for one in tracks)


def _likely(items: Sequence[Detection | Track]) -> Array:
    return boxes_of([one for one in items if one.score >= SUBMITTED_SCORE])
