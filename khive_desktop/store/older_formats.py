"""Lets today's code change a file of an older format, which stays in that format."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager

from khive_desktop.store import changes, schema
from khive_desktop.store.connection import Connection, connect
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import dumps

_TABLES = (
    "SELECT name, sql FROM sqlite_schema JOIN pragma_table_list USING (name) WHERE pragma_table_list.type = 'table'"
)
_COLUMNS = "SELECT name, type, dflt_value FROM pragma_table_info(?)"


@contextmanager
def as_if_current(db: Connection) -> Iterator[None]:
    """Inside a transaction. Missing tables are lent empty, and missing columns are added and then dropped again."""
    lent: list[tuple[str, str]] = []
    if not schema.is_current(db):
        with closing(connect(None, None, cache_mib=0)) as current:
            schema.migrate(current)
            for table, sql in current.execute(_TABLES).fetchall():
                held = {name for name, _, _ in db.execute(_COLUMNS, [table])}
                if not held:
                    db.execute(re.sub("^CREATE TABLE", "CREATE TEMP TABLE", sql))
                    continue
                for column, kind, default in current.execute(_COLUMNS, [table]).fetchall():
                    if column not in held:
                        db.execute(f"ALTER TABLE {table} ADD COLUMN {column} {kind} DEFAULT {default or 'NULL'}")
                        lent.append((table, column))
    yield
    if ("changes", "differences") in lent:
        _spell_out_differences(db)
    for table, column in lent:
        db.execute(f"ALTER TABLE {table} DROP COLUMN {column}")
    if db.execute(_COLUMNS, ["unembedded"]).fetchone():
        db.execute("DELETE FROM unembedded WHERE seq NOT IN (SELECT seq FROM entities UNION SELECT seq FROM notes)")


def _spell_out_differences(db: Connection) -> None:
    for entry in list(changes.entries(Reader(db), "differences NOTNULL")):
        images = (dumps(entry.change.before), dumps(entry.change.after))
        db.execute("UPDATE changes SET before = ?, after = ? WHERE id = ?", (*images, entry.id))
