"""Tells the players of running games that their module has a newer revision."""

from collections.abc import Callable, Mapping

from pbem.engine.contract import Module
from pbem.host.messaging.outbox import Outbox
from pbem.host.model.mail_kinds import NEW_REVISION
from pbem.host.queries.catalogue import Catalogue
from pbem.host.storage import Storage
from pbem.store import games

_LOOKED_AT_ONCE = 100


def announce_revisions(
    storage: Storage, modules: Mapping[str, Module], catalogue: Catalogue, outbox: Outbox, stopping: Callable[[], bool]
) -> None:
    """Mails the players of each running game, once, of a newer revision. Any number of processes may try."""
    for module in modules.values():
        with storage.read() as tx:
            untold = games.not_told_of(tx, module.id, module.revision)
        for first in range(0, len(untold), _LOOKED_AT_ONCE):
            if stopping():
                return
            for info in catalogue.listed(untold[first : first + _LOOKED_AT_ONCE]):
                if info.status in ("joining", "damaged") and not info.result:
                    continue  # until it can be upgraded
                with storage.write(info.id) as tx:
                    if games.mark_told_of(tx, info.id, module.revision) and not info.result:
                        outbox.queue(tx, info.id, NEW_REVISION, info.pending.sides)
