"""One target's appearance model: the views that it has learned, and its match in a window."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import Array
from .presence import Cues, ScoreBaseline
from .proposals import Place
from .recipe import Recipe
from .sampling import background_poses, candidate_pattern, target_poses
from .window import View

BEST = 5
BACKGROUND_SIMILARITY, TARGET_SIMILARITY = 0.08, 0.8  # of the model's own median samples
NEIGHBOUR_SHARE = 0.05  # of the background samples, for each neighbour

FALL_BACK_SHARE = 0.6  # the weight of the last detected view against all that the proposer has learned since


@dataclass(frozen=True)
class Match:
    view: View
    """Its pose is the chosen box."""
    cues: Cues
    presence: float
    """About 1 for the target as it has lately been seen, and about 0.4 for what is left when it has gone."""


@dataclass(frozen=True)
class Candidates:
    view: View
    places: list[Place]
    features: Array
    """A row for each pose of each place."""


class AppearanceModel:
    def __init__(
        self, recipe: Recipe, view: View, neighbours: Sequence[View], rng: np.random.Generator, stamp: float
    ) -> None:
        self._recipe, self._rng = recipe, rng
        self._views = [view]
        self._newest = view
        self._proposer = recipe.proposer(view, rng)
        self.baseline = ScoreBaseline(self._proposer.first_colour)
        self.learned_at = self.adapted_at = stamp
        self.learn(neighbours)

    @property
    def view(self) -> View:
        """The last detected one."""
        return self._views[0]

    def learn_detected(self, view: View, neighbours: Sequence[View], *, keep_views: bool) -> None:
        self._views, self._newest = [view, *self._views][: self._recipe.views if keep_views else 1], view
        self._proposer.restart(view, 1)  # what it knew is centred on the box before the correction
        self.learn(neighbours)

    def fall_back(self) -> None:
        """The proposer has strayed, so most of what it learned from tracked views goes."""
        self._proposer.restart(self.view, FALL_BACK_SHARE)

    def adapt(self, view: View) -> None:
        """Keep up with a target that was seen well."""
        self._proposer.adapt(view)
        self._views, self._newest = self._recipe.remember(self._views, view, self._recipe.views)

    def learn(self, neighbours: Sequence[View]) -> None:
        """Half of the target samples come from the detected view, and the rest from the others."""
        recipe, rng = self._recipe, self._rng
        older = self._views[1:]
        each = recipe.target_samples // (2 * len(older)) if older else 0
        shares = [recipe.target_samples - each * len(older)] + [each] * len(older)
        targets = np.concatenate(
            [view.pool(target_poses(share, rng)) for view, share in zip(self._views, shares, strict=True)]
        )
        of_each = math.ceil(NEIGHBOUR_SHARE * recipe.background_samples)
        others = [view.pool(target_poses(of_each, rng)) for view in neighbours]
        rest = recipe.background_samples - of_each * len(neighbours)
        background = np.concatenate([*others, self._newest.pool(background_poses(rest, rng))])
        self.metric = recipe.learner(targets, background, rng)
        self._near, self._far = (
            float(np.median(self.metric.distances(samples[::5]))) for samples in (targets, background)
        )

    def similarity(self, view: View) -> float:
        """How much the box of another view looks like this target."""
        return self._similarity(float(self.metric.distances(view.pool(candidate_pattern())).min()))

    def propose(self, view: View) -> Candidates:
        places = self._proposer.propose(view)
        return Candidates(view, places, view.pool(np.concatenate([place.poses for place in places])))

    def choose(self, candidates: Candidates, distances: Array) -> Match:
        """Average the five candidates to which the model gave the least distances."""
        view, places = candidates.view, candidates.places
        distances = distances.reshape(len(places), -1)
        # One place is chosen first, since an average across two would be a box on neither.
        index = int((distances.min(1) - [place.merit for place in places]).argmin())
        best = distances[index].argsort(kind="stable")[:BEST]
        cues = places[index].cues(self._similarity(float(distances[index, best[0]])))
        chosen = View(view.features, view.colours, view.span, places[index].poses[best].sum(0) / BEST)
        return Match(chosen, cues, self.baseline.presence(cues))

    def _similarity(self, distance: float) -> float:
        """Each model has distances of its own, so they are measured against those of its samples."""
        fit = (self._far - distance) / max(self._far - self._near, 1e-6)
        similarity = BACKGROUND_SIMILARITY + fit * (TARGET_SIMILARITY - BACKGROUND_SIMILARITY)
        return min(similarity, 1.0) if math.isfinite(similarity) else 0.0
