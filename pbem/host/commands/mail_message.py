"""A message that came by mail. Its answer waits in the outbox."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from msgspec.structs import asdict, replace

from pbem.engine.play.message import WOULD_WASTE, RefusedLine
from pbem.engine.play.seat_view import report_of
from pbem.host.commands.handler import CommandHandler
from pbem.host.keyring import Keyring
from pbem.host.messaging import held_orders
from pbem.host.messaging.mail_builder import StoredAnswer
from pbem.host.messaging.notices import HeldOrders, MailAnswer
from pbem.host.messaging.outbox import Outbox
from pbem.host.model.mail_kinds import ANSWER, TURN
from pbem.host.model.records import Disposition
from pbem.host.model.results import SubmitResult
from pbem.host.repository.live_game import LiveGame
from pbem.host.storage import Storage
from pbem.host.uploads.attachments import file_names
from pbem.store import games, notaries
from pbem.store.database import Transaction
from pbem.store.tables import OutboxRow


@dataclass
class MailMessage:
    """A `Message` that the `Inbox` checks and plays. If it stops for dice, its queued answer holds the rest."""

    storage: Storage
    keys: Keyring
    outbox: Outbox
    handler: CommandHandler
    game: str
    seat: str
    as_of: int | None
    text: str
    take: Callable[[str, Transaction, LiveGame, bool], Disposition]
    """Like `play`, and given the sender's seat first."""
    by_mail = True

    def play(self, tx: Transaction, live: LiveGame, failed: bool) -> Disposition:
        return self.take(self.seat, tx, live, failed)

    def waits_for_dice(self, answer: Disposition) -> bool:
        with self.storage.read() as tx:
            return self._unfinished(tx) is not None

    def resume(self, tx: Transaction, live: LiveGame, answer: Disposition, failed: bool) -> Disposition:
        if (found := self._unfinished(tx)) is None:
            # The answer has gone out meanwhile, perhaps before the dice came.
            self.outbox.queue(tx, self.game, TURN, [self.seat])
            return answer
        row, stored = found
        so_far = stored.answered
        result, _ = self.handler.resume(tx, live, _result_in(so_far), failed)
        assert so_far.unfinished
        answered = answer_of(result, so_far, so_far.slip, outdated=so_far.unfinished.outdated)
        answered = held_orders.keep(self.keys, games.seat(tx, self.game, self.seat), live.match, answered)
        self.outbox.put_answer(tx, row, reported(answered, live, self.seat, so_far.since), stored.in_reply_to)
        return answer

    def _unfinished(self, tx: Transaction) -> tuple[OutboxRow, StoredAnswer] | None:
        """An answer that a sender has taken up says that the rest was not played, so then it must not be."""
        seat = games.seat_since(tx, self.game, self.seat, self.as_of or 0).seat
        untried = untried_answers(tx, self.keys, self.game, seat)
        return next(((row, stored) for row, stored in untried if stored.answered.unfinished), None)


def untried_answers(tx: Transaction, keys: Keyring, game: str, seat: str) -> Iterator[tuple[OutboxRow, StoredAnswer]]:
    """The answers to a seat's mails that no sender has taken up yet, oldest first."""
    for row in notaries.untried_mail(tx, game, seat, ANSWER):
        if row.contents:
            yield row, keys.decrypt_struct(row.contents, StoredAnswer)


def answer_of(
    result: SubmitResult, answered: MailAnswer, slip: tuple[RefusedLine, tuple[str, ...]] | None, *, outdated: bool
) -> MailAnswer:
    """Adds what came of a mail's orders, and of the line in doubt after them. It holds what a `yes` could play."""
    stopped_at, later = slip or (None, ())
    held = None
    if result.refused and result.refused.reason == WOULD_WASTE and not slip:
        held = HeldOrders(result.refused, (result.refused.line, *result.unplayed))
    elif stopped_at and result.refused:
        typed = () if later and later[0].lower() == stopped_at.line.lower() else (stopped_at.line,)
        result = replace(result, unplayed=(*result.unplayed, *typed, *later))
    elif stopped_at and later and (not outdated or len(file_names(later)) == len(later)):  # a file is never too late
        held = HeldOrders(stopped_at, later)
    elif stopped_at:
        result = replace(result, refused=stopped_at, unplayed=later)
    if held:
        result = replace(result, refused=None, unplayed=())
    return replace(answered, **asdict(result), slip=slip if result.unfinished else None, held=held)


def reported(answered: MailAnswer, live: LiveGame, seat: str, since: int) -> MailAnswer:
    told = tuple(line for line in report_of(live.match, seat) if line.seq > since)
    passed = (line for line in answered.results if not told or line.seq < told[0].seq)
    return replace(answered, since=since, results=(*passed, *told))


def _result_in(answered: MailAnswer) -> SubmitResult:
    """The result as it was before the line in doubt was added."""
    assert answered.unfinished
    waiting = len(answered.unfinished.rest.lines)
    refused, unplayed = (answered.refused, answered.unplayed[: waiting - 1]) if waiting else (None, ())
    return SubmitResult(answered.accepted, refused, answered.skipped, unplayed, answered.answers, answered.unfinished)
