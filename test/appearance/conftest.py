from dataclasses import replace

import numpy as np
import pytest

from pst_tracker_ros import Config, Tracker
from pst_tracker_ros.appearance.model import learn_template, score_each
from pst_tracker_ros.appearance.recipe import recipe_for
from pst_tracker_ros.rendering import render_drive
from pst_tracker_ros.threads import limit_threads


@pytest.fixture(autouse=True)
def one_thread():
    """As in the tracker. On matrices this small, more threads only wait for each other."""
    with limit_threads(1):
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def frames():
    return list(render_drive("traffic", size=(828, 250), rate=10, duration=0.8))


@pytest.fixture(scope="session")
def lesson(frames):
    """Gives the target and background samples that a method draws round a rendered van."""

    def lesson(method=None, seed=0):
        config, taken = Config(method=method or "pst", seed=seed, threads=1), []
        # With no method, as many as a quick test of the paper's model needs.
        samples = {} if method else {"target_samples": 64, "background_samples": 240}

        def keep(targets, background, rng):
            taken.append((targets, background))
            return learn_template(targets, background, rng)

        tracker = Tracker(
            config, recipe=replace(recipe_for(config), learner=keep, scorer=score_each, **samples)
        )
        tracker.update(frames[0].image, 0, [item for item in frames[0].detections() if item.box[0] > 450][:1])
        return taken[0]

    return lesson
