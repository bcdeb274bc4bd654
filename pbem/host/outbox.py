"""Decides who is owed a mail, and hands each one to a single sender at a time."""

import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from pbem.engine.match import Match
from pbem.host.chat import chat_of
from pbem.host.errors import Unavailable
from pbem.host.notices import ENDED as ENDED
from pbem.host.notices import INVITATION as INVITATION
from pbem.host.notices import TURN as TURN
from pbem.host.notices import Notice as Notice
from pbem.host.rebuild import LiveGame
from pbem.host.records import INVITED, Link, MailQueue, MailTrouble
from pbem.host.settings import Settings
from pbem.host.shelf import Shelf
from pbem.host.storage import Storage
from pbem.store import games, outbox
from pbem.store.database import Transaction
from pbem.store.tables import NoticeRow, SeatRow

LEASE = timedelta(minutes=10)
"""Longer than every time-out of one SMTP conversation together."""
FIRST_PAUSE = timedelta(seconds=5)
LONGEST_PAUSE = timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=30)

_TROUBLES_SHOWN = 20


def deciding(match: Match) -> frozenset[str]:
    """The seats that face a decision in play. Being asked to join is the invitation's business."""
    return frozenset(prompt.seat for prompt in match.due) if match.status == "playing" else frozenset()


@dataclass(frozen=True)
class Outbox:
    settings: Settings
    storage: Storage
    shelf: Shelf
    clock: Callable[[], datetime]
    link: Callable[[SeatRow], Link]

    def queue(self, tx: Transaction, game: str, kind: str, seats: Iterable[str]) -> bool:
        """Owes a mail to each of these seats that has an address. True if any has."""
        now, domain = self.clock(), self.settings.mail_from[1].rpartition("@")[2]
        invited = [seat for seat in sorted(seats) if games.seat(tx, game, seat).holder == INVITED]
        for seat in invited:
            message_id = f"<{game}.{secrets.token_hex(10)}@{domain}>"
            row = NoticeRow(game=game, seat=seat, kind=kind, message_id=message_id, queued_at=now, next_try_at=now)
            outbox.add(tx, row)
        return bool(invited)

    def claim(self) -> Notice | None:
        """The next mail to send, or None. Follow it with `sent` or `failed`; after a crash its lease runs out."""
        while row := self._lease():
            assert row.id is not None
            try:
                with self.shelf.reading(row.game) as live:
                    notice = self._notice(row, live)
            except Unavailable:
                raise
            except Exception as error:  # one game that cannot be shown must not hold up the others' mail
                self._try_later(row.id, row.tries, f"The mail could not be written: {error}")
                continue
            if notice:
                return notice
            with self.storage.write() as tx:
                outbox.notice(tx, row.id).state = "dropped"
        return None

    def sent(self, notice: Notice) -> None:
        with self.storage.write() as tx:
            row = outbox.notice(tx, notice.id)
            row.state, row.error = "sent", None
            if notice.chat:
                seat = games.seat(tx, row.game, row.seat)
                seat.chat_mailed = max(seat.chat_mailed, notice.chat[-1].id)

    def failed(self, notice: Notice, reason: str) -> None:
        self._try_later(notice.id, notice.tries, reason)

    def hurry(self) -> None:
        """Ends every pause between tries, for a host who has just mended the settings."""
        with self.storage.write() as tx:
            outbox.hurry(tx, self.clock())

    def state(self) -> MailQueue:
        with self.storage.read() as tx:
            counts = outbox.counts(tx)
            troubles = tuple(
                MailTrouble(
                    game=row.game,
                    seat=row.seat,
                    address=games.seat(tx, row.game, row.seat).address or "",
                    tries=row.tries,
                    error=row.error or "",
                    next_try_at=row.next_try_at if row.state == "waiting" else None,
                )
                for row in outbox.troubled(tx, _TROUBLES_SHOWN)
            )
            return MailQueue(
                waiting=counts.get("waiting", 0),
                sent=counts.get("sent", 0),
                dropped=counts.get("dropped", 0),
                failed=counts.get("failed", 0),
                oldest_waiting=outbox.oldest_waiting(tx),
                troubles=troubles,
                maildir=None if self.settings.smtp else str(self.settings.maildir),
            )

    def _lease(self) -> NoticeRow | None:
        now = self.clock()
        with self.storage.read() as tx:  # an idle worker takes no lock
            if outbox.next_ready(tx, now) is None:
                return None
        with self.storage.write() as tx:
            if row := outbox.next_ready(tx, now):
                row.leased_until, row.tries = now + LEASE, row.tries + 1
            return row

    def _try_later(self, number: int, tries: int, reason: str) -> None:
        now = self.clock()
        with self.storage.write() as tx:
            row = outbox.notice(tx, number)
            if row.state != "waiting" or row.tries != tries:  # the lease ran out, and another sender has it
                return
            row.leased_until, row.error = None, reason
            row.next_try_at = now + min(FIRST_PAUSE * 2 ** min(tries - 1, 20), LONGEST_PAUSE)
            if now - row.queued_at > GIVE_UP_AFTER:
                row.state = "failed"

    def _notice(self, row: NoticeRow, live: LiveGame) -> Notice | None:
        """None if the decision that it announces is past."""
        with self.storage.read() as tx:
            first, last = outbox.first_and_last(tx, row.game, row.seat)
            seat = games.seat(tx, row.game, row.seat)
            chat = chat_of(tx, row.game, after=seat.chat_mailed)
        if row.kind == TURN and (row.id != last.id or row.seat not in deciding(live.match)):
            return None
        if row.kind == INVITATION and live.match.ended:
            return None
        assert row.id is not None and seat.address is not None
        return Notice(
            id=row.id,
            tries=row.tries,
            kind=row.kind,
            message_id=row.message_id,
            thread=first.message_id,
            date=self.clock(),
            address=seat.address,
            reply_to=self.settings.mail_from[1],
            unsubscribe_url=self.link(seat).url,
            seat=row.seat,
            link=self.link(seat),
            module=live.module,
            outlook=live.outlook(row.seat),
            receipt=live.first_receipt if row.kind == INVITATION else live.last.receipt,
            chat=tuple(line for line in chat if line.seat != row.seat),
            verbs=frozenset(live.match.grammar.verbs),
        )
