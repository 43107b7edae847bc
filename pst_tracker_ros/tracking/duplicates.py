"""Two tracks on one object: the one with less support loses its existence."""

import numpy as np

from ..estimation import existence
from ..geometry.boxes import Array, clip, overlap
from .tracks import boxes_of, is_reported

OVERLAP = 0.8


def doubt_duplicates(tracks: Array, size: tuple[int, int], seconds: float) -> None:
    """In place. It takes a while, so that two targets may pass each other."""
    rows = np.flatnonzero(tracks["seen"] & is_reported(tracks))
    if len(rows) < 2:
        return
    rows = rows[np.lexsort((-tracks["id"][rows], tracks["detected_at"][rows], tracks["pinned"][rows]))]
    boxes = clip(boxes_of(tracks)[rows], size)
    outranked = rows[np.triu(overlap(boxes[:, None], boxes) > OVERLAP, 1).any(1)]
    log_odds = tracks["log_odds"][outranked] - existence.DUPLICATE_RATE * seconds
    tracks["log_odds"][outranked] = np.maximum(log_odds, -existence.SUREST)
