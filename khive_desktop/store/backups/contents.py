"""What a store or a backup holds, in brief."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from khive_desktop.model.records import counted
from khive_desktop.store.connection import Connection
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.read_only import snapshot
from khive_desktop.store.tables import TABLES

# These change only with a step, or hold nothing that is worth a backup of its own: the audit log, and caches.
_FOLLOWERS = {
    *TABLES,
    *("steps", "changes", "entity_keys", "entity_names", "entities_text", "notes_text", "blob_chunks", "folder_files"),
    *("vectors", "vector_indexes", "embedded_prefixes", "to_embed", "engines", "view_states", "kept_blocks"),
    *("pdf_files", "pdf_pages", "pdf_places"),
}


class Contents(NamedTuple):
    entities: int
    edges: int
    notes: int
    last_step: str | None

    def __str__(self) -> str:
        return f"{counted(self.entities, 'entity')}, {counted(self.edges, 'edge')}, {counted(self.notes, 'note')}"


def contents_of(path: Path, key: StoreKey) -> Contents:
    counts = (f"(SELECT count(*) FROM {table} WHERE deleted_at ISNULL)" for table in ("entities", "edges", "notes"))
    sql = f"SELECT {', '.join(counts)}, (SELECT name FROM steps ORDER BY id DESC LIMIT 1)"
    with snapshot(path, key) as db:
        return Contents._make(db.execute(sql).fetchone())


def fingerprint(db: Connection) -> bytes:
    """The same for two states of a store between which the user did nothing but look."""
    tables = "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name"
    others = (name.replace('"', '""') for (name,) in db.execute(tables).fetchall() if name not in _FOLLOWERS)
    digest = hashlib.blake2b()
    for sql in (
        "PRAGMA user_version",
        "SELECT id, at FROM steps ORDER BY id DESC LIMIT 1",
        "SELECT view_seq, seqs, xy, flags FROM view_states",
        *(f'SELECT * FROM "{name}"' for name in others if name != "preferences"),
        "SELECT * FROM preferences ORDER BY name",
    ):
        for row in db.execute(sql):
            for value in row:
                digest.update(value if isinstance(value, bytes) else ascii(value).encode())
    return digest.digest()
