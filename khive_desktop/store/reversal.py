"""Undo, redo and the reversal of an older step: all three replay one step's changes backwards, as a new step."""

from itertools import groupby
from typing import Any

from khive_desktop.model.attachments import quoted_role
from khive_desktop.model.errors import Conflict, InvalidInput
from khive_desktop.model.merging import TEXT_SEPARATOR, tidy_aliases
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Attachment, Edge, Entity, Provenance, Record, View, natural_key
from khive_desktop.model.relations import RELATIONS, check_metadata
from khive_desktop.model.steps import Step, StepKind
from khive_desktop.model.three_way import carry_over_map, carry_over_set, same
from khive_desktop.model.values import Json
from khive_desktop.store import attachments, journal, streams
from khive_desktop.store.tables import ATTACHMENTS, EDGES, ENTITIES, TABLES, Table
from khive_desktop.store.transaction import BOOKKEEPING, Change, Transaction

_CHANGED_SINCE = {
    "deleted_at": "has deleted, restored or merged the same record",
    "source_id": "has moved an end of the same edge",
    "target_id": "has moved an end of the same edge",
    "record_seq": "has moved the same attachment to another record",
    "role": "has renamed the same attachment",
    "content_ref": "has replaced the same attachment",
}


def undo(tx: Transaction, ontology: Ontology) -> Step:
    """Takes back the owner's latest step that is in force, and returns it."""
    target = journal.next_undo(tx)
    if target is None:
        raise Conflict("there is nothing to undo", reason="nothing_to_undo")
    return _Replay(tx, ontology, "undo", target, replayed=target).run()


def redo(tx: Transaction, ontology: Ontology) -> Step:
    undoing = journal.next_redo(tx)
    if undoing is None or undoing.target is None:
        raise Conflict("there is nothing to redo", reason="nothing_to_redo")
    tx.db.execute("UPDATE steps SET undone = 1 WHERE id = ?", [undoing.id])
    return _Replay(tx, ontology, "redo", journal.step(tx, undoing.target), replayed=undoing).run()


def reverse(tx: Transaction, ontology: Ontology, step_id: int) -> Step:
    """Takes back any one step, and keeps what was done since."""
    target = journal.step(tx, step_id)
    if target.kind in ("undo", "redo"):
        raise InvalidInput(f"step {step_id} is the {target.kind} of step {target.target}; use redo, or name that step")
    if target.kind in ("erasure", "erased"):
        raise Conflict(f"step {step_id} cannot be undone: its records were erased for good", reason="erased")
    if target.undone:
        raise Conflict(f"step {step_id} has already been undone", reason="already_undone")
    return _Replay(tx, ontology, "reversal", target, replayed=target).run()


def _in_stored_order(edge: Edge) -> Edge:
    if not (RELATIONS[edge.relation].symmetric and edge.target_id < edge.source_id):
        return edge
    return edge._replace(
        source_seq=edge.target_seq, source_id=edge.target_id, target_seq=edge.source_seq, target_id=edge.source_id
    )


class _Replay:
    def __init__(self, tx: Transaction, ontology: Ontology, kind: StepKind, target: Step, *, replayed: Step) -> None:
        self._tx = tx
        self._ontology = ontology
        self._target = target
        self._replayed = replayed
        # The edges put back or changed so far, as they now are.
        self._edges: dict[int, Edge] = {}
        self._is_merge = False
        self._action = "Redo" if kind == "redo" else "Undo"
        tx.kind, tx.target, tx.name = kind, target.id, f"{self._action}: {target.name}"

    def run(self) -> Step:
        changes = list(journal.changes_of(self._tx, self._replayed.id))
        self._is_merge = any(change.after and change.after.get("merged_into") for change in changes)
        for (name, was_deleted), run in groupby(changes, lambda c: (c.table_name, bool(c.before) and not c.after)):
            table = TABLES[name]
            if was_deleted:
                self._put_back(table, [table.record(**(change.before or {})) for change in run])
                continue
            for change in run:
                if change.before and change.after:
                    self._revert_fields(table, change.seq, change.before, change.after)
                else:
                    self._take_out(table, change)
        # Straight back to the earlier state needs no check, and that state may predate a rule.
        if journal.has_later_steps(self._tx, self._replayed.id):
            self._recheck_graph()
        self._mark(self._target, undone=not self._target.undone)
        return self._target

    def _mark(self, step: Step, *, undone: bool) -> None:
        self._tx.db.execute("UPDATE steps SET undone = ? WHERE id = ?", (undone, step.id))
        if step.kind == "reversal" and step.target:
            self._mark(journal.step(self._tx, step.target), undone=not undone)

    def _clash(
        self, cause: str, seq: int, last_seq: int | None = None, field: str | None = None, key: str | None = None
    ) -> Conflict:
        later = journal.later_step(self._tx, self._replayed.id, seq, last_seq or seq, field, key)
        culprit = f"step {later.id}, “{later.name}”," if later else "a later step"
        return Conflict(
            f"cannot {self._action.lower()} “{self._target.name}”: {culprit} {cause}",
            reason="later_step",
            step=later.id if later else None,
        )

    def _take_out(self, table: Table[Record], change: Change) -> None:
        if journal.later_step(self._tx, self._replayed.id, change.seq, change.last_seq):
            raise self._clash("has changed what it added", change.seq, change.last_seq)
        clause = "WHERE seq BETWEEN ? AND ? ORDER BY seq DESC"
        with streams.clashing(self._clash):
            self._tx.remove_all(self._tx.select(table, clause, change.seq, change.last_seq))
        if self._edges and table is EDGES:
            for seq in change.seqs:
                self._edges.pop(seq, None)

    def _put_back(self, table: Table[Record], records: list[Record]) -> None:
        tx = self._tx
        ids = [record.id for record in records if not isinstance(record, Provenance | Attachment)]
        if holders := tx.with_ids(table, ids) if ids else tx.records(table, (record.seq for record in records)):
            raise self._clash("has added a record with the same id", holders[0].seq)
        if edges := {record.seq: record for record in records if isinstance(record, Edge)}:
            # One query in place of one for each edge, since redoing an import puts back all of its edges.
            keys = set(map(natural_key, edges.values()))
            for stored in tx.edges_from({edge.source_seq for edge in edges.values()}):
                if natural_key(stored) in keys:
                    raise self._clash("has made the same edge again", stored.seq)
            self._edges |= edges
        else:
            for record in records:
                self._check_unique(record)
        with streams.clashing(self._clash):
            tx.add_all(sorted(records, key=lambda record: record.seq))

    def _revert_fields(self, table: Table[Record], seq: int, before: Json, after: Json) -> None:
        record = self._tx.record(seq)
        if record is None:
            raise self._clash("has removed a record that it changed", seq)
        fields: dict[str, Any] = record._asdict()
        for column in sorted(before.keys() - BOOKKEEPING):
            current, was, wanted = fields[column], after[column], before[column]
            if column in table.sets:
                fields[column] = carry_over_set(current, was, wanted)
            elif column in table.maps:
                fields[column], clashes = carry_over_map(current, was, wanted)
                if clashes:
                    raise self._clash(
                        f"has changed the property {clashes[0]!r} since", seq, field=column, key=clashes[0]
                    )
            elif same(current, was) or same(current, wanted):
                fields[column] = wanted
            elif self._is_merge and column == "description" and was and (current or "").startswith(was):
                # What was added to the survivor's description since stays.
                fields[column] = (
                    wanted + current[len(was) :]
                    if wanted
                    else current[len(was) :].removeprefix(TEXT_SEPARATOR).lstrip()
                )
            else:
                cause = _CHANGED_SINCE.get(column, f"has changed the same record's {column.replace('_', ' ')}")
                raise self._clash(f"{cause} since", seq, field=column)
        reverted: Record = table.record(**fields)
        if isinstance(reverted, Entity):
            reverted = reverted._replace(aliases=tidy_aliases(reverted.name, reverted.aliases))
        elif isinstance(reverted, Edge):
            reverted = self._edges[seq] = _in_stored_order(reverted)
        self._check_unique(reverted)
        self._tx.save(record, reverted)

    def _check_unique(self, record: Record) -> None:
        if isinstance(record, Edge):
            twin = self._tx.edge_at(*natural_key(record))
            if twin and twin.seq != record.seq:
                raise self._clash("has made the same edge again", twin.seq)
        elif isinstance(record, Entity) and record.deleted_at is None:
            for key in record.keys:
                holder = self._tx.key_holder(record.namespace, record.kind, key)
                if holder and holder.seq != record.seq:
                    raise self._clash(f"has given the key {key!r} to another entity", holder.seq)
        elif isinstance(record, View):
            namesake = self._tx.view_named(record.name)
            if namesake and namesake.seq != record.seq:
                raise self._clash("has given the same name to another view", namesake.seq)
        elif isinstance(record, Attachment):
            other = attachments.with_role(self._tx, record.record_seq, record.role)
            if other and other.seq != record.seq:
                raise self._clash(f"has given the role {quoted_role(record.role)} to another attachment", other.seq)

    def _recheck_attachments(self, taken_away: list[int]) -> None:
        tx = self._tx
        seqs = {seq for change in tx.changes if change.table_name == ATTACHMENTS.name for seq in change.seqs}
        replayed = tx.records(ATTACHMENTS, seqs)
        holders = tx.endpoints({row.record_seq for row in replayed})
        for row in replayed:
            holder = holders.get(row.record_seq)
            if holder is None or (isinstance(holder, Entity) and holder.merged_into):
                raise self._clash("has removed or merged the record of one of its attachments", row.record_seq)
        if stranded := attachments.of_records(tx, taken_away):
            raise self._clash("has attached a file to what it would take away", stranded[0].seq)

    def _recheck_graph(self) -> None:
        tx = self._tx
        removed = [c.seq for c in tx.changes if c.before and not c.after]
        merged = [c.seq for c in tx.changes if c.table_name == ENTITIES.name and c.after and c.after.get("merged_into")]
        self._recheck_attachments([*removed, *merged])
        retyped = [
            c.seq
            for c in tx.changes
            if c.table_name == ENTITIES.name and c.after and c.after.keys() & {"kind", "entity_type"}
        ]
        edges = [*self._edges.values(), *tx.edges_touching([*removed, *merged, *retyped])]
        ends = tx.ends_of(edges)
        for edge in edges:
            for seq in (edge.source_seq,) if edge.target_backend else (edge.source_seq, edge.target_seq):
                end = ends.get(seq)
                if end is None or (isinstance(end, Entity) and end.merged_into):
                    if edge.seq in self._edges:
                        raise self._clash("has removed or merged an end of one of its edges", seq)
                    raise self._clash("has linked to what it would take away", edge.seq)
            try:
                if not edge.target_backend:
                    self._ontology.check_ends(edge.relation, ends[edge.source_seq], ends[edge.target_seq])
                check_metadata(edge.relation, edge.metadata)
            except InvalidInput as refusal:
                raise self._clash(
                    f"has changed an edge so that it would be illegal: {refusal.reason}", edge.seq
                ) from None
        for entity in tx.records(ENTITIES, merged):
            into = tx.with_id(ENTITIES, entity.merged_into or entity.id)
            if into and into.merged_into and into.seq not in merged:
                raise self._clash("has merged away the survivor", into.seq)
