"""What provenance remembers of a page, and a draft of the records that one step changes.

A page's row has the source "page <folder id>" and its path as the key, or else the source "page app <namespace>".
A placeholder has a row in the source that first linked to it, whose key is "/" and the link's target. `fields` holds:

- `given`: the entity's fields, as the page gave them
- `note`, `digest`: the id of the note with its text, and the digest of its file's bytes
- `answers`: its title and aliases; `names`: the last part of each of these and of its path, to look it up by
- `links`: each distinct link; `wants`: the last part of each one's target; `targets`: the entity that each led to
- `assumed`: the facts outside the pages on which those targets rest, such as merges and imported papers
- `sought`: the names that its links looked for beyond its folder, and the ids of the entities that they found
- `verdicts`: for such a name, whether the user has said that it means an entity, or does not, by that one's id
- `gone`: when it stopped giving anything

`edges` maps "<relation> <target id>" to the id of the edge that stands for it, and the labels that the page gave.
An own relation is "BASE/WORD", after a "<" if the edge leads to the page; its labels are the keys that named it.
"""

from collections.abc import Iterable
from typing import TypeVar, cast

from khive_desktop.model.pages import link_key
from khive_desktop.model.records import Edge, Entity, Note, Provenance, is_live
from khive_desktop.model.text import folded
from khive_desktop.model.values import Json, name_key
from khive_desktop.store import folders, listing
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction

D = TypeVar("D", Entity, Note, Edge, Provenance)
Drafted = Entity | Note | Edge | Provenance

_APP = "page app "
_PLACEHOLDER = "/"
_MOST_NAMESAKES = 100


def app_source(namespace: str) -> str:
    return _APP + namespace


def is_written_here(row: Provenance) -> bool:
    return row.source.startswith(_APP)


def placeholder_key(target: str) -> str:
    return _PLACEHOLDER + target


def is_placeholder_row(row: Provenance) -> bool:
    return row.key.startswith(_PLACEHOLDER)


def is_gone(row: Provenance) -> bool:
    return "gone" in row.fields


def is_present_page(row: Provenance) -> bool:
    return not (is_gone(row) or is_placeholder_row(row))


def with_fields(row: Provenance, **changes: object) -> Provenance:
    """Empty fields are left out."""
    fields: Json = {name: value for name, value in (row.fields | changes).items() if value}
    return row._replace(fields=fields)


class Draft:
    """Records as they will be. Each is written once, and new ones in bulk, however often it was changed."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._stored: dict[int, Drafted] = {}
        self._current: dict[int, Drafted] = {}
        self._unwritten: set[int] = set()
        self._entity_seqs: dict[str, int | None] = {}
        self._named: dict[str, set[int]] = {}
        self._new_rows: dict[str, set[int]] = {}

    def now(self, record: D) -> D:
        """The present version of a record that was read from the store, or put here."""
        if record.seq not in self._current:
            self._stored[record.seq] = self._current[record.seq] = record
        return cast(D, self._current[record.seq])

    def put(self, record: D) -> D:
        """A stored record must have come through `now`."""
        if self._current.get(record.seq) is not record:
            self._current[record.seq] = record
            self._unwritten.add(record.seq)
        if isinstance(record, Entity):
            self._entity_seqs[record.id] = record.seq
            self._named.setdefault(name_key(record.name), set()).add(record.seq)
        elif isinstance(record, Provenance):
            self._new_rows.setdefault(record.entity_id, set()).add(record.seq)
        return record

    def load_entities(self, ids: Iterable[str]) -> None:
        if wanted := {each for each in ids if each not in self._entity_seqs}:
            self._entity_seqs |= dict.fromkeys(wanted)
            self._entity_seqs |= {each.id: self.now(each).seq for each in self.reader.with_ids(ENTITIES, wanted)}

    def survivor(self, entity_id: str) -> Entity | None:
        """What an entity has been merged into, or itself. `None` if that was removed for good."""
        if entity_id not in self._entity_seqs:
            self.load_entities([entity_id])
        seq = self._entity_seqs[entity_id]
        entity = None if seq is None else cast(Entity, self._current[seq])
        return self.survivor(entity.merged_into) if entity and entity.merged_into else entity

    def entities_named(self, name: str) -> list[Entity]:
        """The store's table of names knows nothing of the drafted ones."""
        drafted = (cast(Entity, self._current[seq]) for seq in self._named.get(name_key(name), ()))
        found = [
            *(each for each in drafted if name_key(each.name) == name_key(name)),
            *self.reader.entities_named(name),
        ]
        return list(filter(is_live, found))

    def entities_spelt_like(self, name: str) -> list[Entity]:
        """Those whose names differ from it only in what cannot be seen."""
        key = link_key(name)
        close = listing.first_passing(self.reader, ENTITIES, listing.by_name([folded(key)]), Filter(), _MOST_NAMESAKES)
        return [each for each in close if isinstance(each, Entity) and link_key(each.name) == key]

    def rows_of(self, entity_ids: Iterable[str]) -> list[Provenance]:
        """Every row that stands for one of these entities, through merges too."""
        members = set(folders.members(self.reader, entity_ids))
        seqs = {self.now(row).seq for row in folders.rows_of_entities(self.reader, members)}
        seqs.update(seq for member in members for seq in self._new_rows.get(member, ()))
        rows = (cast(Provenance, self._current[seq]) for seq in sorted(seqs))
        return [row for row in rows if row.entity_id in members]

    def write(self, tx: Transaction, *, rows: bool) -> None:
        """Without `rows`, those of provenance wait for a later call."""
        unwritten = [self._current[seq] for seq in sorted(self._unwritten)]
        for sort in (Entity, Note, Edge, *([Provenance] if rows else [])):
            records = [record for record in unwritten if type(record) is sort]
            tx.add_all([record for record in records if record.seq not in self._stored])
            for record in records:
                stored = self._stored.get(record.seq)
                self._stored[record.seq] = self._current[record.seq] = tx.save(stored, record) if stored else record
                self._unwritten.remove(record.seq)
