"""Undo, redo and the reversal of an older step: all three replay one step's changes backwards, as a new step."""

from itertools import groupby
from typing import Any

from khive_desktop.model.attachments import quoted_role
from khive_desktop.model.choices import Binding
from khive_desktop.model.errors import Conflict, InvalidInput
from khive_desktop.model.merging import TEXT_SEPARATOR, tidy_aliases
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import Word
from khive_desktop.model.property_types import SetType
from khive_desktop.model.records import Attachment, Edge, Entity, Record, View, natural_key
from khive_desktop.model.relations import check_metadata
from khive_desktop.model.steps import Part, Step, StepKind
from khive_desktop.model.three_way import carry_over_map, carry_over_set, same
from khive_desktop.model.values import Json
from khive_desktop.store import attachments, changes, folders, journal, parts, streams
from khive_desktop.store.changes import Change
from khive_desktop.store.regrouping import Regrouping, in_stored_order, split_merge
from khive_desktop.store.tables import ATTACHMENTS, BINDINGS, EDGES, ENTITIES, PROPERTY_TYPES, TABLES, Table, dumps
from khive_desktop.store.transaction import BOOKKEEPING, Transaction
from khive_desktop.store.vocabulary import read_vocabulary
from khive_desktop.store.word_replay import follow_words

_CHANGED_SINCE = {
    "deleted_at": "has deleted, restored or merged the same record",
    "source_id": "has moved an end of the same edge",
    "target_id": "has moved an end of the same edge",
    "record_seq": "has moved the same attachment to another record",
    "role": "has renamed the same attachment",
    "content_ref": "has replaced the same attachment",
}
_TWIN = """
    SELECT seq FROM json_each(?) CROSS JOIN edges ON namespace = value ->> 0 AND source_seq = value ->> 1
    AND target_seq = value ->> 2 AND relation = value ->> 3 AND own_relation IS value ->> 4 LIMIT 1
"""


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


def reverse(tx: Transaction, ontology: Ontology, step_id: int, number: int | None = None) -> Step:
    """Takes back any one step, or its part of that `number`, and keeps what was done since."""
    target = journal.step(tx, step_id)
    if target.kind in ("undo", "redo"):
        raise InvalidInput(f"step {step_id} is the {target.kind} of step {target.target}; use redo, or name that step")
    if target.kind in ("erasure", "erased"):
        raise Conflict(f"step {step_id} cannot be undone: its records were erased for good", reason="erased")
    if target.undone:
        raise Conflict(f"step {step_id} has already been undone", reason="already_undone")
    part = None if number is None else parts.numbered(tx, target, number)
    if part and part.undone:
        raise Conflict(f"part {number} of step {step_id} has already been undone", reason="already_undone")
    if part and not journal.rows_changed(tx, target.id, number):
        message = f"part {number} of step {step_id} cannot be undone: its records were erased for good"
        raise Conflict(message, reason="erased")
    if target.part_count and parts.count_undone(tx, target.id) == target.part_count:
        raise Conflict(f"every part of step {step_id} has already been undone", reason="already_undone")
    return _Replay(tx, ontology, "reversal", target, replayed=target, part=part).run()


class _Replay:
    def __init__(
        self,
        tx: Transaction,
        ontology: Ontology,
        kind: StepKind,
        target: Step,
        *,
        replayed: Step,
        part: Part | None = None,
    ) -> None:
        self._tx = tx
        self._ontology = ontology
        self._target = target
        self._replayed = replayed
        self._part = part.number if part else None
        self._name = (part or target).name
        # Straight back to the earlier state needs no check, and that state may predate a rule.
        self._is_overtaken = bool(part) or journal.has_later_steps(tx, replayed.id)
        # The edges put back or changed so far, as they now are.
        self._edges: dict[int, Edge] = {}
        self._is_merge = False
        self._action = "Redo" if kind == "redo" else "Undo"
        tx.kind, tx.name = kind, f"{self._action}: {self._name}"
        tx.target, tx.target_part = target.id, self._part

    def run(self) -> Step:
        made = self._changes_in_force()
        self._mark(self._target, self._part, undone=not self._target.undone)
        self._is_merge = any(change.after and change.after.get("merged_into") for change in made)
        if self._part and self._is_merge:
            self._check_survivors(made)
        if self._is_overtaken and (merge := split_merge(self._tx, self._replayed, made)):
            regrouping = Regrouping(self._tx, merge, made)
            self._take_back([change for change in made if change.table_name != EDGES.name])
            self._edges |= {edge.seq: edge for edge in regrouping.place_edges(self._ontology)}
            made = regrouping.left_of([change for change in made if change.table_name == EDGES.name])
        self._take_back(made)
        if self._is_overtaken:
            self._release_links()
            self._recheck_graph()
            follow_words(self._tx, self._clash)
        return self._target

    def _take_back(self, made: list[Change]) -> None:
        for (name, has_before, has_after), run in groupby(
            made, lambda c: (c.table_name, bool(c.before), bool(c.after))
        ):
            table = TABLES[name]
            if has_after:
                self._revert_all(table, list(run))
            elif has_before:
                self._put_back(table, [table.record(**(change.before or {})) for change in run])
            else:
                self._take_out(table, list(run))

    def _changes_in_force(self) -> list[Change]:
        """Last first, the order in which they are taken back."""
        step_id = self._replayed.id
        if self._part:
            found = list(changes.entries(self._tx, "step = ? AND part = ?", step_id, self._part))
        else:
            undone = "SELECT number FROM step_parts WHERE step = ?1 AND undone"
            found = list(changes.entries(self._tx, f"step = ?1 AND coalesce(part, 0) NOT IN ({undone})", step_id))
        if lost := next((entry.lost[0] for entry in found if entry.lost), None):
            message = f"cannot {self._action.lower()} “{self._name}”: the history no longer holds the earlier {lost}"
            raise Conflict(message, reason="history_lost")
        return [entry.change for entry in found]

    def _mark(self, step: Step, part: int | None, *, undone: bool) -> None:
        """A reversal that is undone puts its own target back in force, and so on down."""
        db = self._tx.db
        while part is None:
            db.execute("UPDATE steps SET undone = ? WHERE id = ?", (undone, step.id))
            if not (step.kind == "reversal" and step.target):
                return
            part = step.target_part
            step = journal.step(self._tx, step.target)
            undone = not undone
        if step.undone:
            message = f"cannot {self._action.lower()} “{self._name}”: all of step {step.id}, “{step.name}”, is undone"
            raise Conflict(f"{message}; bring that back first", reason="later_step", step=step.id)
        db.execute("UPDATE step_parts SET undone = ? WHERE step = ? AND number = ?", (undone, step.id, part))

    def _clash(self, cause: str, seq: int | range, field: str | None = None, key: str | None = None) -> Conflict:
        seqs = seq if isinstance(seq, range) else range(seq, seq + 1)
        later = journal.later_change(self._tx, self._replayed.id, self._part, seqs, field, key)
        culprit = "a later step"
        details: Json = {"step": None}
        if later:
            step = journal.step(self._tx, later[0])
            culprit = f"step {step.id}, “{step.name}”,"
            details = {"step": step.id}
            if later[1]:
                culprit = f"part {later[1]} of step {step.id}, “{parts.numbered(self._tx, step, later[1]).name}”,"
                details["part"] = later[1]
        message = f"cannot {self._action.lower()} “{self._name}”: {culprit} {cause}"
        return Conflict(message, reason="later_step", **details)

    def _check_survivors(self, made: list[Change]) -> None:
        """What a survivor gained has gone on to another entity, if a later part merged it in turn."""
        ids = {change.after["merged_into"] for change in made if change.after and change.after.get("merged_into")}
        for survivor in self._tx.with_ids(ENTITIES, ids):
            seqs = range(survivor.seq, survivor.seq + 1)
            later = journal.later_change(self._tx, self._replayed.id, self._part, seqs, "merged_into")
            if survivor.merged_into and later and later[0] == self._replayed.id:
                raise self._clash("has merged away the survivor", survivor.seq, field="merged_into")

    def _take_out(self, table: Table[Record], inserts: list[Change]) -> None:
        for change in inserts if self._is_overtaken else ():
            if journal.is_edited_since(self._tx, self._replayed.id, self._part, change.seqs):
                raise self._clash("has changed what it added", change.seqs)
        records = self._tx.records(table, (seq for change in inserts for seq in change.seqs))
        with streams.clashing(self._clash):
            self._tx.remove_all(records[::-1])
        if self._edges and table is EDGES:
            for record in records:
                self._edges.pop(record.seq, None)

    def _put_back(self, table: Table[Record], records: list[Record]) -> None:
        tx = self._tx
        ids = [record._asdict()["id"] for record in records] if "id" in table.columns else []
        if holders := tx.with_ids(table, ids) if ids else tx.records(table, (record.seq for record in records)):
            raise self._clash("has added a record with the same id", holders[0].seq)
        if edges := {record.seq: record for record in records if isinstance(record, Edge)}:
            # One query in place of one for each edge, since redoing an import puts back all of its edges.
            if twin := tx.db.execute(_TWIN, [dumps(list(map(natural_key, edges.values())))]).fetchone():
                raise self._clash("has made the same edge again", twin[0])
            for edge in edges.values() if self._is_overtaken else ():
                if edge.own_relation:
                    # It may be symmetric, with a twin that runs the other way.
                    self._check_unique(edge)
            self._edges |= edges
        else:
            for record in records:
                self._check_unique(record)
        with streams.clashing(self._clash):
            tx.add_all(sorted(records, key=lambda record: record.seq))

    def _revert_all(self, table: Table[Record], edits: list[Change]) -> None:
        records = {record.seq: record for record in self._tx.records(table, (change.seq for change in edits))}
        for _, seq, _, before, after in edits:
            if seq not in records:
                raise self._clash("has removed a record that it changed", seq)
            records[seq] = self._revert_fields(table, records[seq], before or {}, after or {})

    def _revert_fields(self, table: Table[Record], record: Record, before: Json, after: Json) -> Record:
        seq = record.seq
        fields: dict[str, Any] = record._asdict()
        for column in sorted(before.keys() - BOOKKEEPING):
            current, was, wanted = fields[column], after[column], before[column]
            if column in table.sets:
                fields[column] = carry_over_set(current, was, wanted)
            elif column in table.maps:
                carry_over = folders.carry_over_links if folders.is_page_row(record) else carry_over_map
                fields[column], clashes = carry_over(current, was, wanted)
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
            reverted = self._edges[seq] = in_stored_order(reverted)
        self._check_unique(reverted)
        return self._tx.save(record, reverted)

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
        elif isinstance(record, Binding):
            for bound in self._tx.scan(BINDINGS):
                if bound.key == record.key and bound.seq != record.seq:
                    raise self._clash("has made the same binding again", bound.seq)
        elif isinstance(record, SetType):
            if rival := self._tx.first(PROPERTY_TYPES, "WHERE name = ? AND seq <> ?", record.name, record.seq):
                raise self._clash("has set the type of the same property", rival.seq)
        elif isinstance(record, Word):
            words = read_vocabulary(self._tx)
            for name in filter(None, (record.name, record.inverse)):
                if (other_word := words.holder(record.sort, name)) and other_word.seq != record.seq:
                    raise self._clash(f"has given the name “{name}” to another {record.sort}", other_word.seq)
        elif isinstance(record, View):
            namesake = self._tx.view_named(record.name)
            if namesake and namesake.seq != record.seq:
                raise self._clash("has given the same name to another view", namesake.seq)
        elif isinstance(record, Attachment):
            other = attachments.with_role(self._tx, record.record_seq, record.role)
            if other and other.seq != record.seq:
                raise self._clash(f"has given the role {quoted_role(record.role)} to another attachment", other.seq)

    def _release_links(self) -> None:
        """A page that has come to name an entity does not stand in the way of taking that out."""
        tx = self._tx
        removed = {c.before["id"] for c in tx.changes if c.table_name == ENTITIES.name and c.before and not c.after}
        tx.remove_all(folders.edges_found_by_name(tx, removed))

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
        merged = {c.seq for c in tx.changes if c.table_name == ENTITIES.name and c.after and c.after.get("merged_into")}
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
                    self._ontology.check_ends(
                        edge.relation, ends[edge.source_seq], ends[edge.target_seq], edge.own_relation
                    )
                check_metadata(edge.relation, edge.metadata)
            except InvalidInput as refusal:
                raise self._clash(
                    f"has changed an edge so that it would be illegal: {refusal.reason}", edge.seq
                ) from None
        for entity in tx.records(ENTITIES, merged):
            into = tx.with_id(ENTITIES, entity.merged_into or entity.id)
            if into and into.merged_into and into.seq not in merged:
                raise self._clash("has merged away the survivor", into.seq)
