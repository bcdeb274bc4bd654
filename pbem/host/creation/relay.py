"""Calls a dial-out notary: a request waits in the database until the notary's poll fetches it and answers."""

import json
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any

from pbem.audit.bodies import NotaryAnchors, created_of
from pbem.audit.canon import parse
from pbem.audit.keys import SigningKey
from pbem.engine.play.origin import NotaryInfo
from pbem.host.repository.lineage import latest_of
from pbem.host.repository.log_reader import LogReader
from pbem.host.storage import Storage
from pbem.notary.client import NotaryClient, NotaryDown
from pbem.notary.polls import MOST_REQUESTS
from pbem.store import dial_outs, games
from pbem.store.database import COMMON
from pbem.store.dial_outs import RequestRow

ONLINE = timedelta(seconds=40)
"""A notary that has not been seen for longer is not waited for."""
MOST_WAITING = 5
"""Threads of one process that wait for answers. The server must have others left, for the polls that bring them."""
_LOOK_SECONDS = 0.02
_REGISTRATION_KEPT = timedelta(minutes=10)


@dataclass(frozen=True)
class Relay:
    storage: Storage
    reader: LogReader
    clock: Callable[[], datetime]
    _waiting: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(MOST_WAITING))

    def ask(self, who: NotaryInfo, path: str, body: bytes, seconds: float) -> str | None:
        """The answer, if there is one within `seconds` of when the request was first made."""
        assert who.proposed_in
        proposal, id, now = who.proposed_in, sha256(body).hexdigest(), self.clock()
        with self.storage.read() as tx:
            row, found = tx.get(dial_outs.RequestRow, id), dial_outs.proposal(tx, proposal)
            answer, asked_at = (row.answer, row.asked_at) if row else (None, now)
            online = found and found.seen_at and abs(now - found.seen_at) < ONLINE
        if row is None:
            new = RequestRow(
                id=id, proposal=proposal, number=0, notary=who.key, path=path, body=body.decode(), asked_at=now
            )
            with self.storage.write(COMMON) as tx:
                dial_outs.add_request(tx, new, MOST_REQUESTS)
        if answer is None and online and self._waiting.acquire(blocking=False):
            try:
                return self._answer_by(time.monotonic() + seconds - abs(now - asked_at).total_seconds(), id)
            finally:
                self._waiting.release()
        return answer

    def _answer_by(self, deadline: float, id: str) -> str | None:
        while time.monotonic() < deadline:
            time.sleep(_LOOK_SECONDS)
            with self.storage.read() as tx:
                if (row := tx.get(dial_outs.RequestRow, id)) and row.answer is not None:
                    return row.answer
        return None

    def discard(self, body: bytes) -> None:
        """Drops a request whose answer is no good, so that it is made again."""
        with self.storage.write(COMMON) as tx:
            dial_outs.drop_request(tx, sha256(body).hexdigest())

    def unused_id(self, who: NotaryInfo) -> str | None:
        """The id in an earlier request to register a game, which no game has yet. Asking again takes up its answer."""
        with self.storage.read() as tx:
            for row in dial_outs.requests(tx, who.proposed_in or ""):
                game: str = json.loads(row.body)["game"]
                recent = row.answer is None or abs(self.clock() - row.asked_at) < _REGISTRATION_KEPT
                if (row.path, row.notary) == ("/v1/games", who.key) and recent and not games.game(tx, game):
                    return game
        return None

    def anchors_in_log(self, proposal: str) -> set[str]:
        """Those of the game that goes on from the proposal, and of its ancestors."""
        with self.storage.read() as tx:
            parts = self.reader.lineage(tx, latest_of(tx, [proposal])[proposal], to=0)
        set_ups = [created_of(part.events[0]) for part in parts]
        chains = [each.anchors for each in set_ups] + [each.notary.anchors for each in set_ups if each.notary]
        return {anchor for anchors in chains for anchor in anchors.values()}


class RelayedClient(NotaryClient):
    """Verifies a dial-out notary's answers as any other's."""

    def __init__(self, relay: Relay, who: NotaryInfo, host_key: SigningKey, seconds: float) -> None:
        super().__init__(who.url, host_key, seconds)
        self._relay, self._who, self._sent = relay, who, b""

    def register(self, notary_key: str, game: str, sides: Iterable[str]) -> NotaryAnchors:
        """An opponent who offered a chain that the log has already would make it fail, and the host look a cheat."""
        notary = super().register(notary_key, game, sides)
        if self._relay.anchors_in_log(self._who.proposed_in or "") & set(notary.anchors.values()):
            raise self._down("answered with dice that were used before")
        return notary

    def _exchange(self, path: str, body: bytes | None) -> tuple[int, Any]:
        self._sent = body or b""
        if (answer := self._relay.ask(self._who, path, self._sent, self._seconds)) is None:
            raise NotaryDown(f"{self._who.name} is not answering.")
        with suppress(ValueError):
            return 200, parse(answer.encode())
        return 200, None

    def _down(self, clause: str) -> NotaryDown:
        self._relay.discard(self._sent)
        return NotaryDown(f"{self._who.name} {clause}.")
