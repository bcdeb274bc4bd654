"""Builds the seats and the `Module` of an umpired game."""

from collections.abc import Iterable
from functools import partial
from inspect import getfile
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pbem.engine.contract import UMPIRE, Json, Module, Option
from pbem.engine.datafiles import read_files
from pbem.games.umpire.errata import REVISION, Errata
from pbem.games.umpire.rules import UmpireRules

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


def umpired_module(
    rules: type[UmpireRules[Any, Any]],
    errata: type[Errata],
    *,
    id: str,
    title: str,
    about: str,
    on_board: str,
) -> Module:
    """A game whose TOML files are in `data/` beside its rules. Only the first seat of each side must be taken.

    `on_board` names its rules for the option `board`, as `module:Class`. A game without that never loads them.
    """

    def build(revision: int, options: Json, data: Json) -> UmpireRules[Any, Any]:
        chosen: type[UmpireRules[Any, Any]] = resolve_name(on_board) if options.get(BOARD.key) == "on" else rules
        return chosen(revision, options, data)

    stems = (*rules.data_type.__struct_fields__, "settings", "tables")
    files = tuple(Path(getfile(rules)).with_name("data") / f"{stem}.toml" for stem in stems)
    first = {side: seat for seat, side in reversed(list(rules.seats.items())) if side != UMPIRE}
    return Module(
        id=id,
        title=title,
        about=about,
        revision=REVISION,
        errata=errata,
        seats=tuple(seat for seat in rules.seats if seat in first.values()),
        optional_seats=tuple(seat for seat in rules.seats if seat not in first.values()),
        names=rules.names,
        options=(BOARD,),
        load_data=partial(read_files, files),
        build=build,
        data_files=files,
    )
