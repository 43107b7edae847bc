"""What the tracks in the image have measured of their bodies, and how well."""

import numpy as np

from ..estimation.dynamics import Interval
from ..estimation.measurements import OUTWARDS, cut_edges
from ..estimation.state import CENTRE, INVERSE_TTC, SHIFT
from ..geometry.boxes import Array, around, clip, corners, intersection
from ..geometry.camera import Camera
from ..world import noise
from ..world.sighting import Sightings
from .occlusion import in_front, occluders
from .tracks import boxes_of

RIM = 0.06  # of a box's size, either side of an edge: the strip in which a nearer box hides that edge
_SIDES = np.array([(-0.5, 0), (0, -0.5), (0.5, 0), (0, 0.5)])
_LEVEL = np.array([False, True, False, True])
"""Marks the top and the bottom among a box's edges."""


def sightings(tracks: Array, usual: Array, camera: Camera, interval: Interval, elapsed: float) -> Sightings:
    """`elapsed` is the time since the bodies were last measured."""
    boxes = boxes_of(tracks)
    edges, sides = corners(clip(boxes, tuple(interval.size))), np.tile(boxes[:, 2:], 2)
    cut = cut_edges(edges, interval.size)
    outwards, at_side = cut * OUTWARDS, np.any(cut[:, ~_LEVEL], axis=1)
    edges += noise.CUT_EDGE * outwards * sides * _LEVEL  # a body's own box stops at the image's sides
    hidden = _hidden_edges(boxes, occluders(tracks)) ** 2
    shares = np.where(_LEVEL, noise.EDGE_DOWN, noise.EDGE_ACROSS) + noise.HIDDEN_EDGE * hidden
    shares += noise.CUT_EDGE * _LEVEL * (cut | at_side[:, None])

    looming, looming_std = (
        tracks["mean"][:, INVERSE_TTC],
        np.sqrt(tracks["covariance"][:, INVERSE_TTC, INVERSE_TTC]),
    )
    bias = np.hypot(noise.LOOMING_BIAS * looming_std, noise.LOOMING_BIAS_SHARE * looming)
    rate, rate_std = _bearing_rates(tracks, camera, interval)
    rate_std[at_side] = np.inf  # flow is then on one end of the target, far from its middle
    lasting = np.array([noise.EDGE_SECONDS] * 4 + [noise.RATE_SECONDS] * 2)
    return Sightings(
        ids=tracks["id"],
        usual=usual,
        existence=tracks["existence"],
        measured=np.column_stack([edges, looming, rate]),
        variance=np.column_stack([noise.EDGE_PIXELS + shares * sides, noise.LOOMING * looming_std, rate_std])
        ** 2,
        # A box that goes out by one side shrinks, so its target looms at least as fast as it seems to.
        cut=np.column_stack([outwards, cut[:, 0] != cut[:, 2], np.zeros(len(tracks))]),
        bias=np.hypot(bias, noise.PARTIAL_LOOMING * np.maximum(at_side, hidden.max(1))),
        shares=np.minimum(elapsed / lasting, 1) * tracks["seen"][:, None],
    )


def _bearing_rates(tracks: Array, camera: Camera, interval: Interval) -> tuple[Array, Array]:
    """Without our own turn, and their doubts. The filter's step has none of a detector's corrections."""
    mean, seconds = tracks["mean"], max(float(interval.seconds), 1e-3)
    before, after = camera.directions(np.array([mean[:, CENTRE] - mean[:, SHIFT], mean[:, CENTRE]]))
    before -= np.cross(interval.turn.angles, (before + after) / 2)
    rates = np.angle(after[:, :2] @ (1, 1j) * (before[:, :2] @ (1, -1j))) / seconds
    step = tracks["covariance"][:, SHIFT.start, SHIFT.start] / camera.focal**2 + interval.turn.std[2] ** 2
    variance = noise.BEARING_RATE**2 + (noise.BEARING_RATE_SHARE * rates) ** 2
    variance += step / seconds / max(seconds, noise.RATE_SECONDS)
    # Behind a tree, flow jumps between it and the target. A step that differs from the last is in doubt.
    variance += ((mean[:, SHIFT.start] / seconds - tracks["velocity"][:, 0]) / camera.focal) ** 2
    unmeasured = (tracks["born_at"] == tracks["seen_at"]) | (not interval.seconds)
    return rates, np.where(unmeasured, np.inf, np.sqrt(variance))


def _hidden_edges(boxes: Array, others: Array) -> Array:
    """The most of each edge that one nearer box hides: left, top, right and bottom."""
    sides = boxes[:, None, 2:]
    strips = around(boxes[:, None, :2] + (0.5 + _SIDES) * sides, np.where(_SIDES, 2 * RIM, 1) * sides)
    shared = intersection(strips[:, :, None], others) * in_front(boxes, others)[:, None]
    return np.minimum(2 * shared.max(2, initial=0) / strips[..., 2:].prod(-1), 1)
