"""How far flow and the model may change a box's size.

Both shrink a box a little when the target turns or bends, and a box that has shrunk onto a part of its
target never grows back. So each counts only as far as it is sure, and unsure changes are slowly undone.
"""

import math

import numpy as np

from ..geometry.boxes import Array, around, centre
from .flow import Flow

TRUSTED_RATE = 0.1  # flow that knows the rate of growth to this, in 1/s, is half believed
RIGIDITY_SPAN = 0.3  # seconds over which that trust is averaged
MOMENTUM = 1.3  # times the rigidity: how far the expected growth fills in for unsure flow
SHRINKING_SLACK = 0.3  # the share of the flow's shrinking that counts as unsure
SCALE_GAIN = 0.3
ASPECT_GAIN = 0.1
FLOW_DAMPING = 0.7  # of those gains and of the spring, where flow has already measured the size
UNSURE, SURE = 0.4, 0.7  # likenesses
FULL_GAIN = 0.6  # the likeness from which the model's size counts in full
SPRING = 0.08  # the share of the slack that is undone on a frame
CONFIRMING = 0.2  # the share of the slack that a sure sighting confirms
NO_OPINION = 0.2  # the likeness under which the model cannot object
FIRM_OBJECTION = 0.05  # the mean logarithm of the scale that the model asks for in vain
OBJECTION_SHARE = 0.15  # the weight of one frame in that mean


class Sizing:
    def __init__(self) -> None:
        self.slack = np.zeros(2)
        """The logarithms of the changes in width and height that nothing has confirmed."""
        self._rigidity = 0.5
        self._objection = 0.0

    def carried(self, box: Array, expected: Array, flow: Flow | None, seconds: float) -> Array:
        """The box where flow took it, or else where it was expected."""
        growth = math.log(expected[3] / box[3])
        if flow is None:
            return around(centre(expected), box[2:] * math.exp(self._momentum * growth))
        trust = flow_trust(flow, seconds)
        self._rigidity += (1 - math.exp(-seconds / RIGIDITY_SPAN)) * (trust - self._rigidity)
        change = trust * np.log(flow.box[2:] / box[2:]) + (1 - trust) * self._momentum * growth
        if self._objection * (change[0] + change[1]) < 0:
            change *= 1 - self._overruling
        self.slack += SHRINKING_SLACK * np.minimum(change, 0)
        return around(centre(flow.box), box[2:] * np.exp(change))

    def damped(self, wanted: Array, likeness: float, flow_support: float) -> Array:
        """The part to apply of the change that the model asks for, in logarithms of width and height."""
        scale = float(wanted[0] + wanted[1]) / 2
        self._objection += OBJECTION_SHARE * (scale * (likeness > NO_OPINION) - self._objection)
        say = 1 - FLOW_DAMPING * flow_support * (1 - self._overruling)
        gain = min(max(likeness, 0) / FULL_GAIN, 1) * say
        change = gain * ASPECT_GAIN * wanted + gain * (SCALE_GAIN - ASPECT_GAIN) * scale
        change -= SPRING * say * self.slack
        sure = min(max((likeness - UNSURE) / (SURE - UNSURE), 0), 1)
        self.slack = (self.slack + change) * (1 - CONFIRMING * sure)
        return change

    def confirm(self) -> None:
        self.slack, self._objection = np.zeros(2), 0.0

    @property
    def _overruling(self) -> float:
        """How far the model's steady wish for another size overrules flow, which may be on the background."""
        return min((self._objection / FIRM_OBJECTION) ** 2, 1)

    @property
    def _momentum(self) -> float:
        return min(MOMENTUM * self._rigidity, 1)


def flow_trust(flow: Flow, seconds: float) -> float:
    allowed = (TRUSTED_RATE * seconds) ** 2
    return allowed / (allowed + flow.growth_std**2)
