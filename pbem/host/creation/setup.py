"""Checks a request for a new game."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import msgspec

from pbem.engine import registry
from pbem.engine.box import BoxSetup
from pbem.engine.box_data import game_data
from pbem.engine.contract import BY_BID, SIDES_BY, UMPIRE, Json, Module
from pbem.engine.play.clock import ClockSettings
from pbem.errors import BadRequest
from pbem.host.model.addresses import mailbox
from pbem.host.model.records import BOT, HOST
from pbem.host.repository.live_game import seat_in
from pbem.host.uploads.boxes import BoxChoice


@dataclass(frozen=True)
class GameSetup:
    """What a new game's `created` event will hold."""

    module: Module
    revision: int
    options: Json
    data: Json
    seats: Mapping[str, str]
    clock: ClockSettings | None
    rated: bool = False
    pairing: Json | None = None


def set_up_game(
    module: Module,
    seats: Mapping[str, str],
    options: Mapping[str, object],
    data: Path | Json | None,
    clock: ClockSettings | None,
    box: BoxChoice | None = None,
) -> tuple[GameSetup, dict[str, str]]:
    """The set-up, and who holds each seat. Raises `SetupError` or `BadRequest`."""
    settled = module.settle({**(box_options(module, box) if box and len(seats) < 2 else {}), **options}, list(seats))
    loaded = data if isinstance(data, dict) else module.load_data(data)
    if box and not module.takes_box:
        raise BadRequest(f"{module.title} cannot be played with a box. The module tabletop can.")
    if box and settled.get(SIDES_BY) == BY_BID:
        raise BadRequest("The sides of a game with a box can be chosen or drawn by lot, but not bid for.")
    if box and "box" not in loaded:
        loaded = loaded | game_data(box.contents, box.contents.setups[box.setup], _public_hash(box))
    seating = module.seats_for(settled)
    holders = holders_for(module, seating.required, seats, seating.optional)
    sides = registry.build(module, module.revision, settled, loaded, holders).seats
    return GameSetup(module, module.revision, settled, loaded, sides, clock), holders


def expect_fair_seating(module: Module, holders: Mapping[str, str], starter: str, *, is_host: bool) -> None:
    """For a game that an account starts. `starter` is what its own seats are given to. Raises `BadRequest`."""
    if not is_host and starter not in holders.values():
        raise BadRequest(f"Take a seat yourself. Only the host can start a game of {module.title} for others.")
    people = [holder for holder in holders.values() if holder != BOT]
    if 1 < len(set(people)) < len(people):
        # A second seat, as the umpire or as the other side's partner, would show them another player's secrets.
        raise BadRequest(
            "Nobody can take two seats in a game with other people. Leave a seat that is not needed empty."
        )


def why_not_rated(sides: Mapping[str, str], holders: Mapping[str, str], same: Callable[[str], str]) -> str:
    """Why a game of these players cannot be rated, if it cannot. `same` gives one text for all of a person's names."""
    if BOT in holders.values():
        return "A game with the computer in it cannot be rated."
    if len(set(sides.values()) - {UMPIRE}) < 2:
        return "A game with only one side cannot be rated."
    taken = {(same(holder), sides[seat]) for seat, holder in holders.items()}
    if len(taken) > len(dict(taken)):
        return "A game cannot be rated if one person has two sides, or a side and the umpire's seat."
    return ""


def _public_hash(box: BoxChoice) -> str:
    """The hash for the log. A box's own covers its secrets, so whoever had the rest could try guesses against it."""
    public = tuple(BoxSetup(each.public) for each in box.contents.setups)
    if public == box.contents.setups:
        return box.box
    return sha256(msgspec.json.encode((box.contents.components, public))).hexdigest()


def box_options(module: Module, box: BoxChoice) -> dict[str, str]:
    """The options that seat all of a box's sides, in a module whose players name the sides."""
    sides = box.contents.components.sides
    return {each.key: each.from_seats(sides) for each in module.options if each.from_seats and sides[1:]}


def holders_for(
    module: Module, wanted: Collection[str], given: Mapping[str, str], optional: Collection[str] = ()
) -> dict[str, str]:
    """Who holds each seat in use: `BOT`, `HOST` or an address."""
    holders: dict[str, str] = {}
    choices = f'an e-mail address, "{BOT}" for the computer, or "{HOST}" to keep it yourself'
    for typed, holder in given.items():
        seat = seat_in(module.title, (*wanted, *optional), typed)
        if seat in holders:
            raise BadRequest(f"The seat {seat} is given twice.")
        if (word := holder.strip().lower()) in (BOT, HOST):
            holders[seat] = word
        elif found := mailbox(holder):
            holders[seat] = found[1]
        elif word:
            raise BadRequest(f"{holder[:80]!r} is not an e-mail address. The seat {seat} needs {choices}.")
    if missing := [seat for seat in wanted if seat not in holders]:
        raise BadRequest(f"Nobody has the seat {' or '.join(missing)}. Each seat needs {choices}.")
    return {seat: holders[seat] for seat in (*wanted, *optional) if seat in holders}
