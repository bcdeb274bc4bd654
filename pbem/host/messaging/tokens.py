"""Reply tokens: how one is written into a mail of ours and found in the reply, and what it stands for."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta

from pbem.host.keyring import token_hash
from pbem.host.repository.lineage import carried_on
from pbem.host.settings import Settings
from pbem.store import inbox, lineage
from pbem.store.database import Transaction
from pbem.store.tables import ReplyTokenRow

MOST_TOKENS = 40
"""Of those in one mail, the first so many are looked up."""
ACCOUNT_TOKEN_LIFETIME = timedelta(days=30)

_LONGEST_LOCAL_PART = 64  # RFC 5321, 4.5.3.1.1
_TOKEN = "[a-z2-7]{32}"
_BEFORE_THE_DOMAIN = re.compile(rf"(?<![a-z0-9])({_TOKEN})(?:\.[0-9a-f]+)?\"?@")


def reply_address(settings: Settings, token: str) -> str:
    """Where a token cannot ride in the address, the Message-ID carries it alone."""
    local, _, domain = settings.mail_from[1].rpartition("@")
    tagged = f"{local}+{token}"
    return f"{tagged if settings.plus_addressing and len(tagged) <= _LONGEST_LOCAL_PART else local}@{domain}"


def message_id(settings: Settings, token: str, nonce: str) -> str:
    return f"<{token}.{nonce}@{settings.mail_from[1].rpartition('@')[2]}>"


def tokens_in(places: Iterable[str]) -> tuple[str, ...]:
    """What look like tokens in addresses and Message-IDs, in the order given. Mail servers may change their case."""
    found = (token for place in places for token in _BEFORE_THE_DOMAIN.findall(place.lower()))
    return tuple(dict.fromkeys(found))[:MOST_TOKENS]


def unsubscribe_subject(game: str, seat: str, token: str) -> str:
    return f"unsubscribe {game} {seat} {token}"


def unsubscribing(subject: str) -> tuple[str, str, str] | None:
    """The game, the seat and the token, if this is an `unsubscribe_subject`."""
    found = re.fullmatch(unsubscribe_subject("([a-z0-9]+)", "([a-z0-9-]+)", f"({_TOKEN})"), subject.strip().lower())
    return (found[1], found[2], found[3]) if found else None


def without_tokens(text: str) -> str:
    """For the words of another mail server, which may quote ours, before they are stored or shown."""
    return re.sub("(?i)[a-z2-7]{32,}", "...", text)


def living_tokens(tx: Transaction, tokens: Sequence[str]) -> list[ReplyTokenRow]:
    """The seat and the decision of each that is still valid, in the order given."""
    hashes = [token_hash(token) for token in tokens]
    found = sorted(inbox.valid_tokens(tx, hashes), key=lambda row: hashes.index(row.token_hash))
    return [_led_on(tx, row) if row.stamp else row for row in found]


def _led_on(tx: Transaction, token: ReplyTokenRow) -> ReplyTokenRow:
    """A reply about a game that a fork has replaced goes to the fork, as one to a mail that is out of date.

    An upgrade leaves each seat's decision as it was, so it puts no mail out of date.
    """
    later = [row.game for row in carried_on(tx, token.game, token.seat)[1:]]
    if not later:
        return token
    stamp = token.stamp if all((fork := lineage.fork(tx, game)) and fork.upgrade for game in later) else "replaced"
    return ReplyTokenRow(token_hash="", game=later[-1], seat=token.seat, generation=token.generation, stamp=stamp)
