"""The scene's metric against a known truth, and the gallery of sets that it is learned from."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from pst_tracker_ros import Config
from pst_tracker_ros.appearance import gallery as sets
from pst_tracker_ros.appearance import scene
from pst_tracker_ros.appearance.backbone import load_backbone
from pst_tracker_ros.appearance.description import COPIES, described
from pst_tracker_ros.appearance.window import Window, target_cells
from pst_tracker_ros.geometry.picture import Picture

PEOPLE, VIEWS, LENGTH = 12, 20, 40


@pytest.fixture
def crowd(rng):
    """Descriptions that share most of themselves, and change with the pose more than they differ."""
    shared, own = rng.normal(0, 3, LENGTH), rng.normal(0, 1, (PEOPLE, 1, LENGTH))
    poses = rng.normal(size=(PEOPLE, VIEWS, 6)) @ rng.normal(size=(6, LENGTH))
    return (shared + own + poses).astype(np.float32), [
        (shared + rng.normal(size=(8, LENGTH))).astype(np.float32)
    ]


def recognised(learn, crowd):
    views, surroundings = crowd
    metric = learn(list(views[:, :8]), surroundings)
    known, queries = (metric.embed(part.reshape(-1, LENGTH)) for part in (views[:, :8], views[:, 8:]))
    return np.mean((queries @ known.T).argmax(1) // 8 == np.arange(PEOPLE).repeat(VIEWS - 8))


def test_the_learned_metric_knows_a_target_in_a_new_pose_and_a_plain_cosine_does_not(crowd):
    assert recognised(scene.learn_scene_metric, crowd) > 0.9
    assert recognised(scene.plain_cosine, crowd) < 0.6
    assert recognised(scene.centred_cosine, crowd) < 0.6


def test_its_whitening_gives_the_mahalanobis_distance_of_the_pooled_covariance(crowd):
    views, (surroundings,) = crowd
    offsets = np.concatenate(
        [
            *(views - views.mean(1, keepdims=True)),
            scene.SURROUNDINGS_SPREAD * (surroundings - surroundings.mean(0)),
        ]
    )
    scatter = offsets.T @ offsets
    scatter += scene.RIDGE * np.trace(scatter) / LENGTH * np.eye(LENGTH)
    points = views[0] @ scene.learn_scene_metric(list(views), [surroundings]).whitening
    expected = cdist(views[0], views[0], "mahalanobis", VI=np.linalg.inv(scatter))
    assert cdist(points, points) == pytest.approx(expected, abs=1e-4)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_scene_with_no_texture_gives_finite_similarities():
    flat = np.full((5, LENGTH), 0.1, np.float32)
    assert np.isfinite(scene.learn_scene_metric([flat], [flat]).embed(flat)).all()


@pytest.fixture(scope="module")
def view_of():
    backbone = load_backbone(Config())

    def view_of(frame, index):
        box = np.array(frame.objects[index].box)
        window = Window(box, target_cells(box))
        cut = window.cut(Picture(frame.image))
        return window.view(cut, backbone.features([cut])[0])

    return view_of


def test_one_view_of_one_target_tells_it_from_the_others_later(frames, view_of):
    gallery = sets.Gallery(scene.LEARNED)
    gallery.add_view(1, view_of(frames[0], 0), 0, detected=True)
    gallery.learn(0)
    later = [described(view_of(frames[-1], index), COPIES[:1]) for index in range(len(frames[-1].objects))]
    own, *others = gallery.similarities([1], np.concatenate(later)).views[0]
    assert own > 0.5
    assert own > max(others) + 0.4


def test_the_sets_are_bounded_and_keep_the_detected_view_and_the_unusual_one(frames, view_of):
    gallery, usual, detected, unusual = (
        sets.Gallery(scene.LEARNED),
        *(view_of(frames[0], n) for n in range(3)),
    )
    gallery.add_view(1, detected, 0, detected=True)
    gallery.add_view(1, unusual, 0, detected=False)
    for stamp in range(30):
        gallery.add_view(1, usual, stamp, detected=False)
        gallery.add_false_peaks(1, described(usual, COPIES + 1))
        gallery.learn(stamp)
    sizes = [len(group) for group in (gallery[1].views, gallery[1].surroundings, gallery[1].false_peaks)]
    assert sizes == [sets.MOST_VIEWS, sets.MOST_SURROUNDINGS, sets.MOST_FALSE_PEAKS]
    points = np.concatenate([described(view, COPIES[:1]) for view in (usual, detected, unusual)])
    perfect = (1 - scene.LEARNED.neutral) / scene.LEARNED.unit
    assert gallery.similarities([1], points).views == pytest.approx(perfect, abs=1e-3)
    gallery.keep(())
    assert 1 not in gallery


@pytest.fixture
def two_known(frames, view_of):
    """A gallery that has watched two targets for three seconds."""
    gallery = sets.Gallery(scene.LEARNED)
    for stamp in range(4):
        for index in range(2):
            gallery.add_view(index + 1, view_of(frames[stamp], index), stamp, detected=True)
        gallery.learn(stamp)
    return gallery


def test_a_strangers_view_joins_a_set_only_when_no_other_has_for_long(two_known, frames, view_of):
    stranger = view_of(frames[4], 1)
    two_known.add_view(1, stranger, 3.5, detected=True)
    assert len(two_known[1].views) == 4
    two_known.add_view(1, stranger, 3 + sets.PROBATION, detected=True)
    assert len(two_known[1].views) == 5


def test_false_peaks_that_are_like_the_target_are_told_from_the_others(two_known, frames, view_of):
    peaks = np.concatenate([described(view_of(frames[4], index), COPIES[:1]) for index in range(2)])
    two_known.add_false_peaks(1, peaks)
    found = two_known.similarities([1], peaks)
    assert (found.look_alikes[0] > 1).tolist() == [True, False]
    assert (found.rivals[0] > 1).tolist() == [False, True]
