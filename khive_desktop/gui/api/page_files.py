"""What the window writes outside the store for a page: its file, a pasted image, an export."""

import posixpath
from base64 import b64encode
from collections.abc import Awaitable
from pathlib import Path
from typing import NamedTuple

from khive_desktop.formats.file_names import file_name
from khive_desktop.gui.api.core import Core
from khive_desktop.gui.api.records import ids_of
from khive_desktop.model.errors import Conflict, KhiveError
from khive_desktop.packs.desktop.pages.files.images import IMAGE_SUFFIXES, FolderImages, bytes_of_image
from khive_desktop.packs.desktop.pages.files.permission import editable
from khive_desktop.packs.desktop.pages.files.replacing import CHANGED_ELSEWHERE, NAME_TAKEN
from khive_desktop.packs.desktop.pages.reading import StoredPage
from khive_desktop.store import folders
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES

__all__ = ["IMAGE_SUFFIXES", "FolderImages", "bytes_of_image"]


class Shelf(NamedTuple):
    """A place for a new file: a folder that may be edited, or one `within` it."""

    folder_id: str
    within: str
    title: str = ""


class Exported(NamedTuple):
    references: int
    missing: list[str]


def shelf_of(page: StoredPage) -> Shelf:
    return Shelf(page.folder_id, posixpath.dirname(page.path or ""))


def is_changed_elsewhere(error: KhiveError) -> bool:
    return error.details.get("reason") == CHANGED_ELSEWHERE


def _shelves(reader: Reader) -> list[Shelf]:
    allowed = {folder.source: folder for folder in editable(reader)}
    found = {(source, "") for source in allowed}
    for source, path, *_ in folders.present_pages(reader) if allowed else ():
        while source in allowed and (path := posixpath.dirname(path)):
            found.add((source, path))
    shelves = (Shelf(allowed[source].id, path, f"{allowed[source].name}/{path}") for source, path in found)
    return sorted(shelves, key=lambda shelf: shelf.title.casefold())


async def shelves(core: Core) -> list[Shelf]:
    return await core.read(_shelves)


def allow_editing(core: Core, folder_id: str, *, allow: bool) -> Awaitable[object]:
    return core.do("desktop.allow_editing", id=folder_id, allow=allow)


async def _owner_id(core: Core, page: StoredPage) -> str:
    return next(iter(await ids_of(core, [page.owner])), "")


async def save(core: Core, page: StoredPage, text: str, spell: str) -> str:
    """`page` is the one from which the editing began. Returns the digest of the file as it is now."""
    which = {"id": page.folder_id, "entity_id": await _owner_id(core, page), "note_id": page.note_id}
    saved = await core.do("desktop.save_file", text=text, digest=page.digest, spell=spell, **which)
    return str(saved["digest"])


async def make(core: Core, shelf: Shelf | None, name: str, text: str = "") -> tuple[int, str]:
    """With no `shelf`, in the store. Returns the seq of the new page's entity, and the id of its note."""
    if shelf:
        made = await core.do("desktop.new_file", id=shelf.folder_id, within=shelf.within, name=name, text=text)
    else:
        made = await core.do("desktop.save_page", name=name, text=text)
    entity_id = made["entity_id"] if shelf else made["entity"]["id"]
    entity = await core.read(lambda reader: reader.find(entity_id, [ENTITIES]))
    return entity.seq, made["note_id"]


async def make_apart(core: Core, shelf: Shelf | None, name: str, text: str, *, is_a_copy: bool) -> tuple[int, str]:
    """As `make`, under the first name like that one which is free and which a file may have."""
    name = file_name(name) if shelf else name
    number = int(is_a_copy)
    while True:
        ending = f" (my version {number})".replace(" 1)", ")") if number else ""
        try:
            return await make(core, shelf, name + ending, text)
        except Conflict as error:
            if error.details.get("reason") != NAME_TAKEN:
                raise
        number += 1


async def paste_image(core: Core, page: StoredPage, name: str, content: bytes) -> str:
    """Returns the Markdown that shows it."""
    which = {"entity_id": await _owner_id(core, page), "note_id": page.note_id}
    pasted = await core.do("desktop.paste_image", name=name, content=b64encode(content).decode(), **which)
    return str(pasted["markdown"])


async def export(core: Core, page: StoredPage, path: Path) -> Exported:
    written = await core.do("desktop.export_page", id=await _owner_id(core, page), note_id=page.note_id, path=str(path))
    return Exported(written["references"], written["missing"])
