"""The work here is made of the standard library's own functions, which any worker can unpickle."""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from pst_tracker_ros import Config, InputError
from pst_tracker_ros.batch import Checkpoints, Failed, Task, run_batch
from pst_tracker_ros.batch.checkpoints import draft_of


def writing(output, text, *, overwrite=False, inputs=()):
    return Task(partial(write_draft, output, text), inputs, (output,), overwrite)


def write_draft(output, text):
    draft_of(output).parent.mkdir(parents=True)
    draft_of(output).write_text(text)
    return time.perf_counter_ns()


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_failure_costs_only_its_own_work(jobs):
    works = partial(pow, 2, 3), partial(Config, threads=0), partial(divmod, 1, 0), partial(pow, 3, 2)
    first, mendable, bug, last = run_batch(list(map(Task, works)), jobs=jobs)
    assert (first, last) == (8, 9)
    assert mendable.reason.startswith("setting 'threads'")
    assert bug.reason.startswith("ZeroDivisionError")


def test_a_process_that_dies_costs_only_its_own_work():
    dead, *others = run_batch([Task(partial(os._exit, 7)), *[Task(os.getpid)] * 4], jobs=2)
    assert dead == Failed("the process that worked on it died, with exit code 7")
    assert all(isinstance(pid, int) and pid != os.getpid() for pid in others)


def test_work_that_cannot_be_sent_fails_alone():
    unsent, sent = run_batch([Task(lambda: 1), Task(partial(pow, 2, 3))], jobs=2)
    assert "lambda" in unsent.reason
    assert sent == 8


def test_an_interruption_leaves_no_process_behind(tmp_path):
    def interrupt(finished, total):
        if finished:
            raise KeyboardInterrupt

    checkpoints, before = Checkpoints(tmp_path), set(psutil.Process().children())
    tasks = [Task(partial(time.sleep, 600)), Task(os.getpid)]
    with pytest.raises(KeyboardInterrupt):
        run_batch(tasks, jobs=2, checkpoints=checkpoints, on_progress=interrupt)
    assert not psutil.pid_exists(checkpoints.load(tasks[1]))
    assert all("resource_tracker" in str(one.cmdline()) for one in set(psutil.Process().children()) - before)


def test_workers_end_with_a_batch_that_is_killed():
    code = """if True:
        import functools, os, time
        from pst_tracker_ros.batch import Task, run_batch
        tasks = [Task(functools.partial(time.sleep, 600)), Task(os.getpid)]
        run_batch(tasks, jobs=2, on_progress=lambda finished, _: finished and print(flush=True))
    """
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as batch:
        batch.stdout.readline()
        workers = psutil.Process(batch.pid).children()
        batch.kill()
        assert batch.communicate(timeout=60) == (b"", None)  # each of them holds the pipe open
    assert len(workers) >= 2


def test_a_second_run_repeats_only_what_failed_or_was_damaged(tmp_path):
    calls = []

    def work(name):
        calls.append(name)
        if calls == ["a", "b"]:
            raise InputError("not yet")
        return {"name": name}

    tasks = [Task(partial(work, name)) for name in "abc"]
    assert run_batch(tasks, checkpoints=Checkpoints(tmp_path))[1] == Failed("not yet")
    next(path for path in tmp_path.iterdir() if '"c"' in path.read_text()).write_text('{"na')
    assert run_batch(tasks, checkpoints=Checkpoints(tmp_path)) == [{"name": name} for name in "abc"]
    assert calls == list("abcbc")


def test_a_result_is_used_again_only_with_its_own_settings_inputs_and_outputs(tmp_path):
    output, source = tmp_path / "out.txt", tmp_path / "in/1.png"
    source.parent.mkdir()

    def run(text):
        task = writing(output, text, overwrite=True, inputs=(source.parent,))
        (when,) = run_batch([task], checkpoints=Checkpoints(tmp_path / "records"))
        assert output.read_text() == text
        return when

    times = [run("first")]
    assert run("first") == times[0]
    for change in (partial(run, "other"), source.touch, output.unlink, partial(output.write_text, "edited")):
        change()
        times.append(run("first"))
    assert len(set(times)) == 5


@pytest.mark.parametrize("stage", ["written", "recorded", "published"])
def test_the_same_batch_succeeds_whenever_it_was_killed(tmp_path, stage):
    output, checkpoints = tmp_path / "out/a.txt", Checkpoints(tmp_path / "records")
    task = writing(output, "rows")
    result = task.work()
    if stage != "written":
        checkpoints.save(task, result)
    if stage == "published":
        draft_of(output).replace(output)
    (outcome,) = run_batch([writing(output, "rows")], checkpoints=checkpoints)
    assert (outcome == result) == (stage != "written")
    assert {path.name: path.read_text() for path in output.parent.iterdir()} == {"a.txt": "rows"}


def test_a_file_that_the_batch_did_not_write_is_kept(tmp_path):
    output = Path(tmp_path, "a.txt")
    output.write_text("theirs")
    assert "--overwrite" in run_batch([writing(output, "rows")])[0].reason
    assert output.read_text() == "theirs"


@pytest.mark.parametrize(
    "where", [{"jobs": 0}, {"jobs": 10**6}, {"jobs": 2, "scheduler": "tcp://127.0.0.1:1"}]
)
def test_a_senseless_choice_of_workers_is_refused(where):
    with pytest.raises(InputError, match="jobs"):
        run_batch([], **where)
