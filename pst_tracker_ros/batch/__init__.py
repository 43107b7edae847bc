"""Runs many independent tasks: here, in local processes, or on a Dask cluster."""

from .checkpoints import Checkpoints
from .runner import run_batch
from .work import Failed, Task

__all__ = ["Checkpoints", "Failed", "Task", "run_batch"]
