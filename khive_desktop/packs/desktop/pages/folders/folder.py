"""A folder that the store knows, and the rules by which it is read."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from khive_desktop.formats.markdown import Page
from khive_desktop.model.choices import FolderStatus, Holds, StoredFolder
from khive_desktop.model.errors import NotFound
from khive_desktop.model.records import Provenance
from khive_desktop.model.values import name_key
from khive_desktop.runtime.params import Params
from khive_desktop.store import editable_folders
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import FOLDERS
from khive_desktop.store.transaction import Transaction

DEFAULT_KIND = "document"


class KindRule(Params):
    by: Literal["folder", "tag", "property"]
    """What to look at."""
    value: str
    """A folder's path, a tag, or a property as `key=value`."""
    kind: str
    """The entity kind of the files that match."""

    def matches(self, path: str, page: Page) -> bool:
        wanted = name_key(self.value).strip("/# ")
        if self.by == "folder":
            return name_key(path).startswith(wanted + "/")
        if self.by == "tag":
            return any((name_key(tag) + "/").startswith(wanted + "/") for tag in page.tags)
        key, has_value, value = map(str.strip, wanted.partition("="))
        held = [item for name, items in page.properties.items() if name_key(name) == key for item in listed(items)]
        return any(not has_value or name_key(str(item)) == value for item in held)


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def kind_for(rules: list[KindRule], path: str, page: Page) -> str:
    return next((rule.kind for rule in rules if rule.matches(path, page)), DEFAULT_KIND)


class Folder(NamedTuple):
    """One that is `imported` was read and is not followed. A `removed` one is remembered in case it comes back."""

    id: str
    path: str
    namespace: str
    status: FolderStatus
    ignore: list[str]
    kinds: list[KindRule]
    holds: Holds = "pages"

    @property
    def source(self) -> str:
        return f"page {self.id}"

    @property
    def name(self) -> str:
        return Path(self.path).name or self.path

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"kinds": [rule.model_dump() for rule in self.kinds]}


def all_sources(reader: Reader) -> list[Folder]:
    """The libraries of references too."""
    return [
        Folder(row.id, row.path, row.namespace, row.status, row.ignore, [*map(KindRule.parse, row.kinds)], row.holds)
        for row in reader.select(FOLDERS, "ORDER BY seq")
    ]


def all_folders(reader: Reader) -> list[Folder]:
    """Those of Markdown."""
    return [each for each in all_sources(reader) if each.holds == "pages"]


def find_folder(reader: Reader, folder_id: str) -> Folder:
    for folder in all_folders(reader):
        if folder.id == folder_id and folder.status != "removed":
            return folder
    raise NotFound(f"no folder has the id {folder_id!r}")


def folder_of(reader: Reader, row: Provenance) -> Folder | None:
    """None for a page that was written in the store."""
    return next((each for each in all_folders(reader) if each.source == row.source), None)


def save_folder(tx: Transaction, folder: Folder) -> None:
    if folder.status != "watched" or editable_folders.allowed(tx).get(folder.id) != folder.path:
        editable_folders.withdraw(tx, folder.id)
    if stored := tx.with_id(FOLDERS, folder.id):
        tx.save(stored, StoredFolder(stored.seq, **folder.to_json()))
    else:
        tx.add(StoredFolder(tx.next_seq(FOLDERS), **folder.to_json()))
