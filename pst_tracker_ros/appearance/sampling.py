"""Poses to learn from, drawn by their overlap with the target, and poses to try as candidates."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ..geometry.boxes import Array, around, overlap

TARGET_OVERLAP = 0.7
BACKGROUND_OVERLAP = 0.5
# Standard deviations of the position, in box sizes, and of the logarithm of the scale.
TARGET_SPREAD = (0.035, 0.04)
MISFIT_SPREAD = (0.12, 0.5)
SURROUNDINGS_SPREAD = (0.5, 0.15)
ASPECT_SHARE = 0.5
SIZE_STEP = 0.04
POSITION_STEP = 0.04
PAPER_POSITION = 0.3
PAPER_SCALE = 0.5


def overlap_with_target(poses: Array) -> Array:
    return overlap(around(poses[:, :2], np.exp(poses[:, 2:])), np.array([-0.5, -0.5, 1, 1]))


def target_poses(count: int, rng: np.random.Generator) -> Array:
    """The target's own box, and others that overlap it by more than 0.7."""
    near = _draw(count - 1, TARGET_SPREAD, lambda overlaps: overlaps > TARGET_OVERLAP, rng)
    return np.concatenate([np.zeros((1, 4)), near])


def background_poses(count: int, rng: np.random.Generator) -> Array:
    """Boxes that overlap the target by less than 0.5: half by their size, half by their place."""
    shares = ((count // 2, MISFIT_SPREAD), (count - count // 2, SURROUNDINGS_SPREAD))
    return np.concatenate(
        [
            _draw(share, spread, lambda overlaps: overlaps < BACKGROUND_OVERLAP, rng)
            for share, spread in shares
        ]
    )


def _draw(
    count: int, spread: tuple[float, float], wanted: Callable[[Array], Array], rng: np.random.Generator
) -> Array:
    poses = np.empty((0, 4))
    while len(poses) < count:
        noise = rng.normal(size=(count, 5))
        drawn = np.concatenate(
            [noise[:, :2] * spread[0], (noise[:, 2:3] + ASPECT_SHARE * noise[:, 3:]) * spread[1]], 1
        )
        # In mirrored pairs, so that chance cannot bias the model towards one side or one size.
        drawn = drawn[wanted(overlap_with_target(drawn)) & wanted(overlap_with_target(-drawn))]
        poses = np.concatenate([poses, np.stack([drawn, -drawn], 1).reshape(-1, 4)])
    return poses[:count]


@cache
def candidate_pattern() -> Array:
    """The poses tried round a proposed position: five scales by three aspects, and small shifts."""
    sizes = [(0, 0, scale + aspect, scale - aspect) for scale in range(-2, 3) for aspect in (-1, 0, 1)]
    shifts = [(x, y, 0, 0) for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    return np.array(sizes + shifts) * (POSITION_STEP, POSITION_STEP, SIZE_STEP, SIZE_STEP)


def gaussian_candidates(count: int, rng: np.random.Generator) -> Array:
    """Eq. 17 and 18."""
    noise = rng.normal(size=(count, 3))
    scale = np.log(1.05) * np.clip(PAPER_SCALE * noise[:, 2:], -1, 1)
    return np.concatenate([noise[:, :2] * PAPER_POSITION, scale, scale], axis=1)
