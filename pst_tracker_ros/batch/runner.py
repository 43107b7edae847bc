"""Chooses where the work runs, and keeps what has finished."""

import logging
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from typing import Any

from ..errors import InputError
from .checkpoints import Checkpoints
from .cluster import on_cluster
from .processes import in_processes
from .work import Failed, Work, attempt

MAX_JOBS = 1024


def run_batch(
    works: Mapping[str, Work],
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    checkpoints: Checkpoints | None = None,
    on_progress: Callable[[int, int], None] = lambda finished, total: None,
) -> dict[str, Any]:
    """Each key's result, or `Failed`, in the order given. Failures are not checkpointed."""
    if not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"the number of jobs must be from 1 to {MAX_JOBS}, not {jobs}")
    if scheduler and jobs > 1:
        raise InputError("give a number of local jobs or a scheduler, not both")
    outcomes = {}
    if checkpoints:
        outcomes = {key: result for key in works if (result := checkpoints.load(key)) is not None}
    if outcomes:
        message = "going on from an earlier run, which finished %d of %d"
        logging.getLogger("pst_tracker_ros").warning(message, len(outcomes), len(works))
    on_progress(len(outcomes), len(works))
    remaining = {key: work for key, work in works.items() if key not in outcomes}
    with closing(_outcomes(remaining, jobs, scheduler)) as finished:
        for key, outcome in finished:
            outcomes[key] = outcome
            if checkpoints and not isinstance(outcome, Failed):
                checkpoints.save(key, outcome)
            on_progress(len(outcomes), len(works))
    return {key: outcomes[key] for key in works}


def _outcomes(works: Mapping[str, Work], jobs: int, scheduler: str | None) -> Generator[tuple[str, Any]]:
    if scheduler and works:
        return on_cluster(works, scheduler)
    if jobs > 1:
        return in_processes(works, jobs)
    return ((key, attempt(work)) for key, work in works.items())
