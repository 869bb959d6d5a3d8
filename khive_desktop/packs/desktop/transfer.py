"""The verbs that import and export. The formats' libraries are loaded only when one of them runs."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from khive_desktop.formats import suffixes
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.exporting.formats import FormatName, format_of
from khive_desktop.packs.desktop.importing.params import ImportParams
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store import file as store_file
from khive_desktop.store import transfer
from khive_desktop.store.reader import GRAPH_TABLES

# Below these, starting a process takes longer than the work.
_APART_FROM_BYTES = 100_000
_APART_FROM_ROWS = 2000


def is_markdown_folder(paths: Sequence[Path]) -> bool:
    """Whether these are for `desktop.import_folder`: one folder, which holds no NDJSON archive."""
    return len(paths) == 1 and os.path.isdir(paths[0]) and not suffixes.ndjson_files(paths[0])  # noqa: PTH112


def _files(names: list[str]) -> list[Path]:
    # Unlike those of Path, these tests do not raise for a name that is too long or a folder that is closed to us.
    paths = list(dict.fromkeys(file for path in map(Path, names) for file in suffixes.ndjson_files(path) or [path]))
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112
            raise InvalidInput(f"{path} is a folder; import a Markdown folder by itself", field="paths")
        if not os.path.isfile(path):  # noqa: PTH113
            raise InvalidInput(f"there is no file {path} that can be read", field="paths")
        if suffixes.format_suffix(path) == ".md":
            raise InvalidInput(f"cannot import {path.name} alone; import or watch the folder it is in", field="paths")
        if suffixes.format_suffix(path) not in suffixes.ALL or store_file.is_open_store(path):
            known = ", ".join(suffixes.ALL)
            raise InvalidInput(f"cannot import {path.name}: the files that can be read end in {known}", field="paths")
    return paths


async def _run(call: Call, job: Callable[..., Json], params: ImportParams) -> Json:
    paths = _files(params.paths)
    # There is no telling how much a packed file holds.
    is_packed = any(path.suffix.lower() in suffixes.PACKED for path in paths)
    is_large = is_packed or sum(path.stat().st_size for path in paths) >= _APART_FROM_BYTES
    return await call.write(partial(job, ontology=call.runtime.ontology, paths=paths, params=params), apart=is_large)


@verb("desktop.import", "Commissive")
async def import_files(call: Call, params: ImportParams) -> Json:
    """Imports files as one undoable step, and accounts for every row."""
    from khive_desktop.packs.desktop.importing.job import run_import

    return await _run(call, run_import, params)


@verb("desktop.preview_import", "Directive")
async def preview_import(call: Call, params: ImportParams) -> Json:
    """Gives an import's report or refusal, with each sheet's columns and first rows, and its kinds and relations."""
    from khive_desktop.packs.desktop.importing.job import preview

    return await _run(call, preview, params)


class ExportParams(Params):
    path: str
    """The file or folder to write. It is not encrypted."""
    format: FormatName | None = None
    """complete, markdown, graphml, gexf, csv, khive-kg or ndjson. By default the one that the extension names."""


@verb("desktop.export", "Directive")
async def export_file(call: Call, params: ExportParams) -> Json:
    """Writes one namespace, or for `complete` the whole store, unencrypted, and counts what it leaves out."""
    from khive_desktop.packs.desktop.exporting.job import checked_targets, export

    path = Path(params.path)
    name = params.format or format_of(path)
    files = [str(target) for target in checked_targets(path, name)]
    rows = await call.read(lambda reader: sum(transfer.count(reader, table) for table in GRAPH_TABLES))
    written = await call.write(partial(export, path=path, name=name), apart=rows >= _APART_FROM_ROWS)
    return {"path": str(path), "format": name, "files": files, "encrypted": False} | written


HANDLERS = (import_files, preview_import, export_file)
