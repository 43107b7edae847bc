"""The Kalman filter's algebra, for all tracks at once. The first axis of every array is the track."""

from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array
from . import noise


class Gaussian(NamedTuple):
    mean: Array
    covariance: Array


def transposed(matrices: Array) -> Array:
    return matrices.swapaxes(-1, -2)


def diagonals(matrices: Array) -> Array:
    """A view, which can be written to."""
    view = matrices.diagonal(0, -2, -1)
    view.setflags(write=True)
    return view


def identities(count: int, size: int) -> Array:
    matrices = np.zeros((count, size, size))
    diagonals(matrices)[:] = 1
    return matrices


def propagated(covariance: Array, jacobian: Array, noise_factors: Array) -> Array:
    """F P Fᵀ + G Gᵀ, where each column of G is one independent source of noise."""
    return jacobian @ covariance @ transposed(jacobian) + noise_factors @ transposed(noise_factors)


def variances(covariance: Array, observation: Array) -> Array:
    """Of each row of `observation` times the state."""
    return ((observation @ covariance) * observation).sum(-1)


def excess(innovation: Array, variance: Array) -> Array:
    """The variance to add so that an outlier pulls no harder than one at the limit: Huber's weights."""
    return np.maximum(np.abs(innovation) * np.sqrt(variance) / noise.OUTLIER - variance, 0)


def corrected(state: Gaussian, observation: Array, innovation: Array, variance: Array) -> Gaussian:
    """After measuring `observation` times the state, with independent errors of this `variance`."""
    shared = observation @ state.covariance
    spread = shared @ transposed(observation)
    diagonals(spread)[:] += variance
    gain = transposed(np.linalg.solve(spread, shared))
    covariance = state.covariance - gain @ shared
    return Gaussian(
        state.mean + (gain @ innovation[..., None])[..., 0], (covariance + transposed(covariance)) / 2
    )


def considered(before: Gaussian, after: Gaussian, part: slice, rows: Array | slice = slice(None)) -> Gaussian:
    """`after`, in place, as if the measurement had had no gain on `part`: Schmidt's consider filter."""
    after.mean[rows, part], after.covariance[rows, part, part] = (
        before.mean[rows, part],
        before.covariance[rows, part, part],
    )
    return after
