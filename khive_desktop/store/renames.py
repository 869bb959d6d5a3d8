"""Finds in the journal which properties and own words were renamed, for the views, which are kept outside it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from khive_desktop.model.own_words import Sort, Word
from khive_desktop.store import changes, journal
from khive_desktop.store.last_known import last_known
from khive_desktop.store.properties import HOLDERS, is_held
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import WORDS

#: The name of a step that renames holds this, and so do those of its undo and its redo.
RENAMING = "Rename "
# A record that had both names only loses one, and so does not tell the other.
_RECORDS_TRIED = 200
_EDITS = "SELECT id FROM changes WHERE step = ? AND table_name = ? AND before NOTNULL AND after NOTNULL LIMIT ?"


class Rename(NamedTuple):
    of: Sort | Literal["property", "edge property"]
    old: str
    new: str


def since(reader: Reader, step_id: int) -> tuple[list[Rename], int]:
    """Those after a step, oldest first, and the last step of all. A property that is still in use has kept its name."""
    sql = "SELECT id FROM steps WHERE id > ? AND instr(name, ?) ORDER BY id"
    found: list[Rename] = []
    for (step,) in reader.db.execute(sql, [step_id, RENAMING]).fetchall():
        found += _of_words(reader, step)
        found += _of_properties(reader, step, "property", ["entities", "notes"])
        found += _of_properties(reader, step, "edge property", ["edges"])
    return found, journal.latest_id(reader)


def _edits(reader: Reader, step: int, table: str) -> Iterator[changes.Change]:
    return (entry.change for entry in changes.entries(reader, f"id IN ({_EDITS})", step, table, _RECORDS_TRIED))


def _of_words(reader: Reader, step: int) -> Iterator[Rename]:
    for change in _edits(reader, step, WORDS.name):
        word = last_known(reader, change.seq)
        if isinstance(word, Word) and change.before and change.after and "name" in change.after:
            yield Rename(word.sort, change.before["name"], change.after["name"])


def _of_properties(
    reader: Reader, step: int, of: Literal["property", "edge property"], tables: list[str]
) -> list[Rename]:
    for table in tables:
        for change in _edits(reader, step, table):
            had, has = (set((image or {}).get(HOLDERS[table]) or ()) for image in (change.before, change.after))
            if len(had - has) == len(has - had) == 1:
                (old,), (new,) = had - has, has - had
                return [] if is_held(reader, old, tables) else [Rename(of, old, new)]
    return []
