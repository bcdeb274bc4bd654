"""Opens the database's transactions, and turns its failures into the host's errors."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TypeVar

from pbem.errors import InDoubt, Misconfigured, Unavailable
from pbem.host.settings import Settings
from pbem.store import site
from pbem.store.backend import CommitInDoubt, StoreError, Unreachable
from pbem.store.database import COMMON, Database, Transaction

T = TypeVar("T")

_IN_DOUBT = (
    "The database failed while saving, so this may or may not have been done. "
    "Look at how things stand before you try again."
)

_REPEAT_SECONDS = 60
"""While the database is down, every poll and request fails alike. The log says so this often."""

_log = logging.getLogger(__name__)


class Storage:
    def __init__(self, settings: Settings) -> None:
        """Creates the data folder and the tables on first use."""
        try:
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise Misconfigured(
                f"The data folder {settings.home} cannot be made: {error.strerror}. Set PBEM_HOME to another."
            ) from None
        place = settings.database or settings.usual_database
        self._logged_at: dict[str, float] = {}
        self._thread = threading.local()
        self.on_work: Callable[[], None] = lambda: None
        """Called after the commit of a transaction that `wakes_worker`."""
        try:
            if isinstance(place, Path) and (mark := moved_mark(place)).exists():
                raise Misconfigured(
                    f"The site in {place} has moved to PostgreSQL, so set database_url in pbem.toml. "
                    f"If nothing has been played there, deleting {mark} undoes the move."
                )
            self._database = Database(place)
        except (StoreError, OSError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise Misconfigured(f"The database {place} cannot be used: {reason}.") from None

    def read(self) -> AbstractContextManager[Transaction]:
        """Its failure promises nothing, since the same request may have written before."""
        return self._explained(self._database.read(), "Try again later.")

    def read_once(self, query: Callable[[Transaction], T]) -> T:
        """Like `read`, for a single SELECT that every request pays for."""
        with self._explained(nullcontext(), "Try again later."):
            return self._database.read_once(query)

    @contextmanager
    def write(self, *locks: str) -> Iterator[Transaction]:
        """Name the games that will change, and `COMMON` for what belongs to none. No name locks the whole site."""
        with self._explained(self._database.write(*locks), "Nothing was changed; try again later.") as tx:
            yield tx
            self._thread.commits = self.commits() + 1
        if tx.wakes_worker:
            self.on_work()

    def fact(self, name: str) -> str:
        """One of the site's named values. Empty if it has none."""
        with self.read() as tx:
            return site.fact(tx, name) or ""

    def put_fact(self, name: str, value: str) -> bool:
        """False if it had that value already, and then no lock is taken."""
        if self.fact(name) == value:
            return False
        with self.write(COMMON) as tx:
            site.put_fact(tx, name, value)
        return True

    def commits(self) -> int:
        """How many writes this thread has taken as far as their commit."""
        return getattr(self._thread, "commits", 0)

    def one_at_a_time(self, name: str) -> AbstractContextManager[None]:
        return self._explained(self._database.one_at_a_time(name), "Try again later.")

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _explained(self, block: AbstractContextManager[T], advice: str) -> Iterator[T]:
        try:
            with block as given:
                yield given
        except CommitInDoubt as error:
            _log.error("The database failed in a commit, which may have happened all the same: %s", error)
            raise InDoubt(_IN_DOUBT) from None
        except StoreError as error:
            self._log_failure(error)
            failed = "does not answer" if isinstance(error, Unreachable) else f"failed ({error})"
            raise Unavailable(f"The database {failed}. {advice}") from None

    def _log_failure(self, error: StoreError) -> None:
        now = time.monotonic()
        recent = {words: at for words, at in self._logged_at.items() if now - at < _REPEAT_SECONDS}
        if str(error) not in recent:
            self._logged_at = recent | {str(error): now}
            _log.error("The database failed: %s", error)


def moved_mark(file: Path) -> Path:
    """While this exists the SQLite file is not used, since it would take every game back to dice that were seen."""
    return file.with_name(f"{file.name}.moved")
