"""Keeps glibc from handing a frame's memory back to the system, only to ask for it again."""

import ctypes
import platform

import numpy as np

IS_GLIBC = platform.libc_ver()[0] == "glibc"
LARGEST_REUSED = 32 * 2**20  # bytes: the most that glibc allows, which holds a 4K frame of four channels
MOST_KEPT = 256 * 2**20  # freed bytes that an executable keeps
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


def reuse_freed_memory() -> None:
    """Fresh pages cost a fault each, which came to a tenth of a crowded frame's time.

    glibc reuses blocks up to the largest size that it has seen freed: see M_MMAP_THRESHOLD in mallopt(3).
    This one is never written to, so it takes no memory, and other allocators ignore it.
    """
    np.empty(LARGEST_REUSED - 2**20, np.uint8)  # one that reaches the limit does not count


def reuse_large_allocations() -> None:
    """Firmer limits, for an executable that handles images. They bind the process, so a library sets none."""
    if IS_GLIBC:
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, LARGEST_REUSED)
        libc.mallopt(_M_TRIM_THRESHOLD, MOST_KEPT)
