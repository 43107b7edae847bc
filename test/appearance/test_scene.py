"""The scene's metric against a known truth, and the gallery of sets that it is learned from."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from pst_tracker_ros import Config
from pst_tracker_ros.appearance import gallery as sets
from pst_tracker_ros.appearance import scene
from pst_tracker_ros.appearance.backbone import load_backbone
from pst_tracker_ros.appearance.description import COPIES, described, description_length
from pst_tracker_ros.appearance.window import Views, Windows, target_cells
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
    ridge = scene.RIDGE * np.trace(scatter) / LENGTH
    scatter += ridge * np.eye(LENGTH)
    points = scene.learn_scene_metric(list(views), [surroundings]).whitened(views[0]) / np.sqrt(ridge)
    expected = cdist(views[0], views[0], "mahalanobis", VI=np.linalg.inv(scatter))
    assert cdist(points, points) == pytest.approx(expected, abs=1e-4)


def test_the_leading_directions_alone_give_nearly_the_same_similarities(crowd, monkeypatch):
    def cosines():
        points = scene.learn_scene_metric(list(crowd[0]), crowd[1]).embed(crowd[0][:, 0])
        return points @ points.T

    whole = cosines()
    monkeypatch.setattr(scene, "DIRECTIONS", 12)
    assert cosines() == pytest.approx(whole, abs=0.02)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_scene_with_no_texture_gives_finite_similarities():
    flat = np.full((5, LENGTH), 0.1, np.float32)
    assert np.isfinite(scene.learn_scene_metric([flat], [flat]).embed(flat)).all()


@pytest.fixture(scope="module")
def view_of():
    backbone = load_backbone(Config())

    def view_of(frame, index):
        boxes = np.array([frame.objects[index].box])
        windows = Windows(boxes, target_cells(boxes))
        cuts = windows.cut(Picture(frame.image))
        return Views.of(cuts, backbone.features(cuts), windows.spans)

    return view_of


class Known:
    """A gallery, asked about one track at a time."""

    def __init__(self):
        self.gallery = sets.Gallery(scene.LEARNED, description_length(40))

    def slot(self, key):
        return self.gallery.slots(np.array([key]))

    def add_view(self, key, view, stamp, *, detected, covered=False):
        self.gallery.add_views(np.array([key]), view, stamp, np.array([covered]), detected=detected)

    def add_false_peaks(self, key, descriptions):
        self.gallery.add_false_peaks(
            self.slot(key), descriptions[None], np.ones((1, len(descriptions)), bool)
        )

    def similarities(self, key, descriptions):
        points = self.gallery.metric.embed(descriptions)[:, None]
        return self.gallery.similarities(self.slot(key).repeat(len(points)), points)

    def count(self, key, group):
        return np.count_nonzero(self.gallery["kinds"][self.slot(key), group])


def descriptions(views, poses=COPIES[:1]):
    return np.concatenate([described(view, np.array([0]), poses)[0] for view in views])


def test_one_view_of_one_target_tells_it_from_the_others_later(frames, view_of):
    known = Known()
    known.add_view(1, view_of(frames[0], 0), 0, detected=True)
    known.gallery.learn(0)
    later = descriptions(view_of(frames[-1], index) for index in range(len(frames[-1].objects)))
    own, *others = known.similarities(1, later).views
    assert own > 0.5
    assert own > max(others) + 0.4


def test_the_sets_are_bounded_and_keep_the_detected_view_and_the_unusual_one(frames, view_of):
    known, usual, detected, unusual = Known(), *(view_of(frames[0], n) for n in range(3))
    known.add_view(1, detected, 0, detected=True)
    known.add_view(1, unusual, 0, detected=False)
    for stamp in range(30):
        known.add_view(1, usual, stamp, detected=False)
        known.add_false_peaks(1, descriptions([usual], COPIES + 1))
        known.gallery.learn(stamp)
    sizes = [known.count(1, group) for group in (sets.VIEWS, sets.SURROUNDINGS, sets.FALSE_PEAKS)]
    assert sizes == [sets.MOST_VIEWS, 8 * sets.RINGS, sets.MOST_FALSE_PEAKS]
    perfect = (1 - scene.LEARNED.neutral) / scene.LEARNED.unit
    found = known.similarities(1, descriptions([usual, detected, unusual])).views
    assert found == pytest.approx(perfect, abs=1e-3)
    known.gallery.keep(())
    assert 1 not in known.gallery


@pytest.fixture
def two_known(frames, view_of):
    """A gallery that has watched two targets for three seconds."""
    known = Known()
    for stamp in range(4):
        for index in range(2):
            known.add_view(index + 1, view_of(frames[stamp], index), stamp, detected=True)
        known.gallery.learn(stamp)
    return known


def test_a_strangers_view_joins_a_set_only_when_no_other_has_for_long(two_known, frames, view_of):
    stranger = view_of(frames[4], 1)
    two_known.add_view(1, stranger, 3.5, detected=True)
    assert two_known.count(1, sets.VIEWS) == 4
    two_known.add_view(1, stranger, 3 + sets.PROBATION, detected=True)
    assert two_known.count(1, sets.VIEWS) == 5


def test_false_peaks_that_are_like_the_target_are_told_from_the_others(two_known, frames, view_of):
    peaks = descriptions(view_of(frames[4], index) for index in range(2))
    two_known.add_false_peaks(1, peaks)
    found = two_known.similarities(1, peaks)
    assert (found.look_alikes > 1).tolist() == [True, False]
    assert (found.rivals > 1).tolist() == [False, True]


def test_a_new_track_inherits_nothing_from_the_one_whose_place_it_takes(two_known, frames, view_of):
    two_known.add_false_peaks(1, descriptions([view_of(frames[4], 1)]))
    slot = two_known.slot(1)
    two_known.gallery.keep({2})
    two_known.add_view(3, view_of(frames[4], 2), 4, detected=True)
    assert two_known.slot(3) == slot
    assert [two_known.count(3, group) for group in (sets.VIEWS, sets.FALSE_PEAKS)] == [1, 0]


@pytest.mark.parametrize("detected", [True, False], ids=["detected", "tracked"])
def test_a_covered_first_view_goes_when_a_clear_one_comes(frames, view_of, detected):
    known, cover, target = Known(), view_of(frames[0], 0), view_of(frames[0], 1)
    known.add_view(1, cover, 0, detected=True, covered=True)
    known.add_view(1, target, 1, detected=detected)
    known.add_view(1, cover, 2, detected=True, covered=True)
    known.gallery.learn(2)
    assert known.count(1, sets.VIEWS) == 1
    assert (known.similarities(1, descriptions([cover, target])).views > 1).tolist() == [False, True]
