"""Rendered drives, whose boxes and distances are exact, as messages and as files."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import cv2

from ..messages.detections import detections_message
from ..objects import Detection, Track
from ..rendering import RenderedFrame, render_drive
from ..ros.demo import match_truth
from ..ros.messages import header_message, make

SIZE = (620, 188)
OPTICAL_FRAME = "front_optical"


@cache
def drive(
    scene: str = "closing", duration: float = 2.0, size: tuple[int, int] = SIZE, rate: float = 15
) -> tuple[RenderedFrame, ...]:
    """Stamps start at 100 s."""
    frames = render_drive(scene, size=size, rate=rate, duration=duration)
    return tuple(replace(frame, stamp=100 + frame.stamp) for frame in frames)


def nanoseconds(frame: RenderedFrame) -> int:
    return round(frame.stamp * 10**9)


def header(frame: RenderedFrame) -> Any:
    return header_message(nanoseconds(frame), OPTICAL_FRAME)


def boxes(frame: RenderedFrame, detections: Sequence[Detection] | None = None) -> Any:
    """A `Detection2DArray` for this frame: of these detections, else of the true boxes."""
    return detections_message(make, header(frame), frame.detections() if detections is None else detections)


def score(
    frames: Sequence[RenderedFrame], answers: Sequence[Sequence[Track]]
) -> tuple[float, dict[int, set[int]]]:
    """The mean overlap with the truth, and the ids that each vehicle was given."""
    overlaps, ids = [], defaultdict[int, set[int]](set)
    for frame, tracks in zip(frames, answers, strict=True):
        for vehicle, (identity, share) in match_truth(frame, tracks).items():
            overlaps.append(share)
            ids[vehicle].update(() if identity is None else [identity])
    return fmean(overlaps), dict(ids)


def write_recording(frames: Sequence[RenderedFrame], folder: Path) -> tuple[Path, Path]:
    """A folder of pictures, and a MOTChallenge file of their true boxes."""
    folder.mkdir()
    rows = []
    for number, frame in enumerate(frames, 1):
        cv2.imwrite(str(folder / f"{number}.png"), frame.image)
        for x, y, width, height in (found.box for found in frame.detections()):
            rows.append(f"{number},-1,{x + 1},{y + 1},{width},{height},1\n")
    detections = folder.with_suffix(".txt")
    detections.write_text("".join(rows))
    return folder, detections
