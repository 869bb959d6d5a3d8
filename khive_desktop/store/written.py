"""The records that some changes have touched, each as it was and as it is."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from khive_desktop.model.records import Edge, Entity, GraphRecord, Node, Note, is_live, natural_key
from khive_desktop.model.substrate import SEQ_STRIDE
from khive_desktop.model.values import Json
from khive_desktop.store.changes import Change
from khive_desktop.store.reader import IN_LIST, NODE_TABLES, Reader
from khive_desktop.store.tables import EDGES, ENTITIES, NOTES, Table, dumps

G = TypeVar("G", bound=GraphRecord, covariant=True)

_LONG_RUN = 1000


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
        self._seqs: set[int] = set()
        # An import's rows, which are too many to list.
        self._long_runs: list[range] = []
        # The earliest value of each column that was changed. A new row has none.
        self._earlier: dict[int, Json] = {}
        for change in changes:
            if change.table_name != table.name:
                continue
            if len(change.seqs) >= _LONG_RUN:
                self._long_runs.append(change.seqs)
            elif change.before is None:
                self._seqs.update(change.seqs)
            elif change.seq in self._earlier or change.seq not in self:
                self._seqs.add(change.seq)
                self._earlier[change.seq] = change.before | self._earlier.get(change.seq, {})

    def __contains__(self, seq: int) -> bool:
        return seq in self._seqs or any(seq in run for run in self._long_runs)

    def __len__(self) -> int:
        return len(self._seqs) + sum(map(len, self._long_runs))

    def passing(self, reader: Reader, condition: str, *args: str) -> Iterator[G]:
        """In the order of their seqs. The condition's arguments are numbered from 2."""
        if not self:
            return iter(())
        runs = [*((seq, seq) for seq in self._seqs), *((run[0], run[-1]) for run in self._long_runs)]
        within = f"json_each(?1) AS run CROSS JOIN {self.table.name} ON seq BETWEEN run.value ->> 0 AND run.value ->> 1"
        clause = f"WHERE seq IN (SELECT seq FROM {within} WHERE {condition}) ORDER BY seq"
        return reader.scan(self.table, clause, dumps(runs), *args)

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
        return len(self._entities) + len(self._notes) + len(self._edges)

    def nodes(self, kinds: Collection[str]) -> list[Rewrite]:
        """Deleted ones too."""
        found = []
        both: tuple[_Rows[Node], ...] = (self._entities, self._notes)
        for rows in both:
            for node in rows.passing(self.reader, f"kind {IN_LIST}", dumps(list(kinds))):
                found.append(Rewrite(rows.before(node), node))
        return found

    def joinings(self) -> list[Joining]:
        """The edges that join two records as they did not before: new, restored, moved or of another relation."""
        return self._joinings("TRUE")

    def joinings_from_notes(self, relation: str) -> list[Joining]:
        return self._joinings(f"source_seq % {SEQ_STRIDE} = {NOTES.substrate:d} AND relation = ?2", relation)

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

    def _joinings(self, condition: str, *args: str) -> list[Joining]:
        found = []
        for edge in self._edges.passing(self.reader, f"deleted_at ISNULL AND ({condition})", *args):
            before = self._edges.before(edge)
            if before is None or not is_live(before):
                found.append(Joining(None, edge))
            elif natural_key(before) != natural_key(edge):
                found.append(Joining(before, edge))
        return found
