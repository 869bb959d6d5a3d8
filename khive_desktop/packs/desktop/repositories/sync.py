"""Makes a namespace's entities and edges what the files say, as one step. What they lack goes to the trash."""

from collections import Counter
from pathlib import Path

import orjson

from khive_desktop.formats.archive import Archive, ArchivedEdge, ArchivedEntity
from khive_desktop.formats.ndjson import content_hash
from khive_desktop.model.errors import Conflict, InvalidInput
from khive_desktop.model.merging import tidy_aliases
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Edge, Entity, GraphRecord, is_live, quoted
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.adoption import Adoption
from khive_desktop.packs.desktop.repositories.files import place_of, read_checked_graph
from khive_desktop.packs.desktop.transfer.importing.archives import foreign_ids, place_in
from khive_desktop.packs.kg.delete import remove_edges, set_deleted
from khive_desktop.packs.kg.link import Link, new_edge
from khive_desktop.runtime.rules import check_rules
from khive_desktop.store import listing, repositories
from khive_desktop.store.folders import texts_of
from khive_desktop.store.listing import Filter
from khive_desktop.store.tables import EDGES, ENTITIES
from khive_desktop.store.transaction import Transaction

_FATES = ("added", "updated", "unchanged", "deleted")

#: The ends, the relation and the own word.
Shape = tuple[str, str, str, str | None]


def sync(tx: Transaction, ontology: Ontology, folder: Path, *, expected_hash: str | None, dry_run: bool) -> Json:
    tx.progress("Reading the files", 0.0)
    words = Adoption(tx, ontology)
    graph = read_checked_graph(folder, ontology, words.known)
    found_hash = content_hash(graph)
    if expected_hash not in (None, found_hash):
        message = "the files have changed since they were looked at"
        raise Conflict(message, reason="hash_mismatch", expected=expected_hash, actual=found_hash)
    with tx.savepoint(keep=not dry_run):
        _adopt(words, graph)
        report = _Sync(tx, ontology, graph).run()
    tx.name = "Take in the repository's files"
    return report | {"content_hash": found_hash, "dry_run": dry_run}


def _adopt(words: Adoption, graph: Archive) -> None:
    """The files win, even over a word's new name."""
    for entity in graph.entities:
        words.keep("kind", words.name_for("kind", entity.own_kind, entity.kind, follows_renames=False))
    for edge in graph.edges:
        words.keep("relation", words.name_for("relation", edge.own_relation, edge.relation, follows_renames=False))


def _shape(edge: Edge) -> Shape:
    return edge.source_id, edge.target_id, edge.relation, edge.own_relation


def _same(first: object, second: object) -> bool:
    """As the hash has it, where 1, 1.0 and true all differ."""
    return orjson.dumps(first, option=orjson.OPT_SORT_KEYS) == orjson.dumps(second, option=orjson.OPT_SORT_KEYS)


def _times(given: ArchivedEntity | ArchivedEdge) -> Json:
    times = {"created_at": given.created_at, "updated_at": given.updated_at}
    return {name: micros for name, micros in times.items() if micros is not None}


class _Sync:
    def __init__(self, tx: Transaction, ontology: Ontology, graph: Archive) -> None:
        self._tx = tx
        self._ontology = ontology
        self._graph = graph
        self._entities: Counter[str] = Counter()
        self._edges: Counter[str] = Counter()
        self._ends: dict[str, Entity] = {}
        self._trashed: list[int] = []
        self._retyped: list[int] = []

    def run(self) -> Json:
        tx = self._tx
        if taken := foreign_ids(tx, self._graph):
            raise Conflict(f"the id {min(taken)} is that of another kind of record in the store", reason="id_taken")
        tx.progress("Taking in entities", 0.3)
        self._take_entities()
        tx.progress("Taking in edges", 0.6)
        self._take_edges()
        self._check_outside_edges()
        check_rules(tx, place=self._place)
        return {
            "entities": {fate: self._entities[fate] for fate in _FATES},
            "edges": {fate: self._edges[fate] for fate in _FATES},
            "notes_on_deleted": repositories.count_notes_on(tx, self._trashed),
        }

    def _place(self, record: GraphRecord) -> str | None:
        found = place_in(self._graph, record)
        return place_of(self._graph, *found) if found else None

    def _take_entities(self) -> None:
        tx = self._tx
        namespace = self._tx.author.namespace
        given = {entity.id: entity for entity in self._graph.entities}
        stored = {entity.id: entity for entity in tx.with_ids(ENTITIES, given)}
        for entity in listing.in_order(tx, ENTITIES, Filter().live().equal("namespace", namespace)):
            if entity.id not in given:
                self._trash(entity, self._entities)
        changing: list[tuple[Entity, Entity]] = []
        for old in stored.values():
            if old.namespace != namespace:
                message = f"{quoted(old)} is in the namespace {old.namespace}, and not in {namespace}"
                raise Conflict(message, reason="other_namespace")
            new = self._ends[old.id] = self._as_given(old, given[old.id])
            is_same = _same(new._replace(created_at=old.created_at, updated_at=old.updated_at)._asdict(), old._asdict())
            self._entities["unchanged" if is_same else "updated" if is_live(old) else "added"] += 1
            # Two entities may swap keys, so all are let go of before any is taken.
            loses_keys = old.keys and (old.kind, old.keys) != (new.kind, new.keys)
            changing.append((tx.save(old, old._replace(keys=[])) if loses_keys else old, new))
        for old, new in changing:
            tx.save(old, new._replace(version=old.version), updated_at=given[old.id].updated_at)
            self._retyped += [old.seq] * ((old.kind, old.entity_type) != (new.kind, new.entity_type))
            for text in () if is_live(old) else texts_of(tx, new):
                set_deleted(tx, text, deleted=False)
        added = [
            self._as_given(Entity(tx.next_seq(ENTITIES), each.id, namespace, "", "", tx.now, tx.now), each)
            for each in given.values()
            if each.id not in stored
        ]
        tx.add_all(added)
        self._entities["added"] += len(added)
        self._ends |= {entity.id: entity for entity in added}

    @staticmethod
    def _as_given(entity: Entity, given: ArchivedEntity) -> Entity:
        """The files sort tags and keys, which is no reason to change their order in the store."""
        return entity._replace(
            kind=given.kind,
            own_kind=given.own_kind,
            entity_type=given.entity_type,
            name=given.name,
            description=given.description,
            properties=entity.properties if _same(entity.properties, given.properties) else given.properties,
            tags=entity.tags if sorted(entity.tags) == sorted(given.tags) else given.tags,
            keys=entity.keys if sorted(entity.keys) == sorted(given.keys) else given.keys,
            aliases=tidy_aliases(given.name, given.aliases) if entity.aliases or given.aliases else entity.aliases,
            deleted_at=None,
            merged_into=None,
            merge_event_id=None,
            **_times(given),
        )

    def _take_edges(self) -> None:
        tx = self._tx
        given = {edge.edge_id: edge for edge in self._graph.edges}
        wanted = {(e.source, e.target, e.relation, e.own_relation): e.edge_id for e in given.values()}
        kept: dict[str | None, Edge] = {}
        displaced: list[Edge] = []
        others: list[Edge] = []
        for edge in tx.select(EDGES):
            if wanted.get(_shape(edge)) == edge.id:
                kept[edge.id] = edge
            elif edge.id in given or (_shape(edge) in wanted and edge.namespace == tx.author.namespace):
                displaced.append(edge)
            elif is_live(edge) and edge.source_id in self._ends and edge.target_id in self._ends:
                others.append(edge)
        tx.remove_all(displaced)
        for old in kept.values():
            self._update_edge(old, given[old.id])
        added = [self._new_edge(edge) for edge in given.values() if edge.edge_id not in kept]
        tx.add_all(added)
        now = kept | {edge.id: edge for edge in added}
        successors = {old.seq: now.get(old.id) or now[wanted[_shape(old)]] for old in displaced}
        self._move_annotations(successors)
        moved = {successors[old.seq].id for old in displaced if is_live(old)} - kept.keys()
        self._edges.update(added=len(added) - len(moved), updated=len(moved))
        for edge in others:
            # An older twin in another namespace is no difference: the files have one line for both.
            if _shape(edge) not in wanted or now[wanted[_shape(edge)]].seq < edge.seq:
                self._trash(edge, self._edges)

    def _new_edge(self, given: ArchivedEdge) -> Edge:
        link = Link(self._ends[given.source], self._ends[given.target], given.relation, given.weight, given.properties)
        return new_edge(self._tx, link)._replace(
            id=given.edge_id or "", own_relation=given.own_relation, **_times(given)
        )

    def _update_edge(self, old: Edge, given: ArchivedEdge) -> None:
        metadata = old.metadata if _same(old.metadata, given.properties) else given.properties
        is_same = metadata is old.metadata and old.weight == given.weight
        self._edges["added" if not is_live(old) else "unchanged" if is_same else "updated"] += 1
        new = old._replace(weight=given.weight, metadata=metadata, deleted_at=None, **_times(given))
        self._tx.save(old, new, updated_at=given.updated_at)

    def _move_annotations(self, successors: dict[int, Edge]) -> None:
        """A note on an edge whose id or ends have changed goes with it."""
        tx = self._tx
        for annotation in tx.edges_touching(successors):
            edge = successors[annotation.target_seq]
            if tx.edge_at(annotation.namespace, annotation.source_seq, edge.seq, annotation.relation):
                remove_edges(tx, [annotation])
            else:
                tx.save(annotation, annotation._replace(target_seq=edge.seq, target_id=edge.id))

    def _trash(self, record: Entity | Edge, fates: Counter[str]) -> None:
        set_deleted(self._tx, record, deleted=True)
        self._trashed.append(record.seq)
        fates["deleted"] += 1

    def _check_outside_edges(self) -> None:
        """The files do not speak for edges to notes or other namespaces, which a new kind could make illegal."""
        edges = [edge for edge in self._tx.edges_touching(self._retyped) if is_live(edge) and not edge.target_backend]
        ends = self._tx.ends_of(edges)
        for edge in edges:
            source = ends[edge.source_seq]
            target = ends[edge.target_seq]
            try:
                self._ontology.check_ends(edge.relation, source, target, edge.own_relation)
            except InvalidInput as refusal:
                if is_live(source) and is_live(target):
                    cause = f"the files change a kind, and the edge from {quoted(source)} to {quoted(target)}"
                    raise Conflict(f"{cause} would be illegal: {refusal.reason}", reason="outside_edge") from None
                self._trash(edge, self._edges)
