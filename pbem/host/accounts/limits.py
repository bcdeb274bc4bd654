"""Rate limits on whatever sends other people mail, or creates a game."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from pbem.errors import TooOften
from pbem.host.keyring import text_hash
from pbem.host.messaging.tokens import ACCOUNT_TOKEN_LIFETIME
from pbem.store import accounts
from pbem.store.database import Transaction
from pbem.store.tables import AttemptRow

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)


@dataclass(frozen=True)
class Limit:
    name: str
    most: int
    span: timedelta
    complaint: str

    def spend(self, tx: Transaction, who: str, now: datetime, count: int = 1) -> list[int]:
        """Counts uses within any span of this length, or raises `TooOften`. Gives their rows' ids."""
        tx.lock_common()
        key = text_hash(f"{self.name} {who}")
        counted = accounts.attempts(tx, key, now)
        if (excess := len(counted) + count - self.most) > 0:
            wait = counted[excess - 1] - now if excess <= len(counted) else self.span
            raise TooOften(self.complaint.format(most=self.most), wait)
        accounts.drop_expired(tx, now)
        rows = [AttemptRow(key_hash=key, expires_at=now + self.span) for _ in range(count)]
        for row in rows:
            tx.add(row)
        return [row.id for row in rows if row.id]

    def try_to_spend(self, tx: Transaction, who: str, now: datetime) -> bool:
        """For a limit whose complaint nobody is told."""
        try:
            self.spend(tx, who, now)
        except TooOften:
            return False
        return True


SIGN_INS_OF_A_CLIENT = Limit("client", 20, _HOUR, "Too many sign-ins were asked for from your network.")
SIGN_INS_OF_AN_ADDRESS = Limit(
    "address", 5, _HOUR, "{most} sign-ins were asked for that address within an hour. Their links are still good."
)
NEW_ADDRESSES = Limit("newcomers", 60, _HOUR, "This site is taking no more new players just now.")
CODES_OF_A_CLIENT = Limit("codes", 30, _HOUR, "Too many codes were typed from your network. The link still works.")
ADDRESS_CHANGES = Limit("changes", 5, _DAY, "You can ask for {most} changes of address a day.")
GAMES = Limit("games", 30, _DAY, "You can start {most} games a day.")
INVITATIONS = Limit("invitations", 20, _DAY, "You can invite {most} players a day.")
HOSTS_INVITATIONS = Limit("invitations", 200, _DAY, "The host can invite {most} players a day.")
ALL_INVITATIONS = Limit("all invitations", 500, _DAY, "This site's players can invite {most} others a day in all.")
SEAT_MOVES = Limit("moves", 20, _DAY, "You can ask for {most} confirmations a day, in all your games.")
WEBHOOK_TESTS = Limit("webhook tests", 10, _HOUR, "You can set or test a webhook {most} times an hour.")
ACCOUNT_ANSWERS = Limit("account answers", 20, _HOUR, "")
ACCOUNT_MENUS = Limit("account menus", 5, _DAY, "")
"""Answers to mail that has no token, and whose sender may therefore be forged."""
FURTHER_MAILS = Limit("further mails", 20, _HOUR, "You can ask for {most} further mails an hour.")
"""Those that a line brings beside its answer. One mail has many lines, and a provider's quota is soon spent."""
ACCOUNT_REPEATS = Limit("account mail", 1, ACCOUNT_TOKEN_LIFETIME, "")
"""For one mail about an account, so that a copy of it does nothing while its token lives."""
