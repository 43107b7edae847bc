"""What flow, the appearance model and the detector each measure of the state, and how well."""

import math
from itertools import product

import numpy as np

from ..geometry.boxes import Array, corners
from . import noise
from .kalman import Gaussian, considered, corrected, diagonals, excess, variances
from .state import (
    BOX,
    CENTRE,
    FLOW_BIAS,
    PATCH,
    PATCH_CENTRE,
    PATCH_SIDES,
    SIDES,
    SIZE,
    STEP,
    STRETCH,
    WIDENING,
    as_boxes,
    bounded,
    sizes,
)

BORDER = 2.0  # pixels from the image's edge within which a detection is cut by it
SHORTEST_STEP = 0.01  # seconds between exposures, whatever the stamps of a burst say

MEASUREMENTS = np.dtype(
    [
        ("id", np.int64),
        # Flow: how the pixels round a point moved, across and down.
        ("point", float, 2),
        ("shift", float, 2),
        ("stretch", float, 2),  # its logarithm
        ("stretch_std", float, 2),  # by the fit's residuals
        # The appearance model's match.
        ("patch", float, 4),  # its centre and size
        ("patch_noise", float, 2),  # of those two, times the usual; infinite for what was not measured
        ("presence", float),  # the log-odds that the box is on its target
        ("flowed", bool),
        ("seen", bool),
    ],
    align=True,
)
"""What the pixels said of each track on one frame."""

_EDGES = np.array([[1, 0, -0.5, 0], [0, 1, 0, -0.5], [1, 0, 0.5, 0], [0, 1, 0, 0.5]])
"""Takes a centre and a size to left, top, right and bottom."""
_FROM_EDGES = np.linalg.inv(_EDGES)
_OBSERVED_EDGES = np.pad(_EDGES, ((0, 0), (0, SIZE - 4)))
_SCALE_AND_ASPECT = np.array([[0.5, 0.5], [0.5, -0.5]])
_BIAS = slice(FLOW_BIAS, FLOW_BIAS + 1)
OUTWARDS = np.array([-1, -1, 1, 1])


def no_measurements(ids: Array) -> Array:
    measured = np.zeros(len(ids), MEASUREMENTS)
    measured["id"], measured["patch_noise"], measured["presence"] = ids, math.inf, -math.inf
    return measured


def with_flow(state: Gaussian, measured: Array, seconds: float | Array) -> Gaussian:
    """Corrects the step, and through it the rates."""
    mean, seconds = state.mean, np.asarray(seconds)
    stretch, error = measured["stretch"], measured["stretch_std"] + noise.FLOW_FLOOR
    lever = measured["point"] - mean[:, CENTRE]
    observation = np.zeros((len(mean), 4, SIZE))
    diagonals(observation[..., STEP])[:] = 1
    diagonals(observation[:, :2, STRETCH])[:] = lever
    observation[:, 2, WIDENING] = noise.PARALLAX * seconds
    # Flow that fits badly is on more than one thing, and that error lasts.
    bias = noise.FLOW_BIAS * seconds + noise.FLOW_BIAS_PER_ERROR * error[:, 1]
    observation[:, 2:, FLOW_BIAS] = bias[:, None]
    step = np.concatenate([measured["shift"] - lever * (np.expm1(stretch) - stretch), stretch], axis=1)
    innovation = step - (observation @ mean[..., None])[..., 0]
    looseness = np.hypot(1, error / (noise.FLOW_LOOSE * np.maximum(seconds, SHORTEST_STEP)[..., None]))
    shift_std = noise.FLOW_SHIFT * error**2 * mean[:, SIDES]
    variance = np.concatenate([shift_std, noise.FLOW_STRETCH * error * looseness], 1) ** 2
    variance[:, 2:] += excess(
        innovation[:, 2:], variances(state.covariance, observation[:, 2:]) + variance[:, 2:]
    )
    after = _corrected(state, observation, innovation, variance, measured["flowed"][:, None])
    # Only a detector can show that flow is biased. Or the bias would take up a sudden change of speed.
    return considered(state, after, _BIAS)


def with_match(state: Gaussian, measured: Array, surrender: float = 0) -> Gaussian:
    """Corrects by where the appearance model found its patch: across, down, scale and aspect.

    `surrender` is how many times the match's noise the track is taken to have slipped on every frame. Where
    that is large, the box is the model's choice alone, and the rates are flow's.
    """
    mean, level = state.mean, measured["patch_noise"].repeat(2, axis=1)
    made = np.isfinite(level)
    observation = np.zeros((len(mean), 4, SIZE))
    diagonals(observation[:, :2, PATCH_CENTRE])[:] = 1
    observation[:, 2:, PATCH_SIDES] = _SCALE_AND_ASPECT / mean[:, None, PATCH_SIDES]
    innovation = (observation[..., PATCH] @ (measured["patch"] - mean[:, PATCH])[..., None])[..., 0] * made
    std = np.where(made, level, 1) * (*[noise.PATCH_POSITION] * 2, noise.PATCH_SCALE, noise.PATCH_ASPECT)
    std[:, :2] *= sizes(mean)
    # A match far from the patch means that the track had slipped. That jump is no motion.
    expected = diagonals(state.covariance)[:, PATCH_CENTRE] + std[:, :2] ** 2
    slip = (surrender * std * made) ** 2
    slip[:, :2] += np.maximum((innovation[:, :2] / noise.OUTLIER) ** 2 - expected, 0)
    if slip.any():
        slip[:, 2:] *= mean[:, PATCH_SIDES] ** 2
        state = Gaussian(mean, state.covariance.copy())
        for rows, columns in product((BOX, PATCH), repeat=2):
            diagonals(state.covariance[:, rows, columns])[:] += slip
    after = _corrected(state, observation, innovation, std**2, made)
    # A match's error of size lasts too, so it is no evidence against flow.
    return considered(state, after, _BIAS)


def edge_variances(boxes: Array, precision: Array) -> Array:
    """Of each edge of a detection. `precision` is the chance that such a box is true."""
    std = noise.EDGE_PIXELS + boxes[:, 2:] * [noise.EDGE_ACROSS, noise.EDGE_DOWN]
    return np.tile(std * (1 + noise.EDGE_DOUBT * (1 - precision[:, None])), 2) ** 2


def box_covariance(edge_variance: Array) -> Array:
    return _FROM_EDGES * edge_variance[:, None] @ _FROM_EDGES.T


def edge_covariance(state: Gaussian) -> Array:
    return _EDGES @ state.covariance[:, BOX, BOX] @ _EDGES.T


def cut_edges(edges: Array, size: Array) -> Array:
    """Marks those of each box's left, top, right and bottom that lie on the image's border."""
    return np.concatenate([edges[:, :2] < BORDER, edges[:, 2:] > size - BORDER], axis=1)


def with_detection(state: Gaussian, boxes: Array, edge_variance: Array, size: Array, seen: Array) -> Gaussian:
    """Corrects the box, edge by edge. An edge on the image's border says only that the target reaches it."""
    edges = corners(boxes)
    innovation = edges - corners(as_boxes(state.mean[:, BOX]))
    made = ~cut_edges(edges, size) | (innovation * OUTWARDS > 0)
    # A box far from the track is partly a change of the outline, which is no motion either.
    expected = diagonals(edge_covariance(state)) + edge_variance
    jump = np.maximum(innovation**2 - noise.OUTLIER**2 * expected, 0) * made
    covariance = state.covariance.copy()
    covariance[:, BOX, BOX] += box_covariance(noise.JUMP * jump)
    variance = edge_variance + abs(1 - noise.JUMP) * jump
    after = _corrected(Gaussian(state.mean, covariance), _OBSERVED_EDGES, innovation, variance, made)
    # A patch that is `seen` stays where it is, or its next match would pull the box back with it.
    return considered(state, after, PATCH, seen)


def _corrected(
    state: Gaussian, observation: Array, innovation: Array, variance: Array, made: Array
) -> Gaussian:
    """By the rows of the measurement that were `made`."""
    mean, covariance = corrected(state, observation * made[..., None], innovation, variance)
    return Gaussian(bounded(mean), covariance)
