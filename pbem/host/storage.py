"""The database, with its failures put in the host's terms."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from pbem.host.errors import Misconfigured, Unavailable
from pbem.host.settings import Settings
from pbem.store.database import Database, StoreError, Transaction

_log = logging.getLogger(__name__)


class Storage:
    def __init__(self, settings: Settings) -> None:
        """Creates the data folder and the database on first use."""
        try:
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise Misconfigured(
                f"The data folder {settings.home} cannot be made: {error.strerror}. Set PBEM_HOME to another."
            ) from None
        path = settings.database or settings.home / "pbem.db"
        try:
            self._database = Database(path)
        except (StoreError, OSError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise Misconfigured(f"The database {path} cannot be used: {reason}.") from None

    def read(self) -> AbstractContextManager[Transaction]:
        return _explained(self._database.read())

    def write(self) -> AbstractContextManager[Transaction]:
        return _explained(self._database.write())

    def close(self) -> None:
        self._database.close()


@contextmanager
def _explained(transaction: AbstractContextManager[Transaction]) -> Iterator[Transaction]:
    try:
        with transaction as tx:
            yield tx
    except StoreError as error:
        _log.error("The database failed: %s", error)
        raise Unavailable(f"The database failed ({error}). Nothing was changed; try again later.") from None
