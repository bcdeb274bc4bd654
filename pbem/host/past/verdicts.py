"""The verdicts on a site's own logs, for the audit page."""

import threading
from collections import OrderedDict
from hashlib import sha256

from pbem.audit.verify import Verdict, verify
from pbem.host.errors import Unavailable
from pbem.host.playing.catalogue import Catalogue
from pbem.host.records import GameInfo
from pbem.store import lineage, log

_KEPT = 16
_MOST_WAITING = 3


class Verdicts:
    """Checks one log at a time and each only once, so that reloading cannot take the server's threads from play."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._kept: OrderedDict[tuple[str, str | None, bool, bytes], Verdict] = OrderedDict()
        self._checking = threading.Lock()
        self._places = threading.Semaphore(_MOST_WAITING)

    def of(self, game: GameInfo, seat: str | None) -> Verdict:
        """On the log as that seat, or with None a spectator, may have it."""
        name = game.id, None if game.open else seat, game.open, self._stored(game.id)
        if verdict := self._kept.get(name):
            return verdict
        if not self._places.acquire(blocking=False):
            raise Unavailable("The server is busy checking logs. Try again in a few seconds.")
        try:
            with self._checking:
                if name not in self._kept:
                    exported, modules = self._catalogue.export(game.id, seat), self._catalogue.rebuilder.modules
                    self._kept[name] = verify(exported, modules, list_rolls=True, by_host=not game.imported)
                    if len(self._kept) > _KEPT:
                        self._kept.popitem(last=False)
                return self._kept[name]
        finally:
            self._places.release()

    def _stored(self, game: str) -> bytes:
        """A hash of the lines that its log is made from. An export would check the signature of each."""
        with self._catalogue.storage.read() as tx:
            lines = log.lines(tx, game)
            while fork := lineage.fork(tx, game):
                game = fork.parent
                lines += log.lines(tx, game)[: fork.seq + 1]
            lines += lineage.ancestor_lines(tx, game)
        return sha256(b"\n".join(lines)).digest()
