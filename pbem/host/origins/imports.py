"""Takes in a finished game from another server, to be replayed and forked."""

import secrets
from dataclasses import dataclass
from datetime import datetime

from pbem.audit.bodies import created_of
from pbem.audit.events import Event
from pbem.audit.reader import Progress, read_events
from pbem.audit.verify import Verdict, verify
from pbem.host.errors import BadRequest, LogRefused
from pbem.host.keyring import token_hash
from pbem.host.playing.notaries import new_id
from pbem.host.playing.rebuild import Rebuilder
from pbem.host.records import HOST, INVITED
from pbem.host.storage import Storage
from pbem.store import games, lineage, log
from pbem.store.database import Transaction
from pbem.store.tables import GameRow, SeatRow


@dataclass(frozen=True)
class Arrival:
    game: str
    """Its id here: the one in its log, unless another game has that."""
    new: bool
    """False if this very log was here already."""


def import_log(
    storage: Storage,
    rebuilder: Rebuilder,
    content: bytes,
    now: datetime,
    *,
    owner: str,
    public: bool,
    progress: Progress | None,
) -> Arrival:
    """`owner` is an address or `HOST`. They hold its seats, which is what lets them see it if it is private."""
    _expect_complete(verify(content, rebuilder.modules, progress=progress))
    events = list(read_events(content))
    last = events[-1]
    start = len(events) - 1 - last.head.seq
    created, lines = created_of(events[start]), [event.line for event in events]
    holder, address = (HOST, None) if owner == HOST else (INVITED, owner)
    with storage.write(last.head.game) as tx:
        if known := _already_here(tx, last, holder, address):
            return Arrival(known, new=False)
        game = new_id() if games.game(tx, last.head.game) else last.head.game
        seed = rebuilder.keys.encrypt_seed(game, secrets.token_bytes(32))  # it has ended, so it never rolls
        games.add(tx, GameRow(id=game, module=created.module, public=public, created_at=now, seed=seed, mailed=False))
        for seat in created.seats:
            hashed = token_hash(rebuilder.keys.seat_token(game, seat, 0))
            games.add(tx, SeatRow(game=game, seat=seat, holder=holder, address=address, token_hash=hashed))
        lineage.add(tx, lineage.ImportRow(game=game, original=last.head.game, key=created.key, last_hash=last.hash))
        lineage.add_ancestors(tx, game, lines[:start])
        log.append(tx, game, 0, lines[start:])
    return Arrival(game, new=True)


def _expect_complete(verdict: Verdict) -> None:
    if failure := verdict.failure:
        if not verdict.readable:
            raise BadRequest(failure.message)
        raise LogRefused(f"The log fails the {failure.check} check, so it was not imported. {failure.message}")
    if verdict.complete:
        return
    if verdict.result is None:
        cause = "It stops before the end of the game."
    elif verdict.sealed:
        cause = (
            f"{verdict.sealed} of its events are sealed. Export it again once the game, and any fork of it, has ended."
        )
    else:
        cause = next(why for why in verdict.not_checked if why.startswith("The rules")).replace("The rules:", "But")
    raise LogRefused(f"Only a finished, open log that can be replayed here is imported. {cause}")


def _already_here(tx: Transaction, last: Event, holder: str, address: str | None) -> str | None:
    """A game that was played here, or a copy that this owner can see. Somebody else's private copy is theirs."""
    own = last.head.game
    if log.last(tx, own) == last.line and not lineage.imported(tx, own):
        return own
    for game in lineage.imports_ending_in(tx, last.hash):
        row, seat = games.game(tx, game), games.seats(tx, game)[0]
        if (row and row.public) or (seat.holder, seat.address) == (holder, address):
            return game
    return None
