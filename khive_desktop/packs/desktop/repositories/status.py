"""Whether the store and the files hold the same graph, and if not, how they differ."""

from collections.abc import Iterator
from pathlib import Path

import orjson

from khive_desktop.formats.archive import Archive, ArchivedEdge, ArchivedEntity
from khive_desktop.formats.ndjson import content_hash, content_of
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import edge_label, shortened
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.repositories.files import read_graph
from khive_desktop.packs.desktop.transfer.exporting.job import stored_archive
from khive_desktop.store.reader import Reader
from khive_desktop.store.vocabulary import read_vocabulary

_MOST_LISTED = 500
_STATES = ("only_in_store", "only_in_files", "changed")

Archived = ArchivedEntity | ArchivedEdge


def status(reader: Reader, ontology: Ontology, folder: Path, namespace: str, *, details: bool) -> Json:
    files = read_graph(folder, ontology, read_vocabulary(reader))
    stored = stored_archive(reader, namespace)
    db_hash = content_hash(stored)
    ndjson_hash = content_hash(files)
    result: Json = {"db_hash": db_hash, "ndjson_hash": ndjson_hash, "clean": db_hash == ndjson_hash}
    if details:
        found = [] if result["clean"] else list(_differences(stored, files))
        result["counts"] = {state: sum(each["state"] == state for each in found) for state in _STATES}
        result["differences"] = found[:_MOST_LISTED]
    return result


def _by_id(graph: Archive) -> dict[str | None, Archived]:
    records: dict[str | None, Archived] = {entity.id: entity for entity in graph.entities}
    return records | {edge.edge_id: edge for edge in graph.edges}


def _differing_fields(ours: Archived, theirs: Archived) -> list[str]:
    a = content_of(ours)
    b = content_of(theirs)
    return [name for name in a | b if orjson.dumps(a.get(name)) != orjson.dumps(b.get(name))]


def _differences(stored: Archive, files: Archive) -> Iterator[Json]:
    ours = _by_id(stored)
    theirs = _by_id(files)
    names = {entity.id: entity.name for entity in (*files.entities, *stored.entities)}
    for full_id, record in sorted((theirs | ours).items(), key=lambda pair: isinstance(pair[1], ArchivedEdge)):
        state = "only_in_files" if full_id not in ours else "changed" if full_id in theirs else "only_in_store"
        fields = _differing_fields(record, theirs[full_id]) if state == "changed" else []
        if state == "changed" and not fields:
            continue
        if isinstance(record, ArchivedEntity):
            kind = record.own_kind or record.kind
            name = record.name
        else:
            source, target = (shortened(names.get(end, end)) for end in (record.source, record.target))
            label = edge_label(record.relation, (record.properties or {}).get("labels"), record.own_relation)
            kind = "edge"
            name = f"{source} – {label} → {target}"
        yield {"state": state, "id": full_id, "kind": kind, "name": name, "fields": fields}
