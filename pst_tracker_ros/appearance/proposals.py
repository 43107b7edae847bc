"""Where in each window the candidates go: round the peaks of a correlation filter, or at random."""

from typing import NamedTuple, Protocol

import numpy as np

from ..geometry.boxes import Array
from . import colours, correlation
from .peaks import peaks
from .sampling import candidate_pattern, gaussian_candidates
from .table import Fields, Table
from .window import CELLS, Views

# How many peaks get candidates, and the share of the best one's height that they need.
TIGHT_PEAKS, PEAKS, WIDE_PEAKS = (1, 1.0), (2, 0.6), (6, 0.25)
SURE_PEAK = 0.6  # the filter's usual response to an unchanged target
COLOUR_WEIGHT = 0.7
DETECTED_IN_WIDE_SEARCH = 0.6  # the share of the filter that is as the last detected view left it
ADAPTED_SHARE = 0.1  # the weight of one tracked view against all that the filter knew
PAPER_CANDIDATES = 200


class Places(NamedTuple):
    """One or more for each window, in the windows' order."""

    owners: Array
    poses: Array
    """Places × candidates × 4."""
    merits: Array
    """How much the proposer favours each, with its nearness to the window's middle."""
    strengths: Array | None
    """The correlation filter's responses, or None if there is no filter."""


class Proposer(Protocol):
    """What it learns of each target is in its own fields of the models' table."""

    def fields(self, channels: int) -> Fields: ...

    def propose(self, table: Table, slots: Array, views: Views) -> Places: ...

    def adapt(self, table: Table, slots: Array, views: Views) -> None:
        """Keep up with targets that were seen well."""

    def restart(self, table: Table, slots: Array, views: Views, share: float) -> None:
        """Give detected views this weight against all that was learned."""


class PeakProposer:
    def fields(self, channels: int) -> Fields:
        return correlation.fields(channels) + colours.FIELDS

    def propose(self, table: Table, slots: Array, views: Views) -> Places:
        wide = views.cells > CELLS
        shape = correlation.response(table, slots, views.features, DETECTED_IN_WIDE_SEARCH if wide else 0)
        colour = colours.response(table, slots, views)
        wanted = WIDE_PEAKS if wide else PEAKS if views.cells == CELLS else TIGHT_PEAKS
        found = peaks(shape + COLOUR_WEIGHT * colour, *wanted)
        poses = candidate_pattern()[None].repeat(len(found.owners), 0)
        poses[..., :2] += (found.offsets / views.spans[found.owners])[:, None]
        return Places(found.owners, poses, found.merits / SURE_PEAK, shape.take(found.at) / SURE_PEAK)

    def adapt(self, table: Table, slots: Array, views: Views) -> None:
        correlation.learn(table, slots, views, ADAPTED_SHARE)
        colours.learn(table, slots, views, ADAPTED_SHARE / 2)

    def restart(self, table: Table, slots: Array, views: Views, share: float) -> None:
        correlation.restart(table, slots, views, share)
        colours.learn(table, slots, views, share)


class GaussianProposer:
    """The PST paper's, which learns nothing, so that the box model alone places the box."""

    def fields(self, channels: int) -> Fields:
        return []

    def propose(self, table: Table, slots: Array, views: Views) -> Places:
        poses = np.array([gaussian_candidates(PAPER_CANDIDATES, rng) for rng in table["rng"][slots]])
        return Places(np.arange(len(slots)), poses, np.zeros(len(slots)), None)

    def adapt(self, table: Table, slots: Array, views: Views) -> None:
        pass

    def restart(self, table: Table, slots: Array, views: Views, share: float) -> None:
        pass
