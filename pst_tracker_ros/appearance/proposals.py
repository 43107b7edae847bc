"""Where in a window the candidates go: round the peaks of a correlation filter, or at random."""

from typing import NamedTuple, Protocol

import numpy as np

from ..geometry.boxes import Array
from .colours import ColourHistogram, colour_codes
from .correlation import CorrelationFilter, peaks
from .sampling import candidate_pattern, gaussian_candidates
from .window import View

# How many peaks get candidates, and the share of the best one's height that they need.
PEAKS, WIDE_PEAKS = (2, 0.6), (6, 0.25)
SURE_PEAK = 0.6  # the filter's usual response to an unchanged target
COLOUR_WEIGHT = 0.7
DETECTED_IN_WIDE_SEARCH = 0.6  # the share of the filter that is as the last detected view left it
ADAPTED_SHARE = 0.1  # the weight of one tracked view against all that the filter knew
PAPER_CANDIDATES = 200


class Place(NamedTuple):
    poses: Array
    merit: float
    """How much the proposer favours it, with its nearness to the window's middle."""
    strength: float | None
    """The correlation filter's response, or None if there is no filter."""


class Proposer(Protocol):
    def propose(self, view: View) -> list[Place]: ...

    def adapt(self, view: View) -> None:
        """Keep up with a target that was seen well."""

    def restart(self, view: View, share: float) -> None:
        """Give a detected view this weight against all that was learned."""


class PeakProposer:
    def __init__(self, view: View, _: np.random.Generator) -> None:
        self._cells = len(view.features)
        self._filter, self._histogram = CorrelationFilter(view), ColourHistogram()
        self._histogram.learn(colour_codes(view.cut), view.middle, view.span, 1)

    def propose(self, view: View) -> list[Place]:
        wide = len(view.features) > self._cells
        shape = self._filter.response(view.features, DETECTED_IN_WIDE_SEARCH if wide else 0)
        colour = self._histogram.response(colour_codes(view.cut), view.span)

        def place(at: tuple[int, int], offset: tuple[float, float], merit: float) -> Place:
            poses = candidate_pattern() + np.array([*np.divide(offset, view.span), 0, 0])
            return Place(poses, merit / SURE_PEAK, float(shape[at]) / SURE_PEAK)

        found = peaks(shape + COLOUR_WEIGHT * colour, *(WIDE_PEAKS if wide else PEAKS))
        return [place(*peak) for peak in found]

    def adapt(self, view: View) -> None:
        self._filter.learn(view, ADAPTED_SHARE)
        self._histogram.learn(colour_codes(view.cut), view.middle, view.span, ADAPTED_SHARE / 2)

    def restart(self, view: View, share: float) -> None:
        self._filter.restart(view, share)
        self._histogram.learn(colour_codes(view.cut), view.middle, view.span, share)


class GaussianProposer:
    """The PST paper's, which learns nothing, so that the box model alone places the box."""

    def __init__(self, _: View, rng: np.random.Generator) -> None:
        self._rng = rng

    def propose(self, view: View) -> list[Place]:
        poses = gaussian_candidates(PAPER_CANDIDATES, self._rng)
        return [Place(poses, 0.0, None)]

    def adapt(self, view: View) -> None:
        pass

    def restart(self, view: View, share: float) -> None:
        pass
