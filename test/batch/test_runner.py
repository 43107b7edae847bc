"""The work here is made of the standard library's own functions, which any worker can unpickle."""

import os
import time
from functools import partial

import pytest

from pst_tracker_ros import Config, InputError
from pst_tracker_ros.batch import Checkpoints, Failed, run_batch


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_failure_costs_only_its_own_work(jobs):
    works = {
        "first": partial(pow, 2, 3),
        "mendable": partial(Config, threads=0),
        "bug": partial(divmod, 1, 0),
        "last": partial(pow, 3, 2),
    }
    outcomes = run_batch(works, jobs=jobs)
    assert list(outcomes) == list(works)
    assert (outcomes["first"], outcomes["last"]) == (8, 9)
    assert outcomes["mendable"].reason.startswith("setting 'threads'")
    assert outcomes["bug"].reason.startswith("ZeroDivisionError")


def test_a_process_that_dies_costs_only_its_own_work():
    works = {"dies": partial(os._exit, 7), **{str(n): os.getpid for n in range(4)}}
    outcomes = run_batch(works, jobs=2)
    assert outcomes.pop("dies") == Failed("the process that worked on it died, with exit code 7")
    assert all(isinstance(pid, int) and pid != os.getpid() for pid in outcomes.values())


def test_an_interruption_leaves_no_process_behind(tmp_path):
    def interrupt(finished, total):
        if finished:
            raise KeyboardInterrupt

    checkpoints = Checkpoints(tmp_path)
    works = {"endless": partial(time.sleep, 600), "pid": os.getpid}
    with pytest.raises(KeyboardInterrupt):
        run_batch(works, jobs=2, checkpoints=checkpoints, on_progress=interrupt)
    with pytest.raises(ProcessLookupError):
        os.kill(checkpoints.load("pid"), 0)


def test_a_second_run_repeats_only_what_failed_or_was_damaged(tmp_path):
    calls = []

    def work(name):
        calls.append(name)
        if calls == ["a", "b"]:
            raise InputError("not yet")
        return {"name": name}

    works = {name: partial(work, name) for name in "abc"}
    assert run_batch(works, checkpoints=Checkpoints(tmp_path))["b"] == Failed("not yet")
    next(path for path in tmp_path.iterdir() if '"c"' in path.read_text()).write_text('{"na')
    assert run_batch(works, checkpoints=Checkpoints(tmp_path)) == {name: {"name": name} for name in "abc"}
    assert calls == list("abcbc")


@pytest.mark.parametrize(
    "where", [{"jobs": 0}, {"jobs": 10**6}, {"jobs": 2, "scheduler": "tcp://127.0.0.1:1"}]
)
def test_a_senseless_choice_of_workers_is_refused(where):
    with pytest.raises(InputError, match="jobs"):
        run_batch({}, **where)
