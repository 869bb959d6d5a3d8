"""Every merge that the journal knows of, whether or not it is still in force."""

from typing import NamedTuple

from khive_desktop.store.reader import Reader

# Each change that merged a record away, with its survivor, or that brought it back, with none.
_MARKS = """
    WITH note_merge AS MATERIALIZED (
        SELECT payload ->> 'from_id' AS gone, payload ->> 'into_id' AS survivor, created_at FROM events
        WHERE kind = 'note_merged' AND gone NOTNULL
    ), removed AS MATERIALIZED (
        SELECT DISTINCT seq, before ->> 'id' AS id FROM changes
        WHERE table_name IN ('entities', 'notes') AND after IS NULL AND before ->> 'seq' NOTNULL
    ), mark AS (
        SELECT changes.id, changes.seq, step, part, after ->> 'merged_into' AS survivor,
            coalesce(entities.id, (SELECT id FROM removed WHERE removed.seq = changes.seq)) AS gone
        FROM changes LEFT JOIN entities USING (seq)
        WHERE table_name = 'entities' AND json_type(after, '$.merged_into') NOTNULL
        UNION ALL SELECT changes.id, changes.seq, step, part, iif(after ->> 'deleted_at' ISNULL, NULL, survivor), gone
        FROM note_merge CROSS JOIN changes INDEXED BY changes_by_row
        WHERE changes.seq = coalesce((SELECT seq FROM notes WHERE id = gone), (SELECT seq FROM removed WHERE id = gone))
        AND before IS NOT NULL AND after IS NOT NULL AND created_at IN (before ->> 'deleted_at', after ->> 'deleted_at')
    )
    SELECT seq, gone, survivor, step, part, kind <> 'change' FROM mark JOIN steps ON steps.id = step ORDER BY mark.id
"""


class Merge(NamedTuple):
    gone_seq: int
    gone_id: str
    into_id: str
    step: int
    part: int | None
    #: The step that last parted the two, unless they are merged now.
    ended: int | None = None
    #: Whether it was an undo that parted them. Restoring the duplicate leaves the survivor as it is.
    is_taken_back: bool = False


def ever_made(reader: Reader) -> list[Merge]:
    """Oldest first."""
    made: list[Merge] = []
    latest: dict[tuple[int, str], int] = {}
    in_force: dict[int, int] = {}
    for seq, gone_id, into_id, step, part, is_replay in reader.db.execute(_MARKS):
        if into_id is None:
            if (place := in_force.pop(seq, None)) is not None:
                made[place] = made[place]._replace(ended=step, is_taken_back=bool(is_replay))
        elif is_replay and (seq, into_id) in latest:
            place = in_force[seq] = latest[seq, into_id]
            made[place] = made[place]._replace(ended=None, is_taken_back=False)
        else:
            in_force[seq] = latest[seq, into_id] = len(made)
            made.append(Merge(seq, gone_id, into_id, step, part))
    return made
