"""An empty result means a clear road, or else the tracker says why not."""

import cv2
import numpy as np
import pytest

from pst_tracker_ros import Detection
from pst_tracker_ros.appearance.backbone import Backbone
from pst_tracker_ros.class_names import class_name

BOX = (130, 100, 52, 40)
ONE = {"a": BOX}
RNG = np.random.default_rng(0)


def noisy(image, std=2):
    return (image + RNG.normal(0, std, (240, 320, 1)) * np.ones(3)).clip(0, 255).astype(np.uint8)


def concerns(stage):
    return {concern.kind: concern.message for concern in stage.tracker.concerns}


@pytest.mark.parametrize(
    ("cover", "cause"),
    [
        (lambda scene: noisy(120), "no contrast"),
        (lambda scene: noisy(20, 6), "black"),
        (lambda scene: noisy(250), "white"),
        (lambda scene: noisy(cv2.blur(scene, (41, 41)) * 0.2 + 140), "no contrast"),
        (lambda scene: cv2.putText(noisy(2, 1), "09:41", (6, 18), 0, 0.5, (255, 255, 255)), "black"),
    ],
    ids=["a sheet", "a cap at high gain", "glare", "a fogged lens", "a clock on black"],
)
def test_a_picture_with_no_contrast_is_blind_until_the_detector_has_seen_one_with_some(stage, cover, cause):
    stage.play({}, 0.2, [])
    for _ in range(5):
        stage.show({}, [], image=cover(stage.picture(ONE, 0)))
        assert stage.tracker.blindness == cause
    stage.show({})
    assert stage.tracker.blindness == "no detector"
    stage.show({}, [])
    assert stage.tracker.blindness is None


def test_night_is_not_blindness(stage):
    for index in range(10):
        assert stage.show(ONE, index == 0 or None, image=noisy(stage.picture(ONE, 0) * 0.15, 1.5)).ids == [1]
        assert stage.tracker.blindness is None


def test_one_lit_target_in_the_dark_is_followed(stage):
    for index in range(8):
        image = noisy(3, 1)
        image[100:140, 130:182] = stage.picture(ONE, 0)[100:140, 130:182]
        assert stage.show(ONE, index == 0 or None, image=image).track.state == "tracking"
        assert stage.tracker.blindness is None


def test_a_frozen_picture_coasts_at_once_and_is_never_a_clear_road(new_stage):
    stage = new_stage(coast_timeout=0.3, frozen_timeout=1)
    image = stage.picture(ONE, 0)
    stage.show(ONE, True, image=image)
    assert stage.show(ONE, image=image).track.state == "coasting"
    for _ in range(30):
        assert stage.show(ONE, True, image=image).tracks or stage.tracker.blindness == "frozen"
    assert stage.tracker.blindness == "frozen"


def test_stamps_that_stand_still_are_blindness_until_they_move(stage):
    now = stage.start(ONE).stamp
    shot = [stage.show(ONE, True, stamp=now) for _ in range(8)][-1]
    assert (stage.tracker.blindness, shot.track.state) == ("stuck stamps", "coasting")
    assert stage.show(ONE, True).ids == [1]
    assert stage.tracker.blindness is None


@pytest.mark.parametrize(
    ("box", "cause"), [((0.4, 0.4, 0.2, 0.2), "in pixels"), ((900, 40, 50, 50), "detector_width")]
)
def test_refused_boxes_are_blindness_even_beside_another_detector(new_stage, box, cause):
    stage = new_stage(detector_timeout=0.5)
    stage.show({}, [Detection(box)])
    stage.play({}, 0.3, [])
    assert stage.tracker.blindness == "boxes refused"
    assert cause in concerns(stage)["boxes refused"]
    stage.play({}, 0.3, [])
    assert stage.tracker.blindness is None


def test_boxes_that_fit_no_frame_are_blindness(stage):
    stage.play({}, 0.2, [])
    stage.tracker.add_detections([Detection(BOX)], -30)
    assert stage.tracker.blindness == "boxes refused"


def test_refused_boxes_do_not_stop_live_tracks(stage):
    stage.start(ONE)
    assert stage.show(ONE, [Detection((0.4, 0.4, 0.2, 0.2))]).ids == [1]
    assert stage.tracker.blindness is None
    assert "boxes refused" in concerns(stage)


@pytest.mark.parametrize(("chosen", "label"), [("car", "2"), ("2", "car"), ("car", ""), ("car", "\x03")])
def test_classes_that_cannot_match_the_detectors_are_blindness(new_stage, chosen, label):
    stage = new_stage(classes=[chosen])
    stage.show(ONE, [Detection(BOX, 0.9, label)])
    stage.show(ONE, [])
    assert stage.tracker.blindness == "class mismatch"
    assert repr(class_name(label, ())) in concerns(stage)["class mismatch"]
    stage.tracker.reconfigure(stage.tracker.config.updated({"classes": []}))
    assert stage.tracker.blindness is None


def test_other_classes_are_named_until_a_chosen_one_comes(new_stage):
    stage = new_stage(classes=["walker"])
    stage.show(ONE, [Detection(BOX, 0.9, "person")])
    assert stage.tracker.blindness is None
    assert "'person'" in concerns(stage)["other classes"]
    stage.show(ONE, [Detection(BOX, 0.9, "Walker")])
    assert not concerns(stage)


@pytest.mark.parametrize("fault", ["raises", np.nan, 1e30], ids=["raises", "gives NaN", "overflows"])
def test_a_backbone_that_fails_is_blindness_and_costs_no_id(new_stage, monkeypatch, fault):
    broken, construct = [], Backbone.__init__

    def breakable(backbone, network, *batch):
        def run(pictures):
            if broken and fault == "raises":
                raise RuntimeError("out of memory")
            return network(pictures) * (fault if broken else 1)

        construct(backbone, run, *batch)

    monkeypatch.setattr(Backbone, "__init__", breakable)
    stage = new_stage()
    stage.start(ONE)
    broken.append(True)
    for _ in range(5):
        assert stage.show(ONE).ids == [1]
        assert stage.tracker.blindness == "backbone failed"
    stage.tracker.remove(1)
    stage.show({}, [])
    assert stage.tracker.blindness == "backbone failed"
    broken.clear()
    stage.show({}, [])
    assert stage.tracker.blindness is None


def test_a_detector_that_dies_is_reported_once_and_the_tracks_go_on(new_stage):
    stage = new_stage(detector_timeout=0.3)
    stage.play(ONE, 0.2, True)
    assert stage.play(ONE, 1)[-1].track.state == "tracking"
    assert (stage.kinds, stage.tracker.blindness) == (["detector_silent"], None)
    assert "no detector" in concerns(stage)


def test_first_boxes_alone_are_no_dead_detector(new_stage):
    stage = new_stage(detector_timeout=0.3)
    stage.start(ONE, 1)
    assert not stage.problems
    assert not concerns(stage)


def test_before_any_frame_and_after_a_reset_the_road_is_not_known_to_be_clear(stage):
    assert stage.tracker.blindness == "no detector"
    stage.show({}, [])
    assert stage.tracker.blindness is None
    stage.tracker.reset()
    assert stage.tracker.blindness == "no detector"


def test_a_message_that_could_not_be_read_blinds_at_once(stage):
    stage.show({}, [])
    stage.tracker.refuse_detections("it has no boxes field")
    stage.show({})
    assert stage.tracker.blindness == "boxes refused"
    assert stage.tracker.concerns[0].message == "it has no boxes field"


def test_a_miss_that_is_repeated_on_a_frozen_picture_counts_once(stage):
    scene = {"a": (130, 100, 52, 40)}
    stage.play(scene, 0.3, True)
    stage.play(scene, 0.5, [], image=stage.picture(scene, 0))
    assert stage.tracker._manager.present.tracks["missed_messages"].tolist() == [1]
