"""The point-to-set model, on samples that the tracker drew from a rendered frame."""

import numpy as np
import pytest
from scipy.linalg import null_space
from scipy.spatial.distance import cdist

from pst_tracker_ros import Config
from pst_tracker_ros.appearance.metric import alternate, balanced_pairs, common_space, neighbour_laplacian
from pst_tracker_ros.appearance.proposals import PAPER_CANDIDATES, GaussianProposer
from pst_tracker_ros.appearance.pst import learn_point_to_set, training_vectors
from pst_tracker_ros.appearance.recipe import at_last_box, recipe_for

SETS = 27


def dimensions(rows):
    """The effective rank of the rows' directions: 1 if all lie on one line."""
    shares = np.linalg.svd(rows / np.linalg.norm(rows, axis=1, keepdims=True), compute_uv=False) ** 2
    shares = shares[shares > 0] / shares.sum()
    return np.exp(-shares @ np.log(shares))


def ordered_rightly(model, targets, background):
    """The share of pairs in which the target sample is the nearer: the area under the ROC curve."""
    return np.mean(model.distances(targets)[:, None] < model.distances(background))


@pytest.fixture
def model(lesson, rng):
    return learn_point_to_set(*lesson(), rng)


@pytest.mark.parametrize(
    "settings",
    [{"method": "pst"}, {"method": "pst-paper"}, {"method": "dlr"}],
    ids=str,
)
def test_a_model_tells_unseen_target_samples_from_background(lesson, rng, settings):
    config = Config(**settings)
    model = recipe_for(config).learner(*lesson(config.method), rng)
    assert ordered_rightly(model, *lesson(seed=1)) > 0.9


@pytest.mark.parametrize("options", [{}, {"mahalanobis": False}, {"alternations": 3}], ids=str)
def test_so_does_each_form_of_the_papers_model(lesson, rng, options):
    model = learn_point_to_set(*lesson(), rng, **options)
    assert ordered_rightly(model, *lesson(seed=1)) > 0.9


def test_what_no_sample_spans_does_not_change_a_distance(model, lesson):
    samples = np.concatenate(lesson())
    novel = null_space(samples - samples.mean(0))[:, 0].astype(np.float32)
    assert model.distances(samples + 0.5 * novel) == pytest.approx(model.distances(samples), abs=1e-3)


def test_the_common_space_has_not_collapsed(model, lesson):
    candidates = np.concatenate(lesson(seed=1))
    spreads = np.linalg.svd(model.embed(candidates), compute_uv=False)
    assert np.count_nonzero(spreads > 1e-3 * spreads[0]) > 20
    assert dimensions(model.embed(candidates)) > 1.5
    assert np.linalg.matrix_rank(model.target_sets, 1e-3) == 7
    assert np.mean(np.abs(1 - model.distances(candidates)) > 0.999) < 0.01


def test_each_mean_lands_nearest_to_its_own_set(model):
    points, sets = training_vectors(model.kernel)
    assert points.shape == sets.shape == (2 * SETS, SETS)
    point_map, set_map = common_space(points, sets)
    assert cdist(points.T @ point_map, sets.T @ set_map, "cosine").argmin(1).tolist() == list(range(SETS))


def alternated(model, pairs, rounds):
    points, sets = training_vectors(model.kernel)
    laplacians = neighbour_laplacian(points[:SETS]), neighbour_laplacian(sets[:SETS])
    point_map, set_map = alternate(points, sets, common_space(points, sets)[1], laplacians, pairs, rounds)
    return points.T @ point_map, sets.T @ set_map


def test_the_alternation_as_printed_collapses_to_one_dimension(model):
    points, sets = alternated(model, 2 * np.eye(SETS) - 1, 30)
    assert dimensions(points) == pytest.approx(1, abs=1e-3)
    assert np.abs(1 - cdist(points, sets, "cosine")) == pytest.approx(1, abs=1e-3)


def test_the_alternation_with_balanced_pairs_does_not(model):
    points, sets = alternated(model, balanced_pairs(SETS), 30)
    assert dimensions(points) > 5
    assert cdist(points, sets, "cosine").argmin(1).tolist() == list(range(SETS))


def test_a_candidates_distance_is_its_mean_cosine_distance_to_the_target_sets(model, lesson):
    candidates = np.concatenate(lesson(seed=1))[::20]
    expected = cdist(model.embed(candidates), model.target_sets, "cosine")
    assert expected.shape[1] == 7
    assert model.distances(candidates) == pytest.approx(expected.mean(1), abs=1e-4)


def test_without_the_mahalanobis_kernel_the_vectors_are_half_as_long(lesson, rng):
    model = recipe_for(Config(method="pst-paper", without=["mahalanobis"])).learner(*lesson(), rng)
    assert [vectors.shape for vectors in training_vectors(model.kernel)] == [(SETS, SETS)] * 2


def test_the_published_recipe_has_the_papers_numbers(lesson):
    recipe = recipe_for(Config(method="pst-paper"))
    assert [len(samples) for samples in lesson("pst-paper")] == [500, 5000]
    assert recipe.learner.keywords.items() >= {"neighbours": True}.items()
    assert (type(recipe.proposer), PAPER_CANDIDATES, recipe.window) == (GaussianProposer, 200, at_last_box)
    assert (recipe.wide_searches, recipe.relearn_seconds, recipe.self_update_seconds) == (0, np.inf, np.inf)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("method", ["pst", "pst-paper", "dlr"])
@pytest.mark.parametrize("value", [0, 0.03])
def test_a_target_with_no_texture_gives_finite_distances(lesson, rng, method, value):
    targets, background = lesson(method)
    flat = np.full_like(targets, value), np.full_like(background, value)
    model = recipe_for(Config(method=method)).learner(*flat, rng)
    assert np.isfinite(model.distances(np.concatenate([targets, flat[0]]))).all()
