"""The store as validation sees it, the rules that are kept in it, and the findings that were dismissed."""

from collections.abc import Collection

from khive_desktop.model.choices import Dismissal
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Edge, Entity, GraphRecord
from khive_desktop.model.validation import Snapshot, Subject
from khive_desktop.store.listing import Filter
from khive_desktop.store.preferences import read_preference, write_preference
from khive_desktop.store.reader import GRAPH_TABLES, Reader
from khive_desktop.store.tables import DISMISSALS, EVENTS
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary

_RULES = "validation_rules"


def _subject(record: GraphRecord) -> Subject:
    if isinstance(record, Edge):
        ends = (record.source_id, record.target_id)
        return Subject("edge", record.id, record.relation, "", record.metadata or {}, record, *ends)
    substrate = "entity" if isinstance(record, Entity) else "note"
    return Subject(substrate, record.id, record.kind, record.name or "", record.properties or {}, record)


def read_snapshot(reader: Reader, ontology: Ontology, *, names_deleted: bool = True) -> Snapshot:
    live = Filter().live().shared().sql
    entities, notes, edges = (
        [_subject(record) for record in reader.scan(table, f"WHERE {live} ORDER BY seq")] for table in GRAPH_TABLES
    )
    graph = Snapshot(ontology, entities, edges, notes, vocabulary=read_vocabulary(reader))
    absent = {end for edge in edges for end in (edge.source, edge.target)} - graph.by_id.keys()
    graph.others = {each.id: _subject(each) for table in GRAPH_TABLES for each in reader.with_ids(table, absent)}
    if not names_deleted:
        graph.others = {id_: Subject(each.substrate, id_, each.kind, "", {}, {}) for id_, each in graph.others.items()}
    graph.others |= {each: Subject("event", each, "", "", {}, {}) for each in reader.ids_in(EVENTS, absent)}
    return graph


def is_larger_than(reader: Reader, rows: int) -> bool:
    counts = (f"(SELECT count(*) FROM (SELECT 1 FROM {table.name} LIMIT {rows + 1}))" for table in GRAPH_TABLES)
    return bool(reader.db.execute(f"SELECT {' + '.join(counts)}").fetchone()[0] > rows)


def saved_rules(reader: Reader) -> str:
    return read_preference(reader, _RULES) or ""


def replace_rules(tx: Transaction, text: str) -> str:
    """Returns those that were there."""
    previous = saved_rules(tx)
    write_preference(tx, _RULES, text)
    return previous


def dismissed(reader: Reader) -> dict[str, set[str]]:
    """The ids of records, by the id of a rule."""
    found: dict[str, set[str]] = {}
    for row in reader.scan(DISMISSALS):
        found.setdefault(row.rule_id, set()).add(row.record_id)
    return found


def dismiss(tx: Transaction, rule_id: str, record_ids: Collection[str]) -> int:
    """Returns how many had not been dismissed before."""
    new = sorted(set(record_ids) - dismissed(tx).get(rule_id, set()))
    tx.add_all([Dismissal(tx.next_seq(DISMISSALS), rule_id, record_id) for record_id in new])
    return len(new)


def bring_back(tx: Transaction, rule_id: str, record_ids: Collection[str]) -> int:
    """Returns how many had been dismissed."""
    rows = [row for row in tx.select(DISMISSALS, "WHERE rule_id = ?", rule_id) if row.record_id in record_ids]
    tx.remove_all(rows)
    return len({row.record_id for row in rows})
