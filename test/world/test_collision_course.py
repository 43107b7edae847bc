"""The Euro NCAP cases, rendered, each with a near miss."""

import math

import pytest

from pst_tracker_ros import Config
from pst_tracker_ros.objects import WARNING_SECONDS
from pst_tracker_ros.rendering import SCENES

CASES = ["standing", "slower", "braking", "braking-gently", "crossing", "junction"]
ROADS = {"straight": {}, "bend": {"curvature": 1 / 150, "seed": 1}, "wide lens": {"lens": "wide", "seed": 2}}


def soonest(answers):
    return [
        (frame.stamp, min([math.inf, *(one.time_to_impact for one in tracks)])) for frame, tracks in answers
    ]


def warns_in_time(answers, scene):
    due = max(scene.contact - 2, scene.course_from + 0.5)
    late = [stamp for stamp, time in soonest(answers) if stamp >= due and time >= WARNING_SECONDS]
    early = max(scene.contact - 1.6 * WARNING_SECONDS, scene.course_from)
    assert not late
    assert not [stamp for stamp, time in soonest(answers) if stamp < early and time < WARNING_SECONDS]


def never_warns(answers):
    assert any(tracks for _, tracks in answers)
    assert min(time for _, time in soonest(answers)) >= WARNING_SECONDS


@pytest.mark.parametrize("road", ROADS)
@pytest.mark.parametrize("case", CASES)
def test_a_hit_warns_in_time(drive, case, road):
    warns_in_time(drive(case, **ROADS[road]), SCENES[case])


@pytest.mark.parametrize("road", ROADS)
@pytest.mark.parametrize("case", CASES)
def test_a_near_miss_does_not_warn(drive, case, road):
    never_warns(drive(f"{case}-miss", **ROADS[road]))


def test_the_time_is_to_our_bumper(drive):
    for front, sooner in ((0.0, 0.0), (1.5 + 4.0, 4.0)):
        frame, (track,) = drive("standing", config=Config(vehicle_front=front))[-15]
        assert track.time_to_impact == pytest.approx(4.5 - frame.stamp - sooner / frame.speed, abs=0.12)
        assert track.impact_probability > 0.9


@pytest.mark.parametrize("case", ["standing", "slower"])
def test_a_wider_vehicle_hits_what_ours_misses(drive, case):
    """By a quarter of the car's width. A slow car that is taken for a standing one seems further out."""
    times = soonest(drive(f"{case}-miss", config=Config(vehicle_width=4.1)))
    assert all(time < WARNING_SECONDS for stamp, time in times if 2.8 < stamp < 4)


def test_a_car_at_our_own_speed_never_warns_even_on_its_first_frame(drive):
    assert {time for _, time in soonest(drive("braking", duration=2.0))} == {math.inf}


@pytest.mark.parametrize("without", ["odometry", "camera"])
@pytest.mark.parametrize("case", ["standing", "crossing"])
def test_it_still_tells_a_hit_from_a_miss_with_less(drive, case, without):
    warns_in_time(drive(case, **{without: False}), SCENES[case])
    never_warns(drive(f"{case}-miss", duration=3.8, **{without: False}))


def test_a_car_that_leaves_by_the_side_of_the_image_keeps_its_course(drive):
    """Its box shrinks as it goes, which must not be taken for the car driving off ahead of us."""
    leaving = [
        track
        for frame, tracks in drive("junction-miss", **ROADS["bend"])
        for track in tracks
        if frame.stamp > 3.5
    ]
    assert len(leaving) > 5
    assert max(track.body.velocity[0] for track in leaving) < 2
    assert max(track.impact_probability for track in leaving) < 0.15
