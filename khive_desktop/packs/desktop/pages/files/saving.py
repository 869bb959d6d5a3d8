"""Saves a page to its file, or makes a new one, and reads it back within the same step.

The file is written before the step commits. If the step then fails, or the program is killed, the file has the typing
and the store the text before it, and the folder's next comparison takes the file in.
"""

import os
import posixpath
from pathlib import Path
from unicodedata import normalize

from khive_desktop.formats.edited_text import encoded_like, with_edits
from khive_desktop.formats.file_names import DEVICE, NOT_IN_A_NAME
from khive_desktop.formats.markdown import SUFFIXES
from khive_desktop.model.errors import InvalidInput, StorageError
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Provenance
from khive_desktop.model.values import new_id
from khive_desktop.packs.desktop.pages.files import replacing
from khive_desktop.packs.desktop.pages.files.permission import check_editable
from khive_desktop.packs.desktop.pages.folders import disk
from khive_desktop.packs.desktop.pages.folders.folder import Folder
from khive_desktop.packs.desktop.pages.folders.reading import FolderReading
from khive_desktop.packs.desktop.pages.folders.rows import is_present_page
from khive_desktop.store import folders, spells
from khive_desktop.store.transaction import Transaction

#: The spell of each step that wrote a file starts so. Undo writes a file for no other.
WROTE_A_FILE = "file "

_MOST_NAME_BYTES = 240


def bytes_of(folder: Folder, path: str, digest: str) -> tuple[Path, bytes]:
    """The file and what it holds, if that is still what the digest was taken of."""
    file = replacing.inside(folder.path, path)
    try:
        data = file.read_bytes() if file.is_file() and file.stat().st_size <= disk.MAX_PAGE_BYTES else None
    except OSError as error:
        raise StorageError(f"cannot read {path}: {str(error.strerror).lower()}") from error
    if data is None and not Path(folder.path).is_dir():
        raise StorageError(f"the folder {folder.name} is not there")
    if data is None or disk.digest_of(data) != digest:
        raise replacing.changed_elsewhere(path)
    return file, data


def _checked_bytes(like: bytes, text: str) -> bytes:
    """Only what would be read back as a page."""
    if "\0" in text:
        raise InvalidInput("a page cannot hold the character NUL", field="text")
    if len(data := encoded_like(like, text)) > disk.MAX_PAGE_BYTES:
        raise InvalidInput(f"a page holds at most {disk.MAX_PAGE_BYTES >> 20} MiB of text", field="text")
    return data


def _begin(tx: Transaction, folder: Folder, path: str) -> None:
    check_editable(tx, folder)
    if tx.spell and tx.spell.startswith(WROTE_A_FILE):
        raise InvalidInput("one step writes at most one file")
    if not path.lower().endswith(SUFFIXES):
        raise InvalidInput(f"{path} is not Markdown, and cannot be edited here")


def _read_back(tx: Transaction, ontology: Ontology, folder: Folder, path: str, data: bytes, spell: str) -> Provenance:
    if listing := disk.list_files(folder.path, [path]):
        with tx.acting_as(namespace=folder.namespace):
            FolderReading(tx, ontology, folder, listing, everything=False).run()
    rows = list(filter(is_present_page, folders.rows_at(tx, folder.source, [path])))
    # Another program's save in between must not become part of this step, or undo would take it back.
    if not rows or rows[0].fields["digest"] != disk.digest_of(data):
        raise replacing.changed_elsewhere(path)
    tx.spell = WROTE_A_FILE + spells.mark(spell, tx.author.actor, rows[0].fields["note"])
    return rows[0]


def save_file(
    tx: Transaction, ontology: Ontology, folder: Folder, row: Provenance, text: str, digest: str, spell: str = ""
) -> Provenance:
    """`text` is as an editor holds it, and `digest` is that of the file from which the editing began."""
    _begin(tx, folder, row.key)
    # The store must hold the version that is replaced, since undo brings it back from there.
    if not is_present_page(row) or row.fields["digest"] != digest:
        raise replacing.changed_elsewhere(row.key)
    file, seen = bytes_of(folder, row.key, digest)
    data = _checked_bytes(seen, with_edits(disk.decoded(seen), text))
    if data == seen:
        return row
    replacing.replace(file, seen, data)
    saved = _read_back(tx, ontology, folder, row.key, data, spell or new_id())
    tx.name = f"Edit {row.key}"
    return saved


def _checked_name(name: str) -> str:
    name = normalize("NFC", " ".join(name.split()))
    if not name or name.startswith("."):
        raise InvalidInput("a file's name must not be blank, or start with a full stop", field="name")
    if found := NOT_IN_A_NAME.search(name):
        raise InvalidInput(f"a file's name cannot hold {found[0]!r}, or some programs could not use it", field="name")
    if found := DEVICE.match(name):
        raise InvalidInput(f"Windows keeps the name {found[0]} for a device; add a word to it", field="name")
    if len(name.encode()) > _MOST_NAME_BYTES:
        raise InvalidInput("that is too long for the name of a file", field="name")
    return name if name.lower().endswith(SUFFIXES) else f"{name}.md"


def _check_followed(folder: Folder, path: str) -> None:
    ignored = disk.ignoring(folder.ignore)
    above = (each.as_posix() for each in Path(path).parents[:-1])
    if ignored.match_file(normalize("NFC", path)) or any(disk.is_left_out(each, ignored) for each in above):
        raise InvalidInput(f"{path} is among what {folder.name} ignores, so it would not be a page", field="name")


def _check_free(file: Path) -> None:
    """On a Mac or on Windows, to which the folder may be synced, letter case does not tell two files apart."""
    try:
        names = {normalize("NFC", name).casefold() for name in os.listdir(file.parent)}  # noqa: PTH208
    except OSError as error:
        raise InvalidInput(f"cannot write in {file.parent}: {str(error.strerror).lower()}", field="within") from error
    if file.name.casefold() in names:
        raise replacing.name_taken(file)


def new_file(tx: Transaction, ontology: Ontology, folder: Folder, within: str, name: str, text: str) -> Provenance:
    """`within` is a subfolder that exists, or empty."""
    path = posixpath.normpath(posixpath.join(within, _checked_name(name)))
    _begin(tx, folder, path)
    file = replacing.inside(folder.path, path)
    _check_followed(folder, path)
    _check_free(file)
    data = _checked_bytes(b"", text)
    if folders.was_erased(tx, folder.source, path, disk.digest_of(data)):
        data += b"\n"
    replacing.create(file, data)
    made = _read_back(tx, ontology, folder, path, data, new_id())
    tx.name = f"Make {path}"
    return made
