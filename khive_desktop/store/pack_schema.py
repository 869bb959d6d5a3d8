"""A pack's tables, which are outside the numbered migrations: made where a store is written, and else only checked."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from khive_desktop.model.errors import StorageError
from khive_desktop.store import schema
from khive_desktop.store.connection import Connection, connect, storage_errors, transaction

#: The SQL type of each column, by table.
Columns = Mapping[str, Mapping[str, str]]


class SchemaPlan(NamedTuple):
    statements: Sequence[str]
    columns: Columns


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _columns_of(db: Connection, table: str) -> dict[str, str]:
    return dict(db.execute("SELECT lower(name), upper(type) FROM pragma_table_info(?)", [table]))


def _missing(db: Connection, wanted: Columns) -> Iterator[tuple[str, str, str]]:
    """Refuses a column of another type."""
    for table, columns in wanted.items():
        held = _columns_of(db, table)
        for column, sql_type in columns.items():
            if (found := held.get(column.lower())) is None:
                yield table, column, sql_type
            elif found != sql_type.upper():
                raise StorageError(f"the column {table}.{column} is {found or 'untyped'}, and should be {sql_type}")


def _run(db: Connection, plan: SchemaPlan, mode: str) -> None:
    with transaction(db, mode):
        for statement in plan.statements:
            db.execute(statement)
        for table, column, sql_type in _missing(db, plan.columns):
            db.execute(f"ALTER TABLE {_quoted(table)} ADD COLUMN {_quoted(column)} {sql_type}")


def apply(db: Connection, plan: SchemaPlan) -> None:
    """Mostly there is nothing to do, and then opening a store must not wait for another program's long write."""
    with suppress(StorageError):
        db.execute("PRAGMA query_only = ON")
        try:
            return _run(db, plan, "DEFERRED")
        finally:
            db.execute("PRAGMA query_only = OFF")
    return _run(db, plan, "IMMEDIATE")


def check(db: Connection, plan: SchemaPlan, earlier: Sequence[SchemaPlan]) -> None:
    """Beside the declared columns, those must be there that the statements would make, after the `earlier` plans."""
    with storage_errors(), closing(connect(None, None, cache_mib=0)) as blank:

        def tables() -> set[str]:
            return {name for (name,) in blank.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")}

        schema.migrate(blank)
        for each in earlier:
            apply(blank, each)
        before = tables()
        apply(blank, plan)
        made = {table: _columns_of(blank, table) for table in sorted(tables() - before)}
    if gap := next(_missing(db, {**plan.columns, **made}), None):
        cure = "open the store once for writing, or leave the pack out"
        raise StorageError(f"the column {gap[0]}.{gap[1]} is missing, and the store is read-only; {cure}")
