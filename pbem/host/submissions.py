"""Around a player's message: their name, a repeat of it, and rules that crash on it."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from pbem.engine.errors import RulesBug
from pbem.engine.message import Answer, Outcome, Refused, order_lines
from pbem.engine.outlook import Outlook
from pbem.host.errors import BadRequest, KeyReused
from pbem.host.keyring import text_hash
from pbem.host.records import Reply
from pbem.store import games
from pbem.store.database import Transaction

MAX_NAME = 60

_log = logging.getLogger(__name__)


class Verdict(msgspec.Struct, frozen=True):
    """A `Reply` without its view: what a repeated message is told again."""

    accepted: tuple[str, ...] = ()
    refused: Refused | None = None
    skipped: tuple[Refused, ...] = ()
    unplayed: tuple[str, ...] = ()
    answers: tuple[Answer, ...] = ()

    @classmethod
    def of(cls, outcome: Outcome) -> "Verdict":
        skipped, unplayed = tuple(outcome.skipped), tuple(outcome.unplayed)
        return cls(tuple(outcome.accepted), outcome.refused, skipped, unplayed, tuple(outcome.answers))

    def seen_in(self, view: Outlook) -> Reply:
        return Reply(self.accepted, self.refused, self.skipped, self.unplayed, self.answers, view)


FAILED = Verdict(refused=Refused("", "The server failed on this message, so none was played. Please tell the host."))


def player_name(typed: str) -> str:
    name = " ".join(typed.split())
    if len(name) > MAX_NAME:
        raise BadRequest(f"A name can be at most {MAX_NAME} characters long.")
    if any(unicodedata.category(char) in ("Cc", "Cs") for char in name) or re.search("[\u202a-\u202e]", name):
        raise BadRequest("The name holds a character that is not text.")
    if re.search(r"\w@\w", name):
        raise BadRequest("Your name goes into the game's log, which others read, so it cannot be an e-mail address.")
    return name


@contextmanager
def guarded() -> Iterator[None]:
    """Around a game's code that the engine does not guard: its views, answers and implied orders."""
    try:
        yield
    except Exception as error:
        raise RulesBug("the rules failed while showing or answering a message") from error


def log_bug(game: str, bug: RulesBug) -> None:
    _log.error("Game %s: %s. It was not played.", game, bug, exc_info=bug.__cause__)


def earlier(tx: Transaction, game: str, seat: str, key: str, text: str) -> Verdict | KeyReused | None:
    """The answer given when this key was first used, if that was for the same orders. None for a new key."""
    found = games.submission(tx, game, seat, text_hash(key))
    if found is None:
        return None
    orders, answer = found
    return msgspec.msgpack.decode(answer, type=Verdict) if orders == _orders_hash(text) else KeyReused()


def remember(tx: Transaction, game: str, seat: str, key: str, text: str, verdict: Verdict) -> None:
    answer = msgspec.msgpack.encode(verdict)
    games.add_submission(tx, game, seat, text_hash(key), text_hash=_orders_hash(text), answer=answer)


def _orders_hash(text: str) -> str:
    return text_hash("\n".join(order_lines(text)))
