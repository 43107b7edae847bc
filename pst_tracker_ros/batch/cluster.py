"""A Dask cluster. Its scheduler hands the work of a worker that dies to another."""

import logging
from collections.abc import Generator, Mapping
from typing import Any

from ..errors import TrackerError
from .work import Failed, Work, attempt

_CONNECT_SECONDS = 10


def on_cluster(works: Mapping[str, Work], address: str) -> Generator[tuple[str, Any]]:
    """Each key with its outcome, as they finish."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise TrackerError("a Dask scheduler needs Dask: pip install 'dask[distributed]'") from None

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TrackerError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            logging.getLogger("pst_tracker_ros").warning("%s has no workers yet; waiting for one", address)
        keys = {client.submit(attempt, work, pure=False): key for key, work in works.items()}
        for future in as_completed(keys, loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:  # its workers kept dying, or the scheduler went away
                outcome = Failed(f"the cluster could not finish it: {type(error).__name__}: {error}")
            yield keys.pop(future), outcome
