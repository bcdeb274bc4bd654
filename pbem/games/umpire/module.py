"""Builds the seats and the `Module` of an umpired game."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from inspect import getfile
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pbem.engine.contract import UMPIRE, Json, Module, Option, Rules
from pbem.engine.datafiles import read_files
from pbem.games.umpire.errata import REVISION, Errata

BOARD = Option(
    "board",
    "Where you play",
    {"off": "On your own table, with your own models", "on": "On the board here, with a measured table and pieces"},
    omit_default=True,
)


def team_seats(sides: Iterable[str], most: int = 3) -> dict[str, str]:
    """Seats of equal authority for each side (`british`, `british-2` and so on), and the umpire's seat."""
    seats = {side if at == 1 else f"{side}-{at}": side for side in sides for at in range(1, most + 1)}
    return seats | {UMPIRE: UMPIRE}


def imported_on_use(rules: str) -> Callable[[int, Json, Json], Rules[Any]]:
    """A `Module.build` for the class named as `module:Class`. A site on which nobody plays the game never loads it."""
    return lambda revision, options, data: resolve_name(rules)(revision, options, data)


def umpired_module(
    errata: type[Errata],
    *,
    id: str,
    title: str,
    about: str,
    seats: Mapping[str, str],
    names: Mapping[str, str] | None = None,
    own_data: Iterable[str] = (),
    rules: str,
    on_board: str,
) -> Module:
    """A game whose TOML files are in `data/` beside its errata. Only the first seat of each side must be taken.

    `own_data` names the fields of the rules' `data_type`, each of which has a file. `rules` and `on_board` name its
    rules without and with the option `board`, as `imported_on_use` takes them.
    """

    def build(revision: int, options: Json, data: Json) -> Rules[Any]:
        return imported_on_use(on_board if options.get(BOARD.key) == "on" else rules)(revision, options, data)

    stems = (*own_data, "settings", "tables")
    files = tuple(Path(getfile(errata)).with_name("data") / f"{stem}.toml" for stem in stems)
    first = {side: seat for seat, side in reversed(list(seats.items())) if side != UMPIRE}
    return Module(
        id=id,
        title=title,
        about=about,
        revision=REVISION,
        errata=errata,
        seats=tuple(seat for seat in seats if seat in first.values()),
        optional_seats=tuple(seat for seat in seats if seat not in first.values()),
        names=names or {},
        options=(BOARD,),
        load_data=partial(read_files, files),
        build=build,
        data_files=files,
    )
