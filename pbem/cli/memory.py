"""Tells Python's garbage collector and the C library's allocator how pbem uses memory."""

import gc
import platform
import sys
from importlib import import_module
from types import ModuleType

_M_ARENA_MAX = -8
"""From glibc's <malloc.h>."""


def import_for_good(name: str) -> ModuleType:
    """Imports a module, and keeps the collector from ever walking what that made, none of which becomes garbage.

    Those walks would take a quarter of a short command's time.
    """
    if name in sys.modules:
        return sys.modules[name]
    gc.disable()
    try:
        return import_module(name)
    finally:
        gc.freeze()
        gc.enable()


def share_one_heap() -> None:
    """Call it before starting threads. glibc would give each its own heap, whose free memory no other can use.

    Python runs one thread at a time, so they seldom wait for the shared one.
    """
    if platform.libc_ver()[0] == "glibc":
        import ctypes

        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
