"""Remembers each form that a browser posts, so that a repeat gets the first one's outcome and is not carried out.

A form is reserved in the database before it is handled, so this holds between threads and between processes. If the
server dies while handling one, its row stays without an outcome, and a repeat is told that the result is unknown.
"""

import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from pbem.host.keyring import Keyring, decrypt, encrypt
from pbem.host.storage import Storage
from pbem.store import sent_forms
from pbem.store.database import COMMON

KEPT = timedelta(days=7)
"""How long a form is recognised by its key."""
KEPT_UNANSWERED = timedelta(minutes=15)
"""How long it is recognised on a newly loaded page, in a browser that has had no answer since."""
WAIT_SECONDS = 10
"""How long a repeat waits for the first request to finish."""

_RETRY_SECONDS = 0.05


@dataclass(frozen=True)
class SentForm:
    """One POST. Another is a repeat of it if it has the same content, and the same key or the same last answer."""

    content: bytes
    """The browser's secret, the address and the fields. It is never stored, and the outcome is encrypted with it."""
    key: str | None
    """The random value that the page put into the form."""
    last_answer: str | None
    """The random value that came with the browser's last answer to a POST."""


class NoOutcome(Enum):
    NEW = auto()
    """The form has not been carried out."""
    UNFINISHED = auto()
    """The first request is still being handled, or the server died while handling it."""


@dataclass(frozen=True)
class SentForms:
    storage: Storage
    keys: Keyring
    clock: Callable[[], datetime]

    def earlier_outcome(self, form: SentForm, *, reserve: bool) -> bytes | NoOutcome:
        """Waits for a first request that is in flight. With `reserve`, a new form must be passed to `finish` later."""
        deadline = time.monotonic() + WAIT_SECONDS
        while (found := self._look_up(form, reserve=reserve)) is NoOutcome.UNFINISHED and time.monotonic() < deadline:
            time.sleep(_RETRY_SECONDS)
        return found

    def finish(self, form: SentForm, outcome: bytes | None) -> None:
        """Stores the outcome. None ends the reservation, so that a repeat is handled as a new form."""
        with self.storage.write(COMMON) as tx:
            if outcome is None:
                sent_forms.drop_unanswered(tx, self._ids(form))
            else:
                sent_forms.answer(tx, self._ids(form), encrypt(self._cipher(form), zlib.compress(outcome)))

    def commits(self) -> int:
        """A count that rises whenever this thread may have changed the database."""
        return self.storage.commits()

    def _look_up(self, form: SentForm, *, reserve: bool) -> bytes | NoOutcome:
        ids, now = self._ids(form), self.clock()
        with self.storage.write(COMMON) as tx:
            rows = sent_forms.outcomes(tx, ids, now)
            stored = next((rows[each] for each in ids if each in rows), None)
            if rows and stored is None:
                return NoOutcome.UNFINISHED
            if rows or reserve:
                # A repeat may bring a new key or a new last answer, and must be known by those from now on.
                for each in ids.keys() - rows.keys():
                    sent_forms.add(tx, each, stored, now + ids[each])
        if stored is None:
            return NoOutcome.NEW
        return zlib.decompress(decrypt(self._cipher(form), stored))

    def _ids(self, form: SentForm) -> dict[str, timedelta]:
        """The ids of the form's rows, each with how long it is kept."""
        marks = ((b"form key", form.key, KEPT), (b"last answer", form.last_answer, KEPT_UNANSWERED))
        return {
            self.keys.seal(kind, mark.encode(), form.content).hex(): kept
            for kind, mark, kept in marks
            if mark is not None
        }

    def _cipher(self, form: SentForm) -> AESGCM:
        return AESGCM(self.keys.seal(b"form outcome", form.content))
