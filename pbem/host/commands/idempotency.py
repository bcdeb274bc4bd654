"""Stores a message's result under its idempotency key, so that a repeat gets that result and plays nothing."""

from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from pbem.engine.play.message import RefusedLine, order_lines
from pbem.errors import KeyReused
from pbem.host.keyring import text_hash
from pbem.host.model.results import SubmitResult, withheld
from pbem.host.repository.lineage import same_game
from pbem.host.repository.live_game import LiveGame
from pbem.store import submissions
from pbem.store.database import Transaction

ANSWER_KEPT = timedelta(days=30)
ANSWERS_KEPT = 100
"""For each seat. With `ANSWER_KEPT`, it bounds the answers that are long, or whose message changed nothing."""
MAX_LASTING_ANSWER = 4 * 2**10
"""Bytes. For a message that changed the game, an answer up to this size is kept whole for good."""

_KEPT_OF_A_LINE = 100
_NOT_KEPT = "This answer is no longer kept. Ask again, with a new key."


class Key(NamedTuple):
    """An idempotency key and the orders that came with it, as they are stored: by their hashes."""

    key_hash: str
    text_hash: str

    @classmethod
    def of(cls, key: str, text: str) -> "Key":
        return cls(text_hash(key), text_hash("\n".join(order_lines(text))))


def earlier(tx: Transaction, live: LiveGame, seat: str, key: Key) -> SubmitResult | KeyReused | None:
    """The first answer under this key. A message that was played before an upgrade is not played again after it."""
    for game in same_game(tx, live.id) if live.origin.upgraded else ():
        first = stored(tx, game, seat, key) if game != live.id else None
        if isinstance(first, SubmitResult) and first.accepted:
            return first.final()
    return stored(tx, live.id, seat, key)


def stored(tx: Transaction, game: str, seat: str, key: Key) -> SubmitResult | KeyReused | None:
    """The answer given when this key was first used, if that was for the same orders. None for a new key."""
    found = submissions.find(tx, game, seat, key.key_hash)
    if found is None:
        return None
    orders, answer = found
    return msgspec.msgpack.decode(answer, type=SubmitResult) if orders == key.text_hash else KeyReused()


def remember(
    tx: Transaction, game: str, seat: str, key: Key, result: SubmitResult, changed: bool, now: datetime
) -> None:
    """A message that `changed` the game is known for good, so that no repeat of it is ever played."""
    where, orders, answer = (game, seat, key.key_hash), key.text_hash, msgspec.msgpack.encode(result)
    long = len(answer) > MAX_LASTING_ANSWER
    if changed:
        lasting = msgspec.msgpack.encode(_shortened(result)) if long else answer
        submissions.add_lasting(tx, *where, text_hash=orders, answer=lasting)
    if long or not changed:
        submissions.add_recent(tx, *where, text_hash=orders, answer=answer, until=now + ANSWER_KEPT, most=ANSWERS_KEPT)


def amend(tx: Transaction, game: str, seat: str, key: Key, result: SubmitResult, now: datetime) -> None:
    submissions.drop(tx, game, seat, key.key_hash)
    remember(tx, game, seat, key, result, True, now)


def _shortened(result: SubmitResult) -> SubmitResult:
    """All that was played, with the start of each line that was not, and no answers to questions."""

    def clipped(refused: RefusedLine) -> RefusedLine:
        return RefusedLine(refused.line[:_KEPT_OF_A_LINE], refused.reason[: 2 * _KEPT_OF_A_LINE])

    return replace(
        result,
        refused=result.refused and clipped(result.refused),
        skipped=tuple(map(clipped, result.skipped)),
        unplayed=tuple(line[:_KEPT_OF_A_LINE] for line in result.unplayed),
        answers=tuple(withheld(answer, _NOT_KEPT) for answer in result.answers),
    )
