"""A message from a page, the API, a command or a bot. Its sender waits for the answer."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from pbem.engine.play.preview import lines_to_preview
from pbem.errors import KeyReused, StaleStamp
from pbem.host.commands import idempotency, previews
from pbem.host.commands.handler import CommandHandler, Played
from pbem.host.keyring import Keyring
from pbem.host.model.records import Via
from pbem.host.model.results import FAILED, SubmitResult
from pbem.host.repository.live_game import LiveGame
from pbem.store import games
from pbem.store.database import Transaction

_Answer = Played | StaleStamp | KeyReused
"""An error is returned, since one raised in the transaction would cost the game in memory."""


@dataclass
class DirectMessage:
    """A `Message` that a stamp ties to its decision, and an idempotency key protects from being played twice."""

    keys: Keyring
    handler: CommandHandler
    clock: Callable[[], datetime]
    game: str
    seat: str
    text: str
    via: Via
    stamp: str | None
    key: idempotency.Key | None
    name: str
    as_of: int | None = None
    by_mail = False

    def play(self, tx: Transaction, live: LiveGame, failed: bool) -> _Answer:
        seat, key, last = live.seat(self.seat), self.key, live.last
        if failed:
            return FAILED, live.seat_view(seat)
        if key and (first := idempotency.earlier(tx, live, seat, key)):
            return first if isinstance(first, KeyReused) else (first, live.seat_view(seat))
        if self.stamp and self.stamp.strip() != live.match.stamp(seat):
            return StaleStamp()
        result, view = self._play(tx, live, seat)
        if key:
            changed = live.last is not last or result.has_chat
            seat = live.match.seat_since(seat, last.head.seq)
            idempotency.remember(tx, live.id, seat, key, result, changed, self.clock())
        return result, view

    def _play(self, tx: Transaction, live: LiveGame, seat: str) -> Played:
        meant: str | SubmitResult = self.text
        if (lines := lines_to_preview(live.match, self.text)) is not None:
            meant = previews.preview(self.keys, games.seat(tx, live.id, seat), live, lines, self.via)
        elif (named := previews.yes_in(self.text)) is not None:
            meant = previews.send(self.keys, games.seat(tx, live.id, seat), live, self.text, named)
        if isinstance(meant, SubmitResult):
            return meant, live.seat_view(seat)
        return self.handler.play(tx, live, seat, meant, via=self.via, name=self.name)

    def waits_for_dice(self, answer: _Answer) -> bool:
        return isinstance(answer, tuple) and answer[0].unfinished is not None

    def resume(self, tx: Transaction, live: LiveGame, answer: _Answer, failed: bool) -> _Answer:
        """A message and its repeat may both be here. The stored result decides, so no line is played twice."""
        assert isinstance(answer, tuple)
        seat, key, so_far = live.seat(self.seat), self.key, answer[0]
        if key and (stored := idempotency.stored(tx, live.id, seat, key)) != so_far:
            assert isinstance(stored, SubmitResult)  # a message that changed the game is known for good
            return stored, live.seat_view(seat)
        result, view = self.handler.resume(tx, live, so_far, failed)
        if key:
            idempotency.amend(tx, live.id, seat, key, result, self.clock())
        return result, view
