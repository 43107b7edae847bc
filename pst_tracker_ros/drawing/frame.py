"""The boxes and their captions on the camera's picture."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..geometry.boxes import Array
from ..objects import Track, Vehicle
from .above import draw_above
from .plates import Plates
from .style import DOUBTFUL, INK, PAPER, URGENT, caption, is_firm, threat_colour

MOST_CAPTIONS = 5  # of harmless tracks
ABOVE_HEIGHT, ABOVE_ASPECT = 0.66, 0.6  # of the picture's height, and of that
LEAST_ROWS = 100  # in a smaller picture, the corners' plates would hide too much


def draw_tracks(
    image: Array,
    tracks: Sequence[Track],
    title: str = "",
    vehicle: Vehicle | None = None,
    blindness: str | None = None,
) -> Array:
    """A BGR copy, coloured by threat. A doubtful box is thin. A `vehicle` adds the view from above."""
    canvas = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image.copy()
    rows, columns = canvas.shape[:2]
    scale = max(1.0, min(rows, columns) / 540)
    ranked, plates = sorted(tracks, key=_urgency), Plates(canvas, scale)
    for track in ranked[::-1]:
        thickness = round(scale * (2 if is_firm(track) else 1))
        cv2.rectangle(canvas, tuple(map(round, track.box)), threat_colour(track), thickness)
    roomy = min(rows, columns) >= LEAST_ROWS
    if vehicle and roomy:
        height = round(ABOVE_HEIGHT * min(rows, columns / 2))
        width = round(ABOVE_ASPECT * height)
        corner = canvas[:height, columns - width :]
        corner[:] = cv2.addWeighted(draw_above((width, height), ranked[::-1], vehicle), 0.88, corner, 0.12, 0)
        plates.taken.append((columns - width, 0, width, height))
    if title and roomy:
        plates.write(title, [(0, 0)], INK, PAPER)
    if blindness and roomy:
        plates.write(f"BLIND: {blindness}", [(0, 0), (0, plates.height)], INK, URGENT)
    spare = MOST_CAPTIONS
    for track in ranked:
        left, top, width, height = map(round, track.box)
        corners = [(left, top - plates.height), (left, top + height)]
        if math.isfinite(track.time_to_impact):
            corners += [(left, top + height + step * plates.height) for step in (1, 2, 3)]
            plates.write(caption(track), corners, (0, 0, 0), threat_colour(track))
        elif spare and track.score >= DOUBTFUL:
            spare -= plates.write(caption(track), corners, threat_colour(track), PAPER)
            plates.taken.append((left + 1, top + 1, width - 2, height - 2))  # a further one must not cover it
    return canvas


def shrunk(image: Array, tracks: Sequence[Track], longest: int) -> tuple[Array, Sequence[Track]]:
    """A picture with no side longer than this, and the tracks with their boxes in it."""
    if (scale := longest / max(image.shape[:2])) >= 1:
        return image, tracks
    size = [max(round(side * scale), 1) for side in image.shape[1::-1]]
    boxes = (scale * np.array([track.box for track in tracks])).tolist()
    moved = [replace(track, box=tuple(box)) for track, box in zip(tracks, boxes, strict=True)]
    return cv2.resize(image, size), moved


def _urgency(track: Track) -> tuple[float, float]:
    """The soonest impact first, and then the nearest."""
    return track.time_to_impact, math.hypot(*track.body.position) if track.body else -track.box[3]
