"""Where work runs apart from this process. In both pools, a worker that dies costs no other task."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from ..errors import TrackerError, needing
from .work import Work, attempt

Submit = Callable[[Work], "Future[Any]"]

_CONNECT_SECONDS = 10


@contextmanager
def local_pool(jobs: int) -> Iterator[Submit]:
    """Pebble's, since one crash in a pool of the standard library or of joblib fails all its tasks."""
    with needing("--jobs"):
        from pebble import ProcessPool

    context: Any = multiprocessing.get_context("spawn")  # a fork would inherit the locks of thread pools
    pool = ProcessPool(jobs, initializer=_end_with_parent, context=context)
    try:
        yield lambda work: pool.schedule(_attempt_until_stopped, [work])
    finally:
        pool.stop()
        pool.join()


@contextmanager
def cluster(address: str) -> Iterator[Submit]:
    try:
        from distributed import Client
    except ImportError:
        raise TrackerError("a Dask scheduler needs Dask: pip install 'dask[distributed]'") from None

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TrackerError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            logging.getLogger("pst_tracker_ros").warning("%s has no workers yet; waiting for one", address)
        executor = client.get_executor(pure=False)
        yield lambda work: executor.submit(attempt, work)


def _end_with_parent() -> None:
    """Else the workers of a batch that was killed would write into the drafts of the next."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


def _attempt_until_stopped(work: Work) -> Any:
    """Pebble ends a worker at once, which would leave an unpacked bag behind. This unwinds first."""
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        return attempt(work)
    except SystemExit:
        os._exit(128 + signal.SIGTERM)
    finally:
        signal.signal(signal.SIGTERM, usual)
