"""Whose box is it: strangers, look-alikes, and targets that something covers."""

from dataclasses import replace

import numpy as np
import pytest

from pst_tracker_ros import Config, Detection, Tracker
from pst_tracker_ros.appearance.presence import Cues
from pst_tracker_ros.appearance.recipe import recipe_for
from pst_tracker_ros.appearance.scene import LEARNED
from pst_tracker_ros.appearance.window import CELLS
from pst_tracker_ros.tracking.search import Reported, Searcher

BOX = (130, 100, 52, 40)
ONE = {"a": BOX}


def gallery(stage):
    return stage.tracker._manager._gallery


def sets_of(stage, key, field):
    return gallery(stage)[field][gallery(stage).slots(np.array([key]))[0]]


@pytest.mark.parametrize("without", [(), ("mahalanobis",), ("metric",)], ids=str)
@pytest.mark.parametrize(("name", "same"), [("a", True), ("b", False)], ids=["the target", "a stranger"])
def test_the_place_of_a_lost_target_gives_its_id_to_it_alone(new_stage, without, name, same):
    stage = new_stage(without=without)
    stage.play(ONE, 1, True)
    assert not stage.play({}, 2, [])[-1].tracks
    assert (stage.play({name: BOX}, 0.3, True)[-1].track.id == 1) == same


def test_a_target_that_turns_back_behind_a_wall_gets_its_id_back(new_stage):
    stage = new_stage(size=(480, 240))
    stage.play({"a": lambda time: (100 + 60 * time, 100, 52, 40)}, 1, True)
    assert not stage.play({}, 3, [])[-1].tracks
    assert stage.show({"a": (90, 100, 52, 40)}, True).ids == [1]


def test_two_targets_that_change_places_unseen_keep_their_ids(stage):
    left, right = (90, 100, 52, 40), (160, 100, 52, 40)
    before = stage.play({"a": left, "b": right}, 1, True)[-1]
    stage.play({}, 1.5, [])
    after = stage.show({"a": right, "b": left}, True)
    assert [after.on(name).id for name in "ab"] == [before.on(name).id for name in "ab"]


def test_a_look_alike_with_no_track_does_not_stand_in_for_a_hidden_target(stage):
    twin = {"another": (215, 100, 52, 40)}
    stage.show(ONE | twin, [Detection(BOX)])
    stage.play(ONE | twin, 0.5)
    assert {track.state for shot in stage.play(twin, 1.5) for track in shot.tracks} == {"coasting"}
    assert stage.play(ONE | twin, 0.5)[-1].overlap("a") > 0.7


def test_a_look_alike_is_a_rival_only_where_flow_has_not_followed_the_target(stage):
    twins = ONE | {"another": (200, 100, 52, 40)}
    stage.show(twins, [Detection(BOX)])
    stage.play(twins, 0.5)
    manager = stage.tracker._manager
    search = Searcher(manager._executor, manager._models, gallery(stage))
    ids, boxes = np.array([1]), np.array([BOX], float)

    def rival(*, flowed):
        (matches,) = search(
            ids, boxes, CELLS, manager.present.frame, Reported(ids, boxes), np.array([flowed])
        )
        return Cues(*matches.cues[0]).rival

    assert rival(flowed=False) > 1
    assert rival(flowed=True) < 0.5


@pytest.mark.parametrize("known", [False, True], ids=["an unknown cover", "a tracked cover"])
def test_a_covered_target_coasts_with_its_own_motion_and_teaches_nothing(new_stage, known):
    stage = new_stage(size=(480, 240), coast_timeout=2)
    scene = {
        "a": lambda time: (100 + 40 * time, 100, 52, 40),
        "screen": lambda time: (260 - 50 * time, 70, 130, 100),
    }
    stage.show(scene, stage.detections(scene, 0)[: 1 + known])
    stage.play(scene, 1.8)  # the screen has just closed over it
    shots = stage.play(scene, 0.5)
    hidden = [track for shot in shots for track in shot.tracks if track.id == 1]
    assert [track.state for track in hidden] == ["coasting"] * len(shots)
    assert hidden[-1].velocity == pytest.approx((40, 0), abs=12)
    assert sets_of(stage, 1, "joined_at") < 1.6
    last = stage.play(scene, 1.3)[-1]
    assert (last.on("a").id, last.on("a").state) == (1, "tracking")


def test_a_cover_that_drags_the_box_along_does_not_set_its_course(new_stage):
    stage = new_stage(size=(480, 240), coast_timeout=2)
    scene = {
        "a": lambda time: (100 + 40 * time, 100, 52, 40),
        "truck": lambda time: (212 - 20 * time, 70, 130, 100),
    }
    stage.show(scene, stage.detections(scene, 0)[:1])
    track = stage.play(scene, 2.1)[-1].track
    assert track.state == "coasting"
    assert track.velocity == pytest.approx((40, 0), abs=8)


def test_a_detector_does_not_miss_what_is_behind_something_that_it_sees(new_stage):
    scores = {}
    for where, screen in (("in front", (110, 70, 100, 100)), ("elsewhere", (10, 70, 100, 100))):
        stage = new_stage(coast_timeout=3)
        stage.play(ONE, 1, True)
        shots = stage.play({"screen": screen}, 0.6, True)
        scores[where] = {track.id: track.score for track in shots[-1].tracks}.get(1, 0)
    assert scores["in front"] > 0.5
    assert scores["elsewhere"] < 0.15


def test_a_view_that_another_box_covers_joins_no_set(stage):
    stage.play(ONE, 0.5, True)
    crowded = ONE | {"b": (155, 110, 52, 40)}
    since = stage.play(crowded, 0.1, True)[-1].stamp
    stage.play(crowded, 1.5, True)
    assert sets_of(stage, 1, "joined_at") <= since
    assert sets_of(stage, 2, "provisional")
    stage.play({"b": crowded["b"]}, 1.5, True)
    assert not sets_of(stage, 2, "provisional")


def test_the_scenes_metric_is_learned_on_the_first_frame_and_decides_on_every_other(stage):
    class Judge:
        def __init__(self, metric, scrambled):
            self.metric, self.rng = metric, np.random.default_rng(0) if scrambled else None

        def embed(self, descriptions):
            scored.add(stage.stamp)
            points = self.metric.embed(descriptions)
            return self.rng.permuted(points, axis=-1) if self.rng else points

    scene, states = {"a": lambda time: (30 + 110 * time, 90, 52, 40)}, {}
    for scrambled in (False, True):
        scored, learned = set(), []

        def learn(*sets, scrambled=scrambled, learned=learned):
            learned.append(stage.stamp)
            return Judge(LEARNED.learn(*sets), scrambled)

        recipe = replace(recipe_for(Config()), metric=replace(LEARNED, learn=learn))
        stage.tracker = Tracker(Config(threads=1), recipe=recipe)
        stage.show(scene, True, stamp=0)
        assert learned == [0]
        shots = stage.play(scene, 1)
        assert scored >= {shot.stamp for shot in shots if shot.tracks}
        states[scrambled] = len(learned), sets_of(stage, 1, "joined")
    # Only a metric that knows the target lets its views join the set, from which it is learned again.
    assert min(states[False]) > 1
    assert states[True] == (1, 1)


def test_a_target_that_starts_before_time_zero_gets_its_set(stage):
    stage.show(ONE, True, stamp=-5)
    assert sets_of(stage, 1, "joined") == 1
