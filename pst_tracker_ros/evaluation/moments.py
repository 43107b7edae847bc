"""The error over time, and pictures of the frames where it was worst."""

import base64
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import TypeVar

import cv2
import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array, area, centre, overlap
from ..recordings.recording import Recording
from .matching import match
from .scores import Comparison, Moment

_POINTS = 600
_MOMENTS = 2
_APART = 1.0  # seconds, so that one failure is not shown twice
_WHOLE, _CLOSE_UP = 1280, 480  # pixels on the longer side
_SURROUNDINGS = 2.5  # the close-up's side, over that of its box
_SMALL = 0.2  # of the picture; the close-up of a larger part would show it no larger than the whole does
_LABELLED, _REPORTED = (80, 220, 0), (255, 60, 255)

Item = TypeVar("Item")


def thinned(items: Sequence[Item], weight: Callable[[Item], float]) -> list[Item]:
    """For a chart. A long recording keeps the heaviest of each stretch."""
    step = len(items) // _POINTS + 1
    return [max(items[start : start + step], key=weight) for start in range(0, len(items), step)]


def timeline(comparisons: Sequence[Comparison]) -> list[tuple[float, float]]:
    return [(round(one.stamp, 3), round(one.error, 4)) for one in thinned(comparisons, lambda one: one.error)]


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
                whole, close_up = _pictures(frame.image, shown)
                moments.append(
                    Moment(
                        frame=shown.frame,
                        stamp=shown.stamp,
                        error=shown.error,
                        caption=shown.caption,
                        jpeg=whole,
                        close_up=close_up,
                    )
                )
    return moments


def as_jpeg(image: Array) -> str:
    """Base64, and no larger than a page shows it."""
    scale = min(_WHOLE / max(image.shape[:2]), 1)
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return base64.b64encode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()).decode()


def _pictures(image: Array, comparison: Comparison) -> tuple[str, str]:
    """The whole frame, and the surroundings of its largest fault if that is small."""
    truth, reported, size = comparison.truth, comparison.reported, np.array(image.shape[1::-1])
    pairs = match(truth, reported)
    faults = (
        ~np.isin(np.arange(len(truth)), list(pairs)),
        ~np.isin(np.arange(len(reported)), list(pairs.values())),
    )
    boxes = np.concatenate([truth, reported])
    partners = overlap(truth[:, None], reported[None])
    misfit = 1 - np.concatenate([partners.max(1, initial=0), partners.max(0, initial=0)])
    worst = boxes[np.lexsort((area(boxes) * misfit, np.concatenate(faults)))[-1]]
    side = int(np.clip(_SURROUNDINGS * worst[2:].max(), min(64, size.min()), size.min()))
    corner = np.clip(centre(worst) - side / 2, 0, size - side).astype(int)
    crop = image[corner[1] : corner[1] + side, corner[0] : corner[0] + side]

    def drawn(part: Array, origin: Array, longest: int) -> str:
        scale = longest / max(part.shape[:2])
        picture = cv2.resize(
            part, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        )
        picture = cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR) if picture.ndim == 2 else picture
        for group, wrong, colour in zip((truth, reported), faults, (_LABELLED, _REPORTED), strict=True):
            placed = np.clip(np.round((group - [*origin, 0, 0]) * scale), -1e5, 1e5).astype(int)
            for box, is_fault in zip(placed.tolist(), wrong, strict=True):
                cv2.rectangle(picture, box, colour, 5 if is_fault else 2)
        return as_jpeg(picture)

    is_small = side < _SMALL * size.max()
    return drawn(image, np.zeros(2), _WHOLE), drawn(crop, corner, _CLOSE_UP) if is_small else ""
