"""The faults of the camera, its clock and the backbone that make a result worthless."""

from collections.abc import Iterator

from ..config import Config
from ..geometry.boxes import Array
from ..objects import Problem
from .clock import FrameClock
from .history import Epoch
from .stall import StallWatch
from .tracks import is_reported


def camera_faults(
    present: Epoch,
    tracks: Array,
    clock: FrameClock,
    stall: StallWatch,
    backbone_fault: str | None,
    config: Config,
) -> Iterator[Problem]:
    """Each kind is the name of a blindness. `tracks` are those of `present`, as they are now."""
    frame, reported, frozen_for = present.frame, is_reported(tracks), present.until - present.stamp
    # A target that is followed in the only lit part of a picture shows that it is night.
    if frame.fault and (frame.blank or not (tracks["seen"] & reported).any()):
        yield Problem(frame.fault, "the picture has no contrast; check the lens and the exposure")
    if frozen_for and (
        frozen_for > config.frozen_timeout or reported.sum() < is_reported(present.tracks).sum()
    ):
        yield Problem("frozen", f"the picture has not changed for {frozen_for:.1f} s; the camera has stalled")
    if stall.stalled:
        text = f"odometry says that we have driven {stall.travel:.0f} m, but the picture has not moved"
        yield Problem("motionless", f"{text}; the camera has stalled, or the odometry is wrong")
    if clock.stuck:
        text = f"the frames' stamps stand still at {present.until:.3f} s"
        yield Problem("stuck stamps", f"{text}; check the camera's clock and use_sim_time")
    if backbone_fault:
        yield Problem("backbone failed", f"the backbone failed: {backbone_fault}")
