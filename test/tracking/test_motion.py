"""One first box, then pixels alone."""

import cv2
import numpy as np
import pytest

from pst_tracker_ros import Config, Detection, Tracker
from pst_tracker_ros.geometry.boxes import area, clip, intersection, overlap
from pst_tracker_ros.rendering import render_drive

CROSSING = {"a": lambda time: (30 + 110 * time, 90 + 15 * time, 52, 40)}


def test_a_track_is_reported_from_the_frame_that_starts_it(stage):
    track = stage.show(CROSSING, [Detection((30, 90, 52, 40), 0.9, "car")]).track
    assert (track.id, track.label, track.state, track.age, track.pinned) == (1, "car", "tracking", 0, False)
    assert track.box == pytest.approx((30, 90, 52, 40))
    assert 0.5 < track.score <= 1


def test_each_method_follows_a_moving_target(new_stage, method):
    stage = new_stage(method=method)
    stage.show(CROSSING, True)
    shots = stage.play(CROSSING, 1.5)
    assert {(shot.track.id, shot.track.state) for shot in shots} == {(1, "tracking")}
    assert np.mean([shot.overlap("a") for shot in shots]) > 0.7
    assert shots[-1].track.age == pytest.approx(1.5)
    assert shots[-1].track.velocity == pytest.approx((110, 15), abs=10)


@pytest.mark.parametrize("part", ["metric", "mahalanobis", "flow", "relearning"])
def test_the_tracker_works_without_each_part(new_stage, part):
    assert new_stage(without=[part]).start(CROSSING, 0.7).overlap("a") > 0.6


def test_the_learned_model_scores_candidates_on_every_frame_and_chooses_the_box(new_stage):
    class Judge:
        def __init__(self, model, sign):
            self.model, self.sign = model, sign

        def distances(self, candidates):
            scored.add(stage.stamp)
            return self.sign * self.model.distances(candidates)

    overlaps = {}
    for sign in (1, -1):
        scored = set()
        stage = new_stage(on_model=lambda model, sign=sign: Judge(model, sign))
        stage.show(CROSSING, True)
        shots = stage.play(CROSSING, 1)
        assert scored >= {shot.stamp for shot in shots if shot.tracks and shot.track.state == "tracking"}
        overlaps[sign] = np.mean([shot.overlap("a") for shot in shots])
    assert overlaps[1] > overlaps[-1] + 0.05


@pytest.mark.parametrize(
    "stamps",
    [
        np.arange(15) / 10,
        np.arange(45) / 30,
        np.delete(np.arange(45), [5, 6, 7, 15, 22, 23, 24, 25, 26, 38]) / 30,
        np.cumsum(np.random.default_rng(0).uniform(0.005, 0.12, 24)),
    ],
    ids=["10 Hz", "30 Hz", "dropped frames", "uneven stamps"],
)
def test_the_same_settings_serve_any_rate(stage, stamps):
    shots = [stage.show(CROSSING, index == 0 or None, stamp=stamp) for index, stamp in enumerate(stamps)]
    assert min(shot.overlap("a") for shot in shots) > 0.75
    assert shots[-1].track.velocity == pytest.approx((110, 15), abs=8)


def test_velocity_places_the_window_for_a_target_that_jumps_more_than_its_size(new_stage):
    stage, scene = new_stage(size=(640, 200), rate=10), {"a": lambda time: (10 + 200 * time**2, 80, 36, 36)}
    shot = stage.start(scene, 1.6)
    assert (shot.track.id, shot.track.state) == (1, "tracking")
    assert shot.overlap("a") > 0.7


def test_a_shaking_camera_loses_no_small_target(stage):
    stage.pan = lambda time: (30 * np.sin(9 * time), 22 * np.sin(13 * time))
    scene = {"a": (150, 110, 20, 20)}
    stage.show(scene, True)
    assert min(shot.overlap("a") for shot in stage.play(scene, 1)) > 0.6


def test_a_hidden_target_moves_with_the_camera(new_stage):
    stage = new_stage(coast_timeout=1)
    stage.start({"a": (100, 100, 40, 40)}, 0.5)
    stage.pan = lambda time: (120 * (time - 0.5), 0)
    track = stage.play({}, 0.4)[-1].track
    assert track.state == "coasting"
    assert track.box[:2] == pytest.approx((148, 100), abs=8)


@pytest.mark.parametrize("growth", [5, 1 / 3])
def test_the_box_follows_a_large_change_of_size(stage, growth):
    def path(time):
        side = (30 if growth > 1 else 120) * growth ** (time / 2)
        return 160 - 0.6 * side, 120 - side / 2, 1.2 * side, side

    assert stage.start({"a": path}, 2).overlap("a") > 0.7


def test_a_car_is_followed_as_it_turns_from_its_tail_to_its_side():
    """Pixels alone stay on the car; it takes a detector now and then to add a side that was never shown."""
    alone, helped, overlaps = Tracker(Config(threads=1)), Tracker(Config(threads=1)), []
    for index, frame in enumerate(render_drive("turning", size=(828, 250), rate=15)):
        (first,) = alone.update(frame.image, frame.stamp, None if index else frame.detections())
        (second,) = helped.update(frame.image, frame.stamp, None if index % 10 else frame.detections())
        assert (first.id, first.state, second.id, second.state) == (1, "tracking", 1, "tracking")
        car, box = np.array(frame.objects[0].box), np.array(first.box)
        assert intersection(box, car) > 0.7 * area(box)
        overlaps.append(overlap(np.array(second.box), car))
    assert np.mean(overlaps) > 0.7


@pytest.mark.parametrize(("start", "speed"), [(220, 70), (290, -70)], ids=["leaving", "entering"])
def test_a_target_cut_by_the_edge_is_followed_and_its_box_ends_there(stage, start, speed):
    scene = {"a": lambda time: (start + speed * time, 90, 60, 44)}
    stage.show(scene, True)
    for shot in stage.play(scene, 1):
        assert shot.track.box[0] + shot.track.box[2] <= 320 + 1e-9
        assert overlap(np.array(shot.track.box), clip(np.array(shot.truth["a"]), stage.size)) > 0.65


@pytest.mark.parametrize(
    "convert",
    [
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
        lambda image: image[..., :1],
        lambda image: image[..., ::-1],
        np.asfortranarray,
    ],
    ids=["grey", "one channel", "negative strides", "column-major"],
)
def test_any_layout_of_the_array_is_tracked(stage, convert):
    for index in range(8):
        image = convert(stage.picture(CROSSING, index / stage.rate))
        shot = stage.show(CROSSING, index == 0 or None, image=image)
    assert shot.overlap("a") > 0.8


def test_a_target_that_the_camera_follows_fast_is_not_swept_away_with_the_background(new_stage):
    stage = new_stage(rate=30)
    stage.pan = lambda time: (-600 * min(time, 0.7), 0)
    scene = {"a": lambda time: (150 - stage.pan(time)[0], 100, 20, 20)}
    stage.show(scene, True)
    assert min(shot.overlap("a") for shot in stage.play(scene, 0.6)) > 0.6
    # It is hidden, so nothing but the filter says where it is.
    assert stage.show({}).track.box[0] == pytest.approx(150, abs=6)


@pytest.mark.parametrize("gain", [0.5, 1.6], ids=["into shade", "into sun"])
def test_a_sudden_change_of_light_costs_neither_the_box_nor_the_id(stage, gain):
    scene = {"a": lambda time: (60 + 60 * time, 100, 52, 40)}
    stage.start(scene, 0.5)
    for _ in range(30):
        picture = stage.picture(scene, stage.stamp + 1 / stage.rate)
        shot = stage.show(scene, image=(picture * gain).clip(0, 255).astype(np.uint8))
        assert shot.ids == [1]
        assert shot.overlap("a") > 0.7
    assert shot.track.state == "tracking"
