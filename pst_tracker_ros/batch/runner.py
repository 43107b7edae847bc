"""Runs the tasks that have not finished yet, and keeps those that do."""

import logging
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import as_completed
from contextlib import closing
from functools import partial
from typing import Any

from ..errors import InputError
from ..recordings.outputs import check_output
from .checkpoints import Checkpoints, publish, remove_draft_folders, remove_drafts
from .pools import cluster, local_pool
from .work import Failed, Task, Work, attempt

MAX_JOBS = 1024


def run_batch(
    tasks: Sequence[Task],
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    checkpoints: Checkpoints | None = None,
    on_progress: Callable[[int, int], None] = lambda finished, total: None,
) -> list[Any]:
    """Each task's result, or `Failed`. Failures are not checkpointed."""
    if not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"the number of jobs must be from 1 to {MAX_JOBS}, not {jobs}")
    if scheduler and jobs > 1:
        raise InputError("give a number of local jobs or a scheduler, not both")
    outcomes, remaining = {}, {}
    for place, task in enumerate(tasks):
        if (outcome := attempt(partial(_resume, task, checkpoints))) is None:
            remaining[place] = task.work
        else:
            outcomes[place] = outcome
    if resumed := sum(not isinstance(outcome, Failed) for outcome in outcomes.values()):
        message = "going on from an earlier run, which finished %d of %d"
        logging.getLogger("pst_tracker_ros").warning(message, resumed, len(tasks))
    on_progress(len(outcomes), len(tasks))
    try:
        with closing(_outcomes(remaining, jobs, scheduler)) as finished:
            for place, outcome in finished:
                outcomes[place] = attempt(partial(_keep, tasks[place], outcome, checkpoints))
                on_progress(len(outcomes), len(tasks))
    finally:
        for task in tasks:
            remove_drafts(task)
        remove_draft_folders(tasks)
    return [outcomes[place] for place in range(len(tasks))]


def _resume(task: Task, checkpoints: Checkpoints | None) -> Any:
    """An earlier run's result, or None once the task is clear to start."""
    if checkpoints and (result := checkpoints.load(task)) is not None:
        publish(task)
        return result
    remove_drafts(task)
    for output in task.outputs:
        check_output(output, overwrite=task.overwrite)
    return None


def _keep(task: Task, outcome: Any, checkpoints: Checkpoints | None) -> Any:
    if not isinstance(outcome, Failed):
        if checkpoints:
            checkpoints.save(task, outcome)
        publish(task)
    return outcome


def _outcomes(works: Mapping[int, Work], jobs: int, scheduler: str | None) -> Generator[tuple[int, Any]]:
    """As they finish."""
    if not works or (jobs == 1 and not scheduler):
        yield from ((place, attempt(work)) for place, work in works.items())
        return
    with cluster(scheduler) if scheduler else local_pool(min(jobs, len(works))) as submit:
        places = {submit(work): place for place, work in works.items()}
        for future in as_completed(places):
            try:
                outcome = future.result()
            except Exception as error:
                code = getattr(error, "exitcode", None)
                cause = f"died, with exit code {code}" if code else f"failed: {type(error).__name__}: {error}"
                outcome = Failed(f"the process that worked on it {cause}")
            yield places.pop(future), outcome
