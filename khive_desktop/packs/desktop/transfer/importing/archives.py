"""Imports a `khive-kg` archive by its strict rules: ids and times are kept, and one fault refuses all of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from khive_desktop.formats.archive import Archive, ArchivedEdge, ArchivedEntity
from khive_desktop.formats.records import Problem
from khive_desktop.model.errors import REFUSALS, Conflict, InvalidInput
from khive_desktop.model.merging import tidy_aliases
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Edge, Entity, GraphRecord, is_live
from khive_desktop.model.relations import check_metadata, parse_relation
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.adoption import Adoption
from khive_desktop.packs.desktop.transfer.importing.params import OnConflict
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.packs.kg.link import Link, new_edge
from khive_desktop.runtime.rules import check_rules
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import EDGES, ENTITIES, EVENTS, NOTES, PROPOSALS
from khive_desktop.store.transaction import Transaction


@dataclass(frozen=True)
class ArchiveRules:
    on_conflict: OnConflict = "error"
    force: bool = False
    keep_unknown_kinds: bool = False


def _already_stored(what: str) -> Conflict:
    message = f"{what} is already in the store; choose to skip or to update what is"
    return Conflict(message, reason="already_stored", field="on_conflict")


def foreign_ids(reader: Reader, archive: Archive) -> set[str]:
    """The archive's ids that the store has for another kind of record."""
    entity_ids = [entity.id for entity in archive.entities]
    edge_ids = [edge.edge_id for edge in archive.edges if edge.edge_id]
    return {
        *(id_ for table in (NOTES, EVENTS, PROPOSALS) for id_ in reader.ids_in(table, entity_ids + edge_ids)),
        *reader.ids_in(EDGES, entity_ids),
        *reader.ids_in(ENTITIES, edge_ids),
    }


def place_in(archive: Archive, record: GraphRecord) -> tuple[str, int] | None:
    """The listing and the index at which the archive gives a record."""
    if isinstance(record, Edge):
        ends = (record.source_id, record.target_id, record.relation, record.own_relation)
        for index, edge in enumerate(archive.edges):
            if edge.edge_id == record.id or (edge.source, edge.target, edge.relation, edge.own_relation) == ends:
                return "edges", index
    return next((("entities", index) for index, each in enumerate(archive.entities) if each.id == record.id), None)


class ArchiveImport:
    """`skipped_ids` is shared by the archives of one import, since NDJSON has its edges in a file of their own."""

    def __init__(
        self, tx: Transaction, ontology: Ontology, path: Path, rules: ArchiveRules, skipped_ids: set[str]
    ) -> None:
        self._tx = tx
        self._ontology = ontology
        self._path = path
        self._rules = rules
        self._report = Report()
        self._skipped_edges: list[Json] = []
        self._skipped_ids = skipped_ids
        self._unknown_kinds: set[str] = set()
        self._new_entities: dict[str, Entity] = {}
        self._new_edges: dict[tuple[int, int, str, str | None], Edge] = {}
        self._words = Adoption(tx, ontology)

    def run(self, archive: Archive, report: Report) -> None:
        tx = self._tx
        self._archive = archive
        tx.progress("Checking the archive", 0.0)
        self._foreign_ids = foreign_ids(tx, archive)
        for index, word in enumerate(archive.words):
            with self._at("own_words", index):
                self._words.agreed(word)
        stored = {entity.id: entity for entity in tx.with_ids(ENTITIES, (each.id for each in archive.entities))}
        for index, entity in enumerate(archive.entities):
            with self._at("entities", index):
                self._take_entity(entity, stored.get(entity.id), index)
        tx.add_all(list(self._new_entities.values()))
        end_ids = {end for edge in archive.edges for end in (edge.source, edge.target)} - self._new_entities.keys()
        ends = {entity.id: end for entity in tx.with_ids(ENTITIES, end_ids) if (end := tx.live_survivor(entity))}
        self._ends = ends | self._new_entities
        edge_ids = (edge.edge_id for edge in archive.edges if edge.edge_id)
        stored_edges = {edge.id: edge for edge in tx.with_ids(EDGES, edge_ids)}
        for index, edge in enumerate(archive.edges):
            with self._at("edges", index):
                self._take_edge(edge, stored_edges.get(edge.edge_id or ""), index)
        tx.add_all(list(self._new_edges.values()))
        check_rules(tx, place=self._place)
        report.entities += self._report.entities
        report.edges += self._report.edges
        report.problems += self._report.problems
        report.renames += self._report.renames
        report.words += self._words.added
        report.archives.append(self._summary())

    def _place(self, record: GraphRecord) -> str:
        found = place_in(self._archive, record)
        return f"{self._path.name}: {self._archive.place(*found)}" if found else self._path.name

    @contextmanager
    def _at(self, listing: str, index: int) -> Iterator[None]:
        try:
            yield
        except REFUSALS as error:
            raise type(error)(
                f"{self._path.name}: {self._archive.place(listing, index)}: {error.reason}", **error.details
            ) from None

    def _summary(self) -> Json:
        summary: Json = {"file": str(self._path)}
        for name, counts in (("entities", self._report.entities), ("edges", self._report.edges)):
            inserted = counts["added"]
            updated = counts["updated"] + counts["unchanged"]
            summary |= {f"{name}_inserted": inserted, f"{name}_updated": updated}
            summary |= {f"{name}_skipped": counts["skipped"], f"{name}_imported": inserted + updated}
        warnings = [f"the unknown kind {kind!r} was kept as it is" for kind in sorted(self._unknown_kinds)]
        return summary | {k: v for k, v in (("skipped_edges", self._skipped_edges), ("warnings", warnings)) if v}

    def _kind(self, given: ArchivedEntity) -> tuple[str, str | None]:
        if self._rules.keep_unknown_kinds and not self._ontology.find_entity_kind(given.kind):
            self._unknown_kinds.add(given.kind)
            return given.kind, None
        return self._ontology.entity_kind(given.kind)

    def _take_entity(self, given: ArchivedEntity, stored: Entity | None, index: int) -> None:
        tx = self._tx
        mode = self._rules.on_conflict
        kind, implied_type = self._kind(given)
        given.own_kind = self._words.name_for("kind", given.own_kind, kind)
        holders = (tx.key_holder(stored.namespace if stored else tx.author.namespace, kind, key) for key in given.keys)
        holder = next((holder for holder in holders if holder and holder.id != given.id), None)
        if stored and mode == "error":
            raise _already_stored(f"{given.name!r}")
        if stored and (mode == "skip" or not is_live(stored)):
            state = "merged" if stored.merged_into else "in the store" if is_live(stored) else "deleted"
            gone = tx.live_survivor(stored) is None
            self._skip_entity(given, index, f"is already {state}", with_edges=mode == "skip" or gone)
        elif holder or given.id in self._foreign_ids:
            cause = f"has a key that {holder.name!r} holds" if holder else "has the id of another kind of record"
            if mode != "skip":
                raise Conflict(f"{given.name!r} {cause}", reason="key_held" if holder else "id_taken")
            self._skip_entity(given, index, cause, with_edges=True)
        elif stored:
            self._patch_entity(stored, given, kind, index)
        else:
            self._new_entities[given.id] = Entity(
                tx.next_seq(ENTITIES),
                given.id,
                tx.author.namespace,
                kind,
                given.name,
                tx.now if given.created_at is None else given.created_at,
                tx.now if given.updated_at is None else given.updated_at,
                given.entity_type or implied_type,
                given.description,
                given.properties,
                given.tags,
                tidy_aliases(given.name, given.aliases),
                given.keys,
                own_kind=given.own_kind,
            )
            self._words.keep("kind", given.own_kind)
            self._report.entities["added"] += 1

    def _skip_entity(self, given: ArchivedEntity, index: int, cause: str, *, with_edges: bool) -> None:
        self._report.skip(
            Problem(
                str(self._path), self._archive.line("entities", index), f"the entity {given.name!r} {cause}", "entities"
            )
        )
        if with_edges:
            self._skipped_ids.add(given.id)

    def _patch_entity(self, stored: Entity, given: ArchivedEntity, kind: str, index: int) -> None:
        if kind != stored.kind:
            raise Conflict(
                f"{given.name!r} is stored as a {stored.kind}, and cannot become a {kind}", reason="kind_differs"
            )
        self._words.keep("kind", given.own_kind)
        patched = stored._replace(
            name=given.name,
            own_kind=given.own_kind or stored.own_kind,
            description=given.description or stored.description,
            entity_type=given.entity_type or stored.entity_type,
            tags=given.tags or stored.tags,
            properties=(stored.properties or {}) | given.properties if given.properties else stored.properties,
            keys=list(dict.fromkeys([*stored.keys, *given.keys])),
            aliases=tidy_aliases(given.name, [*stored.aliases, *given.aliases]),
        )
        saved = self._tx.save(stored, patched, updated_at=given.updated_at)
        self._report.note_rename(self._path, self._archive.line("entities", index), stored, saved)
        self._report.entities["unchanged" if saved is stored else "updated"] += 1

    def _skip_edge(self, given: ArchivedEdge, index: int, cause: str, reason: str) -> None:
        entry = {"edge_id": given.edge_id, "source": given.source, "target": given.target, "relation": given.relation}
        self._skipped_edges.append(
            entry | {"cause": cause} | ({"error": reason} if cause == "endpoint_contract" else {})
        )
        self._report.skip(Problem(str(self._path), self._archive.line("edges", index), reason, "edges"))

    def _ends_of(self, given: ArchivedEdge, relation: str) -> tuple[Entity, Entity]:
        """Raises `InvalidInput` with the `cause` under which `force` skips the edge."""
        for role, end in (("source", given.source), ("target", given.target)):
            if end not in self._ends:
                raise InvalidInput(f"its {role} {end} is in neither the archive nor the store", cause=f"missing_{role}")
        source = self._ends[given.source]
        target = self._ends[given.target]
        self._ontology.check_ends(relation, source, target, given.own_relation)
        if source.seq == target.seq and given.source != given.target:
            raise InvalidInput("its two ends have been merged into one entity")
        return source, target

    def _take_edge(self, given: ArchivedEdge, stored: Edge | None, index: int) -> None:
        tx = self._tx
        mode = self._rules.on_conflict
        relation = parse_relation(given.relation)
        check_metadata(relation, given.properties)
        own = self._words.name_for("relation", given.own_relation, relation)
        if given.source in self._skipped_ids or given.target in self._skipped_ids:
            return self._skip_edge(given, index, "skipped_record", "one of the edge's ends was skipped")
        if stored or given.edge_id in self._foreign_ids or given.edge_id in self._new_entities:
            if mode == "skip":
                return self._skip_edge(given, index, "existing_edge", "the edge's id is already in the store")
            if mode == "error" or not stored:
                raise _already_stored(f"the id {given.edge_id}")
        ends_merged = any(end in self._ends and self._ends[end].id != end for end in (given.source, given.target))
        try:
            source, target = self._ends_of(given, relation)
        except InvalidInput as refusal:
            if not (self._rules.force or ends_merged):
                raise InvalidInput(refusal.reason, field="force") from None
            return self._skip_edge(given, index, refusal.details.get("cause", "endpoint_contract"), refusal.reason)
        edge = new_edge(tx, Link(source, target, relation, given.weight, given.properties, own_relation=own))
        key = (edge.source_seq, edge.target_seq, relation, own)
        if stored:
            if key != (stored.source_seq, stored.target_seq, stored.relation, own and stored.own_relation):
                raise Conflict(f"the stored edge {stored.id} has other ends or another relation", reason="ends_differ")
            saved = tx.save(
                stored, stored._replace(weight=edge.weight, metadata=edge.metadata), updated_at=given.updated_at
            )
            self._report.edges["unchanged" if saved is stored else "updated"] += 1
        elif key in self._new_edges or (source.id not in self._new_entities and tx.edge_at(edge.namespace, *key)):
            if not ends_merged:
                raise Conflict(f"another {own or relation} edge already joins these two entities", reason="edge_exists")
            self._skip_edge(given, index, "existing_edge", "a merge has folded the edge into another")
        else:
            kept: Json = {"id": given.edge_id, "created_at": given.created_at, "updated_at": given.updated_at}
            self._new_edges[key] = edge._replace(**{name: v for name, v in kept.items() if v is not None})
            self._words.keep("relation", own)
            self._report.edges["added"] += 1
        return None
