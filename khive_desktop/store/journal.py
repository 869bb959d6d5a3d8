"""Reads the journal: its steps, what each changed, and which of them undo and redo would take."""

from collections.abc import Iterator
from typing import Any

import orjson

from khive_desktop.model.errors import NotFound
from khive_desktop.model.steps import Changed, Step
from khive_desktop.model.substrate import SEQ_STRIDE, Substrate
from khive_desktop.model.text import folded
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import dumps, table_of
from khive_desktop.store.transaction import Change

_TOUCHING = """
    SELECT step FROM changes WHERE before IS NOT NULL AND seq BETWEEN :seq AND :last AND table_name = :table
    UNION SELECT step FROM changes WHERE before IS NULL AND table_name = :table AND last_seq >= :seq AND seq <= :last
"""
#: The changes and removals of attachments, which have an index of their own.
ATTACHMENT_IMAGES = "FROM changes WHERE table_name = 'attachments' AND before IS NOT NULL"
#: The seqs of the attachments that the record `:seq` has or had.
ATTACHMENTS_OF = f"""
    SELECT seq FROM attachments WHERE record_seq = :seq
    UNION SELECT seq {ATTACHMENT_IMAGES} AND after IS NULL AND before ->> 'record_seq' = :seq
"""
_TOUCHING_ATTACHMENTS = f"""
    SELECT step FROM changes WHERE before IS NOT NULL AND seq IN ({ATTACHMENTS_OF})
    UNION SELECT step FROM ({ATTACHMENTS_OF}) AS held CROSS JOIN changes
    WHERE before IS NULL AND table_name = 'attachments' AND last_seq >= held.seq AND changes.seq <= held.seq
"""


def _steps(reader: Reader, clause: str, **args: Any) -> list[Step]:
    rows = reader.db.execute(f"SELECT {', '.join(Step._fields)} FROM steps {clause}", args)
    return [Step._make((*row[:-1], bool(row[-1]))) for row in rows]


def step(reader: Reader, step_id: int) -> Step:
    if found := _steps(reader, "WHERE id = :id", id=step_id):
        return found[0]
    raise NotFound(f"there is no step {step_id} in the history")


def latest_id(reader: Reader) -> int:
    latest: int = reader.db.execute("SELECT coalesce(max(id), 0) FROM steps").fetchone()[0]
    return latest


def history(reader: Reader, limit: int, offset: int = 0, of_seq: int | None = None) -> list[Step]:
    """Newest first: all steps, or those that touched one record or its attachments."""
    page = "ORDER BY id DESC LIMIT :limit OFFSET :offset"
    if of_seq is None:
        return _steps(reader, page, limit=limit, offset=offset)
    row = {"seq": of_seq, "last": of_seq, "table": table_of(of_seq).name}
    return _steps(
        reader, f"WHERE id IN ({_TOUCHING} UNION {_TOUCHING_ATTACHMENTS}) {page}", limit=limit, offset=offset, **row
    )


def steps_holding(reader: Reader, text: str, limit: int) -> list[Step]:
    """Newest first: those whose name or author has every word, whatever its case and accents."""
    lacking = "SELECT 1 FROM json_each(:words) WHERE NOT instr(fold(steps.name || ' ' || steps.actor), value)"
    clause = f"WHERE NOT EXISTS ({lacking}) ORDER BY id DESC LIMIT :limit"
    return _steps(reader, clause, words=dumps(folded(text).split()), limit=limit)


def changes_of(reader: Reader, step_id: int) -> Iterator[Change]:
    """Last first, the order in which they are taken back."""
    sql = "SELECT table_name, seq, last_seq, before, after FROM changes WHERE step = ? ORDER BY id DESC"
    for table, seq, last, before, after in reader.db.execute(sql, [step_id]).fetchall():
        yield Change(table, seq, last, before and orjson.loads(before), after and orjson.loads(after))


def changed_since(reader: Reader, step_id: int) -> list[Changed]:
    return [_changed_by(reader, each) for each in _steps(reader, "WHERE id > :id ORDER BY id", id=step_id)]


def _changed_by(reader: Reader, each: Step) -> Changed:
    runs = reader.db.execute("SELECT seq, last_seq FROM changes WHERE step = ?", [each.id])
    seqs = frozenset(seq for first, last in runs for seq in range(first, last + 1, SEQ_STRIDE))
    # A note that is gone has left its id in the journal.
    note_ids = """
        SELECT id FROM notes WHERE seq IN (SELECT value FROM json_each(:notes))
        UNION SELECT before ->> 'id' FROM changes
        WHERE seq IN (SELECT value FROM json_each(:notes)) AND before IS NOT NULL AND after IS NULL
    """
    notes = [seq for seq in seqs if seq % SEQ_STRIDE == Substrate.NOTE]
    rows = reader.db.execute(note_ids, {"notes": dumps(notes)}) if notes else []
    return Changed(each, seqs, tuple(note_id for (note_id,) in rows))


def later_step(
    reader: Reader, after: int, seq: int, last_seq: int, field: str | None = None, key: str | None = None
) -> Step | None:
    """The latest step after `after` that is still in force and touched these rows, a `field` or its `key`.

    A step and the one that took it back cancel out, so neither counts.
    """
    touching = _TOUCHING
    if field:
        touching = (
            "SELECT step FROM changes WHERE seq = :seq AND before IS NOT NULL AND json_type(before, :path) NOTNULL"
        )
    if key is not None:
        entry = "(SELECT json_array(type, value) FROM json_each({}, :path) WHERE key = :key)"
        touching += f" AND {entry.format('before')} IS NOT {entry.format('after')}"
    clause = f"""
        WHERE id > :after AND NOT undone AND (kind = 'change' OR kind = 'reversal' AND target < :after)
        AND id IN ({touching}) ORDER BY id DESC LIMIT 1
    """
    rows = {"seq": seq, "last": last_seq, "table": table_of(seq).name}
    found = _steps(reader, clause, after=after, path=f"$.{field}", key=key, **rows)
    return found[0] if found else None


def has_later_steps(reader: Reader, after: int) -> bool:
    """Whether anything done since that step is still in force."""
    clause = "WHERE id > :after AND NOT undone AND kind NOT IN ('undo', 'redo') LIMIT 1"
    return bool(_steps(reader, clause, after=after))


def _latest_own(reader: Reader, *, undone: bool) -> int:
    """The id of the owner's latest change or reversal that is, or is not, undone; 0 if there is none."""
    sql = "SELECT coalesce(max(id), 0) FROM steps WHERE origin = 'owner' AND kind = ? AND undone = ?"
    return max(int(reader.db.execute(sql, (kind, undone)).fetchone()[0]) for kind in ("change", "reversal"))


def next_undo(reader: Reader) -> Step | None:
    step_id = _latest_own(reader, undone=False)
    return step(reader, step_id) if step_id else None


def next_redo(reader: Reader) -> Step | None:
    """The `undo` step that redo would take back. A new change of the owner's, or an erasure, leaves none."""
    clause = "WHERE origin = 'owner' AND kind = 'undo' AND undone = 0 AND id > :id ORDER BY id DESC LIMIT 1"
    (erasure,) = reader.db.execute("SELECT coalesce(max(id), 0) FROM steps WHERE kind = 'erasure'").fetchone()
    found = _steps(reader, clause, id=max(erasure, *(_latest_own(reader, undone=undone) for undone in (False, True))))
    return found[0] if found else None


def rows_changed(reader: Reader, step_id: int) -> int:
    sql = f"SELECT total((last_seq - seq) / {SEQ_STRIDE} + 1) FROM changes WHERE step = ?"
    return int(reader.db.execute(sql, [step_id]).fetchone()[0])
