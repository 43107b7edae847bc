"""Finished tasks on disk, so that an interrupted batch goes on where it stopped.

A task is recorded before its files take their place. So whenever a batch is killed, each output is either
untouched or known to be its own.
"""

import json
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..recordings.outputs import check_output, staged
from .work import Task, digest, file_state

UNFINISHED = ".pst-tracker-unfinished"


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # results may hold pictures
        self._folder = folder

    def load(self, task: Task) -> Any:
        """None unless the task has finished, and its files are still those that it wrote."""
        key = task.key  # fixed here, so that an input that changes during the work does not pass as done
        try:
            record = json.loads(self._path(task).read_bytes())
        except (FileNotFoundError, ValueError):  # a power cut can leave it damaged
            return None
        is_current = record.get("key") == key and record["files"] == _states(task)
        return record["result"] if is_current else None

    def save(self, task: Task, result: Any) -> None:
        with staged(self._path(task), overwrite=True) as draft:
            draft.write_text(json.dumps({"key": task.key, "files": _states(task), "result": result}))

    def discard(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            self._path(task).unlink(missing_ok=True)
        _remove_if_empty(self._folder)

    def _path(self, task: Task) -> Path:
        """A task takes over the record of any other that wrote the same files."""
        return self._folder / f"{digest(task.outputs or task.key)}.json"


def draft_of(output: Path) -> Path:
    """On the output's own disk, and the same on every run, so that a retry clears what a kill left."""
    target = output.resolve()
    return target.parent / UNFINISHED / target.name / target.name


def publish(task: Task) -> None:
    waiting = [output for output in task.outputs if draft_of(output).exists()]
    for output in waiting:
        check_output(output, overwrite=task.overwrite)  # it may have appeared during a long run
    for output in waiting:
        draft_of(output).replace(output.resolve())


def remove_drafts(task: Task) -> None:
    for output in task.outputs:
        shutil.rmtree(draft_of(output).parent, ignore_errors=True)


def remove_draft_folders(tasks: Iterable[Task]) -> None:
    for folder in {draft_of(output).parents[1] for task in tasks for output in task.outputs}:
        _remove_if_empty(folder)


def _states(task: Task) -> list[Any]:
    return [file_state(draft_of(output)) or file_state(output.resolve()) for output in task.outputs]


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
