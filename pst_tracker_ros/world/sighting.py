"""What the tracks in the image have measured, as the bodies' filter takes it."""

from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array


class Sightings(NamedTuple):
    """A row for each target, in the order of their ids."""

    ids: Array
    usual: Array
    """The ClassSize of each."""
    existence: Array
    measured: Array
    """What `sight` lists."""
    variance: Array
    """Infinite for what was not measured."""
    cut: Array
    """Where an edge is the image's own, and says only that the target reaches it: −1 or 1, outwards."""
    bias: Array
    """The standard deviation of the looming's lasting error."""
    shares: Array
    """How much of a measurement this frame counts for, since the errors last. 0 for a prediction."""

    def of(self, rows: Array) -> "Sightings":
        return Sightings(*(column[rows] for column in self))

    def for_one_frame(self) -> "Sightings":
        with np.errstate(divide="ignore"):
            return self._replace(variance=self.variance / self.shares)
