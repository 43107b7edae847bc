"""The targets' appearance models: what each has learned, and the boxes that they propose."""

import math
from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array
from .description import described
from .kernels import unit_rows
from .recipe import Recipe
from .sampling import background_poses, target_poses
from .table import Fields, Table
from .window import Views

BEST = 5
BACKGROUND_FIT, TARGET_FIT = 0.08, 0.8  # of the model's own median samples
NEIGHBOUR_SHARE = 0.05  # of the background samples, for each neighbour
FALL_BACK_SHARE = 0.6  # the weight of the last detected view against all that the proposer has learned since

FIELDS: Fields = [
    ("span", float, 2),  # the cells that the target covers in its windows
    ("views", object),  # a list of those to learn the target from, headed by the last detected one
    ("newest", object),  # the view to learn its background from
    ("rng", object),
    ("box_model", object),
    ("distances", float, 2),  # that the box model gives its median target and background samples
    ("strength", float),  # of the last match
    # Stamps.
    ("learned_at", float),
    ("adapted_at", float),
    ("tried_at", float),  # its last turn to adapt
    # The wide search's.
    ("doubted", bool),
    ("doubted_at", float),
    ("searched_at", float),
    ("searches", int),
    ("surveyed_at", float),
]


class Proposals(NamedTuple):
    """Boxes that may be the targets: one or more for each window, in the windows' order."""

    owners: Array
    poses: Array
    strengths: Array
    fits: Array
    merits: Array
    descriptions: Array


class Models(Table):
    def __init__(self, recipe: Recipe, channels: int) -> None:
        super().__init__(
            [*FIELDS, ("context", np.float32, (1, channels + 1)), *recipe.proposer.fields(channels)]
        )
        self._recipe = recipe

    def start(self, ids: Array, seed: int) -> None:
        """They must then learn a detected view."""
        for key, slot in zip(ids.tolist(), self.add(ids).tolist(), strict=True):
            self["rng"][slot], self["views"][slot] = np.random.default_rng([seed, key]), []
            self["surveyed_at"][slot] = self["tried_at"][slot] = -math.inf

    def learn_detected(self, slots: Array, views: Views, keep_views: Array) -> None:
        """All but the box models."""
        for row, slot in enumerate(slots.tolist()):
            self["newest"][slot] = view = views[np.array([row])]
            older = self["views"][slot] if keep_views[row] else []
            self["views"][slot] = [view, *older][: self._recipe.views]
        self["span"][slots], self["context"][slots] = views.spans, views.contexts
        # What the proposer knew is centred on the box before the correction.
        self._recipe.proposer.restart(self, slots, views, 1)

    def learn_box_model(self, slot: int, neighbours: Array) -> None:
        """Half of the target samples come from the detected view, and the rest from the others."""
        recipe, rng, views = self._recipe, self["rng"][slot], self["views"][slot]
        each = recipe.target_samples // (2 * len(views) - 2) if len(views) > 1 else 0
        shares = [recipe.target_samples - each * (len(views) - 1)] + [each] * (len(views) - 1)
        others = [theirs[0] for theirs in self["views"][neighbours]]
        of_each = math.ceil(NEIGHBOUR_SHARE * recipe.background_samples)
        poses = [target_poses(share, rng) for share in shares + [of_each] * len(others)]
        poses.append(background_poses(recipe.background_samples - of_each * len(others), rng))
        owners = np.arange(len(poses)).repeat([len(some) for some in poses])
        samples = Views.joined([*views, *others, self["newest"][slot]]).pool(
            owners, np.concatenate(poses)[:, None]
        )
        targets, background = np.split(unit_rows(samples[:, 0]), [recipe.target_samples])
        self["box_model"][slot] = model = recipe.learner(targets, background, rng)
        self["distances"][slot] = [np.median(model.distances(rows[::5])) for rows in (targets, background)]

    def fall_back(self, slot: int) -> None:
        """The proposer has strayed, so most of what it learned from tracked views goes."""
        self._recipe.proposer.restart(self, np.array([slot]), self["views"][slot][0], FALL_BACK_SHARE)

    def adapt(self, slots: Array, views: Views) -> None:
        """Keep up with targets that were seen well."""
        self["context"][slots] = views.contexts
        self._recipe.proposer.adapt(self, slots, views)
        self._recipe.remember(self, slots, views, self._recipe.views)

    def propose(self, slots: Array, views: Views) -> Proposals:
        """At each place, the mean of the five poses to which the box model gives the least distances."""
        owners, poses, merits, strengths = self._recipe.proposer.propose(self, slots, views)
        places, slots = np.arange(len(owners)), slots[owners]
        distances = self._recipe.scorer(self["box_model"][slots].tolist(), views.pool(owners, poses))
        best = distances.argsort(kind="stable")[:, :BEST]
        poses = poses[places[:, None], best].sum(1) / BEST
        # Each model has distances of its own, so they are measured against those of its samples.
        near, far = self["distances"][slots].T
        share = (far - distances[places, best[:, 0]]) / np.maximum(far - near, 1e-6)
        fits = np.minimum(BACKGROUND_FIT + share * (TARGET_FIT - BACKGROUND_FIT), 1)
        fits[~np.isfinite(fits)] = 0
        descriptions = described(views, owners, poses[:, None])[:, 0]
        return Proposals(owners, poses, fits if strengths is None else strengths, fits, merits, descriptions)
