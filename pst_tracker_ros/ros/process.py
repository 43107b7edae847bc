"""A deadline for an executable's exit. With another C library than glibc it does without."""

import ctypes
import time

from ..memory import IS_GLIBC

_SIGEV_THREAD = 2


class _SignalEvent(ctypes.Structure):
    """`struct sigevent`, which is padded to 64 bytes."""

    _fields_ = (
        ("argument", ctypes.c_void_p),
        ("signal", ctypes.c_int),
        ("notify", ctypes.c_int),
        ("function", ctypes.c_void_p),
        ("rest", ctypes.c_byte * 48),
    )


def exit_within(seconds: int) -> None:
    """Ends the process with 0 by then. A timer in Python would wait for the GIL, which rclpy's calls hold."""
    if IS_GLIBC:
        libc, timer = ctypes.CDLL("librt.so.1"), ctypes.c_void_p()
        event = _SignalEvent(notify=_SIGEV_THREAD, function=ctypes.cast(libc._exit, ctypes.c_void_p))
        if not libc.timer_create(time.CLOCK_MONOTONIC, ctypes.byref(event), ctypes.byref(timer)):
            libc.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 0, seconds, 0), None)
