"""The `desktop.import` and `desktop.export` verbs."""

import os
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import Field

from khive_desktop.formats.archive import Archive, ArchivedEdge, ArchivedEntity, write_archive
from khive_desktop.formats.delimited import read_delimited
from khive_desktop.formats.records import FileRows, ReadOptions
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import counted
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.importing.archives import ArchiveImport, ArchiveRules, OnConflict
from khive_desktop.packs.desktop.importing.edges import Edges
from khive_desktop.packs.desktop.importing.nodes import Nodes
from khive_desktop.packs.desktop.importing.report import Report
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store import file as store_file
from khive_desktop.store import listing
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import EDGES, ENTITIES, NOTES
from khive_desktop.store.transaction import Transaction

ARCHIVE_SUFFIXES = (".json",)
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
# Below this, starting a process takes longer than the import.
_APART_FROM_BYTES = 100_000


class ImportParams(Params):
    paths: list[str] = Field(min_length=1)
    """`khive-kg` archives (.json), and node and edge tables (.csv, .tsv, .txt), which may refer to each other."""
    kind: str = "concept"
    """The kind of the rows that name none, or one that is unknown."""
    id_column: str | None = None
    """The column that holds each row's id."""
    name_columns: list[str] = Field(default_factory=list)
    """The columns that, joined by a space, make the name."""
    ignore_columns: list[str] = Field(default_factory=list)
    """Columns to leave out."""
    encoding: str | None = None
    """Of the tables, if not UTF-8."""
    on_conflict: OnConflict = "error"
    """For a record of an archive whose id is already stored: `error`, `skip` or `update`."""
    force: bool = False
    """Skips an archive's edges that have a missing end or break the endpoint contract."""
    keep_unknown_kinds: bool = False
    """Stores an archive's unknown kinds as they are spelt."""
    dry_run: bool = False
    """Gives the same report, and writes nothing."""


def _read_tables(tx: Transaction, paths: list[Path], params: ImportParams) -> list[FileRows]:
    options = ReadOptions(params.id_column, tuple(params.name_columns), tuple(params.ignore_columns), params.encoding)
    files = []
    for done, path in enumerate(paths):
        tx.progress(f"Reading {path.name}", done / len(paths))
        files.append(read_delimited(path, options))
    for name in options.named_columns:
        if not any(name in file.matched_options for file in files):
            columns = ", ".join(dict.fromkeys(column for file in files for column in file.columns))
            raise InvalidInput(f"no file has a column {name!r}; the columns are: {columns}", field="columns")
    return files


def _import_tables(tx: Transaction, ontology: Ontology, files: list[FileRows], kind: str, report: Report) -> None:
    nodes = Nodes(tx, ontology, kind, report)
    for file in files:
        tx.progress("Matching entities", 0.0)
        for problem in file.problems:
            report.skip(problem)
        if file.nodes:
            nodes.add_file(file)
    edges, only_edges = Edges(tx, ontology, nodes, report), not report.entities.total()
    for file in files:
        if file.edges:
            tx.progress("Matching edges", 0.0)
            nodes.add_ends(file, make_missing=only_edges)
            edges.add_file(file)
    edges.write()
    nodes.record_provenance()


def _import(tx: Transaction, ontology: Ontology, paths: list[Path], params: ImportParams) -> Json:
    report, rules = Report(), ArchiveRules(params.on_conflict, params.force, params.keep_unknown_kinds)
    tables = [path for path in paths if path.suffix.lower() in TABLE_SUFFIXES]
    with tx.savepoint(keep=not params.dry_run):
        # Archives go first, so that a table of edges can name their entities by UUID.
        for path in paths:
            if path not in tables:
                ArchiveImport(tx, ontology, path, rules).run(report)
        if tables:
            _import_tables(tx, ontology, _read_tables(tx, tables, params), params.kind, report)
    tx.name = "Import " + (" and ".join(path.name for path in paths) if len(paths) < 3 else counted(len(paths), "file"))
    return report.to_json()


@verb("desktop.import", "Commissive")
async def import_files(call: Call, params: ImportParams) -> Json:
    """Imports files as one undoable step, and accounts for every row."""
    paths = list(dict.fromkeys(map(Path, params.paths)))
    for path in paths:
        # Unlike Path.is_file, this does not raise for a name that is too long or a folder that is closed to us.
        if not os.path.isfile(path):  # noqa: ASYNC240, PTH113
            raise InvalidInput(f"there is no file {path} that can be read", field="paths")
        if path.suffix.lower() not in (*ARCHIVE_SUFFIXES, *TABLE_SUFFIXES) or store_file.is_open_store(path):
            known = ", ".join((*ARCHIVE_SUFFIXES, *TABLE_SUFFIXES))
            raise InvalidInput(f"cannot import {path.name}: the files that can be read end in {known}", field="paths")
    job = partial(_import, ontology=call.runtime.ontology, paths=paths, params=params)
    return await call.write(job, apart=sum(path.stat().st_size for path in paths) >= _APART_FROM_BYTES)


class ExportParams(Params):
    path: str
    """The file to write. It is not encrypted."""
    format: Literal["khive-kg"] | None = None
    """By default the one that the extension names: `.json` is `khive-kg`."""


def _export(reader: Reader, path: Path, namespace: str) -> Json:
    everywhere = Filter().live()
    entities = listing.in_order(reader, ENTITIES, Filter().live().equal("namespace", namespace))
    inside = {entity.seq for entity in entities}
    edges = [edge for edge in listing.in_order(reader, EDGES, everywhere) if edge.source_seq in inside]
    # An archive has no namespaces, so edges that differ only in theirs would be repeats.
    whole = {(e.source_seq, e.target_seq, e.relation): e for e in edges if e.target_seq in inside}.values()
    archived = [
        ArchivedEntity(
            *(entity.id, entity.kind, entity.name, entity.entity_type, entity.description, entity.properties),
            *(list(entity.tags), list(entity.keys), list(entity.aliases), entity.created_at, entity.updated_at),
        )
        for entity in entities
    ]
    links = [
        ArchivedEdge(e.id, e.source_id, e.target_id, e.relation, e.weight, e.metadata, e.created_at, e.updated_at)
        for e in whole
    ]
    write_archive(path, Archive(namespace, archived, links))
    left_out = {
        "edges": len(edges) - len(links),
        "notes": sum(listing.counts_by(reader, NOTES, "kind", everywhere).values()),
        "entities": sum(listing.counts_by(reader, ENTITIES, "kind", everywhere).values()) - len(entities),
    }
    return {"path": str(path), "entities": len(entities), "edges": len(links), "left_out": left_out, "encrypted": False}


@verb("desktop.export", "Directive")
async def export_file(call: Call, params: ExportParams) -> Json:
    """Writes the entities and edges of one namespace to an unencrypted archive, and counts what it leaves out."""
    path = Path(params.path)
    store_file.check_export_target(path)
    if params.format is None and path.suffix.lower() not in ARCHIVE_SUFFIXES:
        raise InvalidInput(f"cannot tell the format from the name {path.name}; end it in .json", field="path")
    return await call.read(lambda reader: _export(reader, path, call.token.namespace))


def export_summary(result: Json) -> str:
    left = result["left_out"]
    parts = [
        counted(left["notes"], "note") if left["notes"] else "",
        f"{counted(left['edges'], 'edge')} to records outside it" if left["edges"] else "",
        f"{counted(left['entities'], 'entity')} of other namespaces" if left["entities"] else "",
    ]
    written = f"Wrote {counted(result['entities'], 'entity')} and {counted(result['edges'], 'edge')}, unencrypted."
    return written + (f" Left out: {', '.join(filter(None, parts))}." if any(parts) else "")
