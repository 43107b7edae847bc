"""A method is a choice of model and of settings for the one tracker."""

import math
from dataclasses import dataclass, replace
from functools import partial

from ..config import Config
from .dlr import learn_subspace
from .model import Learner, MeanSample
from .pst import learn_point_to_set
from .window import CELLS


@dataclass(frozen=True)
class Recipe:
    learner: Learner
    target_samples: int
    background_samples: int
    views: int
    """How many of the target's latest views the target samples are shared among."""
    gaussian_candidates: int = 0
    """If not 0, this many candidates are drawn round the last box in place of the filter's proposals."""
    cells: int = CELLS
    """Across the search window."""
    flow: bool = True
    """Whether flow places the window. It measures the kinematics either way."""
    wide_search: bool = True
    relearn: bool = True
    """Whether a matched detection teaches the model."""
    self_teaching: float = math.inf
    """Seconds between lessons from the model's own boxes."""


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
            gaussian_candidates=200,
            cells=20,
            flow=False,
            wide_search=False,
            relearn=False,
        ),
        "dlr": Recipe(learn_subspace, target_samples=50, background_samples=48, views=25, self_teaching=0.5),
    }[config.method]
    if "metric" in config.without:
        recipe = replace(recipe, learner=lambda targets, background, rng: MeanSample.of(targets))
    if "flow" in config.without:
        recipe = replace(recipe, flow=False)
    if "relearning" in config.without:
        recipe = replace(recipe, relearn=False, self_teaching=math.inf)
    return recipe
