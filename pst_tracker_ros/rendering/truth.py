"""A rendered frame, and what is known exactly about it."""

from dataclasses import dataclass

from ..geometry.boxes import Array
from ..geometry.camera import Camera
from ..objects import Box, Detection
from .actors import Actor
from .bend import from_road
from .camera import MOUNT_AHEAD, NEAREST_DEPTH

_STEP = 1e-5  # seconds, for central differences


@dataclass(frozen=True)
class RenderedObject:
    id: int
    label: str
    box: Box
    """Around the part that lies inside the image, hidden or not."""
    distance: float
    """Metres along the level optical axis to the nearest corner; 0.1 once that has drawn level."""
    inverse_ttc: float
    """Closing speed over distance, in 1/s."""
    visible: float
    """The share of the part inside the image that nothing hides."""
    position: tuple[float, float]
    """The middle of its footprint, in metres forward and to the left of the vehicle's origin."""
    velocity: tuple[float, float]
    """Over the ground, in m/s and in the same axes."""
    size: tuple[float, float, float]
    """Length, width and height. The length lies the way it faces."""


@dataclass(frozen=True)
class RenderedFrame:
    image: Array
    stamp: float
    objects: tuple[RenderedObject, ...]
    camera: Camera
    """The calibration, which knows nothing of `pitch`."""
    speed: float
    """Of the vehicle's origin, in m/s."""
    yaw_rate: float
    """In rad/s, positive to the left."""
    pitch: float
    """How far the camera has nodded, in radians, positive down."""

    def detections(self, min_visible: float = 0.5, min_side: float = 8.0) -> list[Detection]:
        """What a faultless detector would report."""
        seen = (
            item for item in self.objects if item.visible >= min_visible and min(item.box[2:]) >= min_side
        )
        return [Detection(item.box, 1.0, item.label) for item in seen]


def describe(
    actor: Actor, number: int, box: Box, visible: float, stamp: float, speed: float, curvature: float
) -> RenderedObject:
    body = actor.body
    poses = [from_road(actor.route(stamp + k * _STEP), curvature) for k in (-1, 0, 1)]
    earlier, depth, later = (float((body.corners @ pose.matrix()[2]).min()) for pose in poses)
    distance = max(depth, NEAREST_DEPTH)
    inverse_ttc = (earlier - later) / (2 * _STEP) / distance

    before, now, after = poses
    x, y = float(now.z + MOUNT_AHEAD), float(-now.x)
    # The axes move with the vehicle, so its own motion is added back.
    forward = float(after.z - before.z) / (2 * _STEP) + speed * (1 - curvature * y)
    left = float(before.x - after.x) / (2 * _STEP) + speed * curvature * x
    return RenderedObject(
        number, body.label, box, distance, inverse_ttc, visible, (x, y), (forward, left), body.size
    )
