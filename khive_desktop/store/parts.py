"""Lists and finds the parts of bulk steps."""

from typing import Any

from khive_desktop.model.errors import NotFound
from khive_desktop.model.steps import Part, Step
from khive_desktop.model.text import folded
from khive_desktop.store import journal
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import dumps

# A part's own name, with the names of the entities that it added or changed.
_WORDS = """
    step_parts.name || coalesce((
        SELECT ' ' || group_concat(entities.name, ' ') FROM changes CROSS JOIN entities
        WHERE step = step_parts.step AND part = step_parts.number AND table_name = 'entities'
        AND entities.seq BETWEEN changes.seq AND changes.last_seq
    ), '')
"""


def _parts(reader: Reader, clause: str, **args: Any) -> list[Part]:
    rows = reader.db.execute(f"SELECT step, number, name, undone FROM step_parts {clause}", args)
    return [Part(step, number, name, bool(undone)) for step, number, name, undone in rows]


def numbered(reader: Reader, step: Step, number: int) -> Part:
    if not 1 <= number <= step.part_count:
        held = f"its parts are 1 to {step.part_count}" if step.part_count else "it has no parts"
        raise NotFound(f"step {step.id} has no part {number}; {held}")
    return of_step(reader, step.id, 1, number - 1)[0]


def of_step(reader: Reader, step_id: int, limit: int, offset: int = 0) -> list[Part]:
    clause = "WHERE step = :step AND number > :offset ORDER BY number LIMIT :limit"
    return _parts(reader, clause, step=step_id, limit=limit, offset=offset)


def of_record(reader: Reader, seq: int) -> list[Part]:
    """Those that touched a record or its attachments."""
    clause = f"WHERE (step, number) IN (SELECT step, part FROM {journal.TOUCHES}) ORDER BY step DESC, number"
    return _parts(reader, clause, **journal.touching(seq))


def holding(reader: Reader, text: str, limit: int, step_id: int | None = None) -> list[Part]:
    """Of the newest steps first: those that have every word in their name or their entities' names."""
    # SQLite folds ASCII itself, which spares a call into Python for most parts.
    plain = "iif(octet_length(words) = length(words), lower(words), fold(words))"
    # The limits keep SQLite from working out a subquery's text anew wherever it is used.
    lacking = f"""
        SELECT 1 FROM (SELECT {plain} AS plain FROM (SELECT {_WORDS} AS words LIMIT 1) LIMIT 1)
        CROSS JOIN json_each(:words) WHERE NOT instr(plain, value)
    """
    words = dumps(folded(text).split())
    found: list[Part] = []
    bulk_steps = "SELECT id FROM steps WHERE EXISTS (SELECT 1 FROM step_parts WHERE step = steps.id) ORDER BY id DESC"
    for (step,) in [(step_id,)] if step_id else reader.db.execute(bulk_steps).fetchall():
        clause = f"WHERE step = :step AND NOT EXISTS ({lacking}) ORDER BY number LIMIT :limit"
        found += _parts(reader, clause, step=step, words=words, limit=limit - len(found))
    return found


def count_undone(reader: Reader, step_id: int) -> int:
    count: int = reader.db.execute("SELECT count(*) FROM step_parts WHERE step = ? AND undone", [step_id]).fetchone()[0]
    return count
