"""The error over time, and pictures of the frames where it was worst."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

import cv2
import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array
from ..recordings.recording import Recording
from .scores import Comparison, Moment

_POINTS = 600
_MOMENTS = 2
_APART = 1.0  # seconds, so that one failure is not shown twice
_LONGEST_SIDE = 800
_LABELLED, _REPORTED = (80, 220, 0), (255, 60, 255)


def timeline(comparisons: Sequence[Comparison]) -> list[tuple[float, float]]:
    """A long recording keeps the worst frame of each stretch."""
    step = len(comparisons) // _POINTS + 1
    stretches = (comparisons[start : start + step] for start in range(0, len(comparisons), step))
    worst = (max(stretch, key=lambda item: item.error) for stretch in stretches)
    return [(round(item.stamp, 3), round(item.error, 4)) for item in worst]


def worst_moments(recording: Recording, comparisons: Sequence[Comparison]) -> list[Moment]:
    chosen: dict[int, Comparison] = {}
    for item in sorted(comparisons, key=lambda item: -item.error):
        if item.error <= 0 or len(chosen) == _MOMENTS:
            break
        if all(abs(item.stamp - other.stamp) >= _APART for other in chosen.values()):
            chosen[item.frame] = item
    moments = []
    for frame in takewhile(lambda frame: frame.index <= max(chosen, default=-1), recording.frames()):
        if shown := chosen.get(frame.index):
            with suppress(InputError):  # an unreadable frame, which has been warned of
                jpeg = _picture(frame.image, shown)
                moments.append(
                    Moment(
                        frame=shown.frame,
                        stamp=shown.stamp,
                        error=shown.error,
                        caption=shown.caption,
                        jpeg=jpeg,
                    )
                )
    return moments


def _picture(image: Array, comparison: Comparison) -> str:
    scale = min(_LONGEST_SIDE / max(image.shape[:2]), 2)
    picture = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    if picture.ndim == 2:
        picture = cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
    for boxes, colour, thickness in ((comparison.truth, _LABELLED, 4), (comparison.reported, _REPORTED, 2)):
        for box in np.clip(np.round(boxes * scale), -1e5, 1e5).astype(int).tolist():
            cv2.rectangle(picture, box, colour, thickness)
    return base64.b64encode(
        cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
    ).decode()
