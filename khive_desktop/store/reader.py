"""Typed look-ups on one consistent snapshot of the store."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar, cast

from khive_desktop.model.errors import Ambiguous, AmbiguousPrefix, Conflict, NotFound
from khive_desktop.model.records import Edge, Endpoint, Entity, GraphRecord, Node, Provenance, Record, View, is_live
from khive_desktop.model.remotes import RemoteReference, read_only_remote
from khive_desktop.model.sight import Sight
from khive_desktop.model.text import folded
from khive_desktop.model.values import id_prefix, name_key
from khive_desktop.store.connection import Connection
from khive_desktop.store.tables import EDGES, ENTITIES, EVENTS, NOTES, PROVENANCE, VIEWS, R, Table, dumps, table_of

IN_LIST = "IN (SELECT value FROM json_each(?))"
NODE_TABLES: Sequence[Table[Node]] = (ENTITIES, NOTES)
GRAPH_TABLES: Sequence[Table[GraphRecord]] = (ENTITIES, NOTES, EDGES)
ENDPOINT_TABLES: Sequence[Table[Endpoint]] = (*GRAPH_TABLES, EVENTS)
MAX_REDIRECTS = 32
SYMMETRIC_WORDS = "SELECT name FROM own_words WHERE symmetric = 'true'"

T = TypeVar("T")
AnyReader = TypeVar("AnyReader", bound="Reader")


def within(sight: Sight | None, job: Callable[[AnyReader], T], reader: AnyReader) -> T:
    """Runs a read or a write for a caller who may be an agent."""
    reader.sight = sight
    return job(reader)


class Reader:
    is_writing = False
    #: That of the agent for whom it reads. `find` then passes over the unshared memories of others.
    sight: Sight | None = None

    def __init__(self, db: Connection) -> None:
        self.db = db

    def scan(self, table: Table[R], clause: str = "", *args: Any) -> Iterator[R]:
        return map(table.decode, self.db.execute(f"{table.select} {clause}", args))

    def select(self, table: Table[R], clause: str = "", *args: Any) -> list[R]:
        return list(self.scan(table, clause, *args))

    def first(self, table: Table[R], clause: str, *args: Any) -> R | None:
        return next(iter(self.select(table, f"{clause} LIMIT 1", *args)), None)

    def record(self, seq: int) -> Record | None:
        return self.first(table_of(seq), "WHERE seq = ?", seq)

    def endpoint(self, seq: int) -> Endpoint | None:
        return cast(Endpoint | None, self.record(seq))

    def records(self, table: Table[R], seqs: Iterable[int]) -> list[R]:
        return self.select(table, f"WHERE seq {IN_LIST} ORDER BY seq", dumps(list(seqs)))

    def endpoints(self, seqs: Iterable[int]) -> dict[int, Endpoint]:
        by_table: dict[Table[Record], list[int]] = {}
        for seq in seqs:
            by_table.setdefault(table_of(seq), []).append(seq)
        found = (record for table, wanted in by_table.items() for record in self.records(table, wanted))
        return {record.seq: cast(Endpoint, record) for record in found}

    def ends_of(self, edges: Iterable[Edge]) -> dict[int, Endpoint]:
        """By seq. An end on another backend is not among them."""
        return self.endpoints({seq for edge in edges for seq in (edge.source_seq, edge.target_seq)})

    def with_id(self, table: Table[R], full_id: str) -> R | None:
        return self.first(table, "WHERE id = ?", full_id)

    def with_ids(self, table: Table[R], full_ids: Iterable[str]) -> list[R]:
        return self.select(table, f"WHERE id {IN_LIST}", dumps(list(full_ids)))

    def ids_in(self, table: Table[Record], full_ids: Iterable[str]) -> list[str]:
        return [
            id_
            for (id_,) in self.db.execute(f"SELECT id FROM {table.name} WHERE id {IN_LIST}", [dumps(list(full_ids))])
        ]

    def find(self, reference: str, tables: Sequence[Table[R]], *, by_name: bool = False) -> R:
        """The record, live or not, that a UUID, a prefix of one or, with `by_name`, a live entity's name stands for."""
        if prefix := id_prefix(reference):
            clause = "WHERE id BETWEEN ? AND ? LIMIT 2"
            found = [record for table in tables for record in self.select(table, clause, prefix, prefix + "~")]
            if sight := self.sight:
                found = [record for record in found if sight.covers(getattr(record, "namespace", ""))]
            if len(found) > 1:
                raise AmbiguousPrefix(f"several records have an id that starts with {reference}; give more of it")
            if found:
                return found[0]
        if by_name and (named := self.entities_named(reference)):
            if len(named) > 1:
                ids = [entity.id for entity in named[:20]]
                raise Ambiguous(f"{len(named)} entities are named {reference!r}; give an id", candidates=ids)
            return cast(R, named[0])
        if self.is_writing and (remote := RemoteReference.parse(reference)):
            raise read_only_remote(remote.remote, remote.namespace)
        raise NotFound(f"no record {'has the id or name' if by_name else 'has the id'} {reference!r}")

    def find_live(self, reference: str, tables: Sequence[Table[R]], *, by_name: bool = False) -> R:
        record = self.find(reference, tables, by_name=by_name)
        if isinstance(record, Entity) and record.merged_into:
            raise NotFound(f"{reference} was merged into {record.merged_into}", merged_into=record.merged_into)
        if not is_live(record):
            raise NotFound(f"{reference} has been deleted")
        return record

    def entities_named(self, name: str) -> list[Entity]:
        """Live entities with this name, ignoring case, or else those that have it as an alias."""
        close = self.select(ENTITIES, "JOIN entity_names USING (seq) WHERE folded = ?", folded(name))
        wanted = name_key(name)
        return [entity for entity in close if name_key(entity.name) == wanted] or [
            entity for entity in close if any(name_key(entry["alias"]) == wanted for entry in entity.aliases)
        ]

    def survivor(self, entity: Entity) -> tuple[Entity | None, list[str]]:
        """Where `merged_into` leads, if that entity still exists, and the ids passed on the way."""
        passed: list[str] = []
        reached: Entity | None = entity
        while reached and reached.merged_into:
            if len(passed) == MAX_REDIRECTS:
                raise Conflict(f"{entity.id} leads through more than {MAX_REDIRECTS} merges", reason="redirect_limit")
            passed.append(reached.id)
            reached = self.with_id(ENTITIES, reached.merged_into)
        return reached, passed

    def live_survivor(self, entity: Entity) -> Entity | None:
        """The entity itself or what it was merged into, unless that is deleted."""
        reached, _ = self.survivor(entity)
        return reached if reached and is_live(reached) else None

    def key_holder(self, namespace: str, kind: str, key: str) -> Entity | None:
        clause = "WHERE seq = (SELECT seq FROM entity_keys WHERE namespace = ? AND kind = ? AND key = ?)"
        return self.first(ENTITIES, clause, namespace, kind, key)

    def edge_at(
        self, namespace: str, source_seq: int, target_seq: int, relation: str, own_relation: str | None = None
    ) -> Edge | None:
        """An edge of a symmetric own word is stored as it was first given, and is found from either end."""
        clause = "WHERE source_seq = ? AND target_seq = ? AND relation = ? AND namespace = ? AND own_relation IS ?"
        found = self.first(EDGES, clause, source_seq, target_seq, relation, namespace, own_relation)
        if found or own_relation is None:
            return found
        clause += f" AND own_relation IN ({SYMMETRIC_WORDS})"
        return self.first(EDGES, clause, target_seq, source_seq, relation, namespace, own_relation)

    def edges_touching(self, seqs: Iterable[int], limit: int = -1) -> list[Edge]:
        """Live or not, in any namespace."""
        listed = dumps(list(seqs))
        clause = f"WHERE source_seq {IN_LIST} OR target_seq {IN_LIST} LIMIT ?"
        return sorted(self.select(EDGES, clause, listed, listed, limit), key=lambda edge: edge.seq)

    def edges_from(self, seqs: Iterable[int]) -> list[Edge]:
        return self.select(EDGES, f"WHERE source_seq {IN_LIST}", dumps(list(seqs)))

    def view_named(self, name: str) -> View | None:
        return next((view for view in self.select(VIEWS) if name_key(view.name) == name_key(name)), None)

    def given_under(self, keys: Iterable[str]) -> list[Provenance]:
        """What any source has given under one of these keys."""
        return self.select(PROVENANCE, f"WHERE key {IN_LIST}", dumps(list(keys)))

    def size_of_source(self, source: str) -> int:
        size: int = self.db.execute("SELECT count(*) FROM provenance WHERE source = ?", [source]).fetchone()[0]
        return size
