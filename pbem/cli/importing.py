"""Imports a command's code quickly."""

import gc
import sys
from importlib import import_module
from types import ModuleType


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
