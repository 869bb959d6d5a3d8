"""What one library has given, as rows of provenance beside those that the importer keeps of its papers and authors.

A row's key is its sort and a digest of the library's own key. Its `entity_id` and its fields:

- `paper`, the entity's: `digest` of the entry, the importer's `source`, `found` if the store had it from elsewhere, and
  `gone`, the time at which it left the library. Its `edges` hold the id of the edge to each related item.
- `note`, the note's: `digest` of the item, `text`, that of its name and content, the `properties`, the ids of its
  `paper` and of the `tie` to that, and `gone`.
- `file`, the paper's: the file's `stamp`, its `content_ref`, and `found` if the user had attached it.

The same digests are kept outside the journal, so that what was erased or undone stays so until it changes there.
"""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Literal

from khive_desktop.model.records import Entity, Provenance
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pages.folders.folder import Folder
from khive_desktop.store import folders
from khive_desktop.store.folders import SeenFile
from khive_desktop.store.tables import ENTITIES, PROVENANCE
from khive_desktop.store.transaction import Transaction

Sort = Literal["paper", "note", "file"]


def digest_of(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(), digest_size=10).hexdigest()


def key_of(sort: Sort, own_key: str) -> str:
    return f"{sort} {digest_of(own_key)}"


def source_of(library: Folder) -> str:
    return f"library {library.id}"


class Ledger:
    """With `is_asked`, the user has asked for the whole library, so what they erased comes again."""

    def __init__(self, tx: Transaction, library: Folder, *, is_asked: bool) -> None:
        self._tx = tx
        self.source = source_of(library)
        self._stored = {row.seq: row for row in folders.rows_of_source(tx, self.source)}
        self.rows = {row.key: row for row in self._stored.values()}
        self._seen = {} if is_asked else folders.seen_files(tx, self.source)
        self._newly_seen: dict[str, SeenFile] = {}
        #: The keys of all that the library holds now.
        self.present: set[str] = set()

    def of_sort(self, sort: Sort) -> Iterator[Provenance]:
        return (row for key, row in list(self.rows.items()) if key.startswith(sort))

    def absent(self, sort: Sort) -> list[Provenance]:
        """The rows of what has left the library, and has yet to leave the store."""
        return [row for row in self.of_sort(sort) if row.key not in self.present and "gone" not in row.fields]

    def taken_away(self, entity_ids: Iterable[str]) -> list[Entity]:
        """Those of these papers that are in the trash because they left the library, and not by the user's hand."""
        went = {(row.entity_id, str(row.fields["gone"])) for row in self.of_sort("paper") if "gone" in row.fields}
        papers = self._tx.with_ids(ENTITIES, {entity_id for entity_id, _ in went}.intersection(entity_ids))
        return [paper for paper in papers if (paper.id, str(paper.deleted_at)) in went]

    def is_current(self, key: str, digest: str) -> bool:
        row = self.rows.get(key)
        return row is not None and row.fields.get("digest") == digest and "gone" not in row.fields

    def was_taken_back(self, key: str, digest: str) -> bool:
        return key not in self.rows and key in self._seen and self._seen[key].digest == digest

    def put(self, key: str, entity_id: str, fields: Json, digest: str) -> None:
        before = self.rows.get(key)
        seq = before.seq if before else self._tx.next_seq(PROVENANCE)
        self.rows[key] = Provenance(seq, self.source, key, entity_id, fields, before.edges if before else {})
        self._newly_seen[key] = SeenFile("", digest, [])

    def mark_gone(self, row: Provenance) -> None:
        self.rows[row.key] = row._replace(fields=row.fields | {"gone": self._tx.now})

    def set_aside(self, row: Provenance) -> None:
        """Another entry has taken its key."""
        moved = self.rows.pop(row.key)._replace(key=key_of("paper", row.entity_id))
        self.rows[moved.key] = moved

    def drop(self, row: Provenance) -> None:
        del self.rows[row.key]
        self._newly_seen[row.key] = SeenFile("", "", [])

    def paper_id(self, own_key: str) -> str | None:
        row = self.rows.get(key_of("paper", own_key))
        return row.entity_id if row else None

    def live_paper(self, entity_id: str | None) -> Entity | None:
        """Or the one that the user has merged it into."""
        entity = self._tx.with_id(ENTITIES, entity_id) if entity_id else None
        return entity and self._tx.live_survivor(entity)

    def write(self) -> None:
        tx = self._tx
        rows = {row.seq: row for row in self.rows.values()}
        tx.remove_all([row for seq, row in self._stored.items() if seq not in rows])
        tx.add_all([rows[seq] for seq in sorted(rows.keys() - self._stored.keys())])
        for seq, before in self._stored.items():
            if rows.get(seq, before) != before:
                tx.save(before, rows[seq])
        folders.note_files(tx, self.source, self._newly_seen, ())
