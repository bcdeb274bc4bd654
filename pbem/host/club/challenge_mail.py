"""The mail about challenges that answers nobody: that one has closed, and that there are new ones."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from pbem.engine.blocks import Notes
from pbem.engine.play.message import Answer
from pbem.errors import BadRequest
from pbem.host.accounts.accounts import NEEDS_AN_ADDRESS, Account
from pbem.host.club.challenge_list import CHALLENGES_ON_A_PAGE, LIFETIME, Challenge, ChallengeList
from pbem.host.club.members import Members, mail_address_of
from pbem.host.commands.account_inbox import AccountInbox
from pbem.host.messaging.cadence import cadence_of
from pbem.host.messaging.notices import MailAnswer
from pbem.host.messaging.sending_quota import SendingQuota
from pbem.host.storage import Storage
from pbem.host.timekeeping.hours import hours_of
from pbem.store import challenges, outbox
from pbem.store.challenges import ChallengeSubscriberRow
from pbem.store.database import COMMON, Transaction
from pbem.store.members import Member

BETWEEN_ANNOUNCEMENTS = timedelta(hours=6)
"""To one member. For one who has chosen daily mail it is a day."""
ANNOUNCEMENTS_AT_ONCE = 20
SHARE_FOR_ANNOUNCEMENTS = 0.5
"""None is queued once this much of the day's quota is used or waiting."""


def in_mail(challenge: Challenge, reader: str) -> Notes:
    """All that a member should see before taking it. `reader` is their id."""
    ending = f"It lapses on {challenge.lapses_at.day} {challenge.lapses_at:%b %Y, %H:%M} UTC."
    if challenge.why_closed:
        ending, step = challenge.why_closed, ""
    elif any(who.id == reader for who in challenge.players):
        step = f'To back out, send "withdraw challenge {challenge.id}".'
    else:
        seat = f" and one of: {', '.join(challenge.choices)}, any" * (len(challenge.choices) > 1)
        step = f'To play, send "accept challenge {challenge.id}"{seat}.'
    note = challenge.note and f'Note: "{challenge.note}"'
    lines = challenge.description, challenge.seating, note, f"The poster's record: {challenge.record}", ending, step
    return Notes(f"{challenge.title}, from {challenge.poster.label}", tuple(filter(None, lines)))


@dataclass(frozen=True)
class ChallengeMail:
    """It is account mail, so a reply can take or post a challenge. A member who chose `mail none` gets none."""

    storage: Storage
    listed: ChallengeList
    members: Members
    quota: SendingQuota | None
    inbox: AccountInbox
    clock: Callable[[], datetime]

    def is_subscribed(self, member: Member) -> bool:
        with self.storage.read() as tx:
            return tx.get(ChallengeSubscriberRow, member.id) is not None

    def subscribe(self, account: Account, *, wanted: bool) -> str:
        """Gives a sentence that says what now holds."""
        member = self.members.expect(account)
        with self.storage.write(COMMON) as tx:
            row, now = tx.get(ChallengeSubscriberRow, member.id), self.clock()
            if not wanted:
                if row:
                    tx.delete(row)
                return "You will not be told of new challenges."
            if not account.address:
                raise BadRequest(NEEDS_AN_ADDRESS)
            if cadence_of(tx, account.address) == "none":
                raise BadRequest("You have turned your mail off. Turn it on first, to be told of new challenges.")
            if not row:
                tx.add(ChallengeSubscriberRow(member=member.id, told_until=now, next_mail_at=now))
        return "You will be told of new challenges by mail."

    def tell_closed(self, tx: Transaction, challenge: Challenge, why: str, *, but: str) -> None:
        for who in challenge.players:
            if who.id != but and (address := mail_address_of(tx, who.id)):
                own = who.id == challenge.poster.id
                whose = "Your challenge" if own else f"The challenge from {challenge.poster.label}"
                again = f' To post it again, send "repost challenge {challenge.id}".' * (own and not but)
                self._send(tx, address, f"{whose} to {challenge.title} has closed", f"{why}{again}")

    def announce(self) -> None:
        """Those for whom there is no room now come first next time, and hear only of what is still open then."""
        with self.storage.read() as tx:
            now = self.clock()
            room, waiting = self._room(tx, now), challenges.subscribers_with_news(tx, now, now - LIFETIME)
        for member in waiting:
            if room <= 0:
                return
            with self.storage.write(COMMON) as tx:
                room -= self._announce_to(tx, member, self.clock())

    def _room(self, tx: Transaction, now: datetime) -> float:
        room = ANNOUNCEMENTS_AT_ONCE - (waiting := outbox.count_ready(tx, now))
        if self.quota:
            return min(room, self.quota.per_day * SHARE_FOR_ANNOUNCEMENTS - self.quota.used(tx, now) - waiting)
        return room

    def _announce_to(self, tx: Transaction, member: str, now: datetime) -> bool:
        row, address = tx.get(ChallengeSubscriberRow, member), mail_address_of(tx, member)
        if not row or row.next_mail_at > now:  # another worker was quicker
            return False
        if not address:
            row.told_until = now
            return False
        if quiet := hours_of(tx, address).quiet_around(now):
            row.next_mail_at = quiet[1]
            return False
        rows = challenges.news_for(tx, member, max(row.told_until, now - LIFETIME), CHALLENGES_ON_A_PAGE)
        row.told_until = now
        if not (news := [each for each in self.listed.shown(tx, rows) if not each.why_closed]):
            return False
        row.next_mail_at = now + (timedelta(days=1) if cadence_of(tx, address) == "daily" else BETWEEN_ANNOUNCEMENTS)
        subject = f"{len(news)} new challenges" if news[1:] else f"A new challenge to {news[0].title}"
        said = 'For all that are open, send "challenges". To get no more of these, send "announce challenges off".'
        self._send(tx, address, subject, said, Answer("", tuple(in_mail(each, member) for each in news)))
        return True

    def _send(self, tx: Transaction, address: str, subject: str, text: str, *answers: Answer) -> None:
        link = [f"The challenges are also at {url}"] if (url := self.inbox.link("/club/challenges")) else []
        self.inbox.send_news(tx, address, MailAnswer(subject=subject, remarks=(text, *link), answers=answers))
