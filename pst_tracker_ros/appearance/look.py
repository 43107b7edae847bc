"""What one target looks like: the views that taught it, its model, and the search for it in a window."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..boxes import Array
from .model import MeanSample
from .proposals import Proposer, peaks
from .recipe import Recipe
from .sampling import background_poses, candidate_pattern, gaussian_candidates, target_poses
from .window import View

BEST = 5
RIVAL_SHARE = 0.6  # a second peak this high beside the first gets candidates too
PEAK_WEIGHT = 1.0
RETAUGHT_SHARE = 0.4
NEIGHBOUR_SAMPLES = 12
SURE_PEAK = 0.6


@dataclass(frozen=True)
class Sighting:
    view: View
    """Its pose is the chosen box."""
    strength: float
    """Near 1 for the target as it was learned, and near 0 for background."""
    likeness: float
    """The correlation of the chosen box with the mean target sample."""
    rival: float = 0.0
    distance: float = 0.0


class Look:
    def __init__(
        self, recipe: Recipe, view: View, neighbours: Sequence[View], rng: np.random.Generator
    ) -> None:
        self._recipe, self._rng = recipe, rng
        self._views = [view]
        self._proposer = None if recipe.gaussian_candidates else Proposer(view)
        self.learn(neighbours)

    @property
    def view(self) -> View:
        """The last view that someone vouched for."""
        return self._views[0]

    def teach(self, view: View, neighbours: Sequence[View]) -> None:
        """Learn from a detection."""
        self._views = [view, *self._views][: self._recipe.views]
        if self._proposer is not None:
            self._proposer.restart(view, RETAUGHT_SHARE)
        self.learn(neighbours)

    def adapt(self, view: View, share: float) -> None:
        """Keep up with a target that was seen well. Sizes are never learned this way, as errors would feed back."""
        if self._proposer is not None:
            self._proposer.learn(view, share)
        if np.isfinite(self._recipe.self_teaching):
            self._views = [self.view, view, *self._views[1:]][: self._recipe.views]

    def learn(self, neighbours: Sequence[View]) -> None:
        recipe, rng = self._recipe, self._rng
        older = self._views[1:]
        each = recipe.target_samples // (2 * len(older)) if older else 0
        shares = [recipe.target_samples - each * len(older)] + [each] * len(older)
        targets = np.concatenate(
            [view.pool(target_poses(share, rng)) for view, share in zip(self._views, shares, strict=True)]
        )
        background = [view.pool(target_poses(NEIGHBOUR_SAMPLES, rng)) for view in neighbours]
        rest = recipe.background_samples - NEIGHBOUR_SAMPLES * len(neighbours)
        source = older[0] if older and np.isfinite(recipe.self_teaching) else self.view
        background.append(source.pool(background_poses(rest, rng)))
        self.model = recipe.learner(targets, np.concatenate(background), rng)
        self.mean = MeanSample.of(targets)

    def likeness(self, view: View) -> float:
        """How much the box of another view looks like this target, from about 0 to 1."""
        candidates = view.pool(candidate_pattern())
        return 1 - float(self.mean.distances(candidates[self.model.distances(candidates).argmin()]))

    def search(self, features: Array) -> Sighting:
        """Score candidates with the model, and average the best five."""
        view = View(features, self.view.span, np.zeros(4))
        if self._proposer is None:
            poses = gaussian_candidates(self._recipe.gaussian_candidates, self._rng)[None]
            heights = None
        else:
            found = peaks(self._proposer.response(features), 2)
            rival = found[-1][1] / max(found[0][1], 1e-6) if len(found) > 1 else 0.0
            found = found if rival > RIVAL_SHARE else found[:1]
            heights = np.array([height for _, height in found])
            poses = np.array([candidate_pattern() + (*(offset / view.span), 0, 0) for offset, _ in found])
        candidates = view.pool(poses.reshape(-1, 4))
        distances = self.model.distances(candidates).reshape(poses.shape[:2])
        # Averaging across two peaks would give a box on neither.
        costs = distances.min(1) - (
            0 if heights is None else PEAK_WEIGHT * np.array([1, rival * 0.9])[: len(heights)]
        )
        place = int(costs.argmin())
        best = distances[place].argsort(kind="stable")[:BEST]
        likeness = 1 - float(self.mean.distances(candidates[place * poses.shape[1] + best[0]]))
        strength = likeness if heights is None else float(heights[place]) / SURE_PEAK
        view = replace(view, pose=poses[place, best].sum(0) / BEST)
        return Sighting(
            view, strength, likeness, 0 if heights is None else rival, float(distances[place, best[0]])
        )
