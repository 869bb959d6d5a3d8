"""The verbs of folders. Each lists the folder on a thread, and then makes one step of what it found."""

import asyncio
import os
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field

from khive_desktop.model.errors import Conflict, InvalidInput
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.steps import Origin
from khive_desktop.model.values import Json, check_not_blank, new_id
from khive_desktop.packs.desktop.adoption import Adoption
from khive_desktop.packs.desktop.pages.folders import conflicts, disk
from khive_desktop.packs.desktop.pages.folders.disk import Listing
from khive_desktop.packs.desktop.pages.folders.folder import Folder, KindRule, all_folders, find_folder, save_folder
from khive_desktop.packs.desktop.pages.folders.following import resolve_placeholders
from khive_desktop.packs.desktop.pages.folders.linking import has_outdated_links
from khive_desktop.packs.desktop.pages.folders.reading import FolderReading, Known, report
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import DiskPath, Params
from khive_desktop.store.transaction import Transaction

# Below these, starting a process takes longer than the work.
_CHILD_FROM_FILES = 150
_CHILD_FROM_BYTES = 500_000
_SETTLING_SECONDS = 0.25


class RulesParams(Params):
    ignore: list[str] | None = None
    """Patterns of files and folders to leave out, as in .gitignore. By default, those that it had."""
    kinds: list[KindRule] | None = None
    """Each is `by` (folder, tag or property), `value` and `kind`. The first that matches decides a file's kind.
    A new own kind is written as `document/recipe`."""


class AddParams(RulesParams):
    path: DiskPath
    """The folder."""
    dry_run: bool = False
    """Gives the same report, and writes nothing."""


class FolderParams(Params):
    id: str
    """The folder's id."""


class ChangeParams(FolderParams, RulesParams):
    path: DiskPath | None = None
    """Where the folder is now."""


class RemoveParams(FolderParams):
    keep: bool = False
    """Only stops watching, and leaves the pages in the store."""


class CompareParams(FolderParams):
    files: list[str] = Field(default_factory=list)
    """The only files that are thought to have changed, by their paths in the folder."""


class _Asked(NamedTuple):
    """A step that the user asked for: it saves the folder's rules, and applies them to all its files."""

    name: str
    #: The folder as it was stored before it was listed.
    before: Folder | None
    dry_run: bool = False


def _step(tx: Transaction, ontology: Ontology, folder: Folder, listing: Listing, asked: _Asked | None) -> Json:
    stored = all_folders(tx)
    if asked:
        if asked.before and asked.before not in stored:
            raise Conflict(f"the folder {folder.name} was changed meanwhile; try again", reason="folder_changed")
        _check_place(stored, folder)
        words = Adoption(tx, ontology)
        for rule in folder.kinds:
            if not (asked.before and rule in asked.before.kinds):
                words.chosen_kind(rule.kind)
    else:
        tx.author = replace(tx.author, origin=Origin.FOLDER)
        if folder not in stored:
            # The user has changed the folder since it was listed.
            listing = Listing(is_whole=False)
    with tx.savepoint(keep=not (asked and asked.dry_run)), tx.acting_as(namespace=folder.namespace):
        if asked:
            save_folder(tx, folder)
        result = FolderReading(tx, ontology, folder, listing, everything=asked is not None).run()
    tx.name = asked.name if asked else tx.name
    return {"folder": folder.to_json(), "unavailable": None} | result


def _resolve_old_links(tx: Transaction, ontology: Ontology) -> None:
    """Before an earlier version's files are read again, so that it is a step of its own, and one for all folders."""
    tx.author = replace(tx.author, origin=Origin.FOLDER)
    resolve_placeholders(tx, ontology)


async def _write(call: Call, folder: Folder, known: Known, listing: Listing, asked: _Asked | None = None) -> Json:
    paths = list(listing.files) if asked else known.to_read(listing)
    is_big = len(paths) + len(known.missing(listing)) >= _CHILD_FROM_FILES
    is_big |= sum(disk.size_of(listing.files[path]) for path in paths) >= _CHILD_FROM_BYTES
    job = partial(_step, ontology=call.runtime.ontology, folder=folder, listing=listing, asked=asked)
    return await call.write(job, in_child=is_big)


def _check_place(stored: list[Folder], folder: Folder) -> None:
    path = Path(folder.path)
    for other in stored if folder.status != "removed" else ():
        is_rival = other.id != folder.id and other.namespace == folder.namespace and other.status != "removed"
        if is_rival and (path.is_relative_to(other.path) or Path(other.path).is_relative_to(path)):
            reason = f"{path} overlaps {other.path}, whose files are already in the store; remove that folder first"
            raise InvalidInput(reason, field="path")


def _real_folder(path: str) -> str:
    try:
        real = Path(check_not_blank(path, "path")).expanduser().resolve()
        os.fsencode(real).decode()
        if real.is_dir():
            return str(real)
    except (OSError, ValueError, RuntimeError):
        pass
    raise InvalidInput(f"there is no folder {path} that can be read", field="path")


def _with_rules(folder: Folder, params: RulesParams) -> Folder:
    for rule in params.kinds or ():
        check_not_blank(rule.value, "kinds")
    return folder._replace(**{name: v for name in ("ignore", "kinds") if (v := getattr(params, name)) is not None})


async def _look(call: Call, folder: Folder) -> tuple[Known, Listing]:
    """For a step that the user asked for, which an unavailable folder refuses."""
    known = await call.read(partial(Known.read, folder=folder))
    listing = await asyncio.to_thread(disk.list_folder, folder.path, folder.ignore)
    if reason := known.why_unavailable(listing):
        raise InvalidInput(reason, field="path")
    return known, listing


async def _add(call: Call, params: AddParams, status: Literal["watched", "imported"]) -> Json:
    path = await asyncio.to_thread(_real_folder, params.path)
    namespace = call.token.namespace
    same = [each for each in await call.read(all_folders) if (each.path, each.namespace) == (path, namespace)]
    before = min(same, key=lambda each: each.status == "removed", default=None)
    folder = before or Folder(new_id(), path, namespace, status, [], [])
    folder = _with_rules(folder if folder.status == "watched" else folder._replace(status=status), params)
    name = f"{'Watch' if status == 'watched' else 'Import'} the folder {folder.name}"
    return await _write(call, folder, *await _look(call, folder), _Asked(name, before, params.dry_run))


@verb("desktop.add_folder", "Commissive")
async def add_folder(call: Call, params: AddParams) -> Json:
    """Reads a Markdown folder, which the window and the `watch` command then follow."""
    return await _add(call, params, "watched")


@verb("desktop.import_folder", "Commissive")
async def import_folder(call: Call, params: AddParams) -> Json:
    """Reads a Markdown folder once, as one undoable step. Reading it again changes only what has changed in it."""
    return await _add(call, params, "imported")


@verb("desktop.change_folder", "Declaration")
async def change_folder(call: Call, params: ChangeParams) -> Json:
    """Points a folder at the place to which it has moved, or changes what is ignored and which kinds files get."""
    before = await call.read(partial(find_folder, folder_id=params.id))
    path = before.path if params.path is None else await asyncio.to_thread(_real_folder, params.path)
    folder = _with_rules(before._replace(path=path), params)
    known, listing = await _look(call, folder)
    if path != before.path and known.present and known.present.keys().isdisjoint(listing.files):
        raise InvalidInput(f"{path} holds none of the files of {before.name}", field="path")
    name = f"{'Locate' if path != before.path else 'Change the rules of'} the folder {folder.name}"
    return await _write(call, folder, known, listing, _Asked(name, before))


@verb("desktop.remove_folder", "Declaration")
async def remove_folder(call: Call, params: RemoveParams) -> Json:
    """Stops following a folder and deletes its pages, but not those the user has added to. No file is touched."""
    before = await call.read(partial(find_folder, folder_id=params.id))
    folder = before._replace(status="imported" if params.keep else "removed")
    name = f"{'Stop watching' if params.keep else 'Remove'} the folder {folder.name}"
    known = await call.read(partial(Known.read, folder=folder))
    return await _write(call, folder, known, Listing(is_whole=not params.keep), _Asked(name, before))


@verb("desktop.compare_folder", "Commissive")
async def compare_folder(call: Call, params: CompareParams) -> Json:
    """Compares a folder with the store and takes in what has changed. A missing or emptied one is `unavailable`."""
    folder = await call.read(partial(find_folder, folder_id=params.id))
    known, is_outdated = await call.read(lambda reader: (Known.read(reader, folder), has_outdated_links(reader)))
    are_known = params.files and all(path in known.present for path in params.files)
    files = [*params.files, *conflicts.possible_copies(params.files, known.present)] if are_known else []
    listing = await asyncio.to_thread(disk.list_files, folder.path, files) if files else None
    missing: list[str] = []
    while listing is None:
        listing = await asyncio.to_thread(disk.list_folder, folder.path, folder.ignore)
        # An editor may be half-way through a save, or the whole folder on its way out.
        earlier = missing
        missing = known.missing(listing)
        if missing and missing != earlier:
            listing = None
            await asyncio.sleep(_SETTLING_SECONDS)
    unavailable = known.why_unavailable(listing)
    if not unavailable and any(disk.is_outdated(file.stamp) for file in known.seen.values() if file.digest):
        is_big = len(known.present) >= _CHILD_FROM_FILES
        await call.write(partial(_resolve_old_links, ontology=call.runtime.ontology), in_child=is_big)
    if not unavailable and (is_outdated or missing or known.to_read(listing)):
        return await _write(call, folder, known, listing)
    result = report(known, Listing(is_whole=False) if unavailable else listing, Counter(), Counter())
    return {"folder": folder.to_json(), "unavailable": unavailable} | result


@verb("desktop.folders", "Assertive")
async def list_folders(call: Call, params: Params) -> Json:
    """Lists the folders that are watched, or were imported."""
    return {"folders": [each.to_json() for each in await call.read(all_folders) if each.status != "removed"]}


HANDLERS = (add_folder, import_folder, change_folder, remove_folder, compare_folder, list_folders)
