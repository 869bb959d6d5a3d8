"""A Zotero data folder, with the tables and columns that Zotero's own has. Its ids are on purpose not Zotero's."""

import json
import sqlite3

_SCHEMA = """
    CREATE TABLE version (schema TEXT PRIMARY KEY, version INT);
    CREATE TABLE libraries (libraryID INTEGER PRIMARY KEY, type TEXT);
    CREATE TABLE groups (groupID INTEGER PRIMARY KEY, libraryID INT UNIQUE, name TEXT);
    CREATE TABLE itemTypesCombined (itemTypeID INTEGER PRIMARY KEY, typeName TEXT UNIQUE);
    CREATE TABLE fieldsCombined (fieldID INTEGER PRIMARY KEY, fieldName TEXT UNIQUE);
    CREATE TABLE baseFieldMappingsCombined (itemTypeID INT, baseFieldID INT, fieldID INT);
    CREATE TABLE creatorTypes (creatorTypeID INTEGER PRIMARY KEY, creatorType TEXT UNIQUE);
    CREATE TABLE itemTypeCreatorTypes (itemTypeID INT, creatorTypeID INT, primaryField INT);
    CREATE TABLE items (itemID INTEGER PRIMARY KEY, itemTypeID INT, libraryID INT, key TEXT, UNIQUE (libraryID, key));
    CREATE TABLE itemDataValues (valueID INTEGER PRIMARY KEY, value UNIQUE);
    CREATE TABLE itemData (itemID INT, fieldID INT, valueID, PRIMARY KEY (itemID, fieldID));
    CREATE TABLE itemNotes (itemID INTEGER PRIMARY KEY, parentItemID INT, note TEXT, title TEXT);
    CREATE TABLE itemAttachments (itemID INTEGER PRIMARY KEY, parentItemID INT, linkMode INT, contentType, path);
    CREATE TABLE creators (creatorID INTEGER PRIMARY KEY, firstName TEXT, lastName TEXT, fieldMode INT);
    CREATE TABLE itemCreators (itemID INT, creatorID INT, creatorTypeID INT, orderIndex, UNIQUE (itemID, orderIndex));
    CREATE TABLE tags (tagID INTEGER PRIMARY KEY, name TEXT UNIQUE);
    CREATE TABLE itemTags (itemID INT, tagID INT, type INT);
    CREATE TABLE collections (collectionID INTEGER PRIMARY KEY, collectionName, parentCollectionID INT, libraryID INT);
    CREATE TABLE collectionItems (collectionID INT, itemID INT);
    CREATE TABLE deletedItems (itemID INTEGER PRIMARY KEY);
    CREATE TABLE relationPredicates (predicateID INTEGER PRIMARY KEY, predicate TEXT UNIQUE);
    CREATE TABLE itemRelations (itemID INT, predicateID INT, object TEXT);
    INSERT INTO libraries VALUES (1, 'user'), (2, 'group'), (3, 'feed');
    INSERT INTO groups VALUES (777, 2, 'Lab');
"""
_SINCE_ZOTERO_6 = """
    CREATE TABLE deletedCollections (collectionID INTEGER PRIMARY KEY);
    CREATE TABLE itemAnnotations (
        itemID INTEGER PRIMARY KEY, parentItemID INT, type INT, text, comment, color, pageLabel, sortIndex, position,
        isExternal INT
    );
"""
_BASE_FIELDS = (("case", "title", "caseName"), ("bookSection", "publicationTitle", "bookTitle"))
GROUP, FEED = 2, 3


def pdf(words):
    """Enough of one to be attached."""
    return b"%PDF-1.4\n" + words.encode()


class Zotero:
    """Each method that makes an item returns its id."""

    def __init__(self, folder, schema=121):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self.db = sqlite3.connect(folder / "zotero.sqlite", isolation_level=None)
        self.db.execute("PRAGMA synchronous = OFF")
        if not self.db.execute("SELECT 1 FROM sqlite_master").fetchone():
            self._create(schema)

    def _create(self, schema):
        self.db.executescript(_SCHEMA + _SINCE_ZOTERO_6 * (schema > 111))
        self._insert("version", "userdata", schema)
        for kind, base, own in _BASE_FIELDS:
            self._insert("baseFieldMappingsCombined", self._type(kind), self._field(base), self._field(own))
        self._insert("itemTypeCreatorTypes", self._type("film"), self._role("director"), 1)

    def _insert(self, table, *values):
        return self.db.execute(
            f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(values))})", values
        ).lastrowid

    def _id(self, table, column, value):
        found = self.db.execute(f"SELECT rowid FROM {table} WHERE {column} = ?", [value]).fetchone()
        return found[0] if found else self._insert(table, None, value)

    def _type(self, name):
        return self._id("itemTypesCombined", "typeName", name)

    def _field(self, name):
        return self._id("fieldsCombined", "fieldName", name)

    def _role(self, name):
        return self._id("creatorTypes", "creatorType", name)

    def _new(self, kind, library=1):
        (number,) = self.db.execute("SELECT coalesce(max(itemID), 0) + 1 FROM items").fetchone()
        return self._insert("items", number, self._type(kind), library, self.key(number))

    @staticmethod
    def key(item):
        return f"K{item:07}"

    def item(self, title, *authors, kind="journalArticle", library=1, tags=(), **fields):
        """An author is "Family, Given", or a name in one field, after "role:" unless that is author."""
        item = self._new(kind, library)
        self.set(item, title=title, **fields)
        self.set_authors(item, *authors)
        self.tag(item, *tags)
        return item

    def set(self, item, **fields):
        for name, value in fields.items():
            self.db.execute("DELETE FROM itemData WHERE itemID = ? AND fieldID = ?", (item, self._field(name)))
            if value is not None:
                self._insert("itemData", item, self._field(name), self._id("itemDataValues", "value", value))

    def set_authors(self, item, *authors):
        self.db.execute("DELETE FROM itemCreators WHERE itemID = ?", [item])
        for place, author in enumerate(authors):
            role, _, name = author.rpartition(":")
            family, comma, given = name.partition(", ")
            creator = self._insert("creators", None, given, family, int(not comma))
            self._insert("itemCreators", item, creator, self._role(role or "author"), place)

    def tag(self, item, *tags):
        for tag in tags:
            self._insert("itemTags", item, self._id("tags", "name", tag), 0)

    def collection(self, name, *items, inside=None, library=1):
        collection = self._insert("collections", None, name, inside, library)
        for item in items:
            self._insert("collectionItems", collection, item)
        return collection

    def note(self, parent, html):
        return self._insert("itemNotes", self._new("note"), parent, f'<div class="zotero-note znv1">{html}</div>', "")

    def edit_note(self, note, html):
        self.db.execute("UPDATE itemNotes SET note = ? WHERE itemID = ?", (html, note))

    def stored(self, parent, name, content, content_type="application/pdf"):
        """With no `content`, it has not been downloaded."""
        item = self._insert("itemAttachments", self._new("attachment"), parent, 0, content_type, f"storage:{name}")
        if content is not None:
            self.file(item, name).parent.mkdir(parents=True)
            self.file(item, name).write_bytes(content)
        return item

    def file(self, item, name):
        return self.folder / "storage" / self.key(item) / name

    def linked(self, parent, path):
        return self._insert("itemAttachments", self._new("attachment"), parent, 2, "application/pdf", str(path))

    def annotation(self, file, text, comment="", *, kind=1, page=0, colour="#ffd400", position=None):
        position = json.dumps(position or {"pageIndex": page, "rects": [[72, 700, 300, 712]]})
        said = (kind, text, comment, colour, str(page + 1), f"{page:05}|000000|00080", position, 0)
        return self._insert("itemAnnotations", self._new("annotation"), file, *said)

    def relate(self, item, other, predicate="dc:relation"):
        uri = f"http://zotero.org/users/local/AbCd1234/items/{self.key(other)}"
        self._insert("itemRelations", item, self._id("relationPredicates", "predicate", predicate), uri)

    def trash(self, *items):
        for item in items:
            self._insert("deletedItems", item)

    def restore(self):
        self.db.execute("DELETE FROM deletedItems")

    def merge(self, master, duplicate):
        for table in ("itemNotes", "itemAttachments"):
            self.db.execute(f"UPDATE {table} SET parentItemID = ? WHERE parentItemID = ?", (master, duplicate))
        self.relate(master, duplicate, "dc:replaces")
        self.trash(duplicate)


def write_profile(home, **settings):
    """As Zotero does on Linux."""
    profile = home / ".zotero" / "zotero" / "abcd1234.default"
    profile.mkdir(parents=True)
    listing = f"[General]\nStartWithLastProfile=1\n\n[Profile0]\nIsRelative=1\nPath={profile.name}\nDefault=1\n"
    (profile.parent / "profiles.ini").write_text(listing)
    lines = (f'user_pref("extensions.zotero.{name}", {json.dumps(v)});\n' for name, v in settings.items())
    (profile / "prefs.js").write_text("// Mozilla User Preferences\n" + "".join(lines))


def files_of(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}
