"""A planner's figures, for scripted trackers whose faults can be counted on paper."""

import math
from functools import partial

import pytest

from pst_tracker_ros import Config, Track
from pst_tracker_ros.evaluation import Gate, Plan, evaluate

pytest.importorskip("trackeval", reason="the protocol `many` needs the extra 'evaluate'")

LEFT, MIDDLE, RIGHT = (20, 50, 40, 80), (150, 50, 40, 80), (300, 50, 40, 80)
FRAMES = range(10)


class Scripted:
    def __init__(self, tracks_on):
        self.tracks_on = tracks_on

    def update(self, image, stamp, detections):
        return self.tracks_on(round(10 * stamp))

    def add_detections(self, detections, stamp):
        pass


def track(box, score=1.0, inverse_ttc=0.0, std=math.nan, age=1.0):
    return Track(int(box[0]), box, "", score, "tracking", (0, 0), inverse_ttc, std, age)


def figures(path, tracks_on, **plan):
    return evaluate(path, {"it": partial(Scripted, tracks_on)}, Plan(**plan)).figures("it")


def thing(identity, box, kind="Car", cut=0, tail=20, frames=FRAMES):
    return [(i, identity, box, kind, cut, tail) for i in frames]


@pytest.mark.parametrize(
    ("plan", "share"), [({}, 2 / 8), ({"detect_every": [3]}, 1 / 7), ({"delay": 0.2}, 2 / 8)]
)
def test_a_car_is_unreported_from_its_first_detection_until_its_first_track(write, plan, share):
    drive = write.kitti(thing(1, LEFT), thing(-1, LEFT, frames=range(2, 10)), 10)
    found = figures(drive, lambda i: [track(LEFT, score=0.1)] * (i >= 4), **plan)
    assert found["unreported"] == pytest.approx(share)


@pytest.mark.parametrize(
    ("other", "share"),
    [({}, 0.5), ({"kind": "Cyclist"}, 0.5), ({"tail": 31}, 0), ({"cut": 1}, 0), ({"kind": "Misc"}, 0)],
)
def test_only_near_road_users_in_plain_view_are_missed(write, other, share):
    drive = write.kitti(thing(1, LEFT) + thing(2, RIGHT, **other), thing(-1, LEFT) + thing(-1, RIGHT), 10)
    assert figures(drive, lambda i: [track(LEFT)])["unreported"] == share


@pytest.mark.parametrize(("shift", "share"), [(20, 0), (24, 1)])  # overlaps of 1/3 and 1/4
def test_a_loose_box_still_reports_its_object(write, shift, share):
    drive = write.kitti(thing(1, LEFT), thing(-1, LEFT), 10)
    found = figures(drive, lambda i: [track((20 + shift, 50, 40, 80))])
    assert (found["unreported"], found["phantoms"]) == (share, share)


def test_a_phantom_is_a_track_where_the_labels_say_that_there_is_nothing(write):
    labels = thing(1, LEFT, "Cyclist") + thing(-1, RIGHT, "DontCare")
    bicycle, unlabelled, tiny = (20, 100, 40, 30), (310, 60, 20, 40), (220, 50, 20, 20)
    tracks = [track(box) for box in [(21, 50, 40, 80), bicycle, unlabelled, tiny]]
    drive = write.kitti(labels, thing(-1, LEFT), 10)
    assert figures(drive, lambda i: tracks + [track(MIDDLE)] * (i < 5))["phantoms"] == pytest.approx(5 / 15)


def test_an_honest_score_has_no_gap_and_opposite_errors_do_not_cancel(write):
    drive = write.kitti(thing(1, LEFT, frames=range(7)) + thing(2, RIGHT), thing(-1, LEFT), 10)
    assert figures(drive, lambda i: [track(LEFT, 0.7)])["score_gap"] == pytest.approx(0)
    found = figures(drive, lambda i: [track(LEFT, 0.9), track(RIGHT, 0.6)])
    assert found["score_gap"] == pytest.approx((0.2 + 0.4) / 2)


def test_hota_takes_tracks_from_a_score_of_a_half_and_phantoms_takes_all(write):
    drive = write.kitti(thing(1, LEFT), thing(-1, LEFT), 10)
    found = figures(drive, lambda i: [track(LEFT, 0.5), track(RIGHT, 0.49)])
    assert [found[name] for name in ("hota", "mota", "idf1", "phantoms")] == pytest.approx(
        [100, 100, 100, 0.5]
    )


def test_the_time_to_collision_is_judged_by_its_own_standard_deviation(write):
    closing = [(i, 1, LEFT, "Car", 0, 20 * math.exp(-0.5 * i / 10)) for i in range(12)]

    def tracks_on(i):
        return [track(LEFT, inverse_ttc=0.6, std=0.051 if i in (2, 5, 6, 7) else 0.049, age=i / 10)]

    # Of frames 2 to 9, which have a truth, the track is old enough from 5 on.
    assert figures(write.kitti(closing, closing, 12), tracks_on)["ttc_within_2std"] == pytest.approx(3 / 5)


def test_labels_with_no_depth_give_all_but_the_time_to_collision_and_are_pooled_by_boxes(write):
    for name, boxes in [("one", [LEFT]), ("three", [LEFT, MIDDLE, RIGHT])]:
        rows = [(i, n, box) for i in FRAMES for n, box in enumerate(boxes, 1)]
        write.mot(rows, rows, 10, name)
    found = figures(write.root, lambda i: [track(LEFT, std=1), track(RIGHT, std=1)])
    assert [found[name] for name in ("unreported", "phantoms", "score_gap")] == pytest.approx([1 / 4] * 3)
    assert "ttc_within_2std" not in found


def test_a_standard_deviation_can_be_gated_from_both_sides(drive):
    result = evaluate(drive, {"pst": Config()})
    share = result.figures("pst")["ttc_within_2std"]
    limit = f"ttc_within_2std={share / 2:.3f}"
    assert not Gate.parse(limit, floor=True).breaches(result)
    assert ", over " in Gate.parse(limit, floor=False).breaches(result)[0]
    assert not Gate.parse("unreported=10%", floor=False).breaches(result)
