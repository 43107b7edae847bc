"""One limit for the thread pools of OpenCV and BLAS, and a pool of our own."""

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
    """The calling thread and `count` − 1 others, for long calls that release the interpreter's lock.

    Threads that both run Python hand that lock back and forth, and are slower than one.
    """

    def __init__(self, count: int) -> None:
        self._pool = ThreadPoolExecutor(count - 1, "pst-worker") if count > 1 else None

    def begin(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Callable[[], list[Result]]:
        """The other threads start on the items. Whoever asks for the results does those that are left."""
        if self._pool is None or len(items) < 2:
            return lambda: [work(item) for item in items]
        offered = [self._pool.submit(work, item) for item in items]

        def results() -> list[Result]:
            own = {row: work(items[row]) for row in reversed(range(len(items))) if offered[row].cancel()}
            return [own[row] if row in own else future.result() for row, future in enumerate(offered)]

        return results


ALONE = Workers(1)
