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
    """1 where the image's edge makes a value only a lower bound, and −1 where an upper one."""
    bias: Array
    """The standard deviation of the looming's lasting error."""
    shares: Array
    """How much of a measurement this frame counts for, since the errors last. 0 for a prediction."""

    def of(self, rows: Array) -> "Sightings":
        return Sightings(*(column[rows] for column in self))

    def for_one_frame(self) -> "Sightings":
        with np.errstate(divide="ignore"):
            return self._replace(variance=self.variance / self.shares)
