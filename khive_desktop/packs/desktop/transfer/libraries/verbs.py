"""The verbs of libraries. What reads a library is loaded inside the job, off the window's thread."""

import asyncio
import os
import shutil
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from khive_desktop.model.attachments import size_words
from khive_desktop.model.choices import FolderStatus, Holds
from khive_desktop.model.errors import Conflict, InvalidInput, NoRoom, NotFound
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.steps import Origin
from khive_desktop.model.values import Json, check_not_blank, new_id
from khive_desktop.packs.desktop.long_work import CHILD_FROM_ROWS
from khive_desktop.packs.desktop.pages.folders.folder import Folder, all_sources, save_folder
from khive_desktop.packs.desktop.transfer.libraries import words
from khive_desktop.packs.desktop.transfer.libraries.ledger import source_of
from khive_desktop.packs.desktop.transfer.libraries.places import library_at, size_of, stamp_of
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import DiskPath, Params
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction, unwatched

if TYPE_CHECKING:
    from khive_desktop.packs.desktop.transfer.libraries.files import Pdf

# Below these, starting a process takes longer than the work. Zotero's database has over a MiB when it is empty.
_CHILD_FROM_BYTES = {"zotero": 2 * 2**20, "bibliography": 100_000}


class AddParams(Params):
    path: DiskPath
    """A Zotero data folder, or a `.bib` file."""
    dry_run: bool = False
    """Gives the same report, with how much would be `copied`, and writes nothing."""


class LibraryParams(Params):
    id: str
    """The library's id."""


class MoveParams(LibraryParams):
    path: DiskPath
    """Where the library is now."""


class RemoveParams(LibraryParams):
    keep: bool = False
    """Only stops watching, and leaves its papers in the store."""


class _Asked(NamedTuple):
    """A step that the user asked for, and the library as it was stored when they did."""

    name: str
    before: Folder | None
    dry_run: bool = False


def all_libraries(reader: Reader) -> list[Folder]:
    return [each for each in all_sources(reader) if each.holds != "pages"]


def _find(reader: Reader, library_id: str) -> Folder:
    for library in all_libraries(reader):
        if library.id == library_id and library.status != "removed":
            return library
    raise NotFound(f"no library has the id {library_id!r}")


def _check_unchanged(tx: Transaction, library: Folder, asked: _Asked | None) -> None:
    stored = all_libraries(tx)
    if (before := asked.before if asked else library) and before not in stored:
        raise Conflict(f"{library.name} was changed meanwhile; try again", reason="folder_changed")
    for other in stored if library.status != "removed" else ():
        is_rival = other.id != library.id and other.status != "removed"
        if is_rival and (other.path, other.namespace) == (library.path, library.namespace):
            raise InvalidInput(f"{library.path} is in the store already", field="path")


def _step(
    tx: Transaction, ontology: Ontology, library: Folder, asked: _Asked | None, failures: Mapping[str, str] | None
) -> "tuple[Json | None, list[Pdf]]":
    """The report, and the PDFs that the store lacks. Until those have been tried, it changes and reports nothing."""
    from khive_desktop.packs.desktop.transfer.libraries.reading import LibraryReading

    _check_unchanged(tx, library, asked)
    tx.author = tx.author if asked else replace(tx.author, origin=Origin.FOLDER)
    is_preview = bool(asked and asked.dry_run)
    with tx.savepoint(keep=not is_preview), tx.acting_as(namespace=library.namespace):
        reading = LibraryReading(tx, ontology, library, is_asked=asked is not None)
        lacking = reading.read() if library.status != "removed" else []
        if lacking and failures is None and not is_preview:
            return None, lacking
        if asked:
            save_folder(tx, library)
        report = reading.take(failures or {})
    tx.name = asked.name if asked else f"{library.name}: {words.changes(report) or 'changed'}"
    return report, lacking


async def _copy(call: Call, library: Folder, pdfs: "list[Pdf]") -> dict[str, str]:
    from khive_desktop.packs.desktop.transfer.libraries.files import copy_pdfs, in_batches

    total, done = sum(pdf.size for pdf in pdfs), 0
    floor = call.runtime.settings.blob_floor_bytes
    if (store := call.runtime.store.path) and (free := shutil.disk_usage(store.parent).free) - total < floor:
        raise NoRoom(
            f"its PDFs have {size_words(total)}, which would leave less than {size_words(floor)} free on the store's "
            f"disk, which has {size_words(free)} left; make room first"
        )
    failures: dict[str, str] = {}
    progress = call.progress or unwatched
    for batch in in_batches(pdfs):
        progress("Copying PDFs", done / max(total, 1))
        failures |= await call.write(partial(copy_pdfs, library=library, pdfs=batch, floor_bytes=floor))
        done += sum(pdf.size for pdf in batch)
    return failures


async def _read(call: Call, library: Folder, asked: _Asked | None) -> Json:
    is_large = size_of(await asyncio.to_thread(stamp_of, library)) >= _CHILD_FROM_BYTES[library.holds]
    is_large |= await call.read(lambda reader: reader.size_of_source(source_of(library))) >= CHILD_FROM_ROWS
    step = partial(_step, ontology=call.runtime.ontology, library=library, asked=asked)
    report, pdfs = await call.write(partial(step, failures=None), in_child=is_large)
    if report is None:
        failures = await _copy(call, library, pdfs)
        pdfs = [pdf for pdf in pdfs if pdf.key not in failures]
        report, _ = await call.write(partial(step, failures=failures), in_child=is_large)
    assert report is not None
    return report | {"copied": {"pdfs": len(pdfs), "bytes": sum(pdf.size for pdf in pdfs)}}


def _real_library(path: str) -> tuple[str, Holds]:
    try:
        real = Path(check_not_blank(path, "path")).expanduser().resolve()
        os.fsencode(real).decode()
        if found := library_at(real):
            return str(found[0]), found[1]
    except (OSError, ValueError, RuntimeError):
        pass
    raise InvalidInput(f"{path} is neither a folder with a zotero.sqlite nor a .bib file", field="path")


async def _add(call: Call, params: AddParams, status: FolderStatus) -> Json:
    path, holds = await asyncio.to_thread(_real_library, params.path)
    place = (path, call.token.namespace)
    same = [each for each in await call.read(all_libraries) if (each.path, each.namespace) == place]
    before = min(same, key=lambda each: each.status == "removed", default=None)
    library = before or Folder(new_id(), *place, status, [], [], holds)
    library = library if library.status == "watched" else library._replace(status=status)
    name = f"{'Watch' if status == 'watched' else 'Import'} {library.name}"
    return await _read(call, library, _Asked(name, before, params.dry_run))


@verb("desktop.watch_library", "Commissive")
async def watch_library(call: Call, params: AddParams) -> Json:
    """Reads a Zotero data folder or a `.bib` file, which the window and the `watch` command then follow."""
    return await _add(call, params, "watched")


@verb("desktop.import_library", "Commissive")
async def import_library(call: Call, params: AddParams) -> Json:
    """Reads such a library once, as one undoable step. Reading it again changes only what has changed in it."""
    return await _add(call, params, "imported")


@verb("desktop.compare_library", "Commissive")
async def compare_library(call: Call, params: LibraryParams) -> Json:
    """Takes in what has changed in a library. Of a missing one it only says why it is `unavailable`."""
    library = await call.read(partial(_find, library_id=params.id))
    if (await asyncio.to_thread(stamp_of, library))[0] is None:
        what = "no zotero.sqlite in" if library.holds == "zotero" else "no file"
        return {"folder": library.to_json(), "unavailable": f"there is {what} {library.path}", "problems": []}
    return await _read(call, library, None)


@verb("desktop.move_library", "Declaration")
async def move_library(call: Call, params: MoveParams) -> Json:
    """Points a library at the place to which it has moved."""
    before = await call.read(partial(_find, library_id=params.id))
    path, holds = await asyncio.to_thread(_real_library, params.path)
    if holds != before.holds:
        raise InvalidInput(f"{path} is another kind of library than {before.name}", field="path")
    return await _read(call, before._replace(path=path), _Asked(f"Locate {before.name}", before))


@verb("desktop.remove_library", "Declaration")
async def remove_library(call: Call, params: RemoveParams) -> Json:
    """Stops following a library and deletes its papers, but not those the user has added to. No file is touched."""
    before = await call.read(partial(_find, library_id=params.id))
    if not params.keep:
        return await _read(call, before._replace(status="removed"), _Asked(f"Remove {before.name}", before))

    def stop_watching(tx: Transaction) -> Json:
        library = _find(tx, params.id)._replace(status="imported")
        save_folder(tx, library)
        tx.name = f"Stop watching {library.name}"
        return {"folder": library.to_json()}

    return await call.write(stop_watching)


@verb("desktop.libraries", "Assertive")
async def list_libraries(call: Call, params: Params) -> Json:
    """Lists the libraries that are watched, or were imported."""
    return {"libraries": [each.to_json() for each in await call.read(all_libraries) if each.status != "removed"]}


HANDLERS = (watch_library, import_library, compare_library, move_library, remove_library, list_libraries)
