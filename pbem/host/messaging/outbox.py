"""The queue of outgoing mail. It leases each mail to one sender at a time, and schedules retries."""

import logging
import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import msgspec

from pbem.errors import HostError, Unavailable
from pbem.host.keyring import Keyring
from pbem.host.messaging.cadence import days_mail, is_daily, seats_with, wanted_now
from pbem.host.messaging.late_notices import INCOMING, OUTGOING, give_back_delay
from pbem.host.messaging.logged_orders import mark_mailed
from pbem.host.messaging.login_pauses import end_login_pauses
from pbem.host.messaging.mail_builder import MailBuilder, StoredAnswer, deciding
from pbem.host.messaging.notices import Digest, MailAnswer, Notice, OutgoingMail, SingleMail
from pbem.host.messaging.sending_quota import SendingQuota
from pbem.host.messaging.webhook_wording import POSTED
from pbem.host.model.mail_kinds import ANSWER, CLOSED, CONFIRM, FAREWELL, INVITATION, MORE_ORDERS, STILL_DUE, TURN
from pbem.host.repository.game_repository import GameRepository
from pbem.host.settings import Settings
from pbem.host.storage import Storage
from pbem.store import games, mail_quota, outbox, site, webhooks
from pbem.store.database import COMMON, Transaction
from pbem.store.tables import OutboxRow, SeatRow

LEASE = timedelta(minutes=10)
"""Far longer than an SMTP conversation may last."""
FIRST_PAUSE = timedelta(seconds=5)
LONGEST_PAUSE = timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=30)
REJECTED_PAUSE = timedelta(days=1)
"""A mail that is refused for good gets one more try, since servers also say that of a full mailbox or a spent quota."""
WAIT_FOR_DICE = timedelta(seconds=30)
"""So long an answer is held back for a notary's dice, or for a game that it asks for. Only a crash lets it run out."""

_FIRST_SAVED = "first mail saved"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outbox:
    settings: Settings
    storage: Storage
    keys: Keyring
    repository: GameRepository
    clock: Callable[[], datetime]
    builder: MailBuilder
    public_url: Callable[[], str | None]

    @cached_property
    def _quota(self) -> SendingQuota | None:
        return SendingQuota.of(self.settings)

    def queue(
        self, tx: Transaction, game: str, kind: str, seats: Iterable[str], *, news: str = "", only_mail: bool = False
    ) -> None:
        """Queues a mail to each of these seats that has an address, and a notice for its player's webhook."""
        mailed = games.mailed_seats(tx, game)
        for seat in sorted(mailed.keys() & set(seats)):
            generation, webhook = mailed[seat]
            outbox.add_simple(tx, game, seat, generation, kind, news, _nonce(), now := self.clock())
            if webhook and kind in POSTED and not only_mail:
                webhooks.queue(tx, webhook, kind, now, game=game, seat=seat, generation=generation)
            tx.wakes_worker = True

    def answer(
        self, tx: Transaction, seat: SeatRow, answered: MailAnswer, sender: str | None, in_reply_to: str | None
    ) -> None:
        """It goes to the sender if that is an address of the seat's, and otherwise to the seat's own."""
        row = self.add(tx, seat, ANSWER)
        row.address = sender
        self.put_answer(tx, row, answered, in_reply_to)

    def put_answer(
        self,
        tx: Transaction,
        row: OutboxRow,
        answered: MailAnswer,
        in_reply_to: str | None,
        verbs: tuple[str, ...] = (),
    ) -> None:
        tx.wakes_worker = True
        row.next_try_at = self.clock() + (WAIT_FOR_DICE if answered.unfinished or answered.new_game else timedelta())
        row.contents = self.keys.encrypt_struct(StoredAnswer(answered, in_reply_to, verbs))

    def farewell(self, tx: Transaction, seat: SeatRow, news: str) -> None:
        """To the player who is about to lose the seat, with the orders that no mail has listed for them yet."""
        row = self.add(tx, seat, FAREWELL, news=news)
        logged = msgspec.msgpack.encode(self.builder.unmailed_orders(tx, seat))
        row.address, row.contents = seat.address, self.keys.encrypt_bytes(logged)

    def to_address(self, tx: Transaction, address: str, kind: str, *, sign_in: str | None = None) -> None:
        """A mail about an account. It goes before those about games, since somebody is waiting for it."""
        self.add(tx, None, kind, claim=sign_in).address = address

    def add(
        self, tx: Transaction, seat: SeatRow | None, kind: str, *, claim: str | None = None, news: str = ""
    ) -> OutboxRow:
        now = self.clock()
        row = OutboxRow(
            game=seat.game if seat else "",
            seat=seat.seat if seat else "",
            generation=seat.generation if seat else 0,
            kind=kind,
            news=news or None,
            nonce=_nonce(),
            claim=claim,
            queued_at=now,
            next_try_at=now,
        )
        outbox.add(tx, row)
        tx.wakes_worker = True
        return row

    def lease_next(self) -> SingleMail | Digest | None:
        """The next mail to send, or None. Follow it with `sent` or `failed`; after a crash its lease runs out."""
        while rows := self._lease_rows():
            by_seat: dict[tuple[str, str], SingleMail] = {}
            games_in_mail = len({(row.game, row.seat) for row in rows})
            for row in rows:
                told = row.kind == STILL_DUE and (row.game, row.seat) in by_seat
                if not told and (mail := self._written_or_put_off(row, games_in_mail)):
                    by_seat[row.game, row.seat] = mail
            mails = list(by_seat.values())
            notices = [mail for mail in mails if isinstance(mail, Notice)]
            if len(notices) > 1 and notices[0].kind != STILL_DUE:
                with self.storage.write(*self._games_of(notices)) as tx:
                    return self.builder.digest(tx, notices)
            if mails and mails[0].kind != STILL_DUE:
                return mails[0]
            self._uncount(rows)
        return None

    def sent(self, mail: OutgoingMail) -> None:
        notices = [each for each in _within(mail) if isinstance(each, Notice)]
        listed = {logged.coverage.game for each in notices for logged in each.logged}
        with self.storage.write(*self._games_of(_within(mail)) | listed) as tx:
            for notice in notices:
                self._note_listed(tx, notice)
            for each in _within(mail):
                if each.kind != STILL_DUE:
                    row = outbox.notice(tx, each.id)
                    row.state, row.error, row.contents, row.address = "sent", None, None, None
                if isinstance(each, Notice) and each.chat:
                    seat = games.seat_since(tx, each.seat_view.game, each.seat, each.seat_view.seq)
                    seat.chat_mailed = max(seat.chat_mailed, each.chat[-1].id)

    def failed(self, mail: OutgoingMail, reason: str, *, in_doubt: bool = True, rejected: bool = False) -> None:
        """`in_doubt` is false only if the mail certainly did not arrive. `rejected` means a permanent refusal."""
        if not in_doubt:
            self._uncount(_within(mail))
        for each in _within(mail):
            if each.kind != STILL_DUE:
                (game,) = self._games_of([each])
                self._try_later(game, each.id, each.tries, reason, in_doubt=in_doubt, rejected=rejected)

    def report_incoming(self, trouble: str | None) -> bool:
        """Tells the host's page what is wrong with the mail that comes in, if anything. True if that is news."""
        return self.storage.put_fact(INCOMING, trouble or "")

    def report_outage(self, down: bool) -> None:
        """Tells the health check and the clocks whether the latest try failed for a reason that holds for all mail."""
        self.storage.put_fact(OUTGOING, "down" * down)
        if down:
            with self.storage.write() as tx:
                outbox.mark_untried(tx, self.clock())

    def only_saved(self, mail: OutgoingMail) -> None:
        """Notes that it went to the Maildir, so that `hurry` can make up for it once there is a mail server."""
        first = self.storage.fact(_FIRST_SAVED)
        if not first or mail.id < int(first):
            self.storage.put_fact(_FIRST_SAVED, str(mail.id))

    def hurry(self) -> None:
        """Ends every pause between tries, for a host who has just mended the settings."""
        if self.settings.smtp:
            self._make_up_for_saved()
        with self.storage.write() as tx:
            outbox.send_now(tx, self.clock())
            end_login_pauses(tx)

    def hurry_unless_refused(self) -> None:
        """For a worker that cron runs: it keeps the pauses that follow a refusal, until the mail settings change."""
        route = msgspec.json.encode((self.settings.mail_from, self.settings.smtp, self.settings.imap))
        if self.storage.put_fact("mail settings", self.keys.seal(route).hex()):
            self.hurry()
            return
        with self.storage.write() as tx:
            outbox.send_now(tx, now := self.clock(), until=now + LONGEST_PAUSE)

    def _make_up_for_saved(self) -> None:
        """Invites or calls again each player who is awaited, and whose mail was only saved."""
        with self.storage.write(COMMON) as tx:
            if not (first := site.fact(tx, _FIRST_SAVED)):
                return
            site.put_fact(tx, _FIRST_SAVED, "")
            saved = outbox.seats_sent_to(tx, int(first), self.clock() - GIVE_UP_AFTER)
        for game, seats in saved.items():
            with suppress(HostError), self.repository.writing(game) as (tx, live):  # it may not open
                if not live.match.ended:
                    self.queue(tx, game, INVITATION, seats - live.match.meta.seats.keys(), only_mail=True)
                    self.queue(tx, game, TURN, seats & deciding(live.match), only_mail=True)

    def _note_listed(self, tx: Transaction, notice: Notice) -> None:
        """Orders that found no room wait for the next mail, unless none may come or the host gave one of them."""
        # A mail program may hide a second copy behind a first, whose list was shorter. The next mail lists them again.
        repeated = notice.kind != STILL_DUE and outbox.notice(tx, notice.id).in_doubt
        if not repeated:
            mark_mailed(tx, notice.logged)
        if any(each.more_by_host or (each.more and notice.seat_view.result) for each in notice.logged):
            self.queue(tx, notice.seat_view.game, MORE_ORDERS, [notice.seat])

    def _uncount(self, unsent: Iterable[OutboxRow | OutgoingMail]) -> None:
        if self._quota:
            with self.storage.write(COMMON) as tx:
                for each in unsent:
                    mail_quota.remove(tx, each.id or 0, each.tries)

    def _lease_rows(self) -> list[OutboxRow]:
        """The rows of one mail. Only daily mail has several. It counts against the quota from here on."""
        quota = self._quota
        while True:
            now = self.clock()
            with self.storage.read() as tx:  # an idle worker takes no lock
                if (seen := (quota.next_ready if quota else outbox.next_ready)(tx, now)) is None:
                    return []
                lost = bool(seen.game) and games.seat_if_any(tx, seen.game, seen.seat) is None
                others = seats_with(tx, seen) if not lost and is_daily(tx, seen) else ()
                locks = {seen.game, *(seat.game for seat in others), *([COMMON] if quota else [])}
            with self.storage.write(*locks) as tx:
                row = outbox.still_ready(tx, seen, now)  # another worker may have been quicker
                if row and lost:
                    row.state, row.error = "failed", "Its seat is missing."
                elif row and wanted_now(tx, row, now) and (not quota or quota.admits(tx, row, now)):
                    rows = days_mail(tx, row, now, locks) if is_daily(tx, row) else [row]
                    for row in rows:
                        row.in_doubt |= row.leased_until is not None  # its last sender died, perhaps in mid-send
                        row.leased_until, row.tries = now + LEASE, row.tries + 1
                    if quota:
                        quota.count(tx, rows[0], now)
                    return rows

    def _games_of(self, mails: Iterable[OutgoingMail]) -> set[str]:
        """What to lock. A mail about an account has `COMMON` for its game."""
        with self.storage.read() as tx:
            return {
                each.seat_view.game if isinstance(each, Notice) else outbox.notice(tx, each.id).game for each in mails
            }

    def _written_or_put_off(self, row: OutboxRow, games_in_mail: int) -> SingleMail | None:
        assert row.id is not None
        try:
            return self._written(row, row.id, games_in_mail)
        except Unavailable:
            raise
        except Exception as error:  # one game that cannot be shown must not hold up the others' mail
            _log.exception("Game %s: mail %s could not be written.", row.game, row.id)
            if row.kind != STILL_DUE:
                cause = error if isinstance(error, HostError) else type(error).__name__  # its words may tell secrets
                reason = f"The mail could not be written: {cause}"
                self._try_later(row.game, row.id, row.tries, reason, in_doubt=False)
            return None

    def _written(self, leased: OutboxRow, number: int, games_in_mail: int) -> SingleMail | None:
        url = self.public_url()
        if not leased.game or leased.kind == CLOSED:  # there is no game to open
            with self.storage.write(leased.game) as tx:
                row = outbox.notice(tx, number)
                if not _still_ours(row, leased.tries):
                    return None
                mail: SingleMail | None
                mail = self.builder.closing(tx, row) if row.game else self.builder.about_account(tx, row, url)
                if not mail:
                    row.state = "dropped"
                return mail
        with self.repository.writing(leased.game) as (tx, live):
            row = leased if leased.kind == STILL_DUE else outbox.notice(tx, number)
            if not _still_ours(row, leased.tries):
                return None
            if row.error:
                give_back_delay(tx, live, row.seat, self.clock())
            if row.kind == CONFIRM:
                mail = self.builder.confirmation(tx, row, live, url)
            elif row.kind == FAREWELL:
                mail = self.builder.farewell(row, live)
            else:
                mail = self.builder.notice(tx, row, live, url, games_in_mail)
            if mail is None:
                row.state, row.contents = "dropped", None
            return mail

    def _try_later(
        self, game: str, number: int, tries: int, reason: str, *, in_doubt: bool, rejected: bool = False
    ) -> None:
        now = self.clock()
        with self.storage.write(game) as tx:
            row = outbox.notice(tx, number)
            if not _still_ours(row, tries):
                return
            row.leased_until, row.error, row.in_doubt = None, reason, row.in_doubt or in_doubt
            row.next_try_at = now + (REJECTED_PAUSE if rejected else pause_after(tries))
            if now - row.queued_at >= (REJECTED_PAUSE if rejected else GIVE_UP_AFTER):
                row.state = "failed"


def pause_after(failures: int) -> timedelta:
    """It doubles with each failure in a row."""
    return min(FIRST_PAUSE * (1 << min(failures - 1, 20)), LONGEST_PAUSE)


def _still_ours(row: OutboxRow, tries: int) -> bool:
    """Since it was leased it may have been dropped, or the lease may have run out and another sender have it."""
    return row.state == "waiting" and row.tries == tries


def _within(mail: OutgoingMail) -> tuple[OutgoingMail, ...]:
    return mail.notices if isinstance(mail, Digest) else (mail,)


def _nonce() -> str:
    return secrets.token_hex(5)
