"""Looks for a word wherever a store could hold it."""

from contextlib import closing

from khive_desktop.store import changes
from khive_desktop.store.connection import connect
from khive_desktop.store.reader import Reader


def places_holding(reader, word):
    """The tables, and the journal with its differences decoded. An index of words may share their first letter."""
    names = [name for (name,) in reader.db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
    texts = {name: repr(reader.db.execute(f'SELECT * FROM "{name}"').fetchall()) for name in names}
    if "step_parts" in names:
        entries = list(changes.entries(reader, "1"))
        assert [entry for entry in entries if entry.lost] == []
        texts["differences"] = repr(entries)
    return [name for name, text in texts.items() if word.lower()[1:] in text.lower()]


def tables_holding(kg, word):
    return kg.read(lambda reader: places_holding(reader, word))


def file_holding(path, key, word):
    with closing(connect(path, key, cache_mib=0)) as db:
        return places_holding(Reader(db), word)


def erase(kg, *ids):
    kg("desktop.delete", ids=list(ids))
    return kg("desktop.erase", ids=list(ids))
