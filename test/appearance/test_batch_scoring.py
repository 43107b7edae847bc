"""Scoring all targets' candidates as one batch in PyTorch, against each model on its own in NumPy."""

import gc
import weakref
from functools import partial

import numpy as np
import pytest

from pst_tracker_ros.appearance.model import learn_template
from pst_tracker_ros.appearance.pst import learn_point_to_set

BatchScorer = pytest.importorskip("pst_tracker_ros.appearance.batched", reason="needs PyTorch").BatchScorer

LEARNERS = {
    "point to set": partial(learn_point_to_set, features=32),
    "no Mahalanobis kernel": partial(learn_point_to_set, features=32, mahalanobis=False),
    "template": learn_template,
}


@pytest.mark.parametrize("name", LEARNERS)
def test_a_batch_gives_each_model_its_own_distances(lesson, rng, name):
    lessons = [lesson(seed=seed) for seed in range(3)]
    models = [LEARNERS[name](*samples, rng) for samples in lessons]
    candidates = [np.concatenate(samples)[::step] for samples, step in zip(lessons, (3, 5, 9), strict=True)]
    for model, rows, found in zip(models, candidates, BatchScorer("cpu")(models, candidates), strict=True):
        assert found == pytest.approx(model.distances(rows), abs=1e-4)


def test_the_scorer_keeps_no_model_alive(lesson, rng):
    scorer, (targets, background) = BatchScorer("cpu"), lesson()
    model = LEARNERS["point to set"](targets, background, rng)
    scorer([model], [targets])
    watched = weakref.ref(model)
    del model
    gc.collect()
    assert watched() is None
