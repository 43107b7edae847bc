"""A track's state, and how it moves on: an extended Kalman filter in the image.

With r the inverse time to collision and a the closing acceleration over the distance, a target comes
1 / (1 − rt − at²/2) times nearer in t seconds. Its size, its velocity in the image and r all follow from
that, so a car one second from contact is followed without lag, seen or not.

A frame takes two moves. `predicted` gives the step that the rates imply, which flow then measures, and
`stepped` takes that step. So flow, which is relative, is counted once.
"""

from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array, around, centre
from . import noise
from .kalman import Gaussian, diagonals, identities, propagated

BOX = slice(0, 4)
"""The target's outline: centre, width and height, in pixels."""
PATCH = slice(4, 8)
"""Likewise, the pixels that the appearance model learned. The outline drifts from them."""
VELOCITY, MANOEUVRE = slice(8, 10), slice(10, 12)
"""Pixels a second, less the camera's share: the part that lasts, and the part that fades."""
INVERSE_TTC, CLOSING, FLOW_BIAS, WIDENING, STAMP_ERROR = range(12, 17)
"""`WIDENING` is the rate of the logarithm of the aspect, as a target turns or is passed."""
STEP = slice(17, 21)
"""From the last frame to this: the shift of the box's centre, and the logarithms of its stretch."""
SIZE = 21

MOST_INVERSE_TTC = 20.0  # 1/s
MOST_APPROACH = 0.5  # share of the distance, in one step
SIDES = (1.0, 1e5)  # pixels

_XY = np.arange(2)
_ALL = np.arange(4)


class Interval(NamedTuple):
    """From one frame to the next. Each field is one value for all tracks, or a row for each."""

    seconds: float | Array
    jitter: float | Array
    """The standard deviation of the later frame's stamp."""
    camera: Array
    """The shift of the whole picture, in pixels."""


def as_boxes(part: Array) -> Array:
    return around(part[..., :2], part[..., 2:])


def as_part(boxes: Array) -> Array:
    return np.concatenate([centre(boxes), boxes[..., 2:]], axis=-1)


def sizes(mean: Array) -> Array:
    """The side of a square of each box's area."""
    return np.sqrt(mean[:, 2] * mean[:, 3])


def started(boxes: Array, box_covariance: Array) -> Gaussian:
    mean, covariance = np.zeros((len(boxes), SIZE)), np.zeros((len(boxes), SIZE, SIZE))
    mean[:, BOX] = mean[:, PATCH] = as_part(boxes)
    covariance[:, BOX, BOX] = box_covariance
    return with_unknown_motion(Gaussian(mean, covariance))


def with_unknown_motion(state: Gaussian) -> Gaussian:
    mean, covariance = state.mean.copy(), state.covariance.copy()
    rates = slice(VELOCITY.start, SIZE)
    mean[:, rates] = covariance[:, rates] = covariance[:, :, rates] = 0
    variance, size = diagonals(covariance), sizes(mean)[:, None]
    variance[:, VELOCITY] = (noise.FIRST_VELOCITY * size) ** 2
    variance[:, MANOEUVRE] = (noise.MANOEUVRE * size) ** 2
    variance[:, INVERSE_TTC:STAMP_ERROR] = np.square(
        [noise.FIRST_INVERSE_TTC, noise.FIRST_CLOSING, 1, noise.FIRST_WIDENING]
    )
    return Gaussian(mean, covariance)


def with_patch(state: Gaussian, boxes: Array) -> Gaussian:
    """The appearance model has learned exactly these boxes."""
    mean, covariance = state.mean.copy(), state.covariance.copy()
    mean[:, PATCH] = as_part(boxes)
    covariance[:, PATCH] = covariance[:, :, PATCH] = 0
    return Gaussian(mean, covariance)


def predicted(state: Gaussian, interval: Interval) -> Gaussian:
    """The rates on the next frame, and the step that leads there."""
    old, count = state.mean, len(state.mean)
    seconds = np.asarray(interval.seconds, float)
    rate, closing, size = old[:, INVERSE_TTC], old[:, CLOSING], sizes(old)
    exposed = np.maximum(seconds + old[:, STAMP_ERROR], 0)  # between the exposures, as against the stamps
    approach = (rate + closing * exposed / 2) * exposed
    nearer = 1 / (1 - np.minimum(np.maximum(approach, -MOST_APPROACH), MOST_APPROACH))
    fading, lasting, biased, widening = (
        np.exp(-seconds / span)
        for span in (
            noise.MANOEUVRE_SECONDS,
            noise.CLOSING_SECONDS,
            noise.FLOW_BIAS_SECONDS,
            noise.WIDENING_SECONDS,
        )
    )
    manoeuvring = noise.MANOEUVRE_SECONDS * -np.expm1(-exposed / noise.MANOEUVRE_SECONDS)

    # First the part that is linear in the state, which gives the mean.
    jacobian = identities(count, SIZE)
    own = diagonals(jacobian)
    own[:, STAMP_ERROR:] = 0
    own[:, VELOCITY] = (nearer**noise.VELOCITY_POWER)[:, None]
    own[:, MANOEUVRE] = fading[..., None]
    own[:, INVERSE_TTC], own[:, CLOSING], own[:, FLOW_BIAS] = nearer, nearer * lasting, biased
    own[:, WIDENING] = widening * nearer
    jacobian[:, STEP.start + 2, WIDENING] = exposed
    jacobian[:, INVERSE_TTC, CLOSING] = seconds * nearer
    jacobian[:, STEP.start + _XY, VELOCITY.start + _XY] = (exposed * nearer)[:, None]
    jacobian[:, STEP.start + _XY, MANOEUVRE.start + _XY] = manoeuvring[:, None]
    mean = (jacobian @ old[..., None])[..., 0]
    shift, stretch = slice(STEP.start, STEP.start + 2), slice(STEP.start + 2, SIZE)
    mean[:, shift] += interval.camera
    mean[:, stretch] += np.log(nearer)[:, None]
    own[:, INVERSE_TTC] = nearer**2
    jacobian[:, stretch, INVERSE_TTC] = (exposed * nearer)[:, None]
    jacobian[:, stretch, CLOSING] = (exposed**2 / 2 * nearer)[:, None]
    jacobian[:, shift, STAMP_ERROR] = old[:, VELOCITY] + old[:, MANOEUVRE]
    jacobian[:, stretch, STAMP_ERROR] = rate[:, None]

    # Each column is one source of noise, most of them with a row of their own.
    root, speed, jitter = np.sqrt(seconds), np.abs(rate), np.asarray(interval.jitter, float)
    passing = np.minimum(
        (old[:, VELOCITY.start] / old[:, 2]) ** 2, 4
    )  # a target that we pass shows another side
    factors = np.zeros((count, SIZE, SIZE))
    own = diagonals(factors)
    own[:, VELOCITY] = ((noise.ACCELERATION + noise.ACCELERATION_PER_RATE * speed) * root * size)[:, None]
    own[:, MANOEUVRE] = (noise.MANOEUVRE * np.sqrt(1 - fading**2) * size)[:, None]
    own[:, INVERSE_TTC] = noise.RATE_WANDER * speed * root
    own[:, CLOSING] = (noise.JERK + noise.JERK_PER_RATE * speed) * root
    own[:, FLOW_BIAS] = (1 + noise.FLOW_BIAS_TAIL * np.abs(old[:, FLOW_BIAS])) * np.sqrt(1 - biased**2)
    own[:, WIDENING] = (
        noise.WIDENING + noise.WIDENING_PER_PASSING * passing + noise.WIDENING_TAIL * np.abs(old[:, WIDENING])
    ) * np.sqrt(1 - widening**2)
    own[:, shift] = noise.CAMERA_SHIFT * np.abs(interval.camera)
    own[:, STEP.start + 2] = (noise.TURNING + noise.TURNING_PER_PASSING * passing) * root
    # A rate that changes during the interval acts for half of it.
    half = seconds[..., None] / 2
    factors[:, STEP.start + _XY, VELOCITY.start + _XY] = own[:, VELOCITY] * half
    factors[:, STEP.start + _XY, MANOEUVRE.start + _XY] = own[:, MANOEUVRE] * half
    factors[:, stretch, INVERSE_TTC] = own[:, INVERSE_TTC, None] * half
    factors[:, STEP, STAMP_ERROR] = -jitter[..., None] * jacobian[:, STEP, STAMP_ERROR]
    own[:, STAMP_ERROR] = jitter
    covariance = propagated(state.covariance, jacobian, factors)
    # An unknown rate over an unknown time, which the Jacobian cannot see while the rate's mean is 0.
    rates = diagonals(state.covariance)[:, [VELOCITY.start, VELOCITY.start + 1, INVERSE_TTC, INVERSE_TTC]]
    diagonals(covariance)[:, STEP] += 2 * jitter[..., None] ** 2 * rates
    return Gaussian(mean, covariance)


def stepped_mean(mean: Array) -> Array:
    mean = mean.copy()
    shift, stretch = mean[:, STEP.start : STEP.start + 2], np.exp(mean[:, STEP.start + 2 :])
    mean[:, 4:6] += shift + (mean[:, 4:6] - mean[:, :2]) * (stretch - 1)
    mean[:, :2] += shift
    mean[:, 2:4] *= stretch
    mean[:, 6:8] *= stretch
    return bounded(mean)


def stepped(state: Gaussian, seconds: float | Array) -> Gaussian:
    """The box and the patch, moved by the step."""
    # Most targets keep their size, so a box grows only as far as its growth stands out from its doubt.
    mean, rate = state.mean.copy(), state.mean[:, INVERSE_TTC]
    doubt = noise.GROWTH_DOUBT * state.covariance[:, INVERSE_TTC, INVERSE_TTC]
    mean[:, STEP.start + 2 :] *= (rate**2 / (rate**2 + doubt + 1e-12))[:, None]
    mean, count = stepped_mean(mean), len(mean)
    stretch, root = np.exp(mean[:, STEP.start + 2 :]), np.sqrt(np.asarray(seconds, float))[..., None]
    jacobian = identities(count, SIZE)
    own = diagonals(jacobian)
    own[:, 2:4] = own[:, 4:6] = own[:, 6:8] = stretch
    jacobian[:, 4 + _XY, _XY] = 1 - stretch
    jacobian[:, _XY, STEP.start + _XY] = jacobian[:, 4 + _XY, STEP.start + _XY] = 1
    jacobian[:, 2 + _XY, STEP.start + 2 + _XY] = mean[:, 2:4]
    jacobian[:, 4 + _XY, STEP.start + 2 + _XY] = mean[:, 4:6] - mean[:, :2]
    jacobian[:, 6 + _XY, STEP.start + 2 + _XY] = mean[:, 6:8]

    # The slip moves both. The drift moves each edge of the box alone.
    factors = np.zeros((count, SIZE, 7))
    factors[:, _XY, _XY] = factors[:, 4 + _XY, _XY] = noise.SLIP * root * sizes(mean)[:, None]
    factors[:, 2:4, 2] = noise.SLIP_SCALE * root * mean[:, 2:4]
    factors[:, 6:8, 2] = noise.SLIP_SCALE * root * mean[:, 6:8]
    turning = noise.DRIFT_PER_RATE * np.abs(mean[:, INVERSE_TTC, None])
    drift = (turning + np.array([noise.DRIFT_ACROSS, noise.DRIFT_DOWN])) * root * mean[:, 2:4]
    factors[:, _ALL, 3 + _ALL] = np.concatenate([drift * 0.5**0.5, drift * 2**0.5], axis=1)
    return Gaussian(mean, propagated(state.covariance, jacobian, factors))


def bounded(mean: Array) -> Array:
    """Keeps sizes and the time to collision within what is possible, in place."""
    return np.minimum(np.maximum(mean, _LOWEST, out=mean), _HIGHEST, out=mean)


_HIGHEST = np.full(SIZE, 1e7)
_HIGHEST[[INVERSE_TTC, CLOSING, WIDENING]], _HIGHEST[STEP.start + 2 :] = MOST_INVERSE_TTC, 1
_HIGHEST[FLOW_BIAS] = 100
_LOWEST = -_HIGHEST
_LOWEST[[2, 3, 6, 7]], _HIGHEST[[2, 3, 6, 7]] = SIDES
