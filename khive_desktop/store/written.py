"""The records that some changes have touched, each as it was and as it is."""

from collections.abc import Collection, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from khive_desktop.model.records import Edge, Entity, GraphRecord, Node, Note, is_live, natural_key
from khive_desktop.model.values import Json
from khive_desktop.store.changes import Change
from khive_desktop.store.reader import IN_LIST, NODE_TABLES, Reader
from khive_desktop.store.tables import EDGES, ENTITIES, NOTES, Table, dumps

G = TypeVar("G", bound=GraphRecord, covariant=True)


class Rewrite(NamedTuple):
    """`before` is `None` for a record that is new."""

    before: Node | None
    after: Node


class Joining(NamedTuple):
    """A live edge. `before` is `None` if it is new, or was deleted."""

    before: Edge | None
    after: Edge


class _Rows(Generic[G]):
    def __init__(self, table: Table[G], changes: Iterable[Change]) -> None:
        self.table = table
        self.seqs: set[int] = set()
        # The earliest value of each column that was changed. A new row has none.
        self._earlier: dict[int, Json] = {}
        for change in changes:
            if change.table_name != table.name:
                continue
            if change.before is None:
                self.seqs.update(change.seqs)
            elif change.seq in self._earlier or change.seq not in self.seqs:
                self.seqs.add(change.seq)
                self._earlier[change.seq] = change.before | self._earlier.get(change.seq, {})

    def before(self, record: GraphRecord) -> G | None:
        earlier = self._earlier.get(record.seq)
        return None if earlier is None else self.table.record(**record._asdict() | earlier)

    def changed_in(self, column: str) -> list[int]:
        return [seq for seq, earlier in self._earlier.items() if column in earlier]


class Written:
    """Rows are fetched by kind, so a large step pays little for rules that do not concern it."""

    def __init__(self, reader: Reader, changes: Sequence[Change]) -> None:
        self.reader = reader
        self._entities: _Rows[Entity] = _Rows(ENTITIES, changes)
        self._notes: _Rows[Note] = _Rows(NOTES, changes)
        self._edges: _Rows[Edge] = _Rows(EDGES, changes)

    @classmethod
    def everything(cls, reader: Reader, records: Iterable[GraphRecord]) -> "Written":
        """As if one step had added them all."""
        names = {Entity: ENTITIES.name, Note: NOTES.name, Edge: EDGES.name}
        return cls(reader, [Change(names[type(record)], record.seq, record.seq) for record in records])

    def __len__(self) -> int:
        return len(self._entities.seqs) + len(self._notes.seqs) + len(self._edges.seqs)

    def nodes(self, kinds: Collection[str]) -> list[Rewrite]:
        """Deleted ones too."""
        clause = f"WHERE seq {IN_LIST} AND kind {IN_LIST} ORDER BY seq"
        found = []
        both: tuple[_Rows[Node], ...] = (self._entities, self._notes)
        for rows in both:
            if rows.seqs:
                for node in self.reader.scan(rows.table, clause, dumps(list(rows.seqs)), dumps(list(kinds))):
                    found.append(Rewrite(rows.before(node), node))
        return found

    def joinings(self, relation: str | None = None) -> list[Joining]:
        """The edges that join two records as they did not before: new, restored, moved or of another relation."""
        return self._joinings("?2 ISNULL OR relation = ?2", relation)

    def joinings_at(self, kinds: Collection[str]) -> list[Joining]:
        """Those with an end of one of these kinds, and all the edges of an entity that has just been given one."""
        has_end = (
            f"""EXISTS (SELECT 1 FROM {table.name} AS node WHERE node.seq IN (source_seq, target_seq)
                AND kind IN (SELECT value FROM json_each(?2)))"""
            for table in NODE_TABLES
        )
        found = {each.after.seq: each for each in self._joinings(" OR ".join(has_end), dumps(list(kinds)))}
        if changed := self._entities.changed_in("kind"):
            retyped = [entity.seq for entity in self.reader.records(ENTITIES, changed) if entity.kind in kinds]
            for edge in filter(is_live, self.reader.edges_touching(retyped)):
                found[edge.seq] = Joining(None, edge)
        return list(found.values())

    def _joinings(self, condition: str, argument: str | None) -> list[Joining]:
        if not self._edges.seqs:
            return []
        clause = f"WHERE seq {IN_LIST} AND deleted_at ISNULL AND ({condition}) ORDER BY seq"
        found = []
        for edge in self.reader.scan(EDGES, clause, dumps(list(self._edges.seqs)), argument):
            before = self._edges.before(edge)
            if before is None or not is_live(before):
                found.append(Joining(None, edge))
            elif natural_key(before) != natural_key(edge):
                found.append(Joining(before, edge))
        return found
