"""Turns node rows into entities, and finds the entity that an edge's end names."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from khive_desktop.formats.records import FileRows, NodeRow, Problem
from khive_desktop.model.merging import tidy_aliases
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Entity, Provenance, is_live
from khive_desktop.model.three_way import carry_over_map, carry_over_set
from khive_desktop.model.values import Json, full_id, name_key, new_id
from khive_desktop.packs.desktop.importing.report import Report
from khive_desktop.packs.desktop.importing.sources import recognise
from khive_desktop.store.tables import ENTITIES, PROVENANCE
from khive_desktop.store.transaction import Transaction


@dataclass(slots=True, eq=False)
class Claim:
    """One key of one source: what it gave before, what it gives now, and the entity that it has come to stand for."""

    stored: Provenance | None
    current: Provenance
    entity: Entity

    @property
    def is_remade(self) -> bool:
        """Whether the entity that it gave before was removed for good, with all its edges."""
        return self.stored is not None and self.stored.entity_id != self.current.entity_id


class Nodes:
    def __init__(self, tx: Transaction, ontology: Ontology, default_kind: str, report: Report) -> None:
        self._tx = tx
        self._ontology = ontology
        self._default_kind = ontology.entity_kind(default_kind)
        self._report = report
        self._sources: set[str] = set()
        self._by_key: dict[str, list[Claim]] = defaultdict(list)
        self._by_name: dict[str, list[Claim]] = defaultdict(list)
        self._unclear: dict[str, int] = {}
        self.claims: list[Claim] = []

    def add_file(self, file: FileRows) -> None:
        rows: dict[str, tuple[int, Json]] = {}
        namesakes: Counter[str] = Counter()
        seen: set[str] = set()
        for row in file.nodes:
            given = self._given(row)
            key = row.key
            if key is None:
                # Namesakes are told apart by their order in the file.
                if (whole := repr(given)) in seen:
                    self._report.entities["folded"] += 1
                    continue
                seen.add(whole)
                namesakes[row.name] += 1
                key = f"{row.name}\n{namesakes[row.name]}"
            twins = [claim.current.fields for claim in self._by_key.get(key, ())]
            if given in twins or (key in rows and rows[key][1] == given):
                self._report.entities["folded"] += 1
            elif key in rows:
                reason = f"the id {key!r} is already used on line {rows[key][0]}, by a different row"
                self._report.skip(Problem(str(file.path), row.line, reason, "entities"))
            else:
                rows[key] = (row.line, given)
        self._take(file.path, rows, file.columns)

    def _given(self, row: NodeRow) -> Json:
        """The row in our vocabulary, without its empty fields."""
        found = self._ontology.find_entity_kind(row.kind) if row.kind else None
        kind, entity_type = found or self._default_kind
        tags, properties = list(row.tags), row.properties
        if row.kind and not found:
            tags.append(row.kind)
        if row.entity_type and (subtype := self._ontology.types.find(kind, row.entity_type)):
            entity_type = subtype
        elif row.entity_type:
            tags.append(row.entity_type)
        if row.key is not None:
            if properties.get("source_id", row.key) != row.key:
                properties = properties | {"source_id (column)": properties["source_id"]}
            properties = properties | {"source_id": row.key}
        fields = {
            "name": row.name,
            "kind": kind,
            "entity_type": entity_type,
            "description": row.description,
            "tags": list(dict.fromkeys(tags)),
            "properties": properties,
        }
        return {name: value for name, value in fields.items() if value}

    def _take(self, path: Path, rows: dict[str, tuple[int, Json]], columns: tuple[str, ...]) -> None:
        tx = self._tx
        source, earlier = recognise(tx, path, {key: given for key, (_, given) in rows.items()}, self._sources)
        self._sources.add(source)
        stored = {entity.id: entity for entity in tx.with_ids(ENTITIES, (row.entity_id for row in earlier.values()))}
        spoken_of = {name for _, given in rows.values() for name in (*given, *given.get("properties", ()))} | {*columns}
        new: list[Entity] = []
        rewritten: dict[int, Entity] = {}
        for key, (line, given) in rows.items():
            before = earlier.get(key)
            entity = stored.get(before.entity_id) if before else None
            entity = tx.survivor(entity)[0] if entity else None
            if before is None or entity is None:
                entity = self._new_entity(given, new)
                current = Provenance(
                    before.seq if before else tx.next_seq(PROVENANCE), source, key, entity.id, given, {}
                )
            elif is_live(entity):
                current = before._replace(
                    fields=_with_unmentioned(given, before.fields, spoken_of), edges=dict(before.edges)
                )
                entity = rewritten.get(entity.seq, entity)
                updated = _reread(entity, before.fields, current.fields)
                self._report.entities["unchanged" if updated == entity else "updated"] += 1
                if updated != entity:
                    entity = rewritten[entity.seq] = tx.save(entity, updated)
            else:
                reason = f"{given['name']!r} was imported before and has been deleted since; it stays deleted"
                self._report.skip(Problem(str(path), line, reason, "entities"))
                current = before._replace(edges=dict(before.edges))
            self._register(key, given["name"], Claim(before, current, entity))
        tx.add_all(new)
        self._report.entities["added"] += len(new)

    def _register(self, key: str, name: str, claim: Claim) -> None:
        self.claims.append(claim)
        self._by_key[key].append(claim)
        self._by_name[name_key(name)].append(claim)

    def add_ends(self, file: FileRows, *, make_missing: bool) -> None:
        """Claims the ends that no node row gave: stored entities by UUID or name, and with `make_missing` the rest."""
        named: dict[str, tuple[int, str]] = {}
        for row in file.edges:
            for end in (row.source, row.target):
                if end not in self._by_key and (key := name_key(end)) not in self._by_name:
                    named.setdefault(key, (row.line, end))
        stored = {key: self._stored_as(end) for key, (_, end) in named.items()}
        self._unclear |= {key: len(found) for key, found in stored.items() if len(found) > 1}
        given = {key: self._given(NodeRow(line, None, end)) for key, (line, end) in named.items()}
        source, earlier = recognise(self._tx, file.path, given, self._sources, only_here=True)
        self._sources.add(source)
        new: list[Entity] = []
        for key, (_, end) in named.items():
            before = earlier.get(key)
            entity = self._tx.with_id(ENTITIES, before.entity_id) if before else None
            entity = self._tx.survivor(entity)[0] if entity else None
            if before and entity:
                current = before._replace(edges=dict(before.edges))
            elif len(stored[key]) == 1 or (make_missing and not stored[key]):
                entity = stored[key][0] if stored[key] else self._new_entity(given[key], new)
                seq = before.seq if before else self._tx.next_seq(PROVENANCE)
                current = Provenance(seq, source, key, entity.id, given[key], {})
            else:
                continue
            if make_missing:
                self._report.entities["added" if new and new[-1] is entity else "unchanged"] += 1
            self._register(end, end, Claim(before, current, entity))
        self._tx.add_all(new)

    def _new_entity(self, given: Json, batch: list[Entity]) -> Entity:
        tx = self._tx
        stamps: Json = {"created_at": tx.now, "updated_at": tx.now}
        batch.append(Entity(tx.next_seq(ENTITIES), new_id(), tx.author.namespace, **stamps, **given))
        return batch[-1]

    def _stored_as(self, end: str) -> list[Entity]:
        if entity_id := full_id(end):
            entity = self._tx.with_id(ENTITIES, entity_id)
            return list(filter(None, [entity and self._tx.survivor(entity)[0]]))
        # A bare number is an id, and ids mean nothing outside the files that they came with.
        return [] if end.isdecimal() else self._tx.entities_named(end)

    def find(self, end: str) -> Claim | str:
        """The claim that an edge's end names, or why there is none."""
        claims = self._by_key.get(end) or self._by_name.get(name_key(end)) or []
        if len(claims) == 1 or len(_distinct(claims)) == 1:
            return claims[0]
        if count := len(_distinct(claims)) or self._unclear.get(name_key(end)):
            return f"{end!r} could be any of {count} entities"
        return f"no entity has the id or name {end!r}"

    def record_provenance(self) -> None:
        self._tx.add_all(
            sorted((claim.current for claim in self.claims if claim.stored is None), key=lambda row: row.seq)
        )
        for claim in self.claims:
            if claim.stored and claim.stored != claim.current:
                self._tx.save(claim.stored, claim.current)


def _distinct(claims: Iterable[Claim]) -> set[int]:
    return {claim.entity.seq for claim in claims}


def _with_unmentioned(given: Json, before: Json, spoken_of: set[str]) -> Json:
    """A blank cell takes a value back, but a column that the file no longer has says nothing."""
    kept = {name: value for name, value in before.items() if name not in spoken_of and name != "properties"}
    properties = {key: value for key, value in before.get("properties", {}).items() if key not in spoken_of}
    properties |= given.get("properties", {})
    return kept | given | ({"properties": properties} if properties else {})


def _reread(entity: Entity, before: Json, now: Json) -> Entity:
    """Takes what the source has changed, wherever the user has not changed the same thing."""
    if before == now:
        return entity
    changed: Json = {
        name: now.get(name)
        for name in ("name", "description", "entity_type")
        if getattr(entity, name) == before.get(name) and (name != "entity_type" or now["kind"] == entity.kind)
    }
    if changed.get("name", entity.name) != entity.name:
        changed["aliases"] = tidy_aliases(
            changed["name"], [*entity.aliases, {"alias": entity.name, "origin": "rename"}]
        )
    return entity._replace(
        tags=carry_over_set(entity.tags, before.get("tags", []), now.get("tags", [])),
        properties=carry_over_map(entity.properties, before.get("properties"), now.get("properties"))[0],
        **changed,
    )
