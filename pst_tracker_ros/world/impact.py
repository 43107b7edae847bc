"""When a target will hit the vehicle, from samples of what is not known of either.

Everything is measured along and across our present curve, so a car that follows the road stays in its lane
and a parked one on the outside of a bend stays beside ours.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ..geometry.boxes import Array

SAMPLES = 64
LIKELY = 0.8  # the share of samples that must hit for a collision course
REAL = 0.5  # and the least existence
LONGEST = 10.0  # seconds
WANDER = 0.15  # m/s²: the standard deviation of a sideways acceleration that neither of us has shown yet
STEERING = 2.5  # and more, times that of our own of late
WANDER_SECONDS = 3.0  # after which it is no likelier to take us apart than together again
TIGHTEST = 0.2  # 1/m
CRAWL = 1.0  # m/s, under which a yaw rate says little of a curve


class Approach(NamedTuple):
    """Each broadcasts to tracks × samples, in metres and seconds."""

    gap: Array | float
    """Along the curve, between the two outlines."""
    passed: Array | float
    """The gap at which they are past each other."""
    closing: Array
    braking: Array | float
    """The target's, which adds to the closing until it has stopped."""
    stops_in: Array | float
    offset: Array
    """Across the curve, between the two centres."""
    drift: Array
    clearance: Array
    """The offset at which their sides touch."""
    swerve: Array
    """The sideways acceleration that lies ahead."""


def curvature(speed: Array | float, yaw_rate: float) -> Array:
    return np.clip(yaw_rate * speed / np.maximum(np.square(speed), CRAWL**2), -TIGHTEST, TIGHTEST)


@cache
def normals(count: int) -> Array:
    """Samples × this many standard normals: a Latin hypercube in mirrored pairs, the same on every frame."""
    rng, half = np.random.default_rng(0), ndtri((np.arange(SAMPLES // 2) + 0.5) / SAMPLES)
    drawn = rng.permuted(np.tile(half, (count, 1)), axis=1).T * rng.choice((-1, 1), (len(half), count))
    values, axes = np.linalg.eigh(drawn.T @ drawn / len(drawn))
    drawn = drawn @ (axes / np.sqrt(values)) @ axes.T  # so that no two are correlated by chance
    return np.concatenate([drawn, -drawn])


def impacts(approach: Approach, existence: Array, watched: Array) -> tuple[list[float], list[float]]:
    """For each track: its time to impact if it is on a collision course, and the chance of an impact.

    A target whose motion has not been `watched` yet is on no course.
    """
    times = np.sort(_times_of_contact(approach), axis=1)
    hits = np.isfinite(times).sum(1)
    likely = (hits >= LIKELY * SAMPLES) & (existence >= REAL) & watched
    medians = np.where(likely, times[np.arange(len(hits)), hits // 2], np.inf)
    return medians.tolist(), (hits / SAMPLES * existence).tolist()


def swerves(steering: Array | float, drawn: Array) -> Array:
    """`steering` is the standard deviation of our own sideways acceleration of late."""
    return (WANDER + STEERING * steering) * drawn


def _times_of_contact(approach: Approach) -> Array:
    level = _time_to_close(np.maximum(approach.gap, 0), approach)
    past = _time_to_close(approach.gap - approach.passed, approach)
    drift = approach.drift + approach.swerve * np.minimum(level, WANDER_SECONDS) ** 2 / (
        2 * np.maximum(level, 1e-3)
    )
    drift = np.where(np.abs(drift) < 1e-9, 1e-9, drift)
    middle, half = -approach.offset / drift, approach.clearance / np.abs(drift)
    meet = np.maximum(level, middle - half)
    # Outlines that overlap already are an error of the estimate, unless the target is still coming at us.
    coming = (meet > 0) | ((approach.closing > 0) & (approach.gap > approach.passed / 2))
    return np.where((meet < np.minimum(past, middle + half)) & (meet < LONGEST) & coming, meet, np.inf)


def _time_to_close(gap: Array | float, approach: Approach) -> Array:
    closing, braking, stop = approach.closing, approach.braking, approach.stops_in
    final = closing + np.sqrt(closing**2 + 2 * braking * np.maximum(gap, 0))
    while_braking = 2 * gap / np.maximum(final, 1e-9)
    left = gap - (closing + braking * stop / 2) * stop
    return np.where(
        while_braking <= stop, while_braking, stop + left / np.maximum(closing + braking * stop, 1e-9)
    )
