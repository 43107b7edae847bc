"""How a track's state moves on: the prediction of an extended Kalman filter.

With r the inverse time to collision and a the closing acceleration over the distance, a target comes
1 / (1 − rt − at²/2) times nearer in t seconds. Its size, its velocity in the image and r all follow from
that, so a car one second from contact is followed without lag, seen or not.

A frame takes two moves. `predicted` gives the step that the rates imply, which flow then measures, and
`stepped` takes that step. So flow, which is relative, is counted once.
"""

from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array
from ..geometry.camera import Camera
from ..motion.camera import apparent_motion
from ..motion.rotation import NO_TURN, Turn
from . import noise
from .kalman import Gaussian, diagonals, identities, propagated
from .state import (
    CENTRE,
    CLOSING,
    FLOW_BIAS,
    INVERSE_TTC,
    MANOEUVRE,
    PANNING,
    PATCH_CENTRE,
    PATCH_SIDES,
    PERSPECTIVE,
    SHIFT,
    SIDES,
    SIZE,
    STAMP_ERROR,
    STEP,
    STRETCH,
    VELOCITY,
    WIDENING,
    bounded,
    sizes,
)

MOST_APPROACH = 0.5  # share of the distance, in one step
MOST_PASSING = 2.0  # widths a second, past which a target turns no faster


class Interval(NamedTuple):
    """From one frame to the next. Each field is one value for all tracks, or has a row for each."""

    seconds: float | Array
    jitter: float | Array
    """The standard deviation of the later frame's stamp."""
    camera: Array
    """The shift of the whole picture, in pixels."""
    size: Array
    """Of the picture."""
    calibration: Camera | None = None
    turn: Turn = NO_TURN
    """Measured only with a calibration."""


def predicted(state: Gaussian, interval: Interval) -> Gaussian:
    """The rates on the next frame, and the step that leads there."""
    old, seconds = state.mean, np.asarray(interval.seconds, float)
    exposed = np.maximum(seconds + old[:, STAMP_ERROR], 0)  # between the exposures, as against the stamps
    approach = (old[:, INVERSE_TTC] + old[:, CLOSING] * exposed / 2) * exposed
    nearer = 1 / (1 - np.minimum(np.maximum(approach, -MOST_APPROACH), MOST_APPROACH))
    travel = (exposed * nearer)[:, None]
    manoeuvring = -noise.MANOEUVRE_SECONDS * np.expm1(-exposed / noise.MANOEUVRE_SECONDS)
    spans = np.full(SIZE, np.inf)
    spans[MANOEUVRE], spans[CLOSING] = noise.MANOEUVRE_SECONDS, noise.CLOSING_SECONDS
    spans[FLOW_BIAS], spans[WIDENING] = noise.FLOW_BIAS_SECONDS, noise.WIDENING_SECONDS
    spans[PANNING] = noise.PANNING_SECONDS
    lasting = np.exp(-seconds[..., None] / spans)

    # First the part that is linear in the state, which gives the mean.
    jacobian = np.zeros((len(old), SIZE, SIZE))
    own = diagonals(jacobian)
    own[:, :STAMP_ERROR] = lasting[..., :STAMP_ERROR]
    own[:, VELOCITY] = nearer[:, None] ** noise.VELOCITY_POWER
    own[:, INVERSE_TTC : CLOSING + 1] *= nearer[:, None]
    own[:, WIDENING] *= nearer
    jacobian[:, INVERSE_TTC, CLOSING] = seconds * nearer
    jacobian[:, STRETCH.start, WIDENING] = exposed
    diagonals(jacobian[:, SHIFT, VELOCITY])[:] = travel
    diagonals(jacobian[:, SHIFT, MANOEUVRE])[:] = manoeuvring[:, None]
    apparent = np.zeros((len(old), 4))
    if interval.calibration:
        moves = travel * old[:, VELOCITY] + manoeuvring[:, None] * old[:, MANOEUVRE]
        moves -= old[:, PANNING, None] * interval.camera
        apparent = apparent_motion(
            interval.calibration, interval.turn.angles, old[:, CENTRE], old[:, SIDES], moves
        )
    else:
        apparent[:, :2] = interval.camera
        # What a turn takes away from the axis grows, and twice as fast along the turn as across it.
        outwards = (old[:, CENTRE] - interval.size / 2) * interval.camera / interval.size[..., :1] ** 2
        jacobian[:, STRETCH, PERSPECTIVE] = outwards + outwards.sum(1, keepdims=True)
    jacobian[:, SHIFT, PANNING] = -apparent[:, :2]
    mean = (jacobian @ old[..., None])[..., 0]
    mean[:, STEP] += apparent
    mean[:, STRETCH] += np.log(nearer)[:, None]
    own[:, INVERSE_TTC] *= nearer
    jacobian[:, STRETCH, INVERSE_TTC] = travel
    jacobian[:, STRETCH, CLOSING] = travel * exposed[:, None] / 2
    jacobian[:, SHIFT, STAMP_ERROR] = old[:, VELOCITY] + old[:, MANOEUVRE]
    jacobian[:, STRETCH, STAMP_ERROR] = old[:, INVERSE_TTC, None]

    factors, jitter = _motion_noise(old, interval, lasting), np.asarray(interval.jitter, float)[..., None]
    diagonals(factors)[:, SHIFT] = noise.CAMERA_SHIFT * np.abs(apparent[:, :2])
    factors[:, STEP, STAMP_ERROR] = -jitter * jacobian[:, STEP, STAMP_ERROR]
    covariance = propagated(state.covariance, jacobian, factors)
    # An unknown rate over an unknown time, which the Jacobian cannot see while the rate's mean is 0.
    rates = diagonals(state.covariance).take(_RATES_OF_STEP, 1)
    diagonals(covariance)[:, STEP] += 2 * jitter**2 * rates
    return Gaussian(mean, covariance)


_RATES_OF_STEP = np.array([VELOCITY.start, VELOCITY.start + 1, INVERSE_TTC, INVERSE_TTC])


def _motion_noise(mean: Array, interval: Interval, lasting: Array) -> Array:
    """A column for each source of noise, most of them with a row of their own."""
    seconds, magnitude, size = np.asarray(interval.seconds, float), np.abs(mean), sizes(mean)
    root, rate = np.sqrt(seconds), magnitude[:, INVERSE_TTC]
    renewed = np.sqrt(1 - lasting**2)  # which keeps a fading state at its stated level
    # A target that we pass shows another side.
    passing = np.minimum(magnitude[:, VELOCITY.start] / mean[:, SIDES.start], MOST_PASSING) ** 2
    widening = noise.WIDENING + noise.WIDENING_PER_PASSING * passing

    factors = np.zeros((len(mean), SIZE, SIZE))
    own = diagonals(factors)
    own[:, VELOCITY] = ((noise.ACCELERATION + noise.ACCELERATION_PER_RATE * rate) * root)[:, None] * size
    own[:, MANOEUVRE] = noise.MANOEUVRE * renewed[..., MANOEUVRE] * size
    own[:, INVERSE_TTC] = noise.RATE_WANDER * root * rate
    own[:, CLOSING] = (noise.JERK + noise.JERK_PER_RATE * rate) * root
    own[:, FLOW_BIAS] = (1 + noise.FLOW_BIAS_TAIL * magnitude[:, FLOW_BIAS]) * renewed[..., FLOW_BIAS]
    own[:, WIDENING] = (widening + noise.WIDENING_TAIL * magnitude[:, WIDENING]) * renewed[..., WIDENING]
    own[:, PANNING] = noise.PANNING * renewed[..., PANNING]
    own[:, STAMP_ERROR] = interval.jitter
    own[:, STRETCH.start] = (noise.TURNING + noise.TURNING_PER_PASSING * passing) * root
    # A rate that changes during the interval acts for half of it.
    halved = own * (seconds[..., None] / 2)
    diagonals(factors[:, SHIFT, VELOCITY])[:] = halved[:, VELOCITY]
    diagonals(factors[:, SHIFT, MANOEUVRE])[:] = halved[:, MANOEUVRE]
    factors[:, STRETCH, INVERSE_TTC] = halved[:, INVERSE_TTC, None]
    return factors


def expected_boxes(mean: Array) -> Array:
    """Left, top, width and height after the step."""
    sides = mean[:, SIDES] * np.exp(mean[:, STRETCH])
    return np.concatenate([mean[:, CENTRE] + mean[:, SHIFT] - sides / 2, sides], axis=1)


def stepped(state: Gaussian, seconds: float | Array) -> Gaussian:
    """The box and the patch, moved by the step."""
    mean, rate = state.mean.copy(), state.mean[:, INVERSE_TTC, None]
    # Most targets keep their size, so a box grows only as far as its growth stands out from its doubt.
    doubt = noise.GROWTH_DOUBT * state.covariance[:, INVERSE_TTC, INVERSE_TTC, None] + 1e-12
    stretch = np.exp(mean[:, STRETCH] - doubt / (rate**2 + doubt) * mean[:, STRETCH.stop - 1, None])
    offset = (mean[:, PATCH_CENTRE] - mean[:, CENTRE]) * stretch
    mean[:, CENTRE] += mean[:, SHIFT]
    mean[:, PATCH_CENTRE] = mean[:, CENTRE] + offset
    mean[:, SIDES] *= stretch
    mean[:, PATCH_SIDES] *= stretch
    bounded(mean)

    jacobian = identities(len(mean), SIZE)
    own = diagonals(jacobian)
    own[:, SIDES] = own[:, PATCH_CENTRE] = own[:, PATCH_SIDES] = stretch
    for rows, columns, slope in (
        (CENTRE, SHIFT, 1),
        (SIDES, STRETCH, mean[:, SIDES]),
        (PATCH_CENTRE, CENTRE, 1 - stretch),
        (PATCH_CENTRE, SHIFT, 1),
        (PATCH_CENTRE, STRETCH, offset),
        (PATCH_SIDES, STRETCH, mean[:, PATCH_SIDES]),
    ):
        diagonals(jacobian[:, rows, columns])[:] = slope

    # The slip moves the box and the patch together. The drift moves each edge of the box alone.
    factors, slip = np.zeros((len(mean), SIZE, 7)), noise.SLIP * sizes(mean)
    diagonals(factors[:, CENTRE, :2])[:] = diagonals(factors[:, PATCH_CENTRE, :2])[:] = slip
    factors[:, SIDES, 2] = noise.SLIP_SCALE * mean[:, SIDES]
    factors[:, PATCH_SIDES, 2] = noise.SLIP_SCALE * mean[:, PATCH_SIDES]
    drift = (noise.DRIFT_PER_RATE * np.abs(rate) + (noise.DRIFT_ACROSS, noise.DRIFT_DOWN)) * mean[:, SIDES]
    diagonals(factors[:, CENTRE, 3:5])[:] = drift * 0.5**0.5
    diagonals(factors[:, SIDES, 5:])[:] = drift * 2**0.5
    factors *= np.sqrt(np.reshape(seconds, (-1, 1, 1)))
    return Gaussian(mean, propagated(state.covariance, jacobian, factors))
