"""Scoring all targets' candidates as one batch in PyTorch, against each model on its own in NumPy."""

import gc
import weakref

import numpy as np
import pytest

from pst_tracker_ros import Config
from pst_tracker_ros.appearance.batched import BatchScorer
from pst_tracker_ros.appearance.recipe import recipe_for


@pytest.mark.parametrize("settings", [{}, {"without": ["mahalanobis"]}, {"method": "dlr"}], ids=str)
def test_a_batch_gives_each_model_its_own_distances(lesson, rng, settings):
    config = Config(**settings)
    lessons = [lesson(config.method, seed=seed) for seed in range(3)]
    models = [recipe_for(config).learner(*samples, rng) for samples in lessons]
    candidates = [np.concatenate(samples)[::step] for samples, step in zip(lessons, (3, 5, 9), strict=True)]
    for model, rows, found in zip(models, candidates, BatchScorer("cpu")(models, candidates), strict=True):
        assert found == pytest.approx(model.distances(rows), abs=1e-4)


def test_the_scorer_keeps_no_model_alive(lesson, rng):
    scorer, (targets, background) = BatchScorer("cpu"), lesson()
    model = recipe_for(Config()).learner(targets, background, rng)
    scorer([model], [targets])
    watched = weakref.ref(model)
    del model
    gc.collect()
    assert watched() is None
