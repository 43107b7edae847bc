"""Local worker processes.

The standard library's pools do not survive a worker's death: one decoder that crashes on one damaged
file would fail, or hang, every other recording.
"""

import multiprocessing
import signal
import sys
from collections.abc import Generator, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, cast

from .work import Failed, Work, attempt

_GRACE = 3.0  # seconds for a worker to remove its partial files


def in_processes(works: Mapping[str, Work], jobs: int) -> Generator[tuple[str, Any]]:
    """Each key with its outcome, as they finish."""
    idle: list[_Worker] = []
    busy: dict[Connection, tuple[_Worker, str]] = {}
    waiting = list(reversed(list(works)))
    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                worker, key = idle.pop() if idle else _Worker(), waiting.pop()
                busy[worker.pipe] = worker, key
                with suppress(ConnectionError):  # a dead worker shows below, as the end of its pipe
                    worker.pipe.send(works[key])
            for pipe in cast(list[Connection], wait(list(busy))):
                worker, key = busy.pop(pipe)
                try:
                    outcome = pipe.recv()
                    idle.append(worker)
                except (EOFError, ConnectionError):
                    outcome = Failed(f"the process that worked on it died, with exit code {worker.stop()}")
                yield key, outcome
    finally:
        for worker in idle + [worker for worker, _ in busy.values()]:
            worker.stop()


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would inherit the locks of thread pools
        self.pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end,), daemon=True)
        self._process.start()
        far_end.close()

    def stop(self) -> int | None:
        self._process.terminate()
        self._process.join(_GRACE)
        self._process.kill()
        self._process.join()
        self.pipe.close()
        return self._process.exitcode


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent ends us
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with suppress(EOFError, ConnectionError):  # the parent has gone
        while True:
            pipe.send(attempt(pipe.recv()))
