"""Takes an erased record out of those that it was once merged with, whose history holds its text.

A merge that was taken back can never be made again, so its changes go. In a backup it may still be in force.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from khive_desktop.model.records import Edge, Entity, Note, edge_label, shortened
from khive_desktop.model.three_way import same
from khive_desktop.store import changes
from khive_desktop.store.changes import Change, Entry
from khive_desktop.store.erasing import merges, wording
from khive_desktop.store.erasing.doomed import Doomed, rows, versions, with_ids
from khive_desktop.store.erasing.merges import Merge
from khive_desktop.store.erasing.wording import WORDED
from khive_desktop.store.last_known import last_known
from khive_desktop.store.reader import IN_LIST
from khive_desktop.store.tables import ENTITIES, TABLES
from khive_desktop.store.transaction import BOOKKEEPING, Transaction

_REPLAYS = """
    WITH RECURSIVE replay (id) AS (SELECT ? UNION SELECT steps.id FROM steps JOIN replay ON target = replay.id)
    SELECT id FROM replay
"""


class Survivors:
    """After `clean`, `steps` are those whose changes it has altered, and `quotes` what titles may have said of them."""

    def __init__(self, tx: Transaction, doomed: Doomed) -> None:
        self.steps: set[tuple[int, int | None]] = set()
        self.quotes: set[str] = set()
        self._tx = tx
        self._doomed = doomed
        self._erased_ids = set(doomed.graph.values())
        self._merges = merges.ever_made(tx)
        self._dropped: set[int] = set()
        self._theirs: set[str] = set()

    def clean(self, *, is_backup: bool) -> None:
        concerned = [merge for merge in self._merges if {merge.gone_id, merge.into_id} & self._erased_ids]
        if not concerned:
            return
        self._theirs = wording.pieces_of(versions(self._tx, self._doomed.seqs), (*WORDED, "fields"))
        touched: set[int] = set()
        for merge in concerned:
            if merge.is_taken_back or (is_backup and not merge.ended and merge.gone_id not in self._erased_ids):
                touched |= self._drop(merge)
        heirs = self._heirs()
        for seq in (touched | heirs.keys()) - self._doomed.seqs:
            self._rewrite(seq, heirs.get(seq, []), is_backup=is_backup)
        rows(self._tx, f"DELETE FROM changes WHERE id {IN_LIST}", self._dropped)

    def _made_by(self, merge: Merge) -> list[Entry]:
        return list(changes.entries(self._tx, "step = ? AND part IS ?", merge.step, merge.part))

    def _drop(self, merge: Merge) -> set[int]:
        """Returns the rows that it changed. The other groups of a bulk step stay."""
        made = self._made_by(merge)
        seqs = {seq for entry in made for seq in entry.change.seqs}
        for entry in made:
            if entry.change.after:
                self._theirs |= wording.pieces_of([entry.change.after]) - wording.pieces_of([entry.change.before or {}])
        for (step,) in self._tx.db.execute(_REPLAYS, [merge.step]).fetchall():
            sql = "SELECT id, part, seq FROM changes WHERE step = ?"
            for change_id, part, seq in self._tx.db.execute(sql, [step]).fetchall():
                if seq in seqs and (step != merge.step or part == merge.part):
                    self._dropped.add(change_id)
                    self.steps.add((step, part))
        return {entry.change.seq for entry in made if entry.change.before}

    def _heirs(self) -> dict[int, list[Merge]]:
        """The records and edges that have held an erased one's text, each with the merges that gave it."""
        givers = set(self._erased_ids)
        gifts: list[Merge] = []
        for merge in self._merges:
            if merge.gone_id in givers:
                givers.add(merge.into_id)
                gifts.append(merge)
        seq_of = {record_id: seq for seq, record_id in with_ids(self._tx, givers).items()}
        heirs: dict[int, list[Merge]] = defaultdict(list)
        for merge in gifts:
            twins = {entry.change.seq for entry in self._made_by(merge) if "metadata" in (entry.change.after or ())}
            for seq in twins | {seq_of[each] for each in [merge.into_id] if each in seq_of}:
                heirs[seq].append(merge)
        return heirs

    def _rewrite(self, seq: int, gifts: list[Merge], *, is_backup: bool) -> None:
        tx = self._tx
        if not gifts:
            changes.rewrite(tx, seq, lambda entry: None if entry.id in self._dropped else entry.change)
            return
        record = tx.record(seq)
        first = min(merge.step for merge in gifts)
        last = max(merge.ended or 2**62 for merge in gifts)
        now = record._asdict() if record else {}
        earlier = dict(now)
        for entry in changes.of_row(tx, seq):
            if entry.step >= first:
                earlier |= entry.change.before or {}
        # In the store itself, what the row holds now is the user's to keep.
        is_still_merged = is_backup and not all(merge.ended for merge in gifts)
        own = wording.pieces_of([earlier] if is_still_merged else [earlier, now])
        is_alike = wording.alike_to(self._theirs, own)
        is_equal = wording.equal_to(self._theirs, own)

        def cleaned(image: dict[str, Any], step: int) -> dict[str, Any]:
            is_theirs = is_alike if step <= last else is_equal
            worded = (column for column in WORDED if column in image)
            left = {column: wording.without(image[column], is_theirs, earlier.get(column)) for column in worded}
            self.quotes |= _quotes(image) - _quotes(left)
            return image | left

        present = {column: value for column, value in cleaned(now, last).items() if column in WORDED}
        reached = dict(present)

        def edit(entry: Entry) -> Change | None:
            change = entry.change
            before = cleaned(change.before or {}, entry.step) if entry.step >= first else change.before or {}
            if entry.id in self._dropped:
                return None
            # What a dropped change had kept of this edit, such as an addition to the text, is now this edit's.
            after = change.after and {column: reached.get(column, value) for column, value in change.after.items()}
            reached.update((column, value) for column, value in before.items() if column in WORDED)
            if same([before, after], [change.before, change.after]):
                return change
            self.steps.add((entry.step, entry.part))
            if after and all(same(before[column], after[column]) for column in after.keys() - BOOKKEEPING):
                return None
            return change._replace(before=before, after=after)

        changes.rewrite(tx, seq, edit, present)
        self._clean_events(seq, is_alike)
        if isinstance(record, Entity | Note | Edge):
            tx.save(record, record._replace(**present))

    def _clean_events(self, seq: int, is_theirs: Callable[[str], bool]) -> None:
        """That of a rename has both names, and the survivor may have borne the erased record's."""
        record = last_known(self._tx, seq)
        if not isinstance(record, Entity):
            return
        for path in ("$.name", "$.previous_name"):
            sql = "SELECT seq, payload ->> ?1 FROM events WHERE target_id = ?2 AND json_type(payload, ?1) = 'text'"
            for event, name in self._tx.db.execute(sql, (path, record.id)).fetchall():
                if is_theirs(name):
                    self._tx.db.execute(
                        "UPDATE events SET payload = json_remove(payload, ?) WHERE seq = ?", (path, event)
                    )


def _quotes(image: dict[str, Any]) -> set[str]:
    """How a step's title would have named the record."""
    labels = (image.get("metadata") or {}).get("labels")
    texts = (image.get("name"), image.get("content"), labels and edge_label("", labels))
    return {shortened(text) for text in texts if text}


def part_from(tx: Transaction, erased_ids: set[str]) -> None:
    """For a backup. A record that stays, and is merged into an erased one, is its own again, with its edges."""
    for merge in merges.ever_made(tx)[::-1]:
        if merge.ended or merge.into_id not in erased_ids or merge.gone_id in erased_ids:
            continue
        for survivor in tx.with_ids(ENTITIES, [merge.into_id]):
            tx.save(survivor, survivor._replace(keys=()))
        for entry in list(changes.entries(tx, "step = ? AND part IS ?", merge.step, merge.part)):
            table, seq, _, before, after = entry.change
            if not before or merge.gone_seq not in (seq, *_ends(before)):
                continue
            record = tx.record(seq)
            if not all(tx.record(end) for end in _ends(before) if end):
                continue
            if after and record:
                tx.save(record, record._replace(**before))
            elif not after and not record:
                tx.add(TABLES[table].record(**before))


def _ends(image: dict[str, Any]) -> list[int | None]:
    return [image.get(column) for column in ("source_seq", "target_seq", "record_seq")]
