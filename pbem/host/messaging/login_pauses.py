"""Leaves a mail server alone for a while after it has refused our account. Providers lock out a client that insists."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, get_args

import msgspec

from pbem.host.storage import Storage
from pbem.store import site
from pbem.store.database import Transaction

MailProtocol = Literal["smtp", "imap"]

FIRST_PAUSE = timedelta(minutes=2)
LONGEST_PAUSE = timedelta(hours=1)


class _Refusal(msgspec.Struct):
    reason: str
    time: datetime
    in_a_row: int


@dataclass(frozen=True)
class LoginPause:
    """It is kept in the database, so all workers observe it."""

    storage: Storage
    clock: Callable[[], datetime]
    protocol: MailProtocol

    def reason(self) -> str | None:
        """Why the server last refused us, while the pause after that lasts."""
        if (last := self._last()) is None:
            return None
        pause = min(FIRST_PAUSE * 2 ** min(last.in_a_row - 1, 20), LONGEST_PAUSE)
        return last.reason if last.time <= self.clock() < last.time + pause else None

    def refused(self, reason: str) -> None:
        """Begins a pause, twice as long as the one before."""
        last = self._last()
        refusal = _Refusal(reason, self.clock(), last.in_a_row + 1 if last else 1)
        self.storage.put_fact(_fact(self.protocol), msgspec.json.encode(refusal).decode())

    def accepted(self) -> None:
        self.storage.put_fact(_fact(self.protocol), "")

    def _last(self) -> _Refusal | None:
        stored = self.storage.fact(_fact(self.protocol))
        return msgspec.json.decode(stored, type=_Refusal) if stored else None


def end_login_pauses(tx: Transaction) -> None:
    for name in map(_fact, get_args(MailProtocol)):
        if site.fact(tx, name):
            site.put_fact(tx, name, "")


def _fact(protocol: MailProtocol) -> str:
    return f"{protocol} refused"
