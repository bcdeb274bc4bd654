"""Starts a new game with a finished one's set-up and players. None of them learns another's address by it."""

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass

from pbem.engine.box_data import box_data
from pbem.engine.contract import SIDES_BY, UMPIRE
from pbem.engine.registry import named
from pbem.errors import BadRequest
from pbem.host.commands.new_games import NewGames
from pbem.host.model.records import HOST, GameInfo
from pbem.host.queries.catalogue import Catalogue
from pbem.host.repository.game_repository import GameRepository
from pbem.host.storage import Storage
from pbem.host.uploads.boxes import Boxes
from pbem.store import dial_outs, games, players
from pbem.store.tables import RematchRow


@dataclass(frozen=True)
class Rematches:
    storage: Storage
    repository: GameRepository
    catalogue: Catalogue
    new_games: NewGames
    boxes: Boxes

    def among(self, ids: Collection[str]) -> dict[str, str]:
        """Each of these games that has a rematch, with that rematch."""
        with self.storage.read() as tx:
            rematches = players.rematches_of(tx, ids)
            with_notary = {again: dial_outs.successor_of(tx, again) for again in rematches.values()}
        return {game: with_notary[again] or again for game, again in rematches.items()}

    def of(self, game: str) -> str | None:
        """The game's rematch, unless that was called off."""
        again = self.among([game]).get(game)
        result = self.catalogue.game(again).result if again else None
        return None if result and result.reason == "abandoned" else again

    def lock(self, game: str) -> AbstractContextManager[None]:
        """Hold it from looking for a rematch to starting one, so that two clicks make one game."""
        return self.storage.one_at_a_time(f"rematch {game}")

    def link(self, game: str, rematch: str) -> None:
        """Records a rematch. Its seats have the same addresses, and belong to the same accounts."""
        with self.storage.write(game, rematch) as tx:
            tx.put(RematchRow(game=game, rematch=rematch))
            old = [seat for seat in games.seats(tx, game) if seat.address]
            keepers = {seat.address: HOST if seat.holder == HOST else seat.account for seat in old}
            for seat in games.seats(tx, rematch):
                seat.account = keepers.get(seat.address)

    def start(self, old: GameInfo, seats: Mapping[str, str], *, mailed: bool) -> str:
        """A lot or bids are held again, unless the players swap sides."""
        swapped = seats != rematch_holders(old, swap=False)
        with self.repository.reading(old.id) as live:
            created, own_notary = live.created, old.notary and old.notary.proposed_in
        box = self.boxes.choice_of(old.id)
        if not box and (played := box_data(created.data)) and played.secret_orders:
            raise BadRequest("This game's set-up has a secret part, which is in a box that the game does not have.")
        game = self.new_games.create(
            old.module,
            seats,
            options={key: value for key, value in created.options.items() if not (swapped and key == SIDES_BY)},
            public=old.public,
            data=created.data,
            box=box,
            clock=old.clock,
            rated=old.rated and not self.new_games.why_not_rated(created.seats, seats),
            mailed=mailed or old.clock is not None,
            news=f"It is a rematch of game {old.id}.",
            propose_notary=True if own_notary else None,
        )
        self.link(old.id, game)
        return game


def rematch_obstacle(old: GameInfo) -> str:
    """Why there can be no rematch. Empty if there can."""
    if old.imported:
        return "An imported game's players are not known here. Fork it, or start a new game."
    if not old.open:
        return "A rematch can begin once this game is over."
    if gone := [named(seat.seat, old.module) for seat in old.seats if seat.empty]:
        return f"The {gone[0]} player has left this site, so there can be no rematch. Start a new game."
    return ""


def can_swap(old: GameInfo) -> bool:
    return len({len(team) for team in _teams(old)}) == 1


def _teams(old: GameInfo) -> list[list[str]]:
    sides = old.pending.sides
    return [[seat for seat in sides if sides[seat] == side] for side in dict.fromkeys(sides.values()) if side != UMPIRE]


def rematch_holders(old: GameInfo, *, swap: bool) -> dict[str, str]:
    """With `swap`, each side's players take the next side's seats, and an umpire stays."""
    if why := rematch_obstacle(old):
        raise BadRequest(why)
    held = {seat.seat: seat.address or seat.holder for seat in old.seats}
    if not swap:
        return held
    if not can_swap(old):
        raise BadRequest("The sides have different numbers of seats, so they cannot be swapped.")
    teams = _teams(old)
    pairs = zip(teams, [*teams[1:], *teams[:1]], strict=True)
    return held | {new: held[seat] for team, onward in pairs for seat, new in zip(team, onward, strict=True)}
