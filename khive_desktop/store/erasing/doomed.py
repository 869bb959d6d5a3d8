"""Finds all that goes with the records that are erased, among the rows and in the journal."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from khive_desktop.model.highlights import HIGHLIGHT, PLACE_PROPERTY
from khive_desktop.model.own_words import Sort, Vocabulary
from khive_desktop.model.pages import is_placeholder
from khive_desktop.model.property_types import SetType
from khive_desktop.model.records import Entity, is_live
from khive_desktop.model.substrate import Substrate, substrate_of
from khive_desktop.store import attachments, changes, folders
from khive_desktop.store.erasing import merges
from khive_desktop.store.last_known import last_known
from khive_desktop.store.merges import merged_away
from khive_desktop.store.properties import HOLDERS, is_held_by_others
from khive_desktop.store.reader import GRAPH_TABLES, IN_LIST, Reader
from khive_desktop.store.tables import FOLDERS, NOTES, TABLES, dumps
from khive_desktop.store.vocabulary import read_vocabulary

#: Records' ids, by seq.
Records = dict[int, str]

_EDGE_AT = f"{{source_seq}} {IN_LIST} OR {{target_seq}} {IN_LIST}"
_WITH_ID = f"{{id}} {IN_LIST}"


@dataclass(frozen=True)
class Doomed:
    """`graph` has the entities, notes and edges. The `proposals` are blanked, and stay."""

    graph: Records
    proposals: Records
    provenance: list[int]
    attachments: list[int]
    choices: list[int]

    @property
    def seqs(self) -> set[int]:
        return {*self.graph, *self.proposals, *self.provenance, *self.attachments, *self.choices}


def mentions(column: str) -> str:
    """An SQL condition: the JSON in `column` holds one of a list of values."""
    return f"EXISTS (SELECT 1 FROM json_tree({column}) WHERE atom {IN_LIST})"


def rows(reader: Reader, sql: str, values: Collection[Any]) -> list[tuple[Any, ...]]:
    """Each placeholder in `sql` stands for the same list."""
    return reader.db.execute(sql, [dumps(list(values))] * sql.count("?")).fetchall()


def _stored_or_removed(reader: Reader, table: str, condition: str, values: Collection[Any]) -> Records:
    """The rows that meet `condition` now, or did when a step removed them. `{column}` names a column."""
    if not values:
        return {}
    columns = TABLES[table].columns
    now = condition.format_map({column: column for column in columns})
    then = condition.format_map({column: f"(before ->> '{column}')" for column in columns})
    sql = f"""
        SELECT seq, {"id" if "id" in columns else "NULL"} FROM {table} WHERE {now}
        UNION SELECT seq, before ->> 'id' FROM changes
        WHERE table_name = '{table}' AND after IS NULL AND before ->> 'seq' NOTNULL AND ({then})
        AND seq NOT IN (SELECT seq FROM {table})
    """
    return dict(rows(reader, sql, values))


def with_ids(reader: Reader, ids: Collection[str]) -> Records:
    """Also those of which only the journal knows: they were hard-deleted, or their creation was undone."""
    found: Records = {}
    for table in GRAPH_TABLES:
        found |= _stored_or_removed(reader, table.name, _WITH_ID, ids)
    return found


def with_merged(reader: Reader, records: Records) -> Records:
    """Adds the duplicates that were merged into them, and the other copy of a message."""
    found = dict(records)
    layer = records
    in_force = [merge for merge in merges.ever_made(reader) if not merge.ended]
    while layer:
        ids = set(layer.values())
        members = _stored_or_removed(reader, "entities", f"{{merged_into}} {IN_LIST}", ids)
        members |= with_ids(reader, {merge.gone_id for merge in in_force if merge.into_id in ids})
        members |= with_ids(reader, merged_away(reader, ids))
        layer = {seq: record_id for seq, record_id in members.items() if seq not in found}
        found |= layer
    return found | _message_copies(reader, found)


def _message_copies(reader: Reader, records: Records) -> Records:
    sent = "coalesce({properties} ->> 'outbound_ref', {id})"
    of_these = f"SELECT {sent.format(properties='properties', id='id')} FROM notes WHERE kind = 'message' AND seq"
    sent_ids = [sent_id for (sent_id,) in rows(reader, f"{of_these} {IN_LIST}", records)]
    return _stored_or_removed(reader, "notes", f"{{kind}} = 'message' AND {sent} {IN_LIST}", sent_ids)


def around(reader: Reader, records: Records, proposal_ids: Collection[str] = ()) -> Doomed:
    """Adds their pages' text and highlights, their edges, placeholders that only they led to, and what else is kept."""
    graph = _with_edges(reader, records | _page_texts(reader, records) | _highlights(reader, records))
    graph |= _own_placeholders(reader, graph)
    ids = list(graph.values())
    creators = f"SELECT aggregate_id FROM events WHERE aggregate_id NOTNULL AND {mentions('payload')}"
    proposals = _stored_or_removed(reader, "proposals", f"{mentions('{changeset}')} OR {{id}} IN ({creators})", ids)
    return Doomed(
        graph=graph,
        proposals=proposals | _stored_or_removed(reader, "proposals", _WITH_ID, proposal_ids),
        provenance=list(_provenance(reader, graph)),
        attachments=attachments.ever_of(reader, graph),
        choices=[
            *_stored_or_removed(reader, "duplicate_verdicts", f"{{entity_id}} {IN_LIST}", ids),
            *_stored_or_removed(reader, "recall_feedback", f"{{target_id}} {IN_LIST}", ids),
            *_stored_or_removed(reader, "dismissed_findings", f"{{record_id}} {IN_LIST}", ids),
            *_own_property_types(reader, graph),
            *_own_words(reader, graph),
        ],
    )


def _own_property_types(reader: Reader, graph: Records) -> Records:
    """The name of a property that no other record has is a piece of these."""
    ever_set = "SELECT 1 FROM property_types UNION SELECT 1 FROM changes WHERE table_name = 'property_types'"
    if not reader.db.execute(ever_set).fetchone():
        return {}
    names = {
        name
        for image in versions(reader, graph)
        for column in set(HOLDERS.values())
        for name in image.get(column) or ()
    }
    typed = _stored_or_removed(reader, "property_types", f"{{name}} {IN_LIST}", names)
    known = (last_known(reader, seq) for seq in typed)
    return {row.seq: "" for row in known if isinstance(row, SetType) and not is_held_by_others(reader, row.name, graph)}


def _own_words(reader: Reader, graph: Records) -> list[int]:
    """Likewise a word that no other record bears or ever bore, and that no folder's rule gives."""
    words = read_vocabulary(reader)
    if not words.words:
        return []
    images = versions(reader, graph)
    ruled = {rule["kind"] for folder in reader.select(FOLDERS) for rule in folder.kinds}
    found: list[int] = []
    bearers: dict[Sort, str] = {"kind": "entities", "relation": "edges"}
    for sort, table in bearers.items():
        column = f"own_{sort}"
        theirs = {image.get(column) for image in images}
        if any(theirs):
            of_others = f"""
                SELECT {column} FROM {table} WHERE NOT seq {IN_LIST} UNION SELECT before ->> '{column}' FROM changes
                WHERE table_name = '{table}' AND before NOTNULL AND NOT seq {IN_LIST}
            """
            in_use = _seqs_of(words, sort, (name for (name,) in rows(reader, of_others, graph)))
            found += _seqs_of(words, sort, theirs) - in_use - _seqs_of(words, sort, ruled if sort == "kind" else ())
    return found


def _seqs_of(words: Vocabulary, sort: Sort, names: Iterable[str | None]) -> set[int]:
    return {word.seq for name in names if name and (word := words.find(sort, name))}


def _provenance(reader: Reader, records: Records) -> Records:
    """In a backup of format 1 or 2, verdicts and feedback are among these rows."""
    return _stored_or_removed(reader, "provenance", f"{{entity_id}} {IN_LIST}", records.values())


def _page_texts(reader: Reader, records: Records) -> Records:
    known = (last_known(reader, seq) for seq in _provenance(reader, records))
    pages = [row for row in known if folders.is_page_row(row)]
    return _stored_or_removed(reader, "notes", _WITH_ID, [row.fields["note"] for row in pages if "note" in row.fields])


def _highlights(reader: Reader, records: Records) -> Records:
    """They quote the PDFs that go, and went to the trash with them. One that the user has brought back stays."""
    files = attachments.contents_ever_of(reader, attachments.ever_of(reader, records))
    in_file = f"""{{kind}} = '{HIGHLIGHT}' AND {{properties}} ->> '$."{PLACE_PROPERTY}".file' {IN_LIST}"""
    found = _stored_or_removed(reader, "notes", in_file, files)
    # Another paper may have the same file, with highlights of its own.
    held = f"SELECT record_seq FROM attachments WHERE content_ref {IN_LIST}"
    others = {seq for (seq,) in rows(reader, held, files)} - records.keys()
    kept = {edge.source_seq for edge in reader.edges_touching(others)}
    kept |= {note.seq for note in reader.records(NOTES, found) if is_live(note)}
    return {seq: note_id for seq, note_id in found.items() if seq not in kept}


def _with_edges(reader: Reader, records: Records) -> Records:
    """An edge can be annotated, and so has edges of its own."""
    found = dict(records)
    layer = records
    while layer:
        edges = _stored_or_removed(reader, "edges", _EDGE_AT, layer)
        layer = {seq: edge_id for seq, edge_id in edges.items() if seq not in found}
        found |= layer
    return found


def _own_placeholders(reader: Reader, graph: Records) -> Records:
    """A placeholder's name is a piece of the pages that link to it, unless the user has made more of it."""
    edges = [seq for seq in graph if substrate_of(seq) == Substrate.EDGE]
    targets = {seq for edge in _ends(reader, edges) for seq in edge} - graph.keys()
    known = (last_known(reader, seq) for seq in targets if substrate_of(seq) == Substrate.ENTITY)
    bare = {
        entity.seq: entity.id
        for entity in known
        if isinstance(entity, Entity) and is_placeholder(entity) and not (entity.description or entity.properties)
    }
    other_edges = _stored_or_removed(reader, "edges", _EDGE_AT, bare).keys() - graph.keys()
    in_use = {seq for edge in _ends(reader, other_edges) for seq in edge}
    in_use |= {row.record_seq for row in attachments.of_records(reader, bare)}
    merged = {record_id for merge in merges.ever_made(reader) for record_id in (merge.gone_id, merge.into_id)}
    return {seq: entity_id for seq, entity_id in bare.items() if seq not in in_use and entity_id not in merged}


def _ends(reader: Reader, edges: Collection[int]) -> list[tuple[int, int]]:
    sql = f"""
        SELECT source_seq, target_seq FROM edges WHERE seq {IN_LIST}
        UNION SELECT before ->> 'source_seq', before ->> 'target_seq' FROM changes
        WHERE seq {IN_LIST} AND before IS NOT NULL AND after IS NULL
    """
    return rows(reader, sql, edges)


def versions(reader: Reader, seqs: Collection[int]) -> list[dict[str, Any]]:
    """The rows as they are, and every image that the journal has of them."""
    found = [record._asdict() for table in TABLES.values() for record in reader.records(table, seqs)]
    for entry in changes.entries(reader, f"seq {IN_LIST} AND before IS NOT NULL", dumps(list(seqs))):
        found += filter(None, (entry.change.before, entry.change.after))
    return found
