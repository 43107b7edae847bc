"""Whether a target is really in the box that was chosen for it.

No fixed threshold can say: a faint target that is there scores less than what a bright one leaves
behind. Against what is usual for the same target, the two are far apart.
"""

import math
from operator import mul
from typing import NamedTuple

USUAL_SPAN = 0.9  # seconds over which the cues are averaged
FIRST_USUAL = 0.6
FIRST_COLOUR_SHARE = 0.9  # of the colour in the very view that the histogram learned
LEAST_USUAL = 0.3
MOST_SHARE = 1.1  # so that one cue cannot make up for the others
SHAPE_ALONE = 0.8


class Cues(NamedTuple):
    strength: float
    """The correlation filter's: near 1 for the target as it has lately looked, and near 0 for background."""
    similarity: float
    """The model's: the same for the target as it was detected."""
    colour: float
    """The share of the box that has the target's colours."""


WEIGHTS = Cues(strength=0.47, similarity=0.24, colour=0.29)


class ScoreBaseline:
    def __init__(self, first_colour: float) -> None:
        self._usual = [FIRST_USUAL, FIRST_USUAL, FIRST_COLOUR_SHARE * first_colour]

    def presence(self, cues: Cues) -> float:
        pairs = zip(cues, self._usual, strict=True)
        shares = [min(cue / max(usual, LEAST_USUAL), MOST_SHARE) for cue, usual in pairs]
        # A shadow or a tunnel changes every colour, so the shape alone is enough.
        return max(sum(map(mul, shares, WEIGHTS)), SHAPE_ALONE * shares[0])

    def update(self, cues: Cues, seconds: float) -> None:
        share = 1 - math.exp(-seconds / USUAL_SPAN)
        self._usual = [usual + share * (cue - usual) for cue, usual in zip(cues, self._usual, strict=True)]
