"""What the tracks in the image have measured of their bodies, and how well."""

import numpy as np

from ..estimation.dynamics import Interval
from ..estimation.measurements import BORDER
from ..estimation.state import CENTRE, INVERSE_TTC, SHIFT
from ..geometry.boxes import Array, around, clip, corners, intersection
from ..geometry.camera import Camera
from ..world import noise
from ..world.bodies import Sightings
from .occlusion import in_front, occluders
from .tracks import boxes_of

RIM = 0.06  # of a box's size, either side of an edge: the strip in which a nearer box hides that edge
_SIDES = np.array([(-0.5, 0), (0, -0.5), (0.5, 0), (0, 0.5)])


def sightings(tracks: Array, usual: Array, camera: Camera, interval: Interval, elapsed: float) -> Sightings:
    """`elapsed` is the time since the bodies were last measured."""
    boxes, mean, seconds = boxes_of(tracks), tracks["mean"], max(float(interval.seconds), 1e-3)
    size = tuple(interval.size)
    edges, sides = corners(clip(boxes, size)), np.tile(boxes[:, 2:], 2)
    cut = np.concatenate([edges[:, :2] < BORDER, edges[:, 2:] > np.subtract(size, BORDER)], 1)
    beside_cut = np.roll(cut, 1, 1) | np.roll(cut, -1, 1)
    shares = np.tile([noise.EDGE_ACROSS, noise.EDGE_DOWN], 2) + noise.CUT_EDGE * beside_cut
    shares += noise.HIDDEN_EDGE * _hidden_edges(boxes, occluders(tracks)) ** 2
    edge_variance = np.where(cut, np.inf, (noise.EDGE_PIXELS + shares * sides) ** 2)

    looming = mean[:, INVERSE_TTC]
    looming_variance = noise.LOOMING**2 * tracks["covariance"][:, INVERSE_TTC, INVERSE_TTC]
    looming_variance += (noise.LOOMING_SHARE * looming) ** 2

    # The filter's step has none of a detector's corrections.
    before, after = camera.directions(np.array([mean[:, CENTRE] - mean[:, SHIFT], mean[:, CENTRE]]))
    before -= np.cross(interval.turn.angles, (before + after) / 2)
    rate = np.arctan2(np.cross(before, after)[:, 2], (before * after)[:, :2].sum(1)) / seconds
    step_variance = tracks["covariance"][:, SHIFT.start, SHIFT.start] / camera.focal**2
    step_variance = (step_variance + interval.turn.std[2] ** 2) / seconds**2
    rate_variance = noise.BEARING_RATE**2 + (noise.BEARING_RATE_SHARE * rate) ** 2
    rate_variance += step_variance * min(seconds / noise.LOOMING_SECONDS, 1)
    rate_variance[(tracks["born_at"] == tracks["seen_at"]) | (not interval.seconds)] = np.inf
    lasting = np.array([noise.EDGE_SECONDS] * 4 + [noise.LOOMING_SECONDS] * 2)
    return Sightings(
        tracks["id"],
        usual,
        tracks["existence"],
        np.column_stack([edges, looming, rate]),
        np.column_stack([edge_variance, looming_variance, rate_variance]),
        np.minimum(elapsed / lasting, 1) * tracks["seen"][:, None],
    )


def _hidden_edges(boxes: Array, others: Array) -> Array:
    """The most of each edge that one nearer box hides: left, top, right and bottom."""
    sides = boxes[:, None, 2:]
    strips = around(boxes[:, None, :2] + (0.5 + _SIDES) * sides, np.where(_SIDES, 2 * RIM, 1) * sides)
    shared = intersection(strips[:, :, None], others) * in_front(boxes, others)[:, None]
    return np.minimum(2 * shared.max(2, initial=0) / strips[..., 2:].prod(-1), 1)
