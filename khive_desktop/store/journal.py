"""Reads the journal: its steps, what each changed, and which of them undo and redo would take."""

from typing import Any

from khive_desktop.model.errors import NotFound
from khive_desktop.model.steps import Changed, Step
from khive_desktop.model.substrate import SEQ_STRIDE, Substrate, substrate_of
from khive_desktop.model.text import folded
from khive_desktop.model.three_way import same
from khive_desktop.store import changes
from khive_desktop.store.changes import Change
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import dumps, table_of

_EDITS = """
    SELECT id, step, part FROM changes INDEXED BY changes_by_row
    WHERE before IS NOT NULL AND seq BETWEEN :seq AND :last AND table_name = :table
"""
_WITH_FIELD = f"{_EDITS} AND json_type(before, :path) NOTNULL"
_TOUCHING = f"""
    {_EDITS} UNION ALL SELECT id, step, part FROM changes
    WHERE before IS NULL AND table_name = :table AND last_seq >= :seq AND seq <= :last
"""
_LATER = """
    SELECT touch.id, touch.step, touch.part FROM ({}) AS touch CROSS JOIN steps ON steps.id = touch.step
    WHERE NOT steps.undone
    AND NOT EXISTS (SELECT 1 FROM step_parts WHERE step = touch.step AND number = touch.part AND undone)
    AND (steps.id > :after AND (kind = 'change' OR kind = 'reversal' AND target < :after)
        OR steps.id = :after AND touch.part > :part)
    ORDER BY touch.id DESC
"""
#: The changes and removals of attachments, which have an index of their own.
ATTACHMENT_IMAGES = "FROM changes WHERE table_name = 'attachments' AND before IS NOT NULL"
#: The seqs of the attachments that the record `:seq` has or had.
ATTACHMENTS_OF = f"""
    SELECT seq FROM attachments WHERE record_seq = :seq
    UNION SELECT seq {ATTACHMENT_IMAGES} AND after IS NULL AND before ->> 'record_seq' = :seq
"""
_TOUCHING_ATTACHMENTS = f"""
    SELECT id, step, part FROM changes WHERE before IS NOT NULL AND seq IN ({ATTACHMENTS_OF})
    UNION ALL SELECT id, step, part FROM ({ATTACHMENTS_OF}) AS held CROSS JOIN changes
    WHERE before IS NULL AND table_name = 'attachments' AND last_seq >= held.seq AND changes.seq <= held.seq
"""
#: The step and part of each change to a record or its attachments. `touching` gives its arguments.
TOUCHES = f"({_TOUCHING} UNION ALL {_TOUCHING_ATTACHMENTS})"


_STEPS = """
    SELECT id, name, at, actor, origin, kind, target, undone, target_part,
    (SELECT coalesce(max(number), 0) FROM step_parts WHERE step = steps.id) FROM steps
"""
_LISTED = "kind <> 'continued'"
_ROWS = f"((last_seq - seq) / {SEQ_STRIDE} + 1)"


def _steps(reader: Reader, clause: str, **args: Any) -> list[Step]:
    found = map(Step._make, reader.db.execute(f"{_STEPS} {clause}", args))
    return [each._replace(undone=bool(each.undone)) for each in found]


def step(reader: Reader, step_id: int) -> Step:
    """The id of any save in a spell of typing stands for the whole spell."""
    spell = f"WHERE id >= (SELECT id FROM steps WHERE id = :id) AND {_LISTED} ORDER BY id LIMIT 1"
    if found := _steps(reader, spell, id=step_id):
        return found[0]
    raise NotFound(f"there is no step {step_id} in the history")


def origin(reader: Reader, replay: Step) -> Step:
    """The change that a step takes back or brings back, however many lie between; or else the step itself."""
    while replay.target:
        replay = step(reader, replay.target)
    return replay


def latest_id(reader: Reader) -> int:
    latest: int = reader.db.execute("SELECT coalesce(max(id), 0) FROM steps").fetchone()[0]
    return latest


def history(reader: Reader, limit: int, offset: int = 0, of_seq: int | None = None) -> list[Step]:
    """Newest first: all steps, or those that touched one record or its attachments."""
    page = "ORDER BY id DESC LIMIT :limit OFFSET :offset"
    if of_seq is None:
        return _steps(reader, f"WHERE {_LISTED} {page}", limit=limit, offset=offset)
    clause = f"WHERE id IN (SELECT step FROM {TOUCHES}) {page}"
    return _steps(reader, clause, limit=limit, offset=offset, **touching(of_seq))


def touching(seq: int) -> dict[str, Any]:
    return {"seq": seq, "last": seq, "table": table_of(seq).name}


def steps_holding(reader: Reader, text: str, limit: int) -> list[Step]:
    """Newest first: those whose name or author has every word, whatever its case and accents."""
    lacking = "SELECT 1 FROM json_each(:words) WHERE NOT instr(fold(steps.name || ' ' || steps.actor), value)"
    clause = f"WHERE {_LISTED} AND NOT EXISTS ({lacking}) ORDER BY id DESC LIMIT :limit"
    return _steps(reader, clause, words=dumps(folded(text).split()), limit=limit)


def has_changed(reader: Reader, step_id: int, table_name: str) -> bool:
    sql = "SELECT 1 FROM changes WHERE step = ? AND table_name = ?"
    return bool(reader.db.execute(sql, (step_id, table_name)).fetchone())


def sources_changed(reader: Reader, step_id: int) -> set[str]:
    """Those whose provenance a step added to, changed or removed."""
    of_step = "step = ?1 AND table_name = 'provenance'"
    sql = f"""
        SELECT source FROM changes CROSS JOIN provenance ON provenance.seq BETWEEN changes.seq AND last_seq
        WHERE {of_step} UNION SELECT before ->> 'source' FROM changes WHERE {of_step} AND after IS NULL
    """
    return {source for (source,) in reader.db.execute(sql, [step_id])}


def changed_since(reader: Reader, step_id: int) -> list[Changed]:
    since = _steps(reader, f"WHERE id > :id AND {_LISTED} ORDER BY id", id=step_id)
    return [_changed_by(reader, each) for each in since]


def _changed_by(reader: Reader, each: Step) -> Changed:
    ends = reader.db.execute("SELECT seq, last_seq FROM changes WHERE step = ?", [each.id])
    runs = tuple(range(first, last + 1, SEQ_STRIDE) for first, last in ends)
    # A note that is gone has left its id in the journal.
    note_ids = """
        SELECT id FROM notes WHERE seq IN (SELECT value FROM json_each(:notes))
        UNION SELECT before ->> 'id' FROM changes
        WHERE seq IN (SELECT value FROM json_each(:notes)) AND before IS NOT NULL AND after IS NULL
    """
    notes = [seq for run in runs if substrate_of(run.start) == Substrate.NOTE for seq in run]
    rows = reader.db.execute(note_ids, {"notes": dumps(notes)}) if notes else []
    substrates = frozenset(substrate_of(run.start) for run in runs)
    return Changed(each, runs, substrates, tuple(note_id for (note_id,) in rows))


def later_change(
    reader: Reader, after: int, part: int | None, seqs: range, field: str | None = None, key: str | None = None
) -> tuple[int, int | None] | None:
    """The step and part that last touched these rows, a `field` or its `key`, since a step or one of its parts.

    Only what is still in force counts: a step and the one that took it back cancel out.
    """
    rows = {"seq": seqs[0], "last": seqs[-1], "table": table_of(seqs[0]).name}
    sql = _LATER.format(_WITH_FIELD if field else _TOUCHING)
    found = reader.db.execute(sql, {"after": after, "part": part, "path": f"$.{field}"} | rows).fetchall()
    if field and key is not None:
        edits = changes.entries(reader, f"id {IN_LIST}", dumps([change_id for change_id, _, _ in found]))
        return next(((each.step, each.part) for each in edits if _changes_key(each.change, field, key)), None)
    return found[0][1:] if found else None


def _changes_key(change: Change, field: str, key: str) -> bool:
    before, after = ((image or {}).get(field) or {} for image in (change.before, change.after))
    return (key in before) != (key in after) or not same(before.get(key), after.get(key))


def is_edited_since(reader: Reader, after: int, part: int | None, seqs: range) -> bool:
    """As `later_change`, for rows that are known to be there, and at the cost of one seek."""
    rows = {"seq": seqs[0], "last": seqs[-1], "table": table_of(seqs[0]).name}
    return bool(reader.db.execute(_LATER.format(_EDITS), {"after": after, "part": part} | rows).fetchone())


def has_later_steps(reader: Reader, after: int) -> bool:
    """Whether anything done since that step is still in force."""
    # Undo and redo pass over the steps of folders and agents, and may change what those have added.
    passed_over = "target < :after AND (SELECT origin FROM steps WHERE id = :after) <> 'owner'"
    clause = (
        f"WHERE id > :after AND NOT undone AND (kind NOT IN ('undo', 'redo', 'continued') OR {passed_over}) LIMIT 1"
    )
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


def _total(reader: Reader, each: str, step_id: int, part: int | None) -> float:
    sql = f"SELECT total({each}) FROM changes WHERE step = ?"
    rows = reader.db.execute(f"{sql} AND part = ?", (step_id, part)) if part else reader.db.execute(sql, [step_id])
    return float(rows.fetchone()[0])


def rows_changed(reader: Reader, step_id: int, part: int | None = None) -> int:
    return int(_total(reader, _ROWS, step_id, part))


def work_to_replay(reader: Reader, step_id: int, part: int | None = None) -> float:
    """In edits of one row. Rows are put back and taken out in batches, at about a sixth of that each."""
    return _total(reader, f"iif(after ISNULL, {_ROWS} / 6.0, 1)", step_id, part)
