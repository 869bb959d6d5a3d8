"""The verbs that import and export. The formats' libraries are loaded inside the job, off the window's thread."""

import asyncio
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from khive_desktop.formats import registry, suffixes
from khive_desktop.formats.folder_files import files_in
from khive_desktop.formats.registry import FormatName
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.long_work import long_read
from khive_desktop.packs.desktop.transfer.exporting.additions import Additions
from khive_desktop.packs.desktop.transfer.exporting.selection import Chosen
from khive_desktop.packs.desktop.transfer.exporting.targets import checked_targets
from khive_desktop.packs.desktop.transfer.importing.params import ImportParams
from khive_desktop.packs.desktop.transfer.libraries.places import is_zotero
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import DiskPath, Params
from khive_desktop.store import transfer
from khive_desktop.store.reader import GRAPH_TABLES
from khive_desktop.store.transaction import Transaction

# Below these, starting a process takes longer than the work.
_CHILD_FROM_BYTES = 100_000
_CHILD_FROM_ROWS = 2000


def is_markdown_folder(paths: Sequence[Path]) -> bool:
    """Whether these are for `desktop.import_folder`: one folder, with Markdown or with nothing else to import."""
    return len(paths) == 1 and os.path.isdir(paths[0]) and not files_in(paths[0])  # noqa: PTH112


def _files(names: list[str]) -> list[Path]:
    if any(is_zotero([Path(name)]) for name in names):
        raise InvalidInput("a Zotero data folder is imported by itself, as desktop.import_library does", field="paths")
    # Unlike those of Path, these tests do not raise for a name that is too long or a folder that is closed to us.
    paths = list(dict.fromkeys(file for path in map(Path, names) for file in files_in(path) or [path]))
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112
            reason = f"the folder {path} has Markdown or nothing to import; import a Markdown folder by itself"
            raise InvalidInput(reason, field="paths")
        if not os.path.isfile(path):  # noqa: PTH113
            raise InvalidInput(f"there is no file {path} that can be read", field="paths")
        if suffixes.format_suffix(path) == ".md":
            raise InvalidInput(f"cannot import {path.name} alone; import or watch the folder it is in", field="paths")
        registry.reader_of(path)
    return paths


def _import(
    tx: Transaction, ontology: Ontology, paths: list[Path], params: ImportParams, *, is_preview: bool, floor: int
) -> Json:
    from khive_desktop.packs.desktop.transfer.importing.job import preview, run_import

    return (preview if is_preview else run_import)(tx, ontology, paths, params, floor)


def _export(tx: Transaction, path: Path, name: str, chosen: Chosen | None, additions: Additions) -> Json:
    from khive_desktop.packs.desktop.transfer.exporting.job import export

    return export(tx, path, name, chosen, additions)


async def _run(call: Call, params: ImportParams, *, is_preview: bool) -> Json:
    paths = await asyncio.to_thread(_files, params.paths)
    # There is no telling how much a packed file holds.
    is_packed = any(path.suffix.lower() == ".gz" or registry.reader_of(path).encoding is None for path in paths)
    is_large = is_packed or sum(path.stat().st_size for path in paths) >= _CHILD_FROM_BYTES
    ontology = call.runtime.ontology
    floor = call.runtime.settings.blob_floor_bytes
    job = partial(_import, ontology=ontology, paths=paths, params=params, is_preview=is_preview, floor=floor)
    return await call.write(job, in_child=is_large)


@verb("desktop.import", "Commissive")
async def import_files(call: Call, params: ImportParams) -> Json:
    """Imports files as one undoable step, and accounts for every row."""
    return await _run(call, params, is_preview=False)


@verb("desktop.preview_import", "Directive")
async def preview_import(call: Call, params: ImportParams) -> Json:
    """Gives an import's report or refusal, with each sheet's columns and first rows, and its kinds and relations."""
    return await _run(call, params, is_preview=True)


class ExportParams(Params):
    path: DiskPath
    """The file or folder to write. It is not encrypted."""
    format: FormatName | None = None
    """By default, as the extension says."""
    ids: Annotated[list[str], Field(min_length=1)] | None = None
    """Only these records, with the edges between them and, where the format has them, their notes or authors."""
    only_listed_edges: bool = False
    """With `ids`: leaves out the edges between entities that are not among them."""
    columns: dict[str, list[Any]] | None = None
    """For graphml, gexf, csv and xlsx: lists of `id`, and of measures, `x`, `y`, `size` or `colour` for those ids."""
    ties: dict[str, list[Any]] | None = None
    """Likewise: lists of `source`, `target` and `weight`, written as undirected edges in place of the stored ones."""


@verb("desktop.export", "Directive")
async def export_file(call: Call, params: ExportParams) -> Json:
    """Writes one namespace, some records, or for `complete` the store, unencrypted, and counts what it leaves out."""
    path = Path(params.path)
    name = params.format or registry.written_format(path)
    files = [str(target) for target in checked_targets(path, registry.writer_named(name))]
    additions = Additions(params.columns, params.ties)
    additions.check_format(name)
    rows = await call.read(lambda reader: sum(transfer.count(reader, table) for table in GRAPH_TABLES))
    chosen = Chosen(params.ids, params.only_listed_edges) if params.ids else None
    job = partial(_export, path=path, name=name, chosen=chosen, additions=additions)
    written = await long_read(call, job, in_child=rows >= _CHILD_FROM_ROWS)
    return {"path": str(path), "format": name, "files": files, "encrypted": False} | written


HANDLERS = (import_files, preview_import, export_file)
