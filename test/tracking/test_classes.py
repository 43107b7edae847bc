"""A track's class, and which boxes are one object."""

import numpy as np
import pytest

from pst_tracker_ros import ConfigError, Detection

BOX = (60, 90, 52, 40)
ONE = {"a": BOX}


def test_the_class_is_what_most_detections_say(stage):
    stage.show(ONE, [Detection(BOX, 0.95, "truck")])
    labels = [shot.track.label for shot in stage.play(ONE, 0.5, [Detection(BOX, 0.7, "car")])]
    assert labels[0] == "truck"
    assert set(labels[3:]) == {"car"}


def test_a_vote_weighs_by_its_score(stage):
    for _ in range(3):
        stage.show(ONE, [Detection(BOX, 0.3, "truck")])
    assert stage.play(ONE, 0.1, [Detection(BOX, 0.99, "car")])[-1].track.label == "car"


def test_an_even_vote_does_not_flicker(stage):
    labels = [stage.show(ONE, [Detection(BOX, 0.9, label)]).track.label for label in ("car", "van") * 15]
    assert set(labels) == {"car"}


@pytest.mark.parametrize("names", [("car", "truck"), ("2", "7")], ids=str)
def test_boxes_of_two_classes_on_one_object_are_one_track(stage, names):
    both = [Detection(tuple(np.add(BOX, (2, -2, 2, 3))), 0.6, names[1]), Detection(BOX, 0.8, names[0])]
    assert {(shot.track.id, shot.track.label) for shot in stage.play(ONE, 0.5, both)} == {(1, names[0])}


@pytest.mark.parametrize("names", [("person", "bicycle"), ("0", "1")], ids=str)
def test_a_rider_and_a_bicycle_stay_two_even_when_one_is_missed(stage, names):
    scene = {"bicycle": (100, 100, 50, 70), "rider": (104, 70, 44, 85)}
    rider, bicycle = Detection(scene["rider"], 0.9, names[0]), Detection(scene["bicycle"], 0.8, names[1])
    for found in [[rider, bicycle]] * 5 + [[rider], [bicycle], [rider, bicycle]] * 4:
        assert [(track.id, track.label) for track in stage.show(scene, found).tracks] == list(
            enumerate(names, 1)
        )


def test_classes_ignores_case(new_stage):
    assert new_stage(classes=["Car"]).show(ONE, [Detection(BOX, 0.9, "CAR")]).track.label == "CAR"


@pytest.mark.parametrize(
    ("names", "sent", "label"),
    [
        (["coco"], "7", "truck"),
        (["COCO"], "79", "toothbrush"),
        (["coco"], "80", "80"),
        (["coco"], "van", "van"),
        (["coco91"], "\x03", "car"),
        (["coco91"], "\t", "boat"),
        (["coco91"], "13", "stop sign"),
        (["coco91"], "Z", "toothbrush"),
        (["", "cone", "forklift"], "2", "forklift"),
        ([], "\x03", "3"),
    ],
)
def test_a_number_gets_its_name(new_stage, names, sent, label):
    assert new_stage(class_names=names).show(ONE, [Detection(BOX, 0.9, sent)]).track.label == label


@pytest.mark.parametrize(
    ("names", "chosen", "sent"),
    [
        ([], 2, "2"),
        (["coco"], 2, "2"),
        (["coco"], "car", "2"),
        (["coco"], 2, "car"),
        (["coco"], 2, "Pedestrian"),
        ([], "pedestrian", "person"),
    ],
)
def test_classes_are_chosen_by_name_or_by_number(new_stage, names, chosen, sent):
    stage = new_stage(class_names=names, classes=[0, chosen])
    assert stage.show(ONE, [Detection(BOX, 0.9, sent), Detection((200, 90, 52, 40), 0.9, "7")]).ids == [1]
    assert not stage.tracker.concerns


def test_a_numbering_cannot_be_mixed_with_names(new_stage):
    with pytest.raises(ConfigError, match="coco alone"):
        new_stage(class_names=["coco", "forklift"])
