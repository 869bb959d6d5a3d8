"""The verbs by which the window writes into a folder. None is public, so no agent or request can name one."""

import base64
import mimetypes
from functools import partial

from pydantic import Field

from khive_desktop.model.attachments import check_size, free_role, quoted_role
from khive_desktop.model.errors import Conflict
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Provenance, quoted
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pages.files import permission, saving
from khive_desktop.packs.desktop.pages.files.images import place_image
from khive_desktop.packs.desktop.pages.files.replacing import CHANGED_ELSEWHERE, changed_elsewhere
from khive_desktop.packs.desktop.pages.folders.folder import find_folder, folder_of
from khive_desktop.packs.desktop.pages.folders.rows import is_present_page
from khive_desktop.packs.desktop.pages.folders.verbs import CompareParams, FolderParams, compare_folder
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store import attachments, editable_folders, folders
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction

# Below this, starting a process takes longer than the work.
_CHILD_FROM_CHARACTERS = 500_000


class AllowParams(FolderParams):
    allow: bool
    """False withdraws the permission."""


class SaveParams(FolderParams):
    entity_id: str
    """Whose page it is."""
    note_id: str
    """Which page. Its file may have been renamed since the editing began."""
    text: str
    """The whole page, as an editor holds it."""
    digest: str
    """That of the file from which the editing began."""
    spell: str = Field(default="", max_length=64)
    """Saves with the same random mark are one step."""


class NewParams(FolderParams):
    name: str
    """The file's name, which gets `.md` if it lacks it."""
    within: str = ""
    """A subfolder."""
    text: str = ""
    """What it starts with."""


class PasteParams(Params):
    entity_id: str
    """Whose page it is pasted into."""
    note_id: str
    """Which page."""
    name: str = Field(pattern=r"^\w[\w ()-]{0,100}\.(png|jpg|gif|webp|bmp|svg|tiff)$")
    """It gets a number if it is taken."""
    content: str
    """The image, in base64."""


def _row(reader: Reader, entity_id: str, note_id: str) -> Provenance:
    stored = reader.with_id(ENTITIES, entity_id)
    entity = reader.live_survivor(stored) if stored else None
    for row in folders.pages_of(reader, entity) if entity else ():
        if is_present_page(row) and row.fields["note"] == note_id:
            return row
    raise changed_elsewhere("the page")


def _described(row: Provenance) -> Json:
    return {"entity_id": row.entity_id, "note_id": row.fields["note"], "digest": row.fields["digest"]}


@verb("desktop.allow_editing", "Declaration", public=False)
async def allow_editing(call: Call, params: AllowParams) -> Json:
    """Allows the files of a watched folder to be edited in the window, or no longer."""
    change = permission.allow if params.allow else editable_folders.withdraw
    await call.write(lambda tx: change(tx, params.id))
    return {"id": params.id, "editable": params.allow}


def _save(tx: Transaction, ontology: Ontology, params: SaveParams) -> Json:
    folder = find_folder(tx, params.id)
    row = _row(tx, params.entity_id, params.note_id)
    if row.source != folder.source:
        raise changed_elsewhere("the page")
    return _described(saving.save_file(tx, ontology, folder, row, params.text, params.digest, params.spell))


@verb("desktop.save_file", "Commissive", public=False)
async def save_file(call: Call, params: SaveParams) -> Json:
    """Saves a page to its file. If that was changed elsewhere, it refuses, and the store holds the other version."""
    job = partial(_save, ontology=call.runtime.ontology, params=params)
    save = partial(call.write, job, in_child=len(params.text) >= _CHILD_FROM_CHARACTERS)
    try:
        return await save()
    except Conflict as error:
        if error.details["reason"] != CHANGED_ELSEWHERE:
            raise
    # The file may only have been renamed, and the watcher not yet have heard.
    await compare_folder.run(call, CompareParams(id=params.id))
    return await save()


@verb("desktop.new_file", "Commissive", public=False)
async def new_file(call: Call, params: NewParams) -> Json:
    """Makes a page in a folder. It replaces nothing."""

    def make(tx: Transaction) -> Json:
        folder = find_folder(tx, params.id)
        return _described(saving.new_file(tx, call.runtime.ontology, folder, params.within, params.name, params.text))

    return await call.write(make)


@verb("desktop.paste_image", "Commissive", public=False)
async def paste_image(call: Call, params: PasteParams) -> Json:
    """Keeps an image where its page is: in the folder, or attached in the store. Returns the Markdown that shows it."""

    def keep(tx: Transaction) -> Json:
        data = base64.b64decode(params.content)
        check_size(len(data), "the image", "content")
        row = _row(tx, params.entity_id, params.note_id)
        if folder := folder_of(tx, row):
            return {"markdown": place_image(tx, folder, row.key, params.name, data)}
        entity = tx.live_survivor(tx.find(params.entity_id, [ENTITIES]))
        assert entity is not None
        role = free_role(params.name, attachments.by_role(tx, entity.seq))
        content_ref = call.runtime.attachments().put_in(tx, data)
        attachments.attach(tx, entity, role, content_ref, mimetypes.guess_type(role)[0])
        tx.name = f"Paste {quoted_role(role)} into {quoted(entity)}"
        return {"markdown": f"![[{role}]]"}

    return await call.write(keep)


HANDLERS = (allow_editing, save_file, new_file, paste_image)
