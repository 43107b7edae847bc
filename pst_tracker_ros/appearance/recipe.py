"""A method is a choice of parts for the one tracker, made once at the start."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..config import Config
from ..geometry.boxes import Array
from ..geometry.picture import Picture
from ..motion.flow import Flow, follow_box
from .dlr import learn_subspace
from .model import Learner, MeanSample
from .proposals import GaussianProposer, PeakProposer, Proposer
from .pst import learn_point_to_set
from .window import CELLS, View


def detected_views(views: list[View], tracked: View, most: int) -> tuple[list[View], View]:
    """A metric that learned from its own boxes would feed its errors of size back."""
    return views, views[0]


def tracked_views(views: list[View], tracked: View, most: int) -> tuple[list[View], View]:
    return [views[0], tracked, *views[1:]][:most], tracked


def at_prediction(last: Array, predicted: Array) -> Array:
    return predicted


def at_last_box(last: Array, predicted: Array) -> Array:
    return last


@dataclass(frozen=True)
class Recipe:
    learner: Learner
    target_samples: int
    background_samples: int
    views: int
    """How many of the target's latest views the target samples are shared among."""
    remember: Callable[[list[View], View, int], tuple[list[View], View]] = detected_views
    """Given a well-tracked view: the views to learn the target from, and the one for its background."""
    proposer: Callable[[View, np.random.Generator], Proposer] = PeakProposer
    cells: int = CELLS
    """Across the search window."""
    window: Callable[[Array, Array], Array] = at_prediction
    """Where the search window goes."""
    flow: Callable[[Picture, Picture, Array, Array], Flow | None] = follow_box
    surrender: float = 0.0
    """How far the filter gives its box up to the model's, in multiples of the noise of a match."""
    steering_presence: float = 0.5
    """From this presence, a match that does not confirm a track still moves its box."""
    wide_searches: int = 2
    """On one frame."""
    watches_lost: bool = False
    """Whether a lost track is still looked for in its own window, on every frame."""
    relearn_seconds: float = 0.4
    """The least time between model updates from detections."""
    self_update_seconds: float = math.inf
    """Between model updates from the track's own boxes."""


def recipe_for(config: Config) -> Recipe:
    point_to_set = partial(
        learn_point_to_set, mahalanobis="mahalanobis" not in config.without, alternations=config.alternations
    )
    recipe = {
        "pst": Recipe(partial(point_to_set, features=32), target_samples=64, background_samples=240, views=3),
        "pst-paper": Recipe(
            partial(point_to_set, features=512, neighbours=True),
            target_samples=500,
            background_samples=5000,
            views=1,
            proposer=GaussianProposer,
            cells=20,
            window=at_last_box,
            surrender=10.0,
            steering_presence=-math.inf,
            wide_searches=0,
            watches_lost=True,
            relearn_seconds=math.inf,
        ),
        "dlr": Recipe(
            learn_subspace,
            target_samples=50,
            background_samples=48,
            views=25,
            remember=tracked_views,
            self_update_seconds=0.5,
        ),
    }[config.method]
    if "metric" in config.without:
        recipe = replace(recipe, learner=lambda targets, background, rng: MeanSample.of(targets))
    if "flow" in config.without:
        recipe = replace(recipe, flow=lambda before, after, box, expected: None)
    if "relearning" in config.without:
        recipe = replace(recipe, relearn_seconds=math.inf, self_update_seconds=math.inf)
    return recipe
