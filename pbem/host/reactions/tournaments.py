"""Stores and reads a tournament's decisions, such as that a player has called off one of its games."""

from datetime import UTC, datetime
from typing import Any

import msgspec

from pbem.audit.tournaments.record import Decision
from pbem.host.repository.lineage import same_game
from pbem.host.repository.live_game import LiveGame
from pbem.store import tournaments
from pbem.store.database import Transaction
from pbem.store.tournaments import PairingRow


def note_refusal(tx: Transaction, live: LiveGame, seat: str, now: datetime) -> None:
    """Call it as a player calls a game off, since its log will not say who did."""
    if not (pairing := live.created.pairing):
        return
    tx.lock_common()
    id, label = pairing["tournament"], pairing["label"]
    row, earlier = tx.get(PairingRow, (id, label)), [each for each in decisions_in(tx, id) if each.pairing == label]
    if row and row.game == same_game(tx, live.id)[0] and (not earlier or earlier[-1].result == "played"):
        result = "second" if live.match.rules.seats[seat] == pairing["sides"][0] else "first"
        decide(tx, id, now, kind="refusal", pairing=label, players=(row.first, row.second), result=result)


def decisions_in(tx: Transaction, tournament: str) -> list[Decision]:
    """Oldest first, and with members' ids in place of their names."""
    return [msgspec.json.decode(each, type=Decision) for each in tournaments.decisions(tx, tournament)]


def decide(tx: Transaction, tournament: str, now: datetime, **fields: Any) -> None:
    """Stores a `Decision`. Needs `COMMON`."""
    decision = Decision(time=f"{now.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}", **fields)
    tournaments.add_decision(tx, tournament, msgspec.json.encode(decision).decode())
