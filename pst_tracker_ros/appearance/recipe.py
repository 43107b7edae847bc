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
from .model import Learner, learn_template
from .proposals import GaussianProposer, PeakProposer, Proposer
from .pst import learn_point_to_set
from .scene import CENTRED_COSINE, LEARNED, PLAIN_COSINE, MetricRecipe
from .window import CELLS, View


def detected_views(views: list[View], tracked: View, most: int) -> tuple[list[View], View]:
    """A box model that learned from its own boxes would feed its errors of size back."""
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
    """Of each target's own box model, which fits the box at a place."""
    target_samples: int
    background_samples: int
    views: int
    """How many of the target's latest views the target samples are shared among."""
    metric: MetricRecipe = LEARNED
    """The scene's metric, which chooses among the places and says whose box one is."""
    remember: Callable[[list[View], View, int], tuple[list[View], View]] = detected_views
    """Given a well-tracked view: the views to learn the target from, and the one for its background."""
    proposer: Callable[[View, np.random.Generator], Proposer] = PeakProposer
    cells: int = CELLS
    """Across the search window."""
    window: Callable[[Array, Array], Array] = at_prediction
    """Where the search window goes."""
    flow: Callable[[Picture, Picture, Array, Array, Array], Flow | None] = follow_box
    surrender: float = 0.0
    """How far the filter gives its box up to the model's, in multiples of the noise of a match."""
    steering_presence: float = -3.0
    """From these log-odds of presence, a match that does not confirm a track still moves its box."""
    wide_searches: int = 2
    """On one frame."""
    surveys: int = 1
    """Wide searches on one frame for the look-alikes of a target that is held."""
    watches_lost: bool = False
    """Whether a lost track is still looked for in its own window, on every frame."""
    relearn_seconds: float = 0.4
    """The least time between model updates from detections."""
    self_update_seconds: float = math.inf
    """Between model updates from the track's own boxes."""


def recipe_for(config: Config) -> Recipe:
    point_to_set = partial(
        learn_point_to_set,
        features=512,
        neighbours=True,
        mahalanobis="mahalanobis" not in config.without,
        alternations=config.alternations,
    )
    recipe = {
        "pst": Recipe(learn_template, target_samples=32, background_samples=40, views=3),
        "pst-paper": Recipe(
            point_to_set,
            target_samples=500,
            background_samples=5000,
            views=1,
            proposer=GaussianProposer,
            cells=20,
            window=at_last_box,
            surrender=10.0,
            steering_presence=-math.inf,
            wide_searches=0,
            surveys=0,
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
    if "mahalanobis" in config.without:
        recipe = replace(recipe, metric=CENTRED_COSINE)
    if "metric" in config.without:
        recipe = replace(recipe, learner=learn_template, metric=PLAIN_COSINE)
    if "flow" in config.without:
        recipe = replace(recipe, flow=lambda before, after, box, expected, covers: None)
    if "relearning" in config.without:
        recipe = replace(recipe, relearn_seconds=math.inf, self_update_seconds=math.inf)
    return recipe
