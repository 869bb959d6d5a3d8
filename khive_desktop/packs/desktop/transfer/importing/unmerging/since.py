"""What imports have done to some merged groups since their merge, as the journal has it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeVar

from khive_desktop.model.records import Edge, Entity, Provenance
from khive_desktop.model.three_way import carry_over_map, carry_over_set, same
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.transfer.importing.claims import SOURCE_PREFIX
from khive_desktop.store import changes, merges, transfer
from khive_desktop.store.changes import Entry
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES, table_of

R = TypeVar("R", Entity, Edge)

#: The columns in which a record follows its row.
_GIVEN = ("name", "description", "entity_type", "tags", "aliases", "properties", "weight", "metadata")


def carried(record: R, old: Json | None, new: Json | None) -> R:
    """With the change from one of the journal's images to another, wherever the record has not changed otherwise."""
    table = table_of(record.seq)
    fields: dict[str, Any] = {}
    for column in filter((old or {}).__contains__, _GIVEN):
        held, was, wanted = getattr(record, column), (old or {})[column], (new or {})[column]
        if column in table.sets:
            fields[column] = carry_over_set(held, was, wanted)
        elif column in table.maps:
            fields[column] = carry_over_map(held, was, wanted)[0]
        elif same(held, was):
            fields[column] = wanted
    return record._replace(**fields)


class Since:
    """Make it before any row is changed, since the journal is read back from the rows as they are."""

    def __init__(self, reader: Reader, merge: int, survivor_ids: set[str], imports: dict[int, int]) -> None:
        #: The time of each later step that wrote provenance.
        self.imports = imports
        #: For each member of the groups, the id of its survivor.
        self.survivor_of = merges.merged_away(reader, survivor_ids) | {each: each for each in survivor_ids}
        self.survivors = reader.with_ids(ENTITIES, survivor_ids)
        self.edges = reader.edges_touching(entity.seq for entity in self.survivors)
        ends = {end for edge in self.edges for end in (edge.source_id, edge.target_id)} | survivor_ids
        rows = transfer.given_to(reader, ends | merges.merged_away(reader, ends).keys())
        #: Those of the members, and of whatever they have edges with.
        self.rows = [row for row in rows if row.source.startswith(SOURCE_PREFIX)]
        self._first_new_row = transfer.first_row_since(reader, merge)
        self._edits: dict[int, list[Entry]] = defaultdict(list)
        seqs = [*(row.seq for row in self.rows), *(e.seq for e in self.survivors), *(e.seq for e in self.edges)]
        for entry in changes.edits_since(reader, merge, seqs):
            self._edits[entry.change.seq].append(entry)

    def edits(self, seq: int) -> list[Entry]:
        """Last first."""
        return self._edits.get(seq, [])

    def steps_changing(self, rows: Iterable[Provenance], column: str) -> set[int]:
        return {entry.step for row in rows for entry in self.edits(row.seq) if column in (entry.change.before or {})}

    def at_merge(self, row: Provenance) -> Provenance:
        """A row that came later had no claims then, and has changed only what it did not come with."""
        for entry in self.edits(row.seq):
            row = row._replace(**entry.change.before or {})
        return row._replace(edges={}) if self._first_new_row and row.seq >= self._first_new_row else row

    def without(self, record: R, steps: set[int]) -> R:
        for entry in self.edits(record.seq):
            if entry.step in steps:
                record = carried(record, entry.change.after, entry.change.before)
        return record

    def with_users_edits(self, record: R) -> R:
        """Again, since a row that is given anew cannot tell its old value from one that the user has put back."""
        is_imported = False
        for entry in reversed(self.edits(record.seq)):
            if entry.step in self.imports:
                is_imported = True
            elif is_imported or record.created_at in self.imports.values():
                record = carried(record, entry.change.before, entry.change.after)
        return record
