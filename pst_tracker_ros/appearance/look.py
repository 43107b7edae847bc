"""What one target looks like: the views that taught it, its model, and the search for it in a window."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..boxes import Array
from .colours import Palette
from .model import MeanSample
from .proposals import Proposer, peaks
from .recipe import Recipe
from .sampling import background_poses, candidate_pattern, gaussian_candidates, target_poses
from .window import View

BEST = 5
CUE_WEIGHTS = (0.52, 0.13, 0.35)
LEAST_USUAL = 0.3
MOST_SHARE = 1.1
USUAL_SPAN = 0.7
FIRST_USUAL = 0.7
PEAKS, WIDE_PEAKS = 2, 4
RIVAL_SHARE = 0.6  # a peak this high beside the first gets candidates too
SURE_PEAK = 0.6  # the proposer's usual response to an unchanged target
PEAK_WEIGHT = 1.0  # of a peak's height against the model's distance, in the choice between peaks
COLOUR_WEIGHT = 0.6
COLOUR_SHARE = 0.08  # the weight of a new view in the palette
VOUCHED_IN_WIDE_SEARCH = 0.6  # the share of the filter that is as the last vouched view left it
RETAUGHT_SHARE = 0.4
FALL_BACK_SHARE = 0.6
NEIGHBOUR_SHARE = 0.05  # of the background samples, for each neighbour


@dataclass(frozen=True)
class Sighting:
    view: View
    """Its pose is the chosen box."""
    strength: float
    """Near 1 for the target as it has lately looked, and near 0 for background."""
    likeness: float
    """The same for the target as it was vouched for: its correlation with the mean target sample."""
    colour: float
    """How much of the box has the target's colours."""
    presence: float
    """All three as one share of what is usual for this target."""

    @property
    def confidence(self) -> float:
        """From 0.5, since only a sighting that is believed is asked."""
        return 0.5 + 0.5 * math.tanh(max(self.strength + 2 * self.likeness - 0.4, 0))


class Look:
    def __init__(
        self, recipe: Recipe, view: View, neighbours: Sequence[View], rng: np.random.Generator
    ) -> None:
        self._recipe, self._rng = recipe, rng
        self._views = [view]
        self._proposer = None if recipe.gaussian_candidates else Proposer(view)
        self._palette = Palette()
        self._palette.learn(view.colours, view.middle, view.span, 1)
        colours = self._palette.response(view.colours, view.span)
        self._usual = [FIRST_USUAL, FIRST_USUAL, 0.9 * float(colours[len(colours) // 2, len(colours) // 2])]
        self.learn(neighbours)

    @property
    def view(self) -> View:
        """The last view that someone vouched for."""
        return self._views[0]

    def teach(self, view: View, neighbours: Sequence[View], *, keep_views: bool) -> None:
        """Learn from a detection."""
        self._views = [view, *self._views][: self._recipe.views if keep_views else 1]
        self._vouch(RETAUGHT_SHARE)
        self.learn(neighbours)

    def fall_back(self) -> None:
        """The proposer has strayed, so most of what it taught itself goes."""
        self._vouch(FALL_BACK_SHARE)

    def adapt(self, view: View, share: float) -> None:
        """Keep up with a target that was seen well. PST never learns so: its sizes would feed back."""
        if self._proposer is not None:
            self._proposer.learn(view, share)
            self._palette.learn(view.colours, view.middle, view.span, COLOUR_SHARE)
        if math.isfinite(self._recipe.self_teaching):
            self._views = [self.view, view, *self._views[1:]][: self._recipe.views]

    def learn(self, neighbours: Sequence[View]) -> None:
        recipe, rng = self._recipe, self._rng
        older = self._views[1:]
        each = recipe.target_samples // (2 * len(older)) if older else 0
        shares = [recipe.target_samples - each * len(older)] + [each] * len(older)
        targets = np.concatenate(
            [view.pool(target_poses(share, rng)) for view, share in zip(self._views, shares, strict=True)]
        )
        of_each = math.ceil(NEIGHBOUR_SHARE * recipe.background_samples)
        background = [view.pool(target_poses(of_each, rng)) for view in neighbours]
        source = older[0] if older and math.isfinite(recipe.self_teaching) else self.view
        rest = recipe.background_samples - of_each * len(neighbours)
        background.append(source.pool(background_poses(rest, rng)))
        self.model = recipe.learner(targets, np.concatenate(background), rng)
        self._mean = MeanSample.of(targets)

    def likeness(self, view: View) -> float:
        """How much the box of another view looks like this target, from about 0 to 1."""
        candidates = view.pool(candidate_pattern())
        return float(candidates[self.model.distances(candidates).argmin()] @ self._mean.direction)

    def search(self, view: View) -> Sighting:
        """Score candidates with the model, and average the best five."""
        poses, merits, strengths = self._propose(view)
        candidates = view.pool(poses.reshape(-1, 4))
        distances = self.model.distances(candidates).reshape(len(poses), -1)
        # One peak is chosen first, since an average across two would be a box on neither.
        place = int((distances.min(1) - PEAK_WEIGHT * np.array(merits)).argmin()) if len(poses) > 1 else 0
        best = distances[place].argsort(kind="stable")[:BEST]
        likeness = float(candidates[place * poses.shape[1] + best[0]] @ self._mean.direction)
        chosen = View(view.features, view.colours, view.span, poses[place, best].sum(0) / BEST)
        strength, colour = strengths[place] if strengths else (likeness, 1.0)
        shares = zip((strength, likeness, colour), self._usual, CUE_WEIGHTS, strict=True)
        presence = sum(weight * min(cue / max(usual, LEAST_USUAL), MOST_SHARE) for cue, usual, weight in shares)
        return Sighting(chosen, strength, likeness, colour, presence)

    def get_used_to(self, sighting: Sighting, seconds: float) -> None:
        cues = sighting.strength, sighting.likeness, sighting.colour
        share = 1 - math.exp(-seconds / USUAL_SPAN)
        self._usual = [usual + share * (cue - usual) for cue, usual in zip(cues, self._usual, strict=True)]

    def _propose(self, view: View) -> tuple[Array, list[float], list[float]]:
        """Places × candidates × 4, with each place's merit and strength where a proposer judged it."""
        if self._proposer is None:
            return gaussian_candidates(self._recipe.gaussian_candidates, self._rng)[None], [], []
        wide = len(view.features) > len(self.view.features)
        shape = self._proposer.response(view.features, VOUCHED_IN_WIDE_SEARCH if wide else 0)
        colour = self._palette.response(view.colours, view.span)
        both = shape + COLOUR_WEIGHT * colour
        found = peaks(both, WIDE_PEAKS if wide else PEAKS, RIVAL_SHARE)
        places = np.zeros((len(found), 1, 4))
        places[:, 0, :2] = [peak.offset for peak in found] / view.span
        merits = [peak.merit / SURE_PEAK for peak in found]
        return places + candidate_pattern(), merits, [(float(shape[peak.index]) / SURE_PEAK, float(colour[peak.index])) for peak in found]

    def _vouch(self, share: float) -> None:
        if self._proposer is not None:
            self._proposer.restart(self.view, share)
            self._palette.learn(self.view.colours, self.view.middle, self.view.span, share)
