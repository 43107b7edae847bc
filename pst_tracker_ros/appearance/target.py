"""One target's appearance model: the views that it has learned, and the boxes that it proposes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..geometry.boxes import Array
from .description import described
from .proposals import Place
from .recipe import Recipe
from .sampling import background_poses, target_poses
from .window import View

BEST = 5
BACKGROUND_FIT, TARGET_FIT = 0.08, 0.8  # of the model's own median samples
NEIGHBOUR_SHARE = 0.05  # of the background samples, for each neighbour

FALL_BACK_SHARE = 0.6  # the weight of the last detected view against all that the proposer has learned since


@dataclass(frozen=True)
class Proposal:
    """A box that may be the target."""

    view: View
    """Its pose is the box."""
    strength: float
    fit: float
    merit: float
    description: Array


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
        self.box_model = recipe.learner(targets, background, rng)
        self._near, self._far = (
            float(np.median(self.box_model.distances(samples[::5]))) for samples in (targets, background)
        )

    def propose(self, view: View) -> Candidates:
        places = self._proposer.propose(view)
        return Candidates(view, places, view.pool(np.concatenate([place.poses for place in places])))

    def refine(self, candidates: Candidates, distances: Array) -> list[Proposal]:
        """At each place, the mean of the five poses to which the model gave the least distances."""
        view, places = candidates.view, candidates.places
        distances = distances.reshape(len(places), -1)
        best = distances.argsort(kind="stable")[:, :BEST]
        poses = np.array([place.poses[rows].sum(0) / BEST for place, rows in zip(places, best, strict=True)])
        fits = map(self._fit, distances.min(1).tolist())
        return [
            Proposal(replace(view, pose=pose), fit if strength is None else strength, fit, merit, description)
            for (_, merit, strength), pose, fit, description in zip(
                places, poses, fits, described(view, poses), strict=True
            )
        ]

    def _fit(self, distance: float) -> float:
        """Each model has distances of its own, so they are measured against those of its samples."""
        share = (self._far - distance) / max(self._far - self._near, 1e-6)
        fit = BACKGROUND_FIT + share * (TARGET_FIT - BACKGROUND_FIT)
        return min(fit, 1.0) if math.isfinite(fit) else 0.0
