"""Imports a complete export. Records keep their ids, times and namespaces; what is stored already is left alone."""

from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, TypeVar, cast

from khive_desktop.formats.archive import read_entity
from khive_desktop.formats.complete import PARTS, Complete, at_line, opened
from khive_desktop.formats.complete_records import imported
from khive_desktop.formats.complete_views import imported_state
from khive_desktop.formats.records import Listed, Problem
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import Word
from khive_desktop.model.records import (
    Edge,
    Endpoint,
    Entity,
    Event,
    GraphRecord,
    Note,
    Proposal,
    Provenance,
    View,
    is_live,
    natural_key,
)
from khive_desktop.model.relations import RELATIONS, check_metadata
from khive_desktop.model.substrate import foreign_seq
from khive_desktop.model.values import Json, check_not_blank, check_properties, full_id
from khive_desktop.packs.desktop.adoption import Adoption
from khive_desktop.packs.desktop.health.rules_file import parse_rules
from khive_desktop.packs.desktop.transfer.importing.attachments import import_attachments
from khive_desktop.packs.desktop.transfer.importing.choices import Choices
from khive_desktop.packs.desktop.transfer.importing.claims import renumbered
from khive_desktop.packs.desktop.transfer.importing.provenance_shapes import check_provenance
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.packs.kg.link import between
from khive_desktop.runtime.rules import check_rules
from khive_desktop.store import arrays, health, transfer
from khive_desktop.store.reader import ENDPOINT_TABLES
from khive_desktop.store.tables import (
    EDGES,
    ENTITIES,
    EVENTS,
    NOTES,
    PROPOSALS,
    PROVENANCE,
    VIEWS,
    WORDS,
    Table,
    table_of,
)
from khive_desktop.store.transaction import Transaction

R = TypeVar("R", Entity, Note, Event, Edge, Proposal)

_PROGRESS_ROWS = 20_000


def import_complete(tx: Transaction, ontology: Ontology, path: Path, report: Report, floor_bytes: int) -> None:
    with opened(path) as export:
        _Restoring(tx, ontology, export, report, path).run()
        report.others["attachments"] += import_attachments(tx, export, floor_bytes)


class _Restoring:
    def __init__(self, tx: Transaction, ontology: Ontology, export: Complete, report: Report, path: Path) -> None:
        self._tx = tx
        self._ontology = ontology
        self._export = export
        self._report = report
        self._path = path
        tables = (*ENDPOINT_TABLES, PROPOSALS)
        self._stored_ids = {id_ for table in tables for id_ in transfer.ids_by_seq(tx, table).values()}
        self._records: dict[str, Any] = {}
        self._added = dict.fromkeys(PARTS, 0)
        self._words = Adoption(tx, ontology)

    def run(self) -> None:
        self._add_words()
        _refuse_merge_rings(entities := self._new(ENTITIES, _check_entity))
        self._add(ENTITIES, entities)
        self._add(NOTES, self._new(NOTES, lambda note, fields: check_properties(note.properties)))
        for _, event in self._new(EVENTS):
            self._records[event.id] = self._tx.append_event(event)
            self._added["events"] += 1
        self._add_edges(self._new(EDGES, _check_edge))
        self._add(PROPOSALS, self._new(PROPOSALS))
        seqs = {id_: record.seq for id_, record in self._records.items()}
        choices = Choices(self._export)
        self._add_provenance(seqs, choices)
        choices.add_to(self._tx)
        self._add_views(seqs)
        self._add_rules()
        check_rules(self._tx, place=self._place)
        self._report.entities["added"] += self._added["entities"]
        self._report.words += self._words.added
        self._report.edges["added"] += self._added["edges"]
        self._report.others.update({part: self._added[part] for part in ("notes", "proposals", "views")})

    def _add_words(self) -> None:
        for line, fields in self._export.records(WORDS.name):
            with at_line(WORDS.name, line):
                word = self._words.agreed(imported(Word, fields))
                self._words.keep(word.sort, word.name)

    def _in_our_words(self, record: R) -> R:
        """The store may spell an own word otherwise, or have renamed it."""
        words = self._words
        if isinstance(record, Entity) and record.own_kind:
            words.keep("kind", own := words.name_for("kind", record.own_kind, record.kind))
            return record._replace(own_kind=own)
        if isinstance(record, Edge) and record.own_relation:
            words.keep("relation", own := words.name_for("relation", record.own_relation, record.relation))
            return record._replace(own_relation=own)
        return record

    def _place(self, record: GraphRecord) -> str:
        part = table_of(record.seq).name
        lines = (line for line, fields in self._export.records(part) if fields.get("id") == record.id)
        return f"{part}.ndjson, line {next(lines, 0)}"

    def _new(self, table: Table[R], check: Callable[[R, Json], None] | None = None) -> list[tuple[int, R]]:
        """The part's records that the store lacks, each with its line."""
        given: dict[str, tuple[int, R]] = {}
        for line, fields in self._export.records(table.name):
            if line % _PROGRESS_ROWS == 1:
                self._tx.progress(f"Reading {table.name}", 0.0)
            with at_line(table.name, line):
                record: R = imported(table.record, fields)
                if check:
                    check(record, fields)
                record = self._in_our_words(record)
                if record.id in given or record.id in self._records:
                    raise InvalidInput(f"the id {record.id} is used twice")
            given[record.id] = line, record
        stored = {record.id: record for record in self._tx.with_ids(table, self._stored_ids & given.keys())}
        self._records |= stored
        for id_ in self._stored_ids & given.keys():
            line, record = given.pop(id_)
            if id_ not in stored:
                raise InvalidInput(f"{table.name}.ndjson, line {line}: the store has its id for another kind of record")
            self._account_for_stored(table.name, line, _content(table, record) == _content(table, stored[id_]))
        return list(given.values())

    def _account_for_stored(self, part: str, line: int, is_same: bool) -> None:
        reason = "the store has another version, and keeps it"
        if part in ("entities", "edges"):
            listed = cast(Listed, part)
            if is_same:
                self._report.fates_of(listed)["unchanged"] += 1
            else:
                self._skip(listed, line, reason)
        elif not is_same:
            self._report.warnings.append(f"{part}.ndjson, line {line}: {reason}")

    def _skip(self, of: Listed, line: int, reason: str) -> None:
        self._report.skip(Problem(f"{self._path}/{of}.ndjson", line, reason, of))

    def _add(self, table: Table[R], numbered: list[tuple[int, R]]) -> None:
        records = [record._replace(seq=self._tx.next_seq(table)) for _, record in numbered]
        self._records |= {record.id: record for record in records}
        self._tx.add_all(records)
        self._added[table.name] = len(records)

    def _add_edges(self, numbered: list[tuple[int, Edge]]) -> None:
        tx = self._tx
        # An edge may lead to an edge that comes after it, so all get their seqs first.
        pending = {edge.id: edge._replace(seq=tx.next_seq(EDGES)) for _, edge in numbered}
        stored_ends = [record.seq for id_, record in self._records.items() if id_ in self._stored_ids]
        held = {natural_key(edge): edge for edge in tx.edges_from(stored_ends)}
        added = []
        for line, given in sorted(numbered, key=lambda each: each[1].target_id in pending):
            with at_line("edges", line):
                if given.target_backend and given.target_id not in self._records:
                    ends = self._end(given.source_id, pending).seq, foreign_seq(given.target_id)
                    edge = pending.pop(given.id)._replace(source_seq=ends[0], target_seq=ends[1])
                    self._records[edge.id] = held.setdefault(natural_key(edge), edge)
                    added += [edge] if self._records[edge.id] is edge else []
                    continue
                source, target = (self._end(id_, pending) for id_ in (given.source_id, given.target_id))
                if source.id == target.id or all(map(is_live, (given, source, target))):
                    self._ontology.check_ends(given.relation, source, target, given.own_relation)
            edge = between(pending.pop(given.id), source, target)
            if twin := held.get(natural_key(edge)):
                self._records[edge.id] = twin
                self._skip("edges", line, f"another {edge.relation} edge already joins the same two records")
            elif is_live(edge) and any(self._was_merged_here(end) for end in (source, target)):
                self._records[edge.id] = source
                self._skip("edges", line, "one of its ends has been merged into another entity")
            else:
                self._records[edge.id] = held[natural_key(edge)] = edge
                added.append(edge)
        tx.add_all(sorted(added, key=lambda edge: edge.seq))
        self._added["edges"] = len(added)

    def _was_merged_here(self, end: Endpoint) -> bool:
        return isinstance(end, Entity) and bool(end.merged_into) and end.id in self._stored_ids

    def _end(self, id_: str, pending: dict[str, Edge]) -> Endpoint:
        end = self._records.get(id_) or pending.get(id_)
        if not isinstance(end, Entity | Note | Edge | Event):
            raise InvalidInput(f"its end {id_[:40]} is not in the export")
        return end

    def _add_provenance(self, seqs: dict[str, int], choices: Choices) -> None:
        tx = self._tx
        given = {}
        for line, fields in self._export.records("provenance"):
            with at_line("provenance", line):
                row = imported(Provenance, fields)
                if not choices.take_over(row):
                    check_provenance(row)
                    given[line] = row
        stored = {_identity(row): row.seq for row in tx.given_under({row.key for row in given.values()})}
        new = {line: tx.next_seq(PROVENANCE) for line, row in given.items() if _identity(row) not in stored}
        seq_of_line = {line: new.get(line) or stored[_identity(row)] for line, row in given.items()}
        rows = []
        for line, seq in new.items():
            try:
                # 0 is no record's seq, and so stands for an edge that was removed for good.
                rows.append(renumbered(given[line], seq_of_line.get, lambda id_: seqs.get(id_, 0))._replace(seq=seq))
            except (ValueError, TypeError):
                raise InvalidInput(f"provenance.ndjson, line {line}: its edges are malformed") from None
        tx.add_all(rows)

    def _add_views(self, seqs: dict[str, int]) -> None:
        tx = self._tx
        for line, fields in self._export.records("views"):
            with at_line("views", line):
                state = imported_state(fields.pop("state"), seqs) if "state" in fields else None
                view = imported(View, fields) if fields else None
                name = view and check_not_blank(view.name, "name")
            if view is None or name is None:
                # An overview in which nothing has been placed yet is not worth keeping over the export's.
                own = arrays.read_view_state(tx, arrays.OVERVIEW)
                if state and not (own and tx.records(ENTITIES, own.seq[:1000].tolist())):
                    arrays.write_view_state(tx, arrays.OVERVIEW, state)
            elif not tx.with_id(VIEWS, view.id):
                while tx.view_named(name):
                    name += " (imported)"
                view = tx.add(view._replace(seq=tx.next_seq(VIEWS), name=name))
                self._added["views"] += 1
                if state:
                    arrays.write_view_state(tx, view.seq, state)

    def _add_rules(self) -> None:
        for line, fields in self._export.records("rules"):
            with at_line("rules", line):
                if not isinstance(text := fields.get("text"), str):
                    raise InvalidInput("text is missing")
                parse_rules(text)
            if not health.saved_rules(self._tx):
                health.replace_rules(self._tx, text)


def _check_entity(entity: Entity, fields: Json) -> None:
    read_entity(fields)
    if entity.merged_into and is_live(entity):
        raise InvalidInput("it has merged_into but no deleted_at")


def _refuse_merge_rings(numbered: list[tuple[int, Entity]]) -> None:
    merged = {entity.id: [entity.merged_into] for _, entity in numbered if entity.merged_into}
    try:
        TopologicalSorter(merged).prepare()
    except CycleError as ring:
        raise InvalidInput(f"entities.ndjson: merged_into leads from {ring.args[1][0]} back to it") from None


def _check_edge(edge: Edge, fields: Json) -> None:
    if edge.relation not in RELATIONS:
        raise InvalidInput(f"unknown relation {edge.relation[:40]!r}")
    if not 0 <= edge.weight <= 1:
        raise InvalidInput("weight must be a number from 0 to 1")
    if edge.target_backend and full_id(edge.target_id) != edge.target_id:
        raise InvalidInput(f'target_id "{edge.target_id[:40]}" is not a UUID in lower case')
    check_metadata(edge.relation, edge.metadata)


def _content(table: Table[R], record: R) -> list[Any]:
    pairs = zip(table.columns, table.encode(record), strict=True)
    return [value for column, value in pairs if not column.endswith(("seq", "version", "updated_at"))]


def _identity(row: Provenance) -> tuple[str, str, str]:
    return row.source, row.key, row.entity_id
