"""Finds the seat and the decision that the tokens in a reply stand for."""

from collections.abc import Sequence

from pbem.host.keyring import token_hash
from pbem.host.origins.lineage import carried_on
from pbem.store import inbox
from pbem.store.database import Transaction
from pbem.store.tables import ReplyTokenRow


def living_tokens(tx: Transaction, tokens: Sequence[str]) -> list[ReplyTokenRow]:
    hashes = [token_hash(token) for token in tokens]
    found = sorted(inbox.living_tokens(tx, hashes), key=lambda row: hashes.index(row.token_hash))
    return [_led_on(tx, row) if row.stamp else row for row in found]


def _led_on(tx: Transaction, token: ReplyTokenRow) -> ReplyTokenRow:
    """A reply about a game that a fork has replaced goes to the fork, as one to a mail that is out of date."""
    game = carried_on(tx, token.game, token.seat)[-1].game
    if game == token.game:
        return token
    return ReplyTokenRow(token_hash="", game=game, seat=token.seat, generation=token.generation, stamp="replaced")
