"""Brings a file along when the step that wrote it is undone or redone."""

from typing import NamedTuple

from khive_desktop.formats.edited_text import encoded_like
from khive_desktop.model.errors import Conflict
from khive_desktop.model.records import Provenance
from khive_desktop.model.steps import Step
from khive_desktop.packs.desktop.pages.files import replacing
from khive_desktop.packs.desktop.pages.files.permission import NOT_EDITABLE, check_editable
from khive_desktop.packs.desktop.pages.files.saving import WROTE_A_FILE, bytes_of
from khive_desktop.packs.desktop.pages.folders import disk
from khive_desktop.packs.desktop.pages.folders.folder import all_folders
from khive_desktop.packs.desktop.pages.folders.rows import is_present_page
from khive_desktop.store import journal, spells
from khive_desktop.store.tables import NOTES, PROVENANCE
from khive_desktop.store.transaction import Transaction


class _File(NamedTuple):
    source: str
    path: str


class _Version(NamedTuple):
    digest: str
    note_id: str


def _versions(rows: dict[int, Provenance]) -> dict[_File, _Version]:
    files = (row for row in rows.values() if is_present_page(row) and "digest" in row.fields)
    return {_File(row.source, row.key): _Version(row.fields["digest"], row.fields["note"]) for row in files}


def _before_and_after(tx: Transaction) -> tuple[dict[_File, _Version], dict[_File, _Version]]:
    """What the store says that the files hold, on each side of this transaction."""
    changes = [change for change in tx.changes if change.table_name == PROVENANCE.name]
    after = {row.seq: row for row in tx.records(PROVENANCE, {seq for change in changes for seq in change.seqs})}
    before = dict(after)
    for change in reversed(changes):
        if change.before is None:
            for seq in change.seqs:
                del before[seq]
        elif change.after is None:
            before[change.seq] = PROVENANCE.record(**change.before)
        else:
            before[change.seq] = before[change.seq]._replace(**change.before)
    return _versions(before), _versions(after)


def follow_replay(tx: Transaction, replayed: Step) -> None:
    """The last thing in a transaction that has undone or redone a step. A refusal takes all of that back."""
    first = replayed
    while first.kind == "reversal" and first.target:
        first = journal.step(tx, first.target)
    if not spells.mark_of(tx, first.id).startswith(WROTE_A_FILE):
        return
    tx.check_rules()
    before, after = _before_and_after(tx)
    for file in {*before, *after}:
        if before.get(file) != after.get(file):
            try:
                _rewrite(tx, file, before.get(file), after.get(file))
            except Conflict as error:
                raise Conflict(f"“{first.name}” stays as it is: {error.reason}", **error.details) from None


def _rewrite(tx: Transaction, file: _File, left: _Version | None, wanted: _Version | None) -> None:
    folder = next((each for each in all_folders(tx) if each.source == file.source), None)
    if folder is None:
        raise Conflict("its folder is no longer watched", reason=NOT_EDITABLE)
    check_editable(tx, folder)
    place, seen = bytes_of(folder, file.path, left.digest) if left else (replacing.inside(folder.path, file.path), b"")
    if wanted is None:
        replacing.remove(place, seen)
        return
    note = tx.with_id(NOTES, wanted.note_id)
    data = encoded_like(seen, note.content if note else "")
    if disk.digest_of(data) != wanted.digest:
        raise Conflict(f"the history no longer holds {file.path} as it was", reason="history_lost")
    if left:
        replacing.replace(place, seen, data)
    else:
        replacing.create(place, data)
