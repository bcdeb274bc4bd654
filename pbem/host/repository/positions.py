"""Stops a game whose rules have changed under it.

A log holds orders and dice, so rules that score differently can replay it without an error. Who is due and the scores
are therefore stored after every event, and each replay must come to the same.
"""

from contextlib import suppress

import msgspec

from pbem.engine.play.match import Match
from pbem.errors import DamagedGame
from pbem.host.keyring import Keyring
from pbem.host.repository.live_game import LiveGame
from pbem.host.repository.log_reader import origin_of
from pbem.store import log
from pbem.store.database import Transaction
from pbem.store.tables import PositionRow


class Position(msgspec.Struct, frozen=True):
    """Later releases must read it, so it holds no wording, and a new field needs a default."""

    due: frozenset[str]
    scores: dict[str, int]

    @classmethod
    def of(cls, match: Match) -> "Position":
        scores = {}
        if match.state is not None:
            with suppress(Exception):  # a module that cannot score a game in progress can still be played
                scores = msgspec.convert(match.rules.scores(match.state), dict[str, int])
        return cls(frozenset(prompt.seat for prompt in match.due), scores)


def save_position(tx: Transaction, keys: Keyring, live: LiveGame) -> None:
    """A game that has ended needs none: its log has the scores."""
    if not live.match.ended:
        data = msgspec.msgpack.encode(Position.of(live.match), order="sorted")
        log.upsert(tx, PositionRow, live.id, data=data, seal=_seal(keys, live, data))


def expect_stored_position(tx: Transaction, keys: Keyring, live: LiveGame) -> None:
    """Raises `DamagedGame` if the replayed game is not where the server had it after its last event.

    A stored position that is missing, corrupt or of another event proves nothing, and stops nothing.
    """
    data, seal = log.position(tx, live.id)
    if live.match.ended or not isinstance(data, bytes) or seal != _seal(keys, live, data):
        return
    stored, now = msgspec.msgpack.decode(data, type=Position), Position.of(live.match)
    # Anybody may be shown this, and a module may keep its scores secret, so it gives no figures.
    changes = {"who is due": stored.due != now.due, "the scores": stored.scores and stored.scores != now.scores}
    changed = " and ".join(what for what, differs in changes.items() if differs)
    if changed and not origin_of(tx, live.id, live.created).replaced_by:
        raise DamagedGame(
            f"Game {live.id} is stopped, because the rules of {live.created.module} on this server have changed: "
            f"they now disagree with what was stored after event {live.last.head.seq} about {changed}. "
            "Nothing is lost, and its clock stands. It goes on once the host installs a build with the earlier rules. "
            'The host can also end it, with "pbem abandon".'
        )


def _seal(keys: Keyring, live: LiveGame, data: bytes) -> bytes:
    return keys.seal(b"position", live.last.line, data)
