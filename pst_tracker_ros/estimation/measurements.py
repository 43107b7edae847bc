"""What flow, the appearance model and the detector each measure of the state, and how well."""

import numpy as np

from ..geometry.boxes import Array, corners
from . import noise
from .kalman import UNKNOWN, Gaussian, corrected, diagonals, excess, transposed, variances
from .state import BOX, FLOW_BIAS, PATCH, SIZE, STEP, WIDENING, as_boxes, bounded, sizes

BORDER = 2.0  # pixels from the image's edge within which a detection is cut by it

_EDGES = np.array([[1, 0, -0.5, 0], [0, 1, 0, -0.5], [1, 0, 0.5, 0], [0, 1, 0, 0.5]])
"""Takes a centre and a size to left, top, right and bottom."""
_FROM_EDGES = np.linalg.inv(_EDGES)
_OBSERVED_EDGES = np.pad(_EDGES, ((0, 0), (0, SIZE - 4)))
_XY = np.arange(2)
_ALL = np.arange(4)


def with_flow(state: Gaussian, flow: Array, seconds: float | Array) -> Gaussian:
    """Corrects the step. A row of `flow` is a point, its shift, the logarithms of the stretch round it,
    and their errors by the fit; those are infinite where there is no flow."""
    mean, absent = state.mean, np.isinf(flow[:, 6:7])
    error, seconds = np.where(absent, 0, flow[:, 6:]) + noise.FLOW_FLOOR, np.asarray(seconds)[..., None]
    observation, measured = np.zeros((len(mean), 4, SIZE)), flow[:, 2:6].copy()
    observation[:, _ALL, STEP.start + _ALL] = 1
    observation[:, _XY, STEP.start + 2 + _XY] = lever = flow[:, :2] - mean[:, :2]
    measured[:, :2] -= lever * (np.expm1(flow[:, 4:6]) - flow[:, 4:6])
    observation[:, 2, WIDENING] = noise.PARALLAX * seconds[..., 0]
    # Flow that fits badly is on more than one thing, and that error lasts.
    observation[:, 2:, FLOW_BIAS] = noise.FLOW_BIAS * seconds + noise.FLOW_BIAS_PER_ERROR * error[:, 1:]
    innovation = (measured - (observation @ mean[..., None])[..., 0]) * ~absent
    stretch = (noise.FLOW_STRETCH * error) ** 2
    stretch += excess(innovation[:, 2:], variances(state.covariance, observation[:, 2:]) + stretch)
    variance = np.concatenate([(noise.FLOW_SHIFT * error**2 * mean[:, 2:4]) ** 2, stretch], axis=1)
    return _bounded(corrected(state, observation * ~absent[..., None], innovation, variance))


def with_match(state: Gaussian, patch: Array, spread: Array) -> Gaussian:
    """Corrects by where the appearance model found its patch, as a centre and a size.

    `spread` multiplies the noise of the position and of the size; it is infinite for what was not measured.
    """
    mean, spread = state.mean, np.minimum(spread, UNKNOWN**0.5)
    # Across, down, scale and aspect, whose errors are independent.
    observation = np.zeros((len(mean), 4, SIZE))
    observation[:, _XY, PATCH.start + _XY] = 1
    observation[:, 2:, 6:8] = np.array([[0.5, 0.5], [0.5, -0.5]]) / mean[:, None, 6:8]
    innovation = (observation[..., PATCH] @ (patch - mean[:, PATCH])[..., None])[..., 0]
    innovation *= np.repeat(spread < UNKNOWN**0.5, 2, axis=1)
    position = np.repeat(noise.PATCH_POSITION * spread[:, :1] * sizes(mean)[:, None], 2, axis=1)
    variance = np.concatenate([position, spread[:, 1:] * [noise.PATCH_SCALE, noise.PATCH_ASPECT]], 1) ** 2
    # A match far from the patch means that the track had slipped. That jump is no motion.
    expected = diagonals(state.covariance)[:, 4:6] + variance[:, :2]
    slip = np.maximum((innovation[:, :2] / noise.OUTLIER) ** 2 - expected, 0)
    covariance = state.covariance.copy()
    for row, column in ((0, 0), (0, 4), (4, 0), (4, 4)):
        covariance[:, row + _XY, column + _XY] += slip
    return _bounded(corrected(Gaussian(mean, covariance), observation, innovation, variance))


def edge_variances(boxes: Array, precision: Array) -> Array:
    """Of each edge of a detection. `precision` is the chance that such a box is true."""
    std = noise.EDGE_PIXELS + boxes[:, 2:] * [noise.EDGE_ACROSS, noise.EDGE_DOWN]
    return np.tile(std * (1 + noise.EDGE_DOUBT * (1 - precision[:, None])), 2) ** 2


def box_covariance(edge_variance: Array) -> Array:
    return _FROM_EDGES * edge_variance[:, None] @ _FROM_EDGES.T


def edge_covariance(state: Gaussian) -> Array:
    return _EDGES @ state.covariance[:, BOX, BOX] @ transposed(_EDGES)


def with_detection(state: Gaussian, boxes: Array, edge_variance: Array, size: Array) -> Gaussian:
    """Corrects the box, edge by edge. An edge on the image's border says only that the target reaches it."""
    edges = corners(boxes)
    innovation = edges - corners(as_boxes(state.mean[:, BOX]))
    cut = np.concatenate([edges[:, :2] < BORDER, edges[:, 2:] > size - BORDER], axis=1)
    inward = innovation * [-1, -1, 1, 1] < 0
    silent = cut & inward
    innovation[silent] = 0
    # A box far from the track means that the outline has changed, and is no motion either.
    jump = excess(innovation, diagonals(edge_covariance(state)) + edge_variance)
    covariance = state.covariance.copy()
    covariance[:, BOX, BOX] += box_covariance(jump * noise.JUMP)
    variance = np.where(silent, UNKNOWN, edge_variance + jump * abs(1 - noise.JUMP))
    return _bounded(corrected(Gaussian(state.mean, covariance), _OBSERVED_EDGES, innovation, variance))


def _bounded(state: Gaussian) -> Gaussian:
    return Gaussian(bounded(state.mean), state.covariance)
