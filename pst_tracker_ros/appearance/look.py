"""What one target looks like: the views that taught it, its model, and the search for it in a window."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import Array
from .colours import Palette
from .presence import Cues, Habit
from .proposals import Proposer, peaks
from .recipe import Recipe
from .sampling import background_poses, candidate_pattern, gaussian_candidates, target_poses
from .window import View

BEST = 5
PEAKS, WIDE_PEAKS = 2, 4
RIVAL_SHARE = 0.6  # a peak this high beside the first gets candidates too
SURE_PEAK = 0.6  # the proposer's usual response to an unchanged target
COLOUR_WEIGHT = 0.7
BACKGROUND_LIKENESS, TARGET_LIKENESS = 0.08, 0.8  # of the model's own median samples
NEIGHBOUR_SHARE = 0.05  # of the background samples, for each neighbour
VOUCHED_IN_WIDE_SEARCH = 0.6  # the share of the filter that is as the last vouched view left it

# The weight of one view against all that the proposer and the palette knew.
ADAPTED_SHARE = 0.1
TAUGHT_SHARE = 0.4
FALL_BACK_SHARE = 0.6


@dataclass(frozen=True)
class Sighting:
    view: View
    """Its pose is the chosen box."""
    cues: Cues
    presence: float
    """About 1 for the target as it has lately been seen, and about 0.4 for what is left when it has gone."""


@dataclass(frozen=True)
class Candidates:
    view: View
    poses: Array
    """Places × candidates × 4."""
    features: Array
    """A row for each candidate."""
    places: list[tuple[float, float, float]]
    """The merit, strength and colour of each place, if a proposer chose them."""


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
        self.habit = Habit(float(colours[len(colours) // 2, len(colours) // 2]))
        self.learn(neighbours)

    @property
    def view(self) -> View:
        """The last view that someone vouched for."""
        return self._views[0]

    def teach(self, view: View, neighbours: Sequence[View], *, keep_views: bool) -> None:
        """Learn from a detection."""
        self._views = [view, *self._views][: self._recipe.views if keep_views else 1]
        self._vouch(TAUGHT_SHARE)
        self.learn(neighbours)

    def fall_back(self) -> None:
        """The proposer has strayed, so most of what it taught itself goes."""
        self._vouch(FALL_BACK_SHARE)

    def adapt(self, view: View) -> None:
        """Keep up with a target that was seen well. The metric never learns so: its sizes would feed back."""
        if self._proposer is not None:
            self._proposer.learn(view, ADAPTED_SHARE)
            self._palette.learn(view.colours, view.middle, view.span, ADAPTED_SHARE / 2)
        if math.isfinite(self._recipe.self_teaching):
            self._views = [self.view, view, *self._views[1:]][: self._recipe.views]

    def learn(self, neighbours: Sequence[View]) -> None:
        """Half of the target samples come from the vouched view, and the rest from the others."""
        recipe, rng = self._recipe, self._rng
        older = self._views[1:]
        each = recipe.target_samples // (2 * len(older)) if older else 0
        shares = [recipe.target_samples - each * len(older)] + [each] * len(older)
        targets = np.concatenate(
            [view.pool(target_poses(share, rng)) for view, share in zip(self._views, shares, strict=True)]
        )
        of_each = math.ceil(NEIGHBOUR_SHARE * recipe.background_samples)
        others = [view.pool(target_poses(of_each, rng)) for view in neighbours]
        newest = older[0] if older and math.isfinite(recipe.self_teaching) else self.view
        rest = recipe.background_samples - of_each * len(neighbours)
        background = np.concatenate([*others, newest.pool(background_poses(rest, rng))])
        self.model = recipe.learner(targets, background, rng)
        self._near, self._far = (
            float(np.median(self.model.distances(samples[::5]))) for samples in (targets, background)
        )

    def likeness(self, view: View) -> float:
        """How much the box of another view looks like this target."""
        return self._likeness(float(self.model.distances(view.pool(candidate_pattern())).min()))

    def propose(self, view: View) -> Candidates:
        if self._proposer is None:
            poses = gaussian_candidates(self._recipe.gaussian_candidates, self._rng)
            return Candidates(view, poses[None], view.pool(poses), [])
        wide = len(view.features) > len(self.view.features)
        shape = self._proposer.response(view.features, VOUCHED_IN_WIDE_SEARCH if wide else 0)
        colour = self._palette.response(view.colours, view.span)
        found = peaks(shape + COLOUR_WEIGHT * colour, WIDE_PEAKS if wide else PEAKS, RIVAL_SHARE)
        offsets = np.zeros((len(found), 1, 4))
        offsets[:, 0, :2] = np.divide([peak.offset for peak in found], view.span)
        poses = offsets + candidate_pattern()
        places = [
            (peak.merit / SURE_PEAK, float(shape[peak.at]) / SURE_PEAK, float(colour[peak.at]))
            for peak in found
        ]
        return Candidates(view, poses, view.pool(poses.reshape(-1, 4)), places)

    def choose(self, candidates: Candidates, distances: Array) -> Sighting:
        """Average the five candidates to which the model gave the least distances."""
        view, poses, places = candidates.view, candidates.poses, candidates.places
        distances = distances.reshape(len(poses), -1)
        # One place is chosen first, since an average across two would be a box on neither.
        place = int((distances.min(1) - [merit for merit, *_ in places]).argmin()) if len(poses) > 1 else 0
        best = distances[place].argsort(kind="stable")[:BEST]
        likeness = self._likeness(float(distances[place, best[0]]))
        strength, colour = places[place][1:] if places else (likeness, 1.0)
        cues = Cues(strength, likeness, colour)
        chosen = View(view.features, view.colours, view.span, poses[place, best].sum(0) / BEST)
        return Sighting(chosen, cues, self.habit.presence(cues))

    def _likeness(self, distance: float) -> float:
        """Each model has distances of its own, so they are measured against those of its samples."""
        fit = (self._far - distance) / max(self._far - self._near, 1e-6)
        return min(BACKGROUND_LIKENESS + fit * (TARGET_LIKENESS - BACKGROUND_LIKENESS), 1.0)

    def _vouch(self, share: float) -> None:
        if self._proposer is not None:
            self._proposer.restart(self.view, share)
            self._palette.learn(self.view.colours, self.view.middle, self.view.span, share)
