"""Keeps the C library from handing a frame's memory back to the system, only to ask for it again."""

import numpy as np

LARGEST_REUSED = 31 * 2**20  # bytes: a 4K frame, and just under the most that glibc allows


def reuse_freed_memory() -> None:
    """Fresh pages cost a fault each, which came to a tenth of a crowded frame's time.

    glibc reuses blocks up to the largest size that it has seen freed: see M_MMAP_THRESHOLD in mallopt(3).
    This one is never written to, so it takes no memory, and other allocators ignore it. The executables set
    firmer limits, which a library must not.
    """
    np.empty(LARGEST_REUSED, np.uint8)
