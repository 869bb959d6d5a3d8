"""Makes one step of the saves of an unbroken spell of typing.

Each save is recorded under a new id, so whoever follows the journal's tail hears of it. It then takes over the changes
of the save before it, whose row stays behind as an empty `continued` step.
"""

import hashlib

from khive_desktop.store import changes
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES, NOTES, PROVENANCE, dumps

PAUSE_MICROS = 60_000_000
# An edge's changes keep their order, because an edge may take the place that another has left.
_JOINED_TABLES = (ENTITIES.name, NOTES.name, PROVENANCE.name)


def mark(*facts: str) -> str:
    """The same for saves of one spell, by one author, of one text. It keeps nothing that a caller wrote."""
    return hashlib.sha256(dumps(facts).encode()).hexdigest()[:24]


def mark_of(reader: Reader, step: int) -> str:
    found: str | None = reader.db.execute("SELECT spell FROM steps WHERE id = ?", [step]).fetchone()[0]
    return found or ""


def under_way(reader: Reader, spell: str, now: int) -> tuple[int, str] | None:
    """The id and name of the latest step, if a save in this spell would continue it."""
    sql = """
        SELECT id, name FROM steps WHERE id = (SELECT max(id) FROM steps)
        AND spell = ? AND kind = 'change' AND ? - at BETWEEN 0 AND ?
    """
    found: tuple[int, str] | None = reader.db.execute(sql, (spell, now, PAUSE_MICROS)).fetchone()
    return found


def take_over(reader: Reader, step: int, earlier: int) -> None:
    made = [entry.change for entry in changes.entries(reader, "step IN (?, ?)", earlier, step)]
    reader.db.execute("DELETE FROM changes WHERE step IN (?, ?)", (earlier, step))
    changes.write(reader.db, step, ((change, None) for change in changes.joined(made[::-1], _JOINED_TABLES)))
    reader.db.execute("UPDATE steps SET kind = 'continued', name = '', spell = NULL WHERE id = ?", [earlier])
