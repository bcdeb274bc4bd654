"""Opens the database and gives out transactions.

A writer names what it will change: games by their ids, and `COMMON`. Locks are always taken in one order (the games
by id, then `COMMON`), so writers never wait for each other in a circle.
"""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from sqlalchemy import Connection, CursorResult, ExceptionContext, Executable, event
from sqlalchemy.exc import DBAPIError, PendingRollbackError
from sqlmodel import Session, SQLModel

from pbem.store import sqlite
from pbem.store.address import Postgres
from pbem.store.backend import Backend, StoreError, Unreachable, pooled_connection, retry_after_restart
from pbem.store.schema import migrate

T = TypeVar("T")

COMMON = ""
"""The lock on all that belongs to no game: accounts and their mail, players' choices, limits and facts."""

_FAILED = "failed"
_log = logging.getLogger(__name__)


class Transaction:
    """One transaction on one connection, and the locks that it holds. Every statement runs in one."""

    def __init__(self, backend: Backend, connection: Connection, locks: frozenset[str] = frozenset()) -> None:
        self.backend, self.connection = backend, connection
        self.wakes_worker = False
        """Whether it leaves a mail to send or a bot to play, so that the worker should not wait for its poll."""
        self._locks = locks
        """Empty if it has them all."""
        self._session: Session | None = None
        self.after_commit: list[tuple[str, Callable[[Transaction], None]]] = []
        """What `in_game` has put off, with each game."""
        connection.info.pop(_FAILED, None)

    def execute(
        self, statement: Executable, values: Mapping[str, object] | Sequence[Mapping[str, object]] | None = None
    ) -> CursorResult[*tuple[Any, ...]]:
        """Runs a statement after the session's pending changes. Objects that the session holds are not updated."""
        self.flush()
        return self.connection.execute(statement, values)

    @property
    def session(self) -> Session:
        """The ORM on this connection, for rows that are wanted as objects. An ordinary order never opens it."""
        self._expect_no_failure()
        if self._session is None:
            self._session = Session(self.connection, expire_on_commit=False)
        return self._session

    def get(self, model: type[T], key: str | tuple[str, ...]) -> T | None:
        """The row with this primary key."""
        return self.session.get(model, key)

    def add(self, row: SQLModel) -> None:
        """Inserts a row at once, so that it has its id and later rows can refer to it."""
        self.session.add(row)
        self.flush()

    def put(self, row: SQLModel) -> None:
        """Stores a row at once, in place of any with the same key."""
        self.session.merge(row)
        self.flush()

    def delete(self, row: SQLModel) -> None:
        self.session.delete(row)
        self.flush()

    def flush(self) -> None:
        self._expect_no_failure()
        if self._session is not None:
            self._session.flush()

    def close(self) -> None:
        if self._session is not None:
            with suppress(DBAPIError):  # the outcome is settled, and a lost connection needs no rollback
                self._session.close()

    def lock_common(self) -> None:
        """Takes `COMMON` too. A game's writer must, before it reads something common in order to change it."""
        self.lock(COMMON)

    def lock(self, name: str) -> None:
        """Takes a further lock. Out of order it may deadlock, which fails one of the two transactions whole."""
        if not self._holds(name):
            self.backend.lock(self.connection, name)
            self._locks |= {name}

    def in_game(self, game: str, work: "Callable[[Transaction], None]") -> None:
        """Runs `work` now if the game is locked, or else just after the commit. So losing it must do no harm."""
        if self._holds(game):
            work(self)
        else:
            self.after_commit.append((game, work))

    def _holds(self, name: str) -> bool:
        return not self._locks or name in self._locks

    def _expect_no_failure(self) -> None:
        """A failed statement may have rolled everything back, so none may follow it."""
        if _FAILED in self.connection.info or (self._session is not None and not self._session.is_active):
            raise StoreError("a statement had failed")


class Database:
    """An open database, migrated to this release's tables. Threads may share it."""

    def __init__(self, place: Path | Postgres) -> None:
        self.place = place
        self._backend: Backend = sqlite.Sqlite(place) if isinstance(place, Path) else _postgresql().Postgresql(place)
        try:
            with self._as_store_errors():
                migrate(self._backend)
            event.listen(self._backend.engine, "handle_error", _mark_failed)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """A read-only transaction, which sees one consistent moment of the database and blocks nobody."""
        backend = self._backend
        with self._as_store_errors(), pooled_connection(backend.engine) as connection:
            retry_after_restart(connection, lambda: backend.begin_reading(connection))
            with closing(Transaction(backend, connection)) as tx:
                yield tx
            connection.commit()  # a rollback would cost PostgreSQL its prepared statements

    def read_once(self, query: Callable[[Transaction], T]) -> T:
        """Runs a query of a single SELECT, which is consistent by itself and so is spared a BEGIN and a COMMIT."""
        with self._as_store_errors(), pooled_connection(self._backend.engine) as connection:
            return retry_after_restart(connection, lambda: query(Transaction(self._backend, connection)))

    @contextmanager
    def write(self, *locks: str) -> Iterator[Transaction]:
        """A transaction that locks these games, or with none the whole site. It is on disk when the block ends."""
        backend, names = self._backend, frozenset(locks if self._backend.locks_games else ())
        in_order = sorted(names, key=lambda name: (name == COMMON, name))
        with self._as_store_errors(), backend.writer() as connection:
            retry_after_restart(connection, lambda: backend.begin_writing(connection, in_order))
            with closing(Transaction(backend, connection, names)) as tx:
                yield tx
                tx.flush()
                backend.commit(connection)
        for game, work in tx.after_commit:
            try:
                with self.write(game) as later:
                    work(later)
            except StoreError as error:
                _log.warning("Game %s: the times of its mail were not brought up to date: %s", game, error)

    @contextmanager
    def one_at_a_time(self, name: str) -> Iterator[None]:
        """A named lock, for work that takes several transactions. It blocks only others of that name."""
        with self._as_store_errors(), self._backend.one_at_a_time(name):
            yield

    def close(self) -> None:
        self._backend.close()

    @contextmanager
    def _as_store_errors(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            raise self._backend.store_error(error) from error
        except PendingRollbackError as error:
            raise Unreachable("the connection was lost") from error


def in_use(place: Path | Postgres) -> bool:
    """Whether a server, a worker or a command has it open. Ask before opening it yourself."""
    if isinstance(place, Path):
        return place.is_file() and sqlite.in_use(place)
    try:
        return bool(_postgresql().in_use(place))
    except (StoreError, DBAPIError):
        return False  # opening it will say what is wrong


def _mark_failed(context: ExceptionContext) -> None:
    if context.connection and not context.connection.invalidated:
        context.connection.info[_FAILED] = True


def _postgresql() -> ModuleType:
    try:
        return import_module("pbem.store.postgresql")
    except ImportError:
        raise StoreError(
            "the driver for PostgreSQL is not installed. In pbem's folder, run: pip install '.[postgres]'"
        ) from None
