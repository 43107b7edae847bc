"""Whether a box is on its target: a logistic model of the cues."""

from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array


class Cues(NamedTuple):
    strength: float
    """The correlation filter's: near 1 for the target as it has lately looked, and near 0 for background."""
    fit: float
    """The box model's: the same for the target as it was detected."""
    similarity: float
    """The scene metric's, to the target's set: near 1 for the target, and under 0 for anything else."""
    rival: float
    """The same to its surroundings and false peaks."""
    lead: float
    """By how much those, or the set of a track that overlaps the box, are nearer than the target's."""


WEIGHTS = Cues(strength=4.0, fit=1.0, similarity=3.0, rival=-0.5, lead=-5.0)
BIAS = -2.5


def presence(cues: Array) -> Array:
    """Log-odds, for rows of cues."""
    return cues @ np.array(WEIGHTS) + BIAS
