"""Whether a folder may be written to. Every write asks here, inside its transaction."""

from khive_desktop.model.errors import Conflict, InvalidInput
from khive_desktop.model.steps import Origin
from khive_desktop.packs.desktop.pages.folders.folder import Folder, all_folders, find_folder
from khive_desktop.store import editable_folders
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction

NOT_EDITABLE = "not_editable"


def editable(reader: Reader) -> list[Folder]:
    places = editable_folders.allowed(reader)
    return [each for each in all_folders(reader) if each.status == "watched" and places.get(each.id) == each.path]


def check_editable(tx: Transaction, folder: Folder) -> None:
    if tx.author.origin != Origin.OWNER:
        raise Conflict(f"only the owner changes the files of {folder.name}", reason=NOT_EDITABLE)
    if folder not in editable(tx):
        raise Conflict(f"editing is not allowed in the folder {folder.name}", reason=NOT_EDITABLE)


def allow(tx: Transaction, folder_id: str) -> None:
    folder = find_folder(tx, folder_id)
    if folder.status != "watched":
        raise InvalidInput(f"{folder.name} is not watched; watch it first, so that changes made elsewhere are seen")
    editable_folders.allow_only(tx, editable_folders.allowed(tx) | {folder.id: folder.path})
