"""Runs many independent pieces of work: here, in local processes, or on a Dask cluster."""

from .checkpoints import Checkpoints
from .runner import run_batch
from .work import Failed, Work

__all__ = ["Checkpoints", "Failed", "Work", "run_batch"]
