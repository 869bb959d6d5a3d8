"""Takes erased records out of the journal, and their names out of its titles."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection
from typing import Any

import orjson

from khive_desktop.model.substrate import SEQ_STRIDE
from khive_desktop.store import changes
from khive_desktop.store.changes import Change, Entry
from khive_desktop.store.erasing.doomed import Doomed, mentions, rows, versions
from khive_desktop.store.erasing.survivors import Survivors
from khive_desktop.store.reader import IN_LIST
from khive_desktop.store.tables import PROVENANCE, TABLES, dumps, table_of
from khive_desktop.store.transaction import Transaction

ERASED = "(erased)"
_QUOTED = re.compile("“.*”", re.DOTALL)
_ACTION = re.compile(r"(?:(?:Undo|Redo): )*\w*")
_ABOUT_A_FILE = re.compile(r"(?:(?:Undo|Redo): )*(?:Read|Rename|Remove) ")

#: A step, and the number of one of its parts.
Place = tuple[int, int | None]


def scrub(tx: Transaction, doomed: Doomed, *, is_backup: bool) -> None:
    """Call it while the rows are still there, since the journal's differences lead back from them."""
    paths = {image["key"].partition("//")[0] for image in versions(tx, doomed.provenance) if "key" in image}
    survivors = Survivors(tx, doomed)
    survivors.clean(is_backup=is_backup)
    _drop_claims(tx, doomed)
    touched = _drop_changes(tx, doomed.seqs) | survivors.steps
    _blank_titles(tx, touched | _replays_of(tx, touched), paths - {""})
    for quote in survivors.quotes:
        for table in ("steps", "step_parts"):
            sql = f"UPDATE {table} SET name = replace(name, ?1, ?2) WHERE instr(name, ?1)"
            tx.db.execute(sql, (f"“{quote}”", ERASED))


def _drop_changes(tx: Transaction, seqs: Collection[int]) -> set[Place]:
    edits = rows(tx, f"SELECT id, step, part FROM changes WHERE before IS NOT NULL AND seq {IN_LIST}", seqs)
    dead = [change for change, _, _ in edits]
    touched = {(step, part) for _, step, part in edits}
    in_order = {name: sorted(seq for seq in seqs if table_of(seq).name == name) for name in TABLES}
    inserts = "SELECT id, step, part, table_name, seq, last_seq FROM changes WHERE before IS NULL"
    for change, step, part, name, first, last in tx.db.execute(inserts).fetchall():
        if erased := bisect_right(in_order[name], last) - bisect_left(in_order[name], first):
            touched.add((step, part))
            if erased == (last - first) // SEQ_STRIDE + 1:
                dead.append(change)
    # An earlier erasure's changes hold only ids, by which backups are cleaned.
    earlier = "SELECT id FROM steps WHERE kind = 'erasure'"
    rows(tx, f"DELETE FROM changes WHERE id {IN_LIST} AND step NOT IN ({earlier})", dead)
    return touched


def _replays_of(tx: Transaction, touched: set[Place]) -> set[Place]:
    """An undo or a redo repeats its target's title, even if it found nothing left to change."""
    places = set(touched)
    steps = {step for step, _ in touched}
    for step, target, part in tx.db.execute(
        "SELECT id, target, target_part FROM steps WHERE target NOTNULL ORDER BY id"
    ):
        if step not in steps and ((target, part) in places if part else target in steps):
            places.add((step, None))
            steps.add(step)
    return places - touched


def _blank_titles(tx: Transaction, touched: set[Place], paths: set[str]) -> None:
    has_changes = "EXISTS (SELECT 1 FROM changes WHERE step = steps.id)"
    sql = f"SELECT id, name, kind, {has_changes} FROM steps WHERE id {IN_LIST} AND kind <> 'erasure'"
    for step, name, kind, is_left in rows(tx, sql, {step for step, _ in touched}):
        names_a_file = _ABOUT_A_FILE.match(name) and any(f" {path} " in f"{name} " for path in paths)
        title = _QUOTED.sub(ERASED, name)
        if names_a_file or (title == name and not is_left):
            title = _bare_title(name)
        tx.db.execute("UPDATE steps SET name = ?, kind = ? WHERE id = ?", (title, kind if is_left else "erased", step))
    for step, part in touched:
        sql = "SELECT name FROM step_parts WHERE step = ? AND number = ?"
        for (name,) in tx.db.execute(sql, (step, part)).fetchall() if part else ():
            sql = "UPDATE step_parts SET name = ? WHERE step = ? AND number = ?"
            tx.db.execute(sql, (_QUOTED.sub(ERASED, name), step, part))


def _bare_title(name: str) -> str:
    action = _ACTION.match(name)
    return f"{action[0] if action else ''} {ERASED}"


def _drop_claims(tx: Transaction, doomed: Doomed) -> None:
    """What other sources' rows said of the erased edges: a claim is a list that starts with the edge's seq."""

    def without_claims(image: dict[str, Any] | None) -> dict[str, Any] | None:
        if not (image and "edges" in image):
            return image
        claims = image["edges"].items()
        kept = {key: claim for key, claim in claims if not (claim and isinstance(claim, list) and is_erased(claim[0]))}
        return image | {"edges": kept}

    def is_erased(seq: object) -> bool:
        return isinstance(seq, int) and seq in doomed.graph

    def edit(entry: Entry) -> Change:
        change = entry.change
        return change._replace(before=without_claims(change.before), after=without_claims(change.after))

    in_images = " OR ".join(mentions(f"{side}, '$.edges'") for side in ("before", "after"))
    sql = f"""
        SELECT seq FROM provenance WHERE {mentions("edges")}
        UNION SELECT seq FROM changes WHERE table_name = 'provenance' AND before IS NOT NULL
        AND ({in_images} OR differences -> 'edges' NOTNULL)
    """
    for seq in {seq for (seq,) in rows(tx, sql, doomed.graph)} - set(doomed.provenance):
        stored = tx.db.execute("SELECT edges FROM provenance WHERE seq = ?", [seq]).fetchone()
        present = without_claims(stored and {"edges": orjson.loads(stored[0])})
        changes.rewrite(tx, seq, edit, present)
        if present:
            tx.db.execute(f"UPDATE {PROVENANCE.name} SET edges = ? WHERE seq = ?", (dumps(present["edges"]), seq))
