"""Finds the installed games."""

import logging
from collections.abc import Collection, Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from pbem.engine.contract import BY_CHOICE, SIDES_BY, Json, Module, Rules, display_name
from pbem.engine.errors import SetupError
from pbem.engine.play.side_choice import check_seats


@cache
def installed() -> Mapping[str, Module]:
    modules: dict[str, Module] = {}
    for point in entry_points(group="pbem.games"):
        try:
            if not isinstance(module := point.load(), Module):
                raise TypeError(f"{point.value} is not a Module")
            modules[module.id] = module
        except Exception as error:  # Somebody else's broken package must not stop the other games.
            logging.getLogger(__name__).error("The game module %s cannot be loaded: %r", point.name, error)
    return dict(sorted(modules.items()))


def named(key: str, module: str | None) -> str:
    """The display name of a seat or a side, for callers that know a game only by the id of its module."""
    found = installed().get(module or "")
    return display_name(key, found.names if found else {})


def find(name: str, modules: Mapping[str, Module]) -> Module:
    module = modules.get(name.strip().lower())
    if module is None:
        raise SetupError(f'There is no game module "{name}". Installed: {", ".join(modules) or "none"}.')
    return module


def build(module: Module, revision: int, options: Json, data: Json, seats: Collection[str] | None = None) -> Rules[Any]:
    """Builds rules from a log's or a host's own data, which may hold anything. Optional seats not named stay empty."""
    if not 1 <= revision <= module.revision:
        raise SetupError(f"This build knows {module.id} up to revision {module.revision}, not {revision}.")
    try:
        settled = module.settle(options)
        sides_by = settled.pop(SIDES_BY, BY_CHOICE)
        rules = module.build(revision, settled, data)
        empty = set(module.seats_for(options).optional) - set(seats or ())
    except SetupError:
        raise
    except Exception as error:
        raise SetupError(f"The data does not describe a game of {module.id}: {error!r}") from error
    rules.seats = {seat: side for seat, side in rules.seats.items() if seat not in empty}
    rules.names, rules.revision, rules.sides_by = module.names, revision, sides_by
    if sides_by != BY_CHOICE:
        check_seats(sides_by, rules.seats)
    return rules
