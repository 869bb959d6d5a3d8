"""Turns node rows into entities."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import orjson

from khive_desktop.formats.records import EdgeRow, FileRows, Problem, reported
from khive_desktop.model.own_words import word_key
from khive_desktop.model.records import Entity, Provenance, is_live, quoted
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.fates import Fate
from khive_desktop.packs.desktop.transfer.importing.claims import DOUBT_PREFIX, BriefEntity, Claim
from khive_desktop.packs.desktop.transfer.importing.identity import catalogue
from khive_desktop.packs.desktop.transfer.importing.identity.authors import recognise_authors
from khive_desktop.packs.desktop.transfer.importing.identity.sources import Continued, recognise
from khive_desktop.packs.desktop.transfer.importing.notes import Notes
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.packs.desktop.transfer.importing.rereading import reread_entity
from khive_desktop.packs.desktop.transfer.importing.vocabulary import Vocabulary
from khive_desktop.packs.kg.changing_kind import change_kind
from khive_desktop.store.tables import ENTITIES, PROVENANCE, dumps
from khive_desktop.store.transaction import BATCH_ROWS, Transaction


class _Keyed(NamedTuple):
    line: int
    #: As JSON, which takes a fifth of the memory.
    given: str
    observations: tuple[str, ...]


class _Given(Mapping[str, Json]):
    def __init__(self, rows: dict[str, _Keyed]) -> None:
        self._rows = rows

    def __getitem__(self, key: str) -> Json:
        given: Json = orjson.loads(self._rows[key].given)
        return given

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


class Nodes:
    def __init__(self, tx: Transaction, vocabulary: Vocabulary, notes: Notes, report: Report) -> None:
        self._tx = tx
        self._vocabulary = vocabulary
        self._notes = notes
        self._report = report
        self.sources: set[str] = set()
        self.by_key: dict[str, tuple[Claim, ...]] = {}
        self.twins: dict[tuple[Path, str], Claim] = {}
        self._rewritten: dict[int, Entity] = {}
        self._bylines: dict[Path, tuple[dict[str, Claim], list[EdgeRow]]] = {}
        self.claims: list[Claim] = []
        #: The rows that the tables had when they were imported before, and have no longer.
        self.left: list[Provenance] = []
        self._unwritten: list[Entity] = []

    def add_file(self, file: FileRows) -> None:
        rows: dict[str, _Keyed] = {}
        namesakes: Counter[str] = Counter()
        seen: set[str] = set()
        said_again: dict[str, list[str]] = defaultdict(list)
        self._tx.progress("Matching entities", 0.0)
        for row in reported(file.nodes, len(file.nodes), partial(self._tx.progress, "Matching entities")):
            given = self._vocabulary.fields(row)
            text = dumps(given)
            key = row.key
            if key is None:
                # The number only keeps namesakes apart within this file.
                if text in seen:
                    self._report.entities["folded"] += 1
                    continue
                seen.add(text)
                namesakes[row.name] += 1
                key = f"{row.name}\n{namesakes[row.name]}"
            if key in self.by_key and (twins := [c for c in self.by_key[key] if c.fields == orjson.loads(text)]):
                self.twins[file.path, key] = twins[0]
                self._notes.observe(twins[0], row.observations)
                self._report.entities["folded"] += 1
            elif key not in rows:
                rows[key] = _Keyed(row.line, text, row.observations)
            elif orjson.loads(rows[key].given) == orjson.loads(text):
                said_again[key] += row.observations
                self._report.entities["folded"] += 1
            else:
                reason = f"the id {key!r} is already used on line {rows[key].line}, by a different row"
                self._report.skip(Problem(str(file.path), row.line, reason, "entities"))
        for key, texts in said_again.items():
            rows[key] = rows[key]._replace(observations=tuple(dict.fromkeys((*rows[key].observations, *texts))))
        self._take(file, rows)

    def _take(self, file: FileRows, rows: dict[str, _Keyed]) -> None:
        tx = self._tx
        fields = dict(_Given(rows)) if file.catalogue else _Given(rows)
        continued, known = self.identify(file, fields)
        self.sources.add(continued.source)
        earlier = continued.earlier
        dropped = self._give_way(continued.dropped, fields)
        self.left += [] if file.catalogue else dropped
        # An author's row only adds to the person, of whom each library knows something else.
        spoken_of = {"name", "kind"} if file.catalogue == "authors" else {"own_kind", *file.columns}
        if earlier and file.catalogue != "authors":
            for given in fields.values():
                spoken_of.update(given, given.get("properties", ()))
        first_claim = len(self.claims)
        for key in reported(list(rows), len(rows), partial(tx.progress, "Writing entities")):
            given = fields[key]
            row = rows.pop(key)
            before = earlier.get(key)
            found = tx.with_id(ENTITIES, before.entity_id) if before else None
            entity = tx.survivor(found)[0] if found else None
            fate: Fate = "added"
            if before is None or entity is None:
                if found := known.get(key):
                    found = self._rewritten.get(found.seq, found)
                    entity, fate = self._saved(found, catalogue.filled_in(found, given))
                else:
                    entity = self.new_entity(given)
                seq = before.seq if before else tx.next_seq(PROVENANCE)
                current = Provenance(seq, continued.source, key, entity.id, given, {})
                if key in continued.doubted:
                    self._doubt(current, continued.doubted[key], file.path, row.line)
            elif is_live(entity) and before.fields == given:
                current = Provenance(before.seq, before.source, key, before.entity_id, given, dict(before.edges))
                fate = "unchanged"
            elif is_live(entity):
                was = entity
                now = _with_unmentioned(given, before.fields, spoken_of)
                entity, fate, now = self._follow(was, before.fields, now, file.path, row.line)
                self._report.note_rename(file.path, row.line, was, entity)
                current = before._replace(key=key, fields=now, edges=dict(before.edges))
            else:
                reason = f"{given['name']!r} was imported before and has been deleted since; it stays deleted"
                self._report.problems.append(Problem(str(file.path), row.line, reason, "entities"))
                current = before._replace(key=key, edges=dict(before.edges))
                fate = "skipped"
            claim = Claim(before, current, BriefEntity.of(entity, is_new=fate == "added"), file.path, row.line)
            self.register(key, claim)
            if row.observations and self._notes.observe(claim, row.observations) and fate == "unchanged":
                fate = "updated"
            self._report.entities[fate] += 1
        self.write_entities()
        if file.catalogue == "papers":
            self._bylines[file.path] = {claim.key: claim for claim in self.claims[first_claim:]}, list(file.edges)
        for claim in self.claims if self._vocabulary.remaps else ():
            # Several rows may stand for one merged entity, and its edges must suit the kind that it ends with.
            if rewritten := self._rewritten.get(claim.entity.seq):
                claim.entity = BriefEntity.of(rewritten)

    def _give_way(self, dropped: list[Provenance], given: Mapping[str, Json]) -> list[Provenance]:
        """Rows that have left the file give up the ids and citation keys that other rows have now."""
        tx = self._tx
        rows = []
        cited = set(map(catalogue.citation_key, given.values())) if dropped else set()
        for row in dropped:
            changed = row._replace(key=f"\n{row.key}") if row.key in given else row
            if (key := catalogue.citation_key(row.fields)) and key in cited:
                properties = catalogue.without_key(row.fields["properties"], key)
                changed = changed._replace(fields=row.fields | {"properties": properties})
                paper = tx.with_id(ENTITIES, row.entity_id)
                if paper := paper and tx.live_survivor(paper):
                    self._saved(paper, catalogue.no_longer_cited_as(paper, key))
            rows.append(row if changed is row else tx.save(row, changed))
        return rows

    def identify(self, file: FileRows, fields: Mapping[str, Json]) -> tuple[Continued, dict[str, Entity]]:
        """What the rows gave before, and the papers or authors from elsewhere that new rows stand for."""
        if file.catalogue == "authors":
            return recognise_authors(self._tx, fields, *self._bylines.get(file.path, ({}, [])))
        continued = recognise(self._tx, file.path, fields, self.sources, are_papers=file.catalogue == "papers")
        if file.catalogue is None:
            return continued, {}
        new = {key: given for key, given in fields.items() if key not in continued.earlier}
        known, doubted = catalogue.stored_papers(self._tx, new, {row.entity_id for row in continued.earlier.values()})
        continued.doubted = {key: other for key, other in (doubted | continued.doubted).items() if key not in known}
        return continued, known

    def _doubt(self, row: Provenance, other_id: str, path: Path, line: int) -> None:
        other = self._tx.with_id(ENTITIES, other_id)
        if other := other and self._tx.live_survivor(other):
            row.edges[DOUBT_PREFIX + other.id] = other.id
            self._report.note_doubt(path, line, row.fields["name"], other)

    def _follow(self, entity: Entity, before: Json, now: Json, path: Path, line: int) -> tuple[Entity, Fate, Json]:
        """Takes what a row has changed. Also returns what the row counts as having given."""
        was = entity
        words = self._vocabulary.words
        given = before.get("kind"), words.present_name("kind", before.get("own_kind"))
        wanted = now["kind"], now.get("own_kind")
        tagged = [] if given[1] else [tag for tag in before.get("tags", ()) if self._is_word(tag, wanted[1])]
        # A kind that the user has changed since is theirs.
        is_otherwise = (entity.kind, entity.own_kind) == given != wanted
        is_filled_in = given == (wanted[0], None) and set(tagged) <= set(now.get("tags", ()))
        if is_otherwise and (self._vocabulary.remaps or is_filled_in):
            untyped = entity.entity_type == before.get("entity_type")
            entity = self._tx.save(entity, entity._replace(entity_type=None)) if untyped else entity
            words.keep("kind", wanted[1])
            entity = change_kind(self._tx, self._vocabulary.ontology, entity, wanted[1] or wanted[0])[0]
            self._rewritten[entity.seq] = entity
            before = before | {"entity_type": None}
            is_otherwise = False
        is_left = is_otherwise or (tagged and entity.own_kind != wanted[1])
        if is_left and (given[1] or wanted[1]):
            # The word stays what an earlier import made of it: a tag, or an own kind.
            tags = [tag for tag in now.get("tags", ()) if not self._is_word(tag, given[1])]
            now = now | {"tags": list(dict.fromkeys(tags if given[1] else [*tags, *(tagged or [wanted[1]])]))}
        reread, untaken = reread_entity(entity, before, now)
        if given != wanted and (entity.kind, entity.own_kind) not in (given, wanted) and not tagged:
            untaken["kind"] = wanted[1] or wanted[0]
        self._report.note_untaken(path, line, quoted(reread), untaken)
        saved, fate = self._saved(entity, reread)
        self._report.mapped_otherwise["entities"] += is_otherwise
        if is_left:
            now = {name: value for name, value in now.items() if value and name != "own_kind"}
            now |= {name: before[name] for name in ("kind", "own_kind", "entity_type") if name in before}
        return saved, fate if entity is was else "updated", now

    def _is_word(self, tag: str, own_kind: str | None) -> bool:
        name = self._vocabulary.words.present_name("kind", tag)
        return bool(own_kind and name and word_key(name) == word_key(own_kind))

    def _saved(self, entity: Entity, changed: Entity) -> tuple[Entity, Fate]:
        if changed == entity or (saved := self._tx.save(entity, changed)) is entity:
            return entity, "unchanged"
        self._rewritten[entity.seq] = saved
        return saved, "updated"

    def register(self, key: str, claim: Claim, *other_keys: str) -> None:
        self.claims.append(claim)
        for each in (key, *other_keys):
            self.by_key[each] = (*self.by_key.get(each, ()), claim)

    def new_entity(self, given: Json) -> Entity:
        """The store has it by the next `write_entities`."""
        tx = self._tx
        self._vocabulary.words.keep("kind", given.get("own_kind"))
        seq, entity_id, namespace, now = tx.next_seq(ENTITIES), next(tx.new_ids), tx.author.namespace, tx.now
        entity = Entity(seq, entity_id, namespace, created_at=now, updated_at=now, **given)
        self._unwritten.append(entity)
        if len(self._unwritten) == BATCH_ROWS:
            self.write_entities()
        return entity

    def write_entities(self) -> None:
        self._tx.add_and_forget(self._unwritten)
        self._unwritten = []

    def place_of(self, entity_id: str) -> str | None:
        return next((f"{c.path.name}: line {c.line}" for c in self.claims if c.entity.id == entity_id), None)

    def record_provenance(self) -> None:
        tx = self._tx
        new = sorted((claim for claim in self.claims if claim.stored is None), key=lambda claim: claim.seq)
        for batch in tx.in_batches("Writing provenance", new):
            tx.add_and_forget([claim.to_insert() for claim in batch])
        for claim in self.claims:
            if claim.stored and claim.stored != (current := claim.current):
                tx.save(claim.stored, current)


def _with_unmentioned(given: Json, before: Json, spoken_of: set[str]) -> Json:
    """A blank cell takes a value back, but a column that the file no longer has says nothing."""
    kept = {name: value for name, value in before.items() if name not in spoken_of and name != "properties"}
    properties = {key: value for key, value in before.get("properties", {}).items() if key not in spoken_of}
    properties |= given.get("properties", {})
    return kept | given | ({"properties": properties} if properties else {})
