"""What holds for any stream of frames, boxes and stamps."""

import gc
import math
import sys
import tracemalloc
import weakref

import cv2
import numpy as np
import pytest

from pst_tracker_ros import Config, Detection, Tracker

SIZES = [(200, 150), (161, 97), (40, 30), (300, 2), (2, 1)]
FAULTS = "track_failure", "internal_error"
SCENE = {
    "a": lambda time: (70 + 90 * math.sin(time), 30, 44, 36),
    "another": lambda time: (60, 50 + 30 * math.cos(2 * time), 44, 36),
    "b": lambda time: (20, 20, 30 + 20 * math.sin(time), 60 + 40 * math.sin(time)),
}


def pick(rng, *weighted):
    """One of the values, given as pairs of a weight and a value."""
    weights, values = zip(*weighted, strict=True)
    return values[rng.choice(len(values), p=np.divide(weights, sum(weights)))]


def random_boxes(rng, stage, stamp):
    boxes = [np.add(box, rng.normal(0, 2, 4)) for box in stage.truth(SCENE, stamp).values()]
    boxes += [(*rng.uniform(-40, 200, 2), *np.exp(rng.uniform(-0.5, 6.5, 2))) for _ in range(2)]
    boxes.append(rng.choice([math.nan, math.inf, -1e300, 1e300, 0, 30], 4))
    return [
        Detection(tuple(box), rng.uniform(0.2, 1.3), pick(rng, (6, "car"), (1, "person"), (1, "")))
        for box in boxes
        if rng.random() < 0.6
    ]


def random_stream(stage, seed, length):
    """Calls to make on a Tracker, as the name of a method and its arguments."""
    rng, calls, stamp = np.random.default_rng(seed), [], 0.0
    stage.size = SIZES[0]
    image = stage.picture(SCENE, stamp)
    for _ in range(length):
        stamp += pick(
            rng, (60, rng.uniform(0.01, 0.15)), (4, 0), (2, 1e-6), (4, -0.08), (1, -3), (1, 1), (1, 9)
        )
        stage.size = pick(rng, (30, stage.size), (8, SIZES[0]), (1, SIZES[rng.integers(len(SIZES))]))
        fresh = stage.picture(SCENE, stamp)
        noise = rng.integers(0, 256, fresh.shape, np.uint8)
        flat = np.full_like(fresh, rng.choice([0, 128, 255]))
        image = pick(rng, (24, fresh), (2, image), (2, flat), (1, noise), (1, fresh[..., 1]))
        then = pick(rng, (8, stamp - rng.exponential(0.25)), (1, stamp + rng.random()), (1, None))
        late = random_boxes(rng, stage, stamp if then is None else then)
        calls += pick(
            rng,
            (50, []),
            (20, [("add_detections", late, then)]),
            (4, [("add_targets", late, then)]),
            (4, [("remove", int(rng.integers(20)))]),
            (1, [("reset",)]),
        )
        detections = pick(rng, (6, None), (3, random_boxes(rng, stage, stamp)), (1, []))
        calls.append(
            pick(
                rng,
                (10, ("update", image, stamp, detections)),
                (1, ("skip", image.copy, stamp, image.nbytes)),
            )
        )
    return calls


def random_config(seed, method):
    rng = np.random.default_rng(seed)
    unusual = {
        "history_seconds": 0,
        "history_megabytes": 1,
        "stamp_tolerance": 10,
        "max_models": int(rng.integers(3)),
        "bonnet": 0.4,
        "coast_timeout": 0,
        "lost_timeout": 0,
        "gap_timeout": 3600,
        "frozen_timeout": 0,
        "without": ["flow"],
    }
    return Config(method=method, threads=1, **{name: unusual[name] for name in unusual if rng.random() < 0.2})


def results(tracker, calls):
    return [getattr(tracker, name)(*arguments) for name, *arguments in calls]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("method", "seed"), [*(("pst", seed) for seed in range(12)), ("dlr", 12), ("dlr", 13)]
)
def test_nothing_raises_outputs_are_finite_and_ids_are_unique(stage, method, seed):
    problems, seen, ended = [], set(), set()
    tracker = Tracker(random_config(seed, method), problems.append)
    for name, *arguments in random_stream(stage, seed, 70):
        result = getattr(tracker, name)(*arguments)
        if name == "reset":
            ended |= seen
        elif name == "remove" and result:
            ended.add(arguments[0])
        elif name == "update":
            ids = [track.id for track in result]
            assert len(set(ids)) == len(ids) == tracker.census()["tracking"] + tracker.census()["coasting"]
            assert not ended.intersection(ids)
            seen.update(ids)
            for track in result:
                assert np.isfinite(
                    [*track.box, *track.velocity, track.inverse_ttc, track.inverse_ttc_std]
                ).all()
                assert min(*track.box[:2], track.age) >= 0
                assert min(*track.box[2:], track.inverse_ttc_std) > 0
                assert 0 <= track.score <= 1
                assert track.state in ("tracking", "coasting")
    assert seen
    assert [problem.message for problem in problems if problem.kind in FAULTS] == []


@pytest.mark.parametrize(("method", "seed"), [("pst", 20), ("pst", 21), ("dlr", 22)])
def test_the_same_input_gives_the_same_output_on_any_number_of_threads(stage, method, seed):
    calls = random_stream(stage, seed, 40)
    one, two = (results(Tracker(Config(method=method, threads=count), id), calls) for count in (1, 2))
    assert one == two
    assert max(len(result) for result in one if isinstance(result, list)) > 1


def test_the_published_method_gives_the_same_output_on_any_number_of_threads(new_stage):
    scene = {name: SCENE[name] for name in "ab"}
    one, two = (new_stage(method="pst-paper", threads=count).start(scene) for count in (1, 2))
    assert one == two
    assert len(one.tracks) == 2


def test_trackers_share_no_state_with_each_other_or_with_the_process(stage):
    calls = random_stream(stage, 30, 25)
    alone = results(Tracker(Config(), id), calls)
    first, second, threads = Tracker(Config(), id), Tracker(Config(), id), cv2.getNumThreads()
    for index, call in enumerate(calls):
        cv2.setRNGSeed(index)
        assert results(first, [call]) == results(second, [call]) == [alone[index]]
    assert cv2.getNumThreads() == threads


def test_the_seed_changes_the_draws(new_stage):
    assert new_stage(seed=0).start(SCENE, 1).tracks != new_stage(seed=1).start(SCENE, 1).tracks


@pytest.mark.parametrize(
    ("settings", "step", "most"),
    [({"history_seconds": 0.5}, 0.1, 7), ({"history_megabytes": 1}, 0.001, 5), ({}, 0, 2)],
    ids=["seconds", "bytes", "a clock that stands still"],
)
def test_old_frames_are_let_go(new_stage, settings, step, most):
    stage, images = new_stage(**settings), []
    for index in range(30):
        image = stage.picture(SCENE, index * step)
        image.flags.writeable = False  # so that the tracker keeps this very array, and not a copy
        images.append(weakref.ref(image))
        if index % 3 == 1:
            stage.tracker.skip(image.view, index * step, image.nbytes)
        else:
            stage.show(SCENE, index == 0 or None, stamp=index * step, image=image)
    assert 1 <= sum(image() is not None for image in images) <= most


@pytest.mark.parametrize("method", ["pst", "dlr"])
def test_memory_is_flat_while_one_target_stays_and_others_come_and_go(new_stage, method):
    stage = new_stage((200, 150), rate=5, method=method, history_seconds=0.3, lost_timeout=0.2, max_models=1)

    def memory():
        # The type cache holds thousands of names that extensions have looked up. Python 3.13 renamed this.
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    def memory_after(rounds):
        """The most of the last few, since the sets' embeddings are dropped and made again."""
        samples = []
        for index in range(rounds):
            scene = {"a": (70, 30, 80, 70), "b": (5, 5 + 55 * (index % 3), 20, 16)}
            stage.show(scene, True)
            stage.show(scene)
            if index >= rounds - 6:
                samples.append(memory())
        return max(samples)

    tracemalloc.start()
    try:
        settled, later = memory_after(21), memory_after(21)
    finally:
        tracemalloc.stop()
    assert later - settled < 30_000
    assert sum(stage.tracker.census().values()) <= 4


def test_a_dropped_tracker_is_freed_without_waiting_for_the_collector():
    image = np.random.default_rng(0).integers(0, 256, (150, 200, 3), np.uint8)
    tracker = Tracker(Config())
    tracker.update(image, 0, [Detection((70, 30, 44, 36))])
    tracker.update(np.roll(image, 1, 1), 0.1)
    models = weakref.ref(tracker._manager._models)
    gc.disable()
    try:
        del tracker
        assert models() is None
    finally:
        gc.enable()
