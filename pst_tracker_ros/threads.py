"""One limit for the thread pools of OpenCV and BLAS, and a pool of our own for targets."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import cv2
import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def _pools() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@contextmanager
def limit_threads(count: int) -> Iterator[None]:
    """These pools belong to the whole process, so their sizes are put back afterwards."""
    pools = [(cv2.setNumThreads, cv2.getNumThreads())]
    pools += [(pool.set_num_threads, pool.get_num_threads()) for pool in _pools()]
    changed = [(resize, size) for resize, size in pools if size != count]
    for resize, _ in changed:
        resize(count)
    try:
        yield
    finally:
        for resize, size in changed:
            resize(size)


class Workers:
    """Spreads independent targets over threads. The network, the flow and BLAS all release the GIL."""

    def __init__(self, count: int) -> None:
        self._pool = ThreadPoolExecutor(count, "pst-target") if count > 1 else None

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        if self._pool is None or len(items) < 2:
            return [work(item) for item in items]
        return list(self._pool.map(work, items))
