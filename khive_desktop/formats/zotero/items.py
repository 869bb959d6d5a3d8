"""The items in the database of Zotero. Ids of types and fields differ between libraries, so names are used."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from khive_desktop.formats.zotero import snapshot
from khive_desktop.formats.zotero.places import CITATION_KEYS, DATABASE
from khive_desktop.model.errors import InvalidInput

# Zotero 4's schema is number 78 or lower, and the upgrade to Zotero 5 rebuilds it as number 80.
_FIRST_SCHEMA = 80
_RELATED = "dc:relation"
_REPLACES = "dc:replaces"
_ITEM_URI = re.compile(r"https?://zotero\.org/(?:groups/([0-9]+)|users/[\w/]+)/items/(\w+)")


class Creator(NamedTuple):
    """`is_main` for the role that stands for the author in this type of item, such as a film's director."""

    role: str
    is_main: bool
    family: str
    given: str
    is_one_field: bool


class File(NamedTuple):
    content_type: str
    #: "storage:NAME", "attachments:RELATIVE PATH", an absolute path, or nothing for a link to a web page.
    path: str


class Annotation(NamedTuple):
    type: int
    text: str
    comment: str
    colour: str
    page_label: str
    #: Sorts in reading order.
    order: str
    position: str


@dataclass(slots=True)
class Item:
    """`address` names it on every computer, and Zotero opens it. `parent`, `related` and `replaces` are addresses."""

    address: str
    type: str
    parent: str | None = None
    #: By their base names, so that a case's `caseName` is its `title`.
    fields: dict[str, str] = field(default_factory=dict)
    creators: list[Creator] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    #: Each as the names that lead to it. A group's library counts as one, which holds that group's collections.
    collections: list[tuple[str, ...]] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    #: The duplicates that were merged into it.
    replaces: list[str] = field(default_factory=list)
    #: HTML.
    note: str = ""
    file: File | None = None
    annotation: Annotation | None = None

    @property
    def key(self) -> str:
        return self.address.rpartition("/")[2]


def _address(group: object, key: str) -> str:
    return f"zotero://select/{f'groups/{group}' if group else 'library'}/items/{key}"


def _text(value: object) -> str:
    return "" if value is None or isinstance(value, bytes) else str(value)


def read_items(folder: Path, progress: Callable[[float], None]) -> dict[str, Item]:
    """By their addresses: all but feeds, the trash, and what belongs to an item in the trash."""
    with snapshot.opened(folder / DATABASE) as db:
        items = _Reading(db).items(progress)
    if (folder / CITATION_KEYS).is_file():
        _add_citation_keys(folder / CITATION_KEYS, items)
    by_address = {item.address: item for item in items.values()}
    # An annotation's file may be there, and that file's paper not.
    for _ in range(2):
        by_address = {at: item for at, item in by_address.items() if item.parent is None or item.parent in by_address}
    return by_address


def _tables(db: sqlite3.Connection) -> set[str]:
    return {name.lower() for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _add_citation_keys(path: Path, items: dict[int, Item]) -> None:
    if not path.stat().st_size:
        return
    with snapshot.opened(path) as db:
        if "citationkey" in _tables(db):
            for item_id, key, citation_key in db.execute("SELECT itemID, itemKey, citationKey FROM citationkey"):
                if (item := items.get(item_id)) and item.key == key:
                    item.fields.setdefault("citationKey", _text(citation_key))


class _Reading:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._tables = _tables(db)
        self._items: dict[int, Item] = {}

    def items(self, progress: Callable[[float], None]) -> dict[int, Item]:
        self._check_version()
        parts = (self._list, self._fields, self._creators, self._labels, self._relations, self._children)
        for done, part in enumerate(parts):
            progress(done / len(parts))
            part()
        return self._items

    def _check_version(self) -> None:
        (schema,) = self._db.execute("SELECT max(version) FROM version WHERE schema = 'userdata'").fetchone()
        if not isinstance(schema, int) or schema < _FIRST_SCHEMA:
            raise InvalidInput("this library is of Zotero 4 or older; open it once in a later Zotero", field="path")

    def _rows(self, sql: str) -> Iterator[tuple[Item, list[Any]]]:
        """The first column is an item's id."""
        for item_id, *rest in self._db.execute(sql):
            if item := self._items.get(item_id):
                yield item, rest

    def _list(self) -> None:
        sql = """
            SELECT itemID, key, typeName, groupID, groups.name
            FROM items JOIN itemTypesCombined USING (itemTypeID) JOIN libraries USING (libraryID)
            LEFT JOIN groups USING (libraryID)
            WHERE libraries.type <> 'feed' AND itemID NOT IN (SELECT itemID FROM deletedItems) ORDER BY itemID
        """
        for item_id, key, type_name, group, group_name in self._db.execute(sql):
            item = self._items[item_id] = Item(_address(group, _text(key)), _text(type_name))
            if group:
                item.collections.append((_text(group_name),))

    def _fields(self) -> None:
        sql = """
            SELECT itemID, fieldName, value
            FROM itemData JOIN items USING (itemID) JOIN itemDataValues USING (valueID)
            LEFT JOIN baseFieldMappingsCombined USING (itemTypeID, fieldID)
            JOIN fieldsCombined AS named ON named.fieldID = coalesce(baseFieldID, itemData.fieldID)
            ORDER BY itemID, fieldName
        """
        for item, (name, value) in self._rows(sql):
            item.fields[_text(name)] = _text(value)

    def _creators(self) -> None:
        sql = """
            SELECT itemID, creatorType, primaryField, lastName, firstName, fieldMode
            FROM itemCreators JOIN items USING (itemID) JOIN creators USING (creatorID)
            JOIN creatorTypes USING (creatorTypeID) LEFT JOIN itemTypeCreatorTypes USING (itemTypeID, creatorTypeID)
            ORDER BY itemID, orderIndex
        """
        for item, (role, is_main, family, given, mode) in self._rows(sql):
            item.creators.append(Creator(_text(role), bool(is_main), _text(family), _text(given), mode == 1))

    def _labels(self) -> None:
        for item, (name,) in self._rows("SELECT itemID, name FROM itemTags JOIN tags USING (tagID) ORDER BY name"):
            item.tags.append(_text(name))
        paths = self._collections()
        for item, (collection,) in self._rows("SELECT itemID, collectionID FROM collectionItems ORDER BY collectionID"):
            if collection in paths:
                item.collections.append(paths[collection])

    def _collections(self) -> dict[int, tuple[str, ...]]:
        """Found from the top down, which leaves out those inside a collection that is in the trash."""
        sql = """
            SELECT collectionID, parentCollectionID, collectionName, groups.name
            FROM collections LEFT JOIN groups USING (libraryID)
        """
        if "deletedcollections" in self._tables:
            sql += "WHERE collectionID NOT IN (SELECT collectionID FROM deletedCollections)"
        rows = self._db.execute(sql).fetchall()
        layer: dict[int, tuple[str, ...]] = {
            own: (_text(group), _text(name)) if group else (_text(name),)
            for own, parent, name, group in rows
            if parent is None
        }
        paths: dict[int, tuple[str, ...]] = {}
        while layer:
            paths |= layer
            inside = (row for row in rows if row[1] in layer and row[0] not in paths)
            layer = {own: (*paths[parent], _text(name)) for own, parent, name, _ in inside}
        return paths

    def _relations(self) -> None:
        sql = "SELECT itemID, predicate, object FROM itemRelations JOIN relationPredicates USING (predicateID)"
        for item, (predicate, uri) in self._rows(f"{sql} ORDER BY object"):
            if predicate in (_RELATED, _REPLACES) and (other := _ITEM_URI.fullmatch(_text(uri))):
                (item.related if predicate == _RELATED else item.replaces).append(_address(*other.groups()))

    def _children(self) -> None:
        for item, (parent, note) in self._rows("SELECT itemID, parentItemID, note FROM itemNotes"):
            item.parent = self._parent(parent)
            item.note = _text(note)
        sql = "SELECT itemID, parentItemID, contentType, path FROM itemAttachments"
        for item, (parent, *file) in self._rows(sql):
            item.parent = self._parent(parent)
            item.file = File(*map(_text, file))
        # They came with Zotero 6. An external one only mirrors one that is in the PDF itself.
        if "itemannotations" in self._tables:
            columns = "parentItemID, type, text, comment, color, pageLabel, sortIndex, position"
            sql = f"SELECT itemID, isExternal, {columns} FROM itemAnnotations"
            for item, (is_external, parent, kind, *texts) in self._rows(sql):
                item.parent = "" if is_external else self._parent(parent)
                item.annotation = Annotation(kind, *map(_text, texts))

    def _parent(self, item_id: int | None) -> str | None:
        """Empty for one that is left out, which takes its children with it."""
        if item_id is None:
            return None
        return self._items[item_id].address if item_id in self._items else ""
