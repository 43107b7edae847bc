"""Bad input gets a message that names the cause, and costs no other target its track."""

import logging
import math

import numpy as np
import pytest

from pst_tracker_ros import Detection, InputError, Tracker
from pst_tracker_ros.limits import MAX_DETECTIONS

BOX, OTHER_BOX = (60, 90, 52, 40), (210, 70, 44, 56)
ONE, TWO = {"a": BOX}, {"a": BOX, "b": OTHER_BOX}
BAD_BOXES = [
    (Detection((10, 10, 0, 20)), "empty"),
    (Detection((10, 10, 20, -5)), "empty"),
    (Detection((0.1, 0.2, 0.3, 0.4)), "in pixels"),
    (Detection((math.nan, 10, 20, 20)), "not finite"),
    (Detection((10, 10, math.inf, 20)), "not finite"),
    (Detection((10, 10, 20, 20), math.nan), "score nan"),
    (Detection((400, 10, 20, 20)), "outside the 320 × 240 image"),
    (Detection((-50, -50, 20, 20)), "outside"),
    (Detection((0, 0, 1e12, 1e12)), "outside"),
    (Detection((10, 10, 20)), "four numbers"),
    ((10, 10, 20, 20), "not a Detection"),
]


@pytest.mark.parametrize(("bad", "cause"), BAD_BOXES)
def test_a_bad_box_costs_only_itself(stage, bad, cause):
    stage.start(ONE, 0.1)
    assert stage.show(TWO, [Detection(BOX), bad, Detection(OTHER_BOX)]).ids == [1, 2]
    stage.tracker.add_detections([bad], None)
    stage.tracker.add_targets([bad], None)
    assert stage.show(TWO).ids == [1, 2]
    assert [cause in problem.message for problem in stage.problems] == [True] * 3
    assert sum(stage.tracker.counts.values()) == 3


@pytest.mark.parametrize("box", [(math.nan, 10, 20, 20), (400, 10, 20, 20)], ids=str)
def test_a_message_of_nothing_but_bad_boxes_is_not_a_clear_road(new_stage, box):
    stage = new_stage()
    stage.start(ONE)
    assert stage.play(ONE, 0.5, [Detection(box)])[-1].ids == [1]


def test_too_many_detections_are_refused_without_being_read(stage):
    stage.start(ONE)
    endless = (Detection(OTHER_BOX) for _ in iter(int, 1))
    assert stage.show(TWO, endless).ids == [1]
    assert str(MAX_DETECTIONS) in stage.problems[0].message


def test_a_detection_outside_a_list_is_an_error_that_says_so(stage):
    with pytest.raises(InputError, match="Detection"):
        stage.show(ONE, Detection(BOX))


def test_boxes_may_be_arrays_and_a_score_out_of_range_is_reported_and_not_believed(stage):
    shot = stage.show(TWO, [Detection(np.array(BOX, np.int32), np.float32(7)), Detection(OTHER_BOX, None, 3)])
    assert [(shot.on(name).score > 0.5, shot.on(name).label) for name in TWO] == [(False, ""), (True, "3")]
    assert stage.kinds == ["score_range"]
    assert all(type(value) is float for track in shot.tracks for value in (*track.box, *track.velocity))


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (None, "cannot read"),
        ("frame.png", "NumPy array, not str"),
        (np.zeros((240, 320, 3), np.float32), "uint8, not float32"),
        (np.zeros((240, 320), np.uint16), "uint8, not uint16"),
        (np.zeros((240, 320, 4), np.uint8), r"\(240, 320, 4\)"),
        (np.zeros((3, 240, 320), np.uint8), r"\(3, 240, 320\)"),
        (np.zeros((0, 320, 3), np.uint8), r"\(0, 320, 3\)"),
        (np.zeros(900, np.uint8), r"\(900,\)"),
        (np.broadcast_to(np.uint8(0), (30_000, 30_000, 3)), "megapixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_image_that_cannot_be_read_costs_only_its_frame(stage, image, cause):
    stage.start(ONE, 0.1)
    with pytest.raises(InputError, match=cause):
        stage.tracker.update(image, 0.12)
    assert stage.show(ONE).track.state == "tracking"


@pytest.mark.parametrize("stamp", [math.nan, math.inf, "noon"])
def test_a_bad_stamp_costs_only_its_call(stage, stamp):
    stage.start(ONE, 0.1)
    with pytest.raises(InputError, match="stamp must be a finite number"):
        stage.tracker.update(stage.picture(ONE, 0), stamp)
    with pytest.raises(InputError, match="stamp must be a finite number"):
        stage.tracker.add_detections([], stamp)
    assert stage.show(ONE).track.state == "tracking"


def test_problems_are_logged_when_nobody_listens(stage, caplog):
    with caplog.at_level(logging.WARNING, "pst_tracker_ros"):
        Tracker().update(stage.picture({}, 0), 0, [Detection((10, 10, 0, 0))])
    assert "empty" in caplog.text


@pytest.mark.parametrize(
    "box", [(0, 0, 320, 240), (-100, -100, 520, 440), (100, 100, 1, 1), (0, 100, 320, 2)]
)
def test_a_box_of_an_extreme_shape_fails_no_track(stage, box):
    assert len(stage.show(ONE, [Detection(BOX), Detection(box)]).tracks) == 2
    assert stage.play(ONE, 0.3)[-1].overlap("a") > 0.8
    assert not stage.problems


class Fragile:
    """A model that can be made to fail."""

    def __init__(self, model):
        self.model, self.broken = model, False

    def distances(self, candidates):
        if self.broken:
            raise FloatingPointError("the model broke")
        return self.model.distances(candidates)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("moment", ["searching", "matching", "matching late"])
def test_a_failure_inside_one_track_costs_only_that_track(new_stage, threads, moment):
    models = []

    def fragile(model):
        models.append(Fragile(model))
        return models[-1]

    # So close together that it takes their models to tell which detection is whose.
    scene = {"a": (100, 70, 70, 70), "b": (125, 75, 70, 70)}
    stage = new_stage(threads=threads, on_model=fragile)
    before = stage.start(scene, 0.15)
    models[0].broken = True
    if moment == "matching late":
        stage.tracker.add_detections(stage.detections(scene, 0.1), 0.1)
    shot = stage.show(scene, moment == "matching" or None)
    assert len(set(shot.ids) & set(before.ids)) == 1
    assert stage.kinds == ["track_failure"]
    assert "the model broke" in stage.problems[0].message
    assert len(stage.show(scene, True).tracks) == 2


def test_a_model_that_gives_nan_puts_no_nan_in_a_track(new_stage):
    class Undefined:
        def distances(self, candidates):
            return np.full(len(candidates), np.nan, np.float32)

    stage = new_stage(on_model=lambda model: Undefined())
    tracks = [track for shot in stage.play(ONE, 0.5, True) for track in shot.tracks]
    assert np.isfinite([(*track.box, track.score, track.inverse_ttc) for track in tracks]).all()
    assert tracks
