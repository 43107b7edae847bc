"""A method is a choice of parts for the one tracker, made once at the start."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ..config import Config
from ..geometry.boxes import Array
from ..geometry.picture import Picture
from ..motion.flow import Flow, follow_boxes
from ..threads import Workers
from .dlr import learn_subspace
from .model import Learner, Scorer, learn_template, score_each, score_templates
from .proposals import GaussianProposer, PeakProposer, Proposer
from .pst import learn_point_to_set
from .scene import CENTRED_COSINE, LEARNED, PLAIN_COSINE, MetricRecipe
from .table import Table
from .window import CELLS, TIGHT_CELLS, Views


def detected_views(models: Table, slots: Array, tracked: Views, most: int) -> None:
    """A box model that learned from its own boxes would feed its errors of size back."""


def tracked_views(models: Table, slots: Array, tracked: Views, most: int) -> None:
    for row, slot in enumerate(slots.tolist()):
        (detected, *others), view = models["views"][slot], tracked[np.array([row])]
        models["views"][slot], models["newest"][slot] = [detected, view, *others][:most], view


def no_flow(before: Picture, after: Picture, boxes: Array, *_: object) -> Flow:
    return Flow(np.zeros(len(boxes), bool), *np.zeros((4, len(boxes), 2)))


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
    scorer: Scorer = score_each
    remember: Callable[[Table, Array, Views, int], None] = detected_views
    """Given well-tracked views, sets those that each target and its background are learned from."""
    proposer: Proposer = field(default_factory=PeakProposer)
    cells: int = CELLS
    """Across the search window."""
    tight_cells: int = TIGHT_CELLS
    """And across that of a plain target that flow has followed, on a frame that it does not learn from."""
    window: Callable[[Array, Array], Array] = at_prediction
    """Of the tracks as they were and as they are predicted, those at which the search windows go."""
    flow: Callable[[Picture, Picture, Array, Array, Array, Array, Workers], Flow] = follow_boxes
    surrender: float = 0.0
    """How far the filter gives its box up to the model's, in multiples of the noise of a match."""
    steering_presence: float = -3.0
    """From these log-odds of presence, a match that does not confirm a track still moves its box."""
    wide_searches: int = 1
    """On one frame."""
    surveys: bool = True
    """Whether a frame with none of those has one for the look-alikes of a target that is held."""
    watches_lost: bool = False
    """Whether a lost track is still looked for in its own window, on every frame."""
    relearn_seconds: float = 0.4
    """The least time between model updates from detections."""
    self_update_seconds: float = math.inf
    """Between model updates from the track's own boxes."""


def recipe_for(config: Config) -> Recipe:
    point_to_set = partial(
        learn_point_to_set,
        neighbours=True,
        mahalanobis="mahalanobis" not in config.without,
        alternations=config.alternations,
    )
    recipe = {
        "pst": Recipe(
            learn_template, target_samples=32, background_samples=40, views=3, scorer=score_templates
        ),
        "pst-paper": Recipe(
            point_to_set,
            target_samples=500,
            background_samples=5000,
            views=1,
            proposer=GaussianProposer(),
            cells=20,
            tight_cells=20,
            window=at_last_box,
            surrender=10.0,
            steering_presence=-math.inf,
            wide_searches=0,
            surveys=False,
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
        recipe = replace(recipe, learner=learn_template, scorer=score_templates, metric=PLAIN_COSINE)
    if "flow" in config.without:
        recipe = replace(recipe, flow=no_flow)
    if "relearning" in config.without:
        recipe = replace(recipe, relearn_seconds=math.inf, self_update_seconds=math.inf)
    return recipe
