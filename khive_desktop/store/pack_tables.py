"""How "Erase for good" reaches the tables of packs, loaded or not.

A pack marks a column that holds records' ids by giving it an index whose name starts with `erased_with_`.
"""

from collections.abc import Collection

from khive_desktop.store.connection import Connection
from khive_desktop.store.reader import IN_LIST
from khive_desktop.store.tables import dumps

_MARKED = """
    SELECT printf('"%w"', marked.tbl_name), printf('"%w"', first.name)
    FROM sqlite_schema AS marked, pragma_index_info(marked.name) AS first
    WHERE marked.type = 'index' AND marked.name GLOB 'erased_with_*' AND first.seqno = 0
"""


def erase_rows_about(db: Connection, ids: Collection[str]) -> None:
    for table, column in db.execute(_MARKED).fetchall():
        db.execute(f"DELETE FROM {table} WHERE {column} {IN_LIST}", [dumps(list(ids))])
