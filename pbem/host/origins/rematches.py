"""A new game on an ended one's terms, between the same people. None of them learns another's address by it."""

from collections.abc import Mapping

from pbem.engine.contract import UMPIRE
from pbem.engine.names import named
from pbem.host.errors import BadRequest
from pbem.host.records import BOT, HOST, GameInfo
from pbem.host.service import Host


def standing(host: Host, game: str) -> str | None:
    """The game's rematch, unless that was called off."""
    again = host.seating.rematch_of(game)
    result = host.game(again).result if again else None
    return None if result and result.reason == "abandoned" else again


def holders(host: Host, old: GameInfo, *, swap: bool) -> dict[str, str]:
    """With `swap`, each side's players take the next side's seats, and an umpire stays."""
    if old.imported:
        raise BadRequest("An imported game's players are not known here. Fork it, or start a new game.")
    if not old.open:
        raise BadRequest("A rematch can begin once this game is over.")
    held = {seat.seat: seat.address or seat.holder for seat in old.seats}
    if gone := [seat.seat for seat in old.seats if not seat.address and seat.holder not in (BOT, HOST)]:
        raise BadRequest(
            f"The {named(gone[0], old.module)} player has left this site, so there can be no rematch. Start a new game."
        )
    if not swap:
        return held
    with host.shelf.reading(old.id) as live:
        sides = live.created.seats
    teams = [[seat for seat in held if sides[seat] == side] for side in dict.fromkeys(sides.values()) if side != UMPIRE]
    if len({len(team) for team in teams}) > 1:
        raise BadRequest("The sides have different numbers of seats, so they cannot be swapped.")
    pairs = zip(teams, [*teams[1:], *teams[:1]], strict=True)
    return held | {new: held[seat] for team, onward in pairs for seat, new in zip(team, onward, strict=True)}


def start(host: Host, old: GameInfo, seats: Mapping[str, str], *, mailed: bool) -> str:
    with host.shelf.reading(old.id) as live:
        created = live.created
    game = host.create(
        old.module,
        seats,
        options=created.options,
        public=old.public,
        data=created.data,
        clock=old.clock,
        mailed=mailed or old.clock is not None,
        news=f"It is a rematch of game {old.id}.",
    )
    host.seating.note_rematch(old.id, game)
    return game
