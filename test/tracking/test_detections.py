"""Matching, correcting, starting and ending tracks on a detector's word."""

import numpy as np
import pytest

from pst_tracker_ros import Detection

BOX, OTHER_BOX = (60, 90, 52, 40), (210, 70, 44, 56)
ONE, TWO = {"a": BOX}, {"a": BOX, "b": OTHER_BOX}


def test_ids_are_steady_whatever_the_order_of_the_detections(stage):
    scene = {"a": lambda time: (30 + 60 * time, 40, 50, 40), "b": lambda time: (240 - 60 * time, 140, 40, 50)}
    first = stage.show(scene, True)
    for index in range(1, 20):
        shot = stage.show(scene, stage.detections(scene, index / stage.rate)[:: (-1) ** index])
        assert len(shot.tracks) == 2
        assert [shot.on(name).id for name in scene] == [first.on(name).id for name in scene]


def test_a_detection_that_matches_no_track_starts_one(stage):
    stage.start(ONE)
    shot = stage.show(TWO, True)
    assert (shot.on("a").id, shot.on("b").id) == (1, 2)


def test_the_assignment_is_optimal_and_not_greedy(new_stage):
    stage = new_stage(max_models=0)
    stage.show({}, [Detection((100, 100, 60, 40)), Detection((130, 100, 60, 40))])
    stage.play({}, 0.3)
    # The first box suits track 1 best, but then the second would have no track.
    shot = stage.show({}, [Detection((112, 100, 60, 40)), Detection((82, 100, 60, 40))])
    assert shot.ids == [1, 2]
    assert shot.tracks[0].box[0] < 100 < shot.tracks[1].box[0] < 130


def test_a_detection_of_quite_another_size_is_another_object(stage):
    stage.start({"a": (100, 60, 120, 120)})
    shot = stage.show({"a": (100, 60, 120, 120), "b": (145, 105, 30, 30)}, [Detection((145, 105, 30, 30))])
    assert shot.on("b").id == 2
    assert shot.overlap("b") > 0.9


@pytest.mark.parametrize(("label", "identity"), [("car", 1), ("person", 2)])
def test_a_nearby_detection_matches_only_within_its_class(stage, label, identity):
    stage.show(ONE, [Detection(BOX, label="car")])
    stage.play(ONE, 0.2)
    shot = stage.show(ONE, [Detection((78, 90, 52, 40), label=label)])
    assert max(shot.ids) == identity


def test_a_detector_that_wavers_between_classes_keeps_the_id(stage):
    shots = [stage.show(ONE, [Detection(BOX, 0.9, label)]) for label in ("car", "truck") * 4]
    assert {shot.track.id for shot in shots} == {1}


def test_appearance_decides_where_position_would_swap_two_targets(new_stage):
    stage, left, right = new_stage(coast_timeout=1), (110, 70, 40, 80), (150, 70, 40, 80)
    before = stage.start({"a": left, "b": right})
    stage.play({}, 0.5)
    after = stage.show({"a": right, "b": left}, True)
    assert len(after.tracks) == 2
    assert [after.on(name).id for name in "ab"] == [before.on(name).id for name in "ab"]


def test_a_match_corrects_the_box_for_good(stage):
    stage.show(ONE, [Detection((68, 94, 56, 46))])
    assert stage.play(ONE, 0.3)[-1].overlap("a") < 0.7
    assert stage.show(ONE, True).overlap("a") > 0.85
    assert stage.play(ONE, 0.5)[-1].overlap("a") > 0.85


@pytest.mark.parametrize(("without", "learns"), [([], True), (["relearning"], False)])
def test_a_match_teaches_the_model(new_stage, without, learns):
    stage = new_stage(without=without)
    stage.start(ONE, 1)
    stage.play(ONE, 1, True)
    assert (len(stage.model_updates) > 1) == learns


def test_a_new_look_is_followed_once_a_detection_has_taught_it(stage):
    stage.start(ONE, 1)
    stage.play({"c": BOX}, 1, True)
    shot = stage.play({"c": lambda time: (60 + 80 * (time - 2), 90, 52, 40)}, 1)[-1]
    assert (shot.track.id, shot.track.state) == (1, "tracking")
    assert shot.overlap("c") > 0.75


def test_a_score_under_start_score_continues_a_track_but_starts_none(new_stage):
    stage = new_stage(start_score=0.6)
    stage.play(ONE, 0.2, True)
    assert all(shot.ids == [1] for shot in stage.play(TWO, 1, stage.detections(TWO, 0, score=0.4)))


@pytest.mark.parametrize(("score", "every"), [(0.3, 1), (0.45, 6), (0.5, 20)])
def test_a_weakly_detected_target_is_reported_at_once_and_grows_surer(stage, score, every):
    found = stage.detections(ONE, 0, score=score)
    tracks = [stage.show(ONE, None if index % every else found).track for index in range(61)]
    assert {track.id for track in tracks} == {1}
    assert tracks[0].score < 0.5 < tracks[-1].score


def test_faint_detections_add_up_to_a_track(stage):
    shots = stage.play(ONE, 2, stage.detections(ONE, 0, score=0.1))
    assert not shots[0].tracks
    assert shots[-1].ids == [1]


@pytest.mark.parametrize("score", [0.5, 0.9])
def test_a_slow_detector_may_share_the_topic_with_a_fast_one(stage, score):
    held = []
    for index in range(80):
        if index % 10 == 0:
            stage.tracker.add_detections([Detection(BOX, score, "car")], index / stage.rate)
        held.append(stage.show(TWO, [Detection(OTHER_BOX, 0.9, "person")]).ids)
    assert all(ids == [1, 2] for ids in held[20:])


def test_a_box_given_twice_is_one_track(stage):
    shots = stage.play(ONE, 0.3, [Detection(BOX, 0.9), Detection((61, 90, 52, 40), 0.8)])
    assert all(shot.ids == [1] for shot in shots)


def test_two_tracks_on_one_object_become_one_and_stay_one(new_stage, method):
    stage = new_stage(method=method)
    stage.start({"a": BOX, "another": (140, 90, 52, 40)}, 0.1)
    scene = {"a": BOX, "another": lambda time: (max(150 - 100 * time, 60), 90, 52, 40)}
    stage.play(scene, 2)
    assert len({tuple(shot.ids) for shot in stage.play(scene, 1)}) == 1
    assert stage.show(scene).track.state == "tracking"


def test_two_objects_that_pass_each_other_stay_two(stage):
    scene = {"a": lambda time: (40 + 90 * time, 90, 50, 44), "b": lambda time: (230 - 90 * time, 100, 50, 44)}
    before = stage.show(scene, True)
    after = stage.play(scene, 2)[-1]
    assert [after.on(name).id for name in scene] == [before.on(name).id for name in scene]
    assert min(map(after.overlap, scene)) > 0.7


def test_classes_chooses_what_to_follow(new_stage):
    shot = new_stage(classes=["car"]).show(TWO, [Detection(BOX, 1, "kite"), Detection(OTHER_BOX, 1, "car")])
    assert (shot.track.label, shot.track.box) == ("car", pytest.approx(OTHER_BOX))


def test_the_bonnet_starts_no_track_and_hides_what_is_under_it(new_stage):
    shot = new_stage(bonnet=0.25).start({"bonnet": (20, 185, 280, 55), "a": (120, 130, 70, 70)})
    assert shot.track.box == pytest.approx((120, 130, 70, 50), abs=4)


@pytest.mark.parametrize(
    ("letterbox", "box"), [(False, (120, 240, 104, 320 / 3)), (True, (120, 260, 104, 80))]
)
def test_boxes_are_mapped_from_the_detectors_own_picture(new_stage, letterbox, box):
    stage = new_stage(detector_width=640, detector_height=640, detector_letterbox=letterbox)
    assert stage.show(ONE, [Detection(box)]).track.box == pytest.approx(BOX)


def test_a_target_in_plain_view_outlasts_misses_but_not_for_ever(stage):
    held = stage.play(TWO, 0.5, True)[-1]
    shots = stage.play(TWO, 3, [Detection(OTHER_BOX)])
    assert all(shot.ids == held.ids for shot in shots[:15])
    assert shots[14].on("a").score < shots[0].on("a").score < held.on("a").score
    assert all(shot.ids == [held.on("b").id] for shot in shots[-5:] + stage.play(TWO, 1))


def test_one_miss_does_not_end_a_confirmed_track_even_with_a_slow_detector(stage):
    for detections in (True, True, True, [], True):
        assert stage.show(ONE, detections).ids == [1]
        assert stage.play(ONE, 0.5)[-1].ids == [1]


@pytest.mark.parametrize(("score", "seconds"), [(0.5, 0.3), (0.8, 0.6)])
def test_a_false_detection_does_not_live_on(stage, score, seconds):
    assert stage.show({}, [Detection(BOX, score)]).tracks
    assert not stage.play({}, seconds, [])[-1].tracks


def test_no_detector_counts_against_nothing(new_stage):
    stage = new_stage(rate=10, coast_timeout=0.2, detector_timeout=0.1)
    scene = {"a": lambda time: (130 + 80 * np.sin(time), 100, 52, 40)}
    shot = stage.start(scene, 10)
    assert (shot.track.id, shot.track.state) == (1, "tracking")
    assert shot.track.score > 0.5
    assert shot.overlap("a") > 0.8


def test_misses_soon_end_a_track_that_the_pixels_have_lost_too_but_its_id_can_come_back(new_stage):
    stage = new_stage(coast_timeout=5)
    stage.play(ONE, 0.3, True)
    assert not stage.play({}, 0.5, [])[-1].tracks
    assert stage.show(ONE, True).ids == [1]
