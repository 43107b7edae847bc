"""The bodies' filter: interacting models for each target, which stands, moves steadily, or manoeuvres."""

import numpy as np
from scipy.special import softmax

from ..estimation.kalman import (
    Gaussian,
    corrected,
    diagonals,
    excess,
    propagated,
    transposed,
    variances,
)
from ..geometry.boxes import Array
from ..motion.rotation import Turn
from . import noise
from .body import (
    ACCELERATION,
    HEADING,
    HEIGHT,
    LIFT,
    LOOMING_BIAS,
    MANOEUVRING,
    MODELS,
    MOTION,
    MOVING,
    PLACE,
    SIDES,
    SIZE,
    STANDING,
    STEADY,
    TILT,
    VELOCITY,
    pace,
    predicted,
    rotations,
)
from .sight import EDGES, LOOMING, Viewpoint, linearised
from .sighting import Sightings

BODIES = np.dtype(
    [
        ("id", np.int64),
        ("mean", float, (MODELS, SIZE)),
        ("covariance", float, (MODELS, SIZE, SIZE)),
        ("chances", float, MODELS),
        ("usual", float, 4),  # its ClassSize
        ("watched", bool),  # whether its motion has been measured
    ]
)
LEAST_CHANCE = 1e-12
LEAST_SIDE = 0.2  # of the usual one
FURTHEST = 1000.0  # m


def advance(bodies: Array, seconds: float, speed: float | None, turn: Turn, pitch_std: float) -> None:
    """In place. Each model starts from a blend of all, as far as the target may have changed."""
    rates = np.zeros((len(bodies), MODELS, MODELS))  # to a model, from another
    rates[:, MANOEUVRING, STANDING], rates[:, MANOEUVRING, STEADY] = noise.STARTING, noise.MANOEUVRING
    rates[:, STEADY, MANOEUVRING] = noise.STEADYING
    rates[:, STANDING, MOVING] = noise.STOPPING * _at_rest(bodies["mean"][:, MOVING])
    flows = seconds * rates / (1 + seconds * rates.sum(1, keepdims=True))
    diagonals(flows)[:] = 1 - flows.sum(1)
    flows *= bodies["chances"][:, None]
    totals = flows.sum(2)
    state = Gaussian(bodies["mean"][:, None], bodies["covariance"][:, None])
    mean, covariance = blended(state, flows / totals[..., None])
    mean[:, STANDING, MOTION] = covariance[:, STANDING, MOTION] = covariance[:, STANDING, :, MOTION] = 0
    bodies["mean"], bodies["covariance"] = predicted(
        Gaussian(mean, covariance), seconds, speed, turn.angles[2], turn.std[2], pitch_std
    )
    bodies["chances"] = totals


def correct(bodies: Array, seen: Sightings, view: Viewpoint, rounds: int = 1) -> Array:
    """In place. Returns by how many standard deviations the best model missed each box."""
    measured, bias, known = seen.measured[:, None], seen.bias[:, None], np.isfinite(seen.variance)[:, None]
    prior = after = _state(bodies)
    for _ in range(rounds):
        values, jacobian = linearised(after.mean, view)
        values[..., LOOMING] += bias * after.mean[..., LOOMING_BIAS]
        jacobian[..., LOOMING, LOOMING_BIAS] = bias
        made = known & ((measured - values) * seen.cut[:, None] >= 0)
        jacobian *= made[..., None]
        innovation = (measured - values) * made + _times(jacobian, after.mean - prior.mean)
        own = np.where(known, seen.variance[:, None], 1)
        spread = variances(prior.covariance, jacobian) + own
        own = own + excess(innovation, spread)
        after = corrected(prior, jacobian, innovation, own)
        _bound(after.mean, bodies["usual"])
    joint = jacobian @ prior.covariance @ transposed(jacobian)
    diagonals(joint)[:] += own
    surprise = np.linalg.slogdet(joint)[1] + (innovation * _solved(joint, innovation)).sum(-1)
    bodies["mean"], bodies["covariance"] = after
    bodies["chances"] = np.maximum(softmax(np.log(bodies["chances"]) - surprise / 2, axis=1), LEAST_CHANCE)
    return np.abs(innovation / np.sqrt(spread))[..., EDGES].max(-1).min(-1)


def roll_on_wheels(bodies: Array, seconds: float) -> None:
    """In place. A vehicle goes where it points."""
    mean, covariance = bodies["mean"][:, MOVING], bodies["covariance"][:, MOVING]
    along, across = np.moveaxis(rotations(mean[..., HEADING]), -1, 0)
    observation = np.zeros((*mean.shape[:2], 1, SIZE))
    observation[..., 0, VELOCITY] = across
    observation[..., 0, HEADING] = -(along * mean[..., VELOCITY]).sum(-1)
    slip = (across * mean[..., VELOCITY]).sum(-1, keepdims=True)
    variance = (noise.SLIP / pace(bodies["usual"][:, None, :1]) ** 3) ** 2 * noise.EDGE_SECONDS / seconds
    variance = variance + excess(slip, variances(covariance, observation) + variance)
    after = corrected(Gaussian(mean, covariance), observation, -slip, variance)
    # It only turns the body. Or a wrong heading would hold the velocity to itself.
    mean[..., HEADING] = after.mean[..., HEADING]
    covariance[..., HEADING] = covariance[..., HEADING, :] = after.covariance[..., HEADING, :]


def forget_scale(bodies: Array, seconds: float, view: Viewpoint) -> None:
    """In place. Takes a body back towards its class's size, in a way that the camera cannot see.

    Otherwise a moving target would shrink, since a smaller one explains the same picture with gentler
    manoeuvres. And a slow car would pass for a larger one that stands further off.
    """
    mean, place = bodies["mean"], view.camera.position
    height, spread = bodies["usual"][:, 2:3], bodies["usual"][:, 3:]
    growth = np.zeros_like(mean)
    growth[..., : MOTION.stop] = mean[..., : MOTION.stop] - (*place[:2], *view.velocity, 0, 0)
    growth[..., SIDES], growth[:, STANDING, MOTION] = mean[..., SIDES], 0
    distance = np.maximum(np.hypot(growth[..., 0], growth[..., 1]), place[2])
    growth[..., TILT] = (mean[..., LIFT] - place[2]) / distance
    growth /= mean[..., HEIGHT, None]
    fading = -np.expm1(-seconds / noise.SCALE_SECONDS)
    transition = np.eye(SIZE) - fading * growth[..., None] * np.eye(SIZE)[HEIGHT]
    renewed = growth * (height * spread * np.sqrt(fading * (2 - fading)))[..., None]
    mean += growth * (fading * (height - mean[..., HEIGHT]))[..., None]
    bodies["covariance"] = propagated(bodies["covariance"], transition, renewed[..., None])


def change_class(bodies: Array, usual: Array) -> None:
    """In place. The state follows the class's height as far as it still rests on that."""
    shared, (_, _, height, spread) = bodies["covariance"][..., HEIGHT], bodies["usual"].T[..., None]
    share = (usual[:, 2:3] - height) / np.maximum(shared[..., HEIGHT], (height * spread) ** 2)
    bodies["mean"] += shared * share[..., None]
    bodies["usual"] = usual
    _bound(bodies["mean"], usual)


def change_reference(bodies: Array, speed: float) -> None:
    """In place, when odometry starts or stops: the velocities gain this much forward."""
    mean, covariance = overall(bodies)
    mean[:, VELOCITY.start] += speed
    diagonals(covariance)[:, VELOCITY.start : ACCELERATION.stop] += noise.WALKING**2
    bodies["mean"], bodies["covariance"] = mean[:, None], covariance[:, None]
    bodies["chances"] = first_chances(_at_rest(mean))


def first_chances(at_rest: Array) -> Array:
    """`at_rest` is how far each target may be standing, from 0 to 1."""
    standing, share = (
        np.maximum(noise.FIRST_STANDING * at_rest, LEAST_CHANCE),
        noise.MANOEUVRING / noise.STEADYING,
    )
    return np.stack([standing, (1 - standing) * (1 - share), (1 - standing) * share], 1)


def overall(bodies: Array) -> Gaussian:
    return blended(_state(bodies), bodies["chances"])


def blended(state: Gaussian, weights: Array) -> Gaussian:
    """One Gaussian with the moments of the mixture over the models' axis."""
    mean = (weights[..., None] * state.mean).sum(-2)
    apart = state.mean - mean[..., None, :]
    spread = state.covariance + apart[..., None] * apart[..., None, :]
    return Gaussian(mean, (weights[..., None, None] * spread).sum(-3))


def _state(bodies: Array) -> Gaussian:
    return Gaussian(bodies["mean"].copy(), bodies["covariance"].copy())


def _at_rest(mean: Array) -> Array:
    return np.exp(-(mean[..., VELOCITY] ** 2).sum(-1) / (2 * noise.WALKING**2))


def _bound(mean: Array, usual: Array) -> None:
    mean[..., SIDES] = np.maximum(mean[..., SIDES], LEAST_SIDE * usual[:, None, :3])
    mean[..., PLACE] = mean[..., PLACE].clip(-FURTHEST, FURTHEST)


def _times(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]


def _solved(matrices: Array, vectors: Array) -> Array:
    return np.linalg.solve(matrices, vectors[..., None])[..., 0]
