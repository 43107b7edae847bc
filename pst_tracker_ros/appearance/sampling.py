"""Poses to learn from, drawn by their overlap with the target, and poses to try as candidates."""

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
STOCK = 4096  # poses that are drawn once, for each kind of sample
SIZE_STEP = 0.04
POSITION_STEP = 0.04
PAPER_POSITION = 0.3
PAPER_SCALE = 0.5


def overlap_with_target(poses: Array) -> Array:
    return overlap(around(poses[:, :2], np.exp(poses[:, 2:])), np.array([-0.5, -0.5, 1, 1]))


def target_poses(count: int, rng: np.random.Generator) -> Array:
    """The target's own box, and others that overlap it by more than 0.7."""
    return np.concatenate([np.zeros((1, 4)), _draw(count - 1, _stock(TARGET_SPREAD, TARGET_OVERLAP, 1), rng)])


def background_poses(count: int, rng: np.random.Generator) -> Array:
    """Boxes that overlap the target by less than 0.5: half by their size, half by their place."""
    shares = ((count // 2, MISFIT_SPREAD), (count - count // 2, SURROUNDINGS_SPREAD))
    return np.concatenate(
        [_draw(share, _stock(spread, -1, BACKGROUND_OVERLAP), rng) for share, spread in shares]
    )


def _draw(count: int, stock: Array, rng: np.random.Generator) -> Array:
    """In mirrored pairs, so that chance cannot bias the model towards one side or one size."""
    drawn = stock.take(rng.integers(len(stock)) + np.arange(count) // 2, 0, mode="wrap")
    drawn[1::2] *= -1
    return drawn


@cache
def _stock(spread: tuple[float, float], least: float, most: float) -> Array:
    """Random poses that overlap the target by between these two, as their mirror images do."""
    noise = np.random.default_rng(0).normal(size=(STOCK, 5))
    poses = np.concatenate(
        [noise[:, :2] * spread[0], (noise[:, 2:3] + ASPECT_SHARE * noise[:, 3:]) * spread[1]], 1
    )
    overlaps = np.array([overlap_with_target(poses), overlap_with_target(-poses)])
    return poses[((overlaps > least) & (overlaps < most)).all(0)]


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
