"""The passage from one frame to the next, and where motion alone says that a target went."""

from dataclasses import dataclass

from ..geometry.boxes import Array, visible_share
from .flow import Flow, follow_box
from .history import Frame
from .target import Target

GOOD_FLOW = 0.3  # the share of points that must move together
CUT = 0.85  # a box with less of itself in the image is cut by the edge
SHORTEST_STEP = 1e-4  # seconds; over less, a movement says nothing of velocity


class Step:
    def __init__(self, before: Frame, after: Frame, *, was_blind: bool) -> None:
        self.before, self.after, self.was_blind = before, after, was_blind
        self.seconds = after.stamp - before.stamp
        # A repeated picture held the boxes still, but through an unusable one they have coasted on.
        self.exposure_gap = self.seconds if was_blind else after.stamp - before.since
        self.camera = after.camera - before.camera

    def flow(self, box: Array, expected: Array) -> Flow | None:
        if self.was_blind:
            return None
        flow = follow_box(self.before.picture, self.after.picture, box, expected)
        return flow if flow and flow.support >= GOOD_FLOW else None


@dataclass(frozen=True)
class Guess:
    box: Array
    flow: Flow | None
    cut: bool

    @property
    def leaving(self) -> bool:
        """A model cannot know a target by a part of it, but flow can still follow that part."""
        return self.cut and self.flow is not None


def guess(target: Target, step: Step, *, moves: bool) -> Guess:
    """With `moves` off, the flow is only measured, and the box stays where it was."""
    held = target.state == "tracking"
    if held:
        box = target.motion.expect(target.box, step.exposure_gap, step.camera)
    else:
        box = target.motion.drift(target.box, step.seconds, step.camera)
    flow = None
    # Flow would follow whatever hides a coasting target, but one with no model has nothing else.
    if held or (target.state == "coasting" and target.look is None):
        flow = step.flow(target.box, box)
    box = target.sizing.carried(target.box, box, flow, step.exposure_gap) if moves else target.box
    return Guess(box, flow, visible_share(box, step.after.picture.size) < CUT)
