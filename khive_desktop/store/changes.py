"""How the journal's changes are stored, and read back whole.

A long value that a change edited is null in both images. `differences` then holds a digest of its JSON after the
change, and the edits that lead back from there. That JSON is found by going back from the row as it is now.
"""

import hashlib
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any, NamedTuple

import orjson

from khive_desktop.model.differences import taken_back, way_back
from khive_desktop.model.substrate import SEQ_STRIDE
from khive_desktop.model.values import Json
from khive_desktop.store.connection import Connection
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import dumps

# In characters of JSON. A difference of less would save nothing.
_LONG = 200


class Change(NamedTuple):
    """One entry of the journal. An insert covers a run of seqs and has no images; a delete has none after."""

    table_name: str
    seq: int
    last_seq: int
    before: Json | None = None
    after: Json | None = None

    @property
    def seqs(self) -> range:
        return range(self.seq, self.last_seq + 1, SEQ_STRIDE)


class Entry(NamedTuple):
    """A stored change. The `lost` columns are null in its images, because their differences fit no known text."""

    id: int
    step: int
    part: int | None
    change: Change
    lost: tuple[str, ...] = ()


def joined(made: list[Change], tables: Container[str]) -> list[Change]:
    """Several edits of one row of these tables become one, where the first stood."""
    by_row: dict[object, Change] = {}
    for place, change in enumerate(made):
        is_joined = change.before and change.after and change.table_name in tables
        key = change.seq if is_joined else (place,)
        if first := by_row.get(key):
            before = (change.before or {}) | (first.before or {})
            by_row[key] = change._replace(before=before, after=(first.after or {}) | (change.after or {}))
        else:
            by_row[key] = change
    return list(by_row.values())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _encoded(change: Change, whole: Container[str] = ()) -> tuple[str | None, str | None, str | None]:
    """The columns `before`, `after` and `differences`."""
    if not (change.before and change.after):
        return dumps(change.before) if change.before else None, None, None
    before = dumps(change.before)
    if len(before) < _LONG:
        return before, dumps(change.after), None
    differences = {}
    for column, value in change.before.items():
        if isinstance(value, int) or column in whole:
            continue
        old, new = dumps(value), dumps(change.after[column])
        if min(len(old), len(new)) >= _LONG:
            differences[column] = [_digest(new), list(way_back(old, new))]
    blanks = dict.fromkeys(differences)
    return dumps(change.before | blanks), dumps(change.after | blanks), dumps(differences) if differences else None


def write(db: Connection, step: int, changes: Iterable[tuple[Change, int | None]]) -> None:
    """Each change comes with the number of its part."""
    db.executemany(
        # The driver is slow to bind `None`.
        """INSERT INTO changes (step, part, table_name, seq, last_seq, before, after, differences)
        VALUES (?, nullif(?, 0), ?, ?, ?, nullif(?, ''), nullif(?, ''), nullif(?, ''))""",
        (
            (step, part or 0, change.table_name, change.seq, change.last_seq, *[t or "" for t in _encoded(change)])
            for change, part in changes
        ),
    )


def _present_text(reader: Reader, seq: int, column: str) -> str:
    return dumps(getattr(reader.record(seq), column, None))


def _text_after(reader: Reader, change_id: int, seq: int, column: str) -> str:
    """Goes back to that change from the next image that holds the column whole, or else from the row itself."""
    sql = """
        SELECT before -> :path, differences -> :path FROM changes INDEXED BY changes_by_row
        WHERE seq = :seq AND before IS NOT NULL AND id > :id AND json_type(before, :path) NOTNULL ORDER BY id
    """
    later = []
    for image, difference in reader.db.execute(sql, {"seq": seq, "id": change_id, "path": f"$.{column}"}):
        if difference is None:
            text = dumps(orjson.loads(image))
            break
        later.append(orjson.loads(difference)[1])
    else:
        text = _present_text(reader, seq, column)
    for edits in reversed(later):
        text = taken_back(text, edits)
    return text


def entries(reader: Reader, condition: str, *args: Any) -> Iterator[Entry]:
    """The changes that meet an SQL condition, last first, with whole values.

    Read them before the transaction changes their rows, since it records that only when it ends.
    """
    columns = "id, step, part, table_name, seq, last_seq, before, after, differences"
    rows = reader.db.execute(f"SELECT {columns} FROM changes WHERE {condition} ORDER BY id DESC", args).fetchall()
    # Where the last difference of each row and column led, which is most often where the next one starts.
    reached: dict[tuple[int, str], str] = {}
    for change_id, step, part, table, seq, last_seq, *images, differences in rows:
        before, after = (image and orjson.loads(image) for image in images)
        lost = []
        for column, (digest, edits) in orjson.loads(differences).items() if differences else ():
            text = reached.pop((seq, column), None) or _present_text(reader, seq, column)
            if _digest(text) != digest and _digest(text := _text_after(reader, change_id, seq, column)) != digest:
                lost.append(column)
                continue
            reached[seq, column] = taken_back(text, edits)
            before[column] = orjson.loads(reached[seq, column])
            after[column] = orjson.loads(text)
        yield Entry(change_id, step, part, Change(table, seq, last_seq, before, after), tuple(lost))


def of_row(reader: Reader, seq: int) -> Iterator[Entry]:
    """Each edit and removal of one row, last first."""
    return entries(reader, "seq = ? AND before IS NOT NULL", seq)


def edits_since(reader: Reader, step_id: int, seqs: list[int]) -> Iterator[Entry]:
    """Of these rows, by the later changes that are in force, last first."""
    in_force = "SELECT id FROM steps WHERE id > ? AND kind = 'change' AND NOT undone"
    edited = f"seq {IN_LIST} AND before IS NOT NULL AND after IS NOT NULL AND +step IN ({in_force})"
    return (entry for entry in entries(reader, edited, dumps(seqs), step_id) if not entry.lost)


def rewrite(reader: Reader, seq: int, edit: Callable[[Entry], Change | None], present: Json | None = None) -> None:
    """Puts what `edit` makes of each edit and removal of a row in its place; `None` deletes it. The rest stay whole.

    `present` holds the columns of the row itself that the caller will change afterwards, outside the journal.
    """
    record = reader.record(seq)
    # What a reader will have reached on its way back. Only a change that ends there can be stored as a difference.
    reached = (record._asdict() if record else {}) | (present or {})
    rewritten, deleted = [], []
    for entry in of_row(reader, seq):
        change = edit(entry)
        if change is None:
            deleted.append([entry.id])
        elif not entry.lost:
            apart = [name for name, value in (change.after or {}).items() if dumps(value) != dumps(reached.get(name))]
            rewritten.append((*_encoded(change, whole=apart), entry.id))
            reached |= change.before or {}
    reader.db.executemany("UPDATE changes SET before = ?, after = ?, differences = ? WHERE id = ?", rewritten)
    reader.db.executemany("DELETE FROM changes WHERE id = ?", deleted)
