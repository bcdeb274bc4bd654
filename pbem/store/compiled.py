"""Runs a statement on a driver's own cursor. SQLAlchemy's way there takes several times as long as SQLite's work."""

from collections.abc import Mapping

from sqlalchemy import Dialect, Select
from sqlalchemy.engine.interfaces import DBAPICursor
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.schema import ScalarElementColumnDefault

from pbem.store.backend import Rows, Statement


class Compiled:
    """One statement's SQL for a driver that takes values by position, with what converts them on the way in and out."""

    def __init__(self, statement: Statement, dialect: Dialect) -> None:
        compiled = statement.compile(dialect=dialect)
        assert isinstance(compiled, SQLCompiler) and compiled.positiontup is not None
        binds = [(name, compiled.binds[name]) for name in compiled.positiontup]
        columns = statement.selected_columns if isinstance(statement, Select) else ()
        self._sql = compiled.string
        self._constants = {name: bind.value for name, bind in binds if not bind.required}
        for column in compiled.insert_prefetch:
            assert isinstance(column.default, ScalarElementColumnDefault)
            self._constants[column.key] = column.default.arg
        self._writers = [(name, bind.type.dialect_impl(dialect).bind_processor(dialect)) for name, bind in binds]
        self._readers = [column.type.dialect_impl(dialect).result_processor(dialect, None) for column in columns]

    def run(self, cursor: DBAPICursor, values: Mapping[str, object]) -> Rows:
        given = {**self._constants, **values}
        cursor.execute(self._sql, [write(given[name]) if write else given[name] for name, write in self._writers])
        rows = cursor.fetchall()
        if not any(self._readers):
            return rows
        return [
            [read(value) if read else value for read, value in zip(self._readers, row, strict=True)] for row in rows
        ]
