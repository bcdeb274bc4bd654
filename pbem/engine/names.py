"""A seat's or a side's name, for those who know a game only by the id of its module."""

from pbem.engine import registry
from pbem.engine.spelling import spelled


def named(key: str, module: str | None) -> str:
    found = registry.installed().get(module or "")
    return spelled(key, found.names if found else {})
