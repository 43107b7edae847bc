"""What the filter knows of a track: one vector in the image's pixels, and its covariance."""

import numpy as np

from ..geometry.boxes import Array
from . import noise
from .kalman import Gaussian, diagonals

BOX, CENTRE, SIDES = slice(0, 4), slice(0, 2), slice(2, 4)
"""The target's outline."""
PATCH, PATCH_CENTRE, PATCH_SIDES = slice(4, 8), slice(4, 6), slice(6, 8)
"""The pixels that the appearance model learned, from which the outline drifts."""
VELOCITY, MANOEUVRE = slice(8, 10), slice(10, 12)
"""Pixels a second, less the camera's share: the part that lasts, and the part that fades."""
INVERSE_TTC = 12
CLOSING = 13
"""The closing acceleration over the distance."""
FLOW_BIAS = 14
"""The lasting error of the growth that flow measures, in its usual standard deviations."""
WIDENING = 15
"""The rate of the logarithm of the aspect, as a target turns or is passed."""
PANNING = 16
"""The share of the picture's shift that the target does not take: 1 for a car that we follow round a bend."""
PERSPECTIVE = 17
"""The square of the image's width over the focal length. A turning camera stretches what is off its axis."""
STAMP_ERROR = 18
STEP, SHIFT, STRETCH = slice(19, 23), slice(19, 21), slice(21, 23)
"""From the last frame to this: the shift of the box's centre, and the logarithms of its stretch."""
SIZE = 23
RATES = slice(VELOCITY.start, WIDENING + 1)
RATE_COUNT = RATES.stop - RATES.start

# What is possible, with the sides in pixels and the rates in 1/s.
_HIGHEST = np.full(SIZE, 1e7)
_HIGHEST[[INVERSE_TTC, CLOSING, WIDENING]], _HIGHEST[FLOW_BIAS], _HIGHEST[STRETCH] = 20, 100, 1
_LOWEST = -_HIGHEST
_LOWEST[SIDES] = _LOWEST[PATCH_SIDES] = 1
_HIGHEST[SIDES] = _HIGHEST[PATCH_SIDES] = 1e5

# Between a centre and a corner, each with the size. One product is quicker than the steps that it stands for.
_TO_BOXES, _TO_PARTS = np.eye(4) - np.eye(4, k=-2) / 2, np.eye(4) + np.eye(4, k=-2) / 2


def as_boxes(part: Array) -> Array:
    return part @ _TO_BOXES


def as_part(boxes: Array) -> Array:
    return boxes @ _TO_PARTS


def sizes(mean: Array) -> Array:
    """The side of a square of each box's area, as a column."""
    return np.sqrt(mean[:, 2:3] * mean[:, 3:4])


def bounded(mean: Array) -> Array:
    """In place."""
    return np.minimum(np.maximum(mean, _LOWEST, out=mean), _HIGHEST, out=mean)


def started(boxes: Array, box_covariance: Array) -> Gaussian:
    mean, covariance = np.zeros((len(boxes), SIZE)), np.zeros((len(boxes), SIZE, SIZE))
    mean[:, BOX] = mean[:, PATCH] = as_part(boxes)
    covariance[:, BOX, BOX] = box_covariance
    return with_unknown_motion(Gaussian(mean, covariance))


def with_unknown_motion(state: Gaussian) -> Gaussian:
    mean, covariance = state.mean.copy(), state.covariance.copy()
    rates = slice(VELOCITY.start, SIZE)
    mean[:, rates] = covariance[:, rates] = covariance[:, :, rates] = 0
    variance = diagonals(covariance)
    variance[:, VELOCITY] = (noise.FIRST_VELOCITY * sizes(mean)) ** 2
    variance[:, MANOEUVRE] = (noise.MANOEUVRE * sizes(mean)) ** 2
    variance[:, INVERSE_TTC], variance[:, CLOSING] = noise.FIRST_INVERSE_TTC**2, noise.FIRST_CLOSING**2
    variance[:, FLOW_BIAS], variance[:, WIDENING] = 1, noise.FIRST_WIDENING**2
    variance[:, PANNING] = noise.PANNING**2
    mean[:, PERSPECTIVE], variance[:, PERSPECTIVE] = noise.USUAL_PERSPECTIVE, noise.PERSPECTIVE**2
    return Gaussian(mean, covariance)


def with_patch(state: Gaussian, boxes: Array) -> Gaussian:
    """The appearance model has learned exactly these boxes."""
    mean, covariance = state.mean.copy(), state.covariance.copy()
    mean[:, PATCH] = as_part(boxes)
    covariance[:, PATCH] = covariance[:, :, PATCH] = 0
    return Gaussian(mean, covariance)


def with_rates(mean: Array, rates: Array, seconds: Array) -> Array:
    """With the lasting motion that a track had so many seconds ago."""
    mean = mean.copy()
    mean[:, RATES], mean[:, MANOEUVRE] = rates, 0
    mean[:, INVERSE_TTC] /= np.maximum(1 - mean[:, INVERSE_TTC] * seconds, 0.5)
    return bounded(mean)


def without_looming(state: Gaussian, rows: Array) -> Gaussian:
    """A target that is long lost has not hit the camera, so its rate of approach becomes doubt."""
    if not rows.any():
        return state
    mean, covariance = state.mean.copy(), state.covariance.copy()
    covariance[rows, INVERSE_TTC, INVERSE_TTC] += mean[rows, INVERSE_TTC] ** 2
    mean[rows, INVERSE_TTC : WIDENING + 1] = 0
    return Gaussian(mean, covariance)
