"""The window's reads of the past: what a step changed, and what lies in the trash."""

from typing import NamedTuple

from khive_desktop.model.graph import Seqs
from khive_desktop.model.pages import FROM_PAGE, PAGE_PROPERTY
from khive_desktop.model.substrate import SEQ_STRIDE
from khive_desktop.store import changes
from khive_desktop.store.browsing import seqs_of
from khive_desktop.store.changes import Change
from khive_desktop.store.journal import ATTACHMENTS_OF
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import dumps, table_of

_SHOWN_TABLES = ("own_words", "entities", "notes", "edges", "attachments", "proposals", "views")


class Tally(NamedTuple):
    table: str
    happening: str
    rows: int


def _within(step_id: int, part: int | None) -> str:
    return f"step = {step_id:d} AND part = {part:d}" if part else f"step = {step_id:d}"


def tally(reader: Reader, step_id: int, part: int | None = None) -> list[Tally]:
    """How many rows of each table the step, or one part of it, added, changed and removed."""
    sql = f"""
        SELECT table_name, iif(before ISNULL, 'added', iif(after ISNULL, 'removed', 'changed')),
        iif(before ISNULL, sum((last_seq - seq) / {SEQ_STRIDE} + 1), count(DISTINCT seq))
        FROM changes WHERE {_within(step_id, part)} AND table_name {IN_LIST} GROUP BY 1, 2
    """
    found = map(Tally._make, reader.db.execute(sql, [dumps(_SHOWN_TABLES)]))
    return sorted(found, key=lambda each: _SHOWN_TABLES.index(each.table))


def first_changes(
    reader: Reader, step_id: int, most: int, of_seq: int | None = None, part: int | None = None
) -> list[Change]:
    """Words and entities first. Each is of one row. With `of_seq`, only those of that record and its attachments."""
    found: list[Change] = []
    sought: list[tuple[str, int | None]] = [(table, None) for table in _SHOWN_TABLES]
    if of_seq is not None:
        attached = (seq for (seq,) in reader.db.execute(ATTACHMENTS_OF, {"seq": of_seq}))
        sought = [(table_of(seq).name, seq) for seq in (of_seq, *attached)]
    first = f"""
        id IN (SELECT id FROM changes WHERE {_within(step_id, part)} AND table_name = ?
        AND coalesce(? BETWEEN seq AND last_seq, 1) ORDER BY part, id LIMIT ?)
    """
    for table, only in sought:
        for entry in reversed(list(changes.entries(reader, first, table, only, most - len(found)))):
            seqs = entry.change.seqs[: most - len(found)] if only is None else [only]
            found += (entry.change._replace(seq=seq, last_seq=seq) for seq in seqs)
    return found


def trashed(reader: Reader) -> Seqs:
    """What was deleted, and not merged away, the latest first."""
    merged_notes = (
        "SELECT payload ->> 'from_id' FROM events WHERE kind = 'note_merged' AND created_at = notes.deleted_at"
    )
    # A page's text goes with its entity, and a link that left a page was never deleted by the user.
    own_note = f"""properties -> '$."{PAGE_PROPERTY}"' ISNULL"""
    parts = (
        "SELECT seq, deleted_at FROM entities WHERE deleted_at NOTNULL AND merged_into ISNULL",
        f"SELECT seq, deleted_at FROM notes WHERE deleted_at NOTNULL AND id NOT IN ({merged_notes}) AND {own_note}",
        f"SELECT seq, deleted_at FROM edges WHERE deleted_at NOTNULL AND metadata ->> '{FROM_PAGE}' IS NOT 0",
    )
    return seqs_of(reader, " UNION ALL ".join(parts) + " ORDER BY deleted_at DESC, seq")
