"""What every bulk change shares: going through the records, accounting for each, and the preview."""

import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial

from pydantic import Field

from khive_desktop.model.columns import FIELDS, Column, properties_of
from khive_desktop.model.errors import REFUSALS, InvalidInput, NotFound
from khive_desktop.model.pages import taken_over
from khive_desktop.model.records import Edge, Entity, GraphRecord, Note, counted, is_live, label_of, quoted, shortened
from khive_desktop.model.relations import check_metadata
from khive_desktop.model.three_way import same
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.long_work import CHILD_FROM_ROWS
from khive_desktop.packs.kg.kinds import refuse_page_text
from khive_desktop.packs.kg.update import Patch, update_note
from khive_desktop.runtime.pack import Call
from khive_desktop.runtime.params import Params
from khive_desktop.runtime.rules import edge_written
from khive_desktop.store import listing
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import GRAPH_TABLES
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction

MAX_LISTED = 200
#: In a step of more records, none can be taken back alone: the parts would be a tenth of its cost.
MAX_PARTS = 10_000
_READ_TOGETHER = 2000
_REPORT_SECONDS = 0.1


class BadArgument(InvalidInput):
    """A fault of the call itself, though it shows only at some record."""


class DryRunParams(Params):
    dry_run: bool = False
    """Gives the same report, and changes nothing."""


class BatchParams(DryRunParams):
    ids: list[str] = Field(min_length=1)
    """The records. One that cannot be changed is listed in `refusals`, and the rest are changed."""


class Batch:
    """Each record ends up changed, unchanged or refused. The first changes and refusals are listed."""

    def __init__(self, tx: Transaction, ids: list[str]) -> None:
        self.tx = tx
        self.changed = 0
        #: What the verb has to say beside the counts.
        self.facts: Json = {}
        self._ids = list(dict.fromkeys(ids))
        self._met: set[int] = set()
        self._missing = 0
        self._refused = 0
        self._samples: list[Json] = []
        self._refusals: list[Json] = []

    @property
    def records_changed(self) -> str:
        return counted(self.changed, "record")

    def records(self, stage: str) -> Iterator[GraphRecord]:
        """Each once, in the caller's order. Progress goes by the clock, as one row may be far slower than another."""
        reported = time.monotonic()
        for start in range(0, len(self._ids), _READ_TOGETHER):
            ids = self._ids[start : start + _READ_TOGETHER]
            found = self._live(ids)
            for done, reference in enumerate(ids, start):
                if time.monotonic() - reported > _REPORT_SECONDS:
                    self.tx.progress(stage, done / len(self._ids))
                    reported = time.monotonic()
                record = found.get(reference) or self._looked_up(reference)
                if record and record.seq not in self._met:
                    self._met.add(record.seq)
                    yield record

    def read_ahead(self) -> Iterator[GraphRecord]:
        """A pass over the records that counts for nothing."""
        return Batch(self.tx, self._ids).records("Reading")

    def entity_kinds(self) -> list[str]:
        """Those of khive's that the entities have."""
        return list(listing.counts_by(self.tx, ENTITIES, "kind", Filter().among("id", self._ids)))

    def _live(self, ids: list[str]) -> dict[str, GraphRecord]:
        found: dict[str, GraphRecord] = {}
        for table in GRAPH_TABLES:
            if len(found) < len(ids):
                found |= {record.id: record for record in self.tx.with_ids(table, ids) if is_live(record)}
        return found

    def _looked_up(self, reference: str) -> GraphRecord | None:
        try:
            return self.tx.find_live(reference, GRAPH_TABLES)
        except NotFound as error:
            self._missing += 1
            self._list_refusal(reference, reference, error.reason)
            return None

    def _list_refusal(self, reference: str, name: str, reason: str) -> None:
        self._refused += 1
        if self._refused <= MAX_LISTED:
            self._refusals.append({"id": reference, "name": name, "reason": reason})

    def each(self, change: Callable[[GraphRecord], object], *, in_parts: bool = True) -> None:
        """`change` refuses a record before it writes. A `BadArgument` ends the whole step instead."""
        in_parts = in_parts and len(self._ids) <= MAX_PARTS
        for record in self.records("Changing"):
            try:
                with self.tx.part(f"Edit {quoted(record)}") if in_parts else nullcontext():
                    change(record)
            except BadArgument:
                raise
            except REFUSALS as error:
                self._list_refusal(record.id, _title(record), error.reason)

    def edit_each(self, edit: Callable[[GraphRecord], GraphRecord]) -> None:
        def change(record: GraphRecord) -> None:
            if (edited := edit(record)) is not record and self.save(record, edited):
                self.count(record, *(_differing_cells(record, edited) if self.changed < MAX_LISTED else ({}, {})))

        self.each(change)

    def save(self, record: GraphRecord, edited: GraphRecord) -> bool:
        """Whether anything differed. Notes and edges have hooks, which may refuse after they have written."""
        tx = self.tx
        if isinstance(record, Entity):
            return tx.save(record, edited) is not record
        if same(record, edited):
            return False
        refuse_page_text(record)
        with tx.savepoint():
            if isinstance(record, Edge) and isinstance(edited, Edge):
                check_metadata(edited.relation, edited.metadata)
                edge_written(tx, tx.save(record, taken_over(edited)), record)
            elif isinstance(record, Note) and isinstance(edited, Note):
                update_note(tx, record, _patch(record, edited))
        return True

    def count(self, record: GraphRecord, before: Json, after: Json) -> None:
        """Counts a record as changed, with the cells that differ, by column."""
        self.changed += 1
        if self.changed <= MAX_LISTED:
            self._samples.append({"id": record.id, "name": _title(record), "before": before, "after": after})

    def report(self) -> Json:
        unchanged = len(self._met) + self._missing - self.changed - self._refused
        counts = {"changed": self.changed, "unchanged": unchanged, "refused": self._refused}
        return counts | self.facts | {"samples": self._samples, "refusals": self._refusals}


def _title(record: GraphRecord) -> str:
    if isinstance(record, Edge):
        return label_of(record)
    return record.name if isinstance(record, Entity) else record.name or shortened(record.content)


def _patch(note: Note, edited: Note) -> Patch:
    had, has = properties_of(note), properties_of(edited)
    fields = {
        "properties": {key: value for key, value in has.items() if key not in had or not same(value, had[key])},
        "remove_properties": [key for key in had if key not in has],
    }
    texts = {
        name: getattr(edited, name) for name in ("name", "content") if getattr(edited, name) != getattr(note, name)
    }
    return Patch.parse({name: value for name, value in fields.items() if value} | texts)


def _cells(record: GraphRecord) -> Json:
    own = {field: Column.named(field).read(record) for field in FIELDS if field in record._fields}
    return own | {Column(key).reference: value for key, value in properties_of(record).items()}


def _differing_cells(record: GraphRecord, edited: GraphRecord) -> tuple[Json, Json]:
    before, after = _cells(record), _cells(edited)
    return (
        {column: value for column, value in before.items() if column not in after or not same(value, after[column])},
        {column: value for column, value in after.items() if column not in before or not same(value, before[column])},
    )


def _in_one_step(tx: Transaction, change: Callable[[Batch], None], ids: list[str], *, dry_run: bool) -> Json:
    batch = Batch(tx, ids)
    if dry_run:
        with tx.savepoint(keep=False):
            change(batch)
    else:
        change(batch)
    return batch.report()


async def run_batch(call: Call, change: Callable[[Batch], None], ids: list[str], *, dry_run: bool) -> Json:
    """`change` must be picklable, and names the step."""
    job = partial(_in_one_step, change=change, ids=ids, dry_run=dry_run)
    return await call.write(job, in_child=len(ids) >= CHILD_FROM_ROWS)
