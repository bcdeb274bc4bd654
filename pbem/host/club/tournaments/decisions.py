"""Stores what is decided outside a tournament's games. The `fields` are further ones of a `Decision`."""

from datetime import datetime
from typing import Any

from pbem.audit.tournaments.pairings import Pairing
from pbem.host.club.tournaments.tournament import Tournament, row_of
from pbem.host.reactions.tournaments import decide
from pbem.store.database import Transaction


def decide_game(tx: Transaction, tournament: Tournament, pairing: Pairing, now: datetime, **fields: Any) -> None:
    decide(tx, tournament.id, now, pairing=pairing.label, players=pairing.players, **fields)


def record_withdrawal(tx: Transaction, tournament: Tournament, entrant: int, now: datetime, **fields: Any) -> None:
    """Results so far stand. Running games are forfeited here, and those to come by the pairings."""
    decide(tx, tournament.id, now, kind="withdrawal", entrant=entrant, **fields)
    for each in tournament.schedule.of(entrant):
        if each.state == "running":
            winner = "second" if each.players[0] == entrant else "first"
            decide_game(tx, tournament, each, now, kind="forfeit", result=winner)


def record_cancellation(tx: Transaction, tournament: Tournament, now: datetime, **fields: Any) -> list[str]:
    """Gives the members who must be told."""
    decide(tx, tournament.id, now, kind="cancellation", **fields)
    row = row_of(tx, tournament.id)
    row.state, row.ended_at, row.trouble = "cancelled", now, ""
    return [each.member.id for each in tournament.entrants if each.state == "entered"]
