"""The only way rows change. What is written through a `Transaction` is journaled and indexed with it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TypeVar, cast

from khive_desktop.model.errors import Conflict
from khive_desktop.model.records import Attachment, Edge, Entity, Event, Node, Provenance, Record, is_live, quoted
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.steps import Author, StepKind
from khive_desktop.model.substrate import SEQ_STRIDE
from khive_desktop.model.time import now_micros
from khive_desktop.model.values import Json, new_id, new_ids
from khive_desktop.store import changes, outdating, spells, streams, text_index, vector_queue
from khive_desktop.store.changes import Change as Change
from khive_desktop.store.connection import Connection
from khive_desktop.store.indexing import EntityWrite, Indexing
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import ENTITIES, EVENTS, NOTES, R, Table, dumps, table_of
from khive_desktop.store.write_behind import Insertion, WriteBehind

T = TypeVar("T")

Progress = Callable[[str, float], None]
#: Judges the rows that a transaction would leave, and refuses by raising.
Rules = Callable[["Transaction"], None]
BOOKKEEPING = ("version", "updated_at")
BATCH_ROWS = 10_000
_EDGE_SHAPE = ("source_seq", "source_id", "target_seq", "target_id", "relation")
_ATTACHMENT_CONTENT = ("content_ref", "size_bytes", "media_type", "created_at")


def unwatched(stage: str, fraction: float) -> None:
    """The progress of work that nobody follows."""


class _Part(NamedTuple):
    name: str
    #: Its places in the list of changes.
    places: range


def _tied_columns(old: Record, new: Record) -> tuple[str, ...]:
    """A symmetric edge's ends are stored in the order of their ids, so they and its relation count as one field.

    So does all that an attachment says of its content.
    """
    if isinstance(old, Attachment) and any(getattr(old, c) != getattr(new, c) for c in _ATTACHMENT_CONTENT):
        return _ATTACHMENT_CONTENT
    if not (isinstance(old, Edge) and isinstance(new, Edge)):
        return ()
    symmetric = RELATIONS[old.relation].symmetric or RELATIONS[new.relation].symmetric
    return _EDGE_SHAPE if symmetric and any(getattr(old, c) != getattr(new, c) for c in _EDGE_SHAPE) else ()


class Transaction(Reader):
    """`name` is what the step is called in the history; set it once the records are known.

    Long work calls `progress(stage, fraction)`, which raises `Cancelled` if the user has asked to stop.
    """

    is_writing = True

    def __init__(
        self, db: Connection, author: Author, progress: Progress | None = None, rules: Rules | None = None
    ) -> None:
        self._behind = WriteBehind()
        super().__init__(db)
        self.author = author
        self.rules = rules
        self.name = author.verb
        self.kind: StepKind = "change"
        self.target: int | None = None
        self.target_part: int | None = None
        #: Saves that bear the same mark, with no pause or other step between them, make one step.
        self.spell: str | None = None
        self.now = now_micros()
        self.progress: Progress = progress or unwatched
        self.changes: list[Change] = []
        self.new_ids = new_ids()
        self._last_seq: dict[str, int] = {}
        self._blocks = outdating.Outdating(db)
        self._indexing = Indexing()
        self._is_dry_run = False
        self._sealed = 0
        self._parts: list[_Part] = []
        # How many of the changes the rules have passed.
        self._checked = 0

    @property
    def db(self) -> Connection:
        """With all that has been added so far."""
        self._behind.wait()
        return self._db

    @db.setter
    def db(self, db: Connection) -> None:
        self._db = db

    def next_seq(self, table: Table[Record]) -> int:
        if table.name not in self._last_seq:
            row = self.db.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", [table.name]).fetchone()
            self._last_seq[table.name] = row[0] if row else int(table.substrate)
        self._last_seq[table.name] += SEQ_STRIDE
        return self._last_seq[table.name]

    def add(self, record: R) -> R:
        self.add_all([record])
        return record

    def add_all(self, records: Sequence[Record]) -> None:
        """Inserts records of one table."""
        if not records:
            return
        table = table_of(records[0].seq)
        for batch in self.in_batches(f"Writing {table.name}", records):
            filled = table.filled_columns(batch)
            sql = f"INSERT INTO {table.name} ({', '.join(filled)}) VALUES ({', '.join('?' * len(filled))})"
            self.db.executemany(sql, zip(*filled.values(), strict=True))
            self._blocks.written(table.name, filled["seq"])
        self._journal_inserts(table, [record.seq for record in records])
        if table in (ENTITIES, NOTES):
            for record in records:
                self._derive(None, record)

    def add_and_forget(self, records: Sequence[Entity] | Sequence[Edge] | Sequence[Provenance]) -> None:
        """As `add_all`, for one batch of an import: it is written on another thread, and no record is kept.

        Call it within a savepoint, with records in the order of their seqs. Entities are live and have no keys.
        """
        if not records:
            return
        table = table_of(records[0].seq)
        filled = table.filled_columns(records)
        seqs = filled["seq"]
        jobs = [Insertion(table.name, list(filled), zip(*filled.values(), strict=True)).run]
        if table is ENTITIES:
            entities = cast("Sequence[Entity]", records)
            self._indexing.note_forgotten(entities)
            if not self._is_dry_run:
                jobs += [text_index.insertion_of(entities).run, partial(vector_queue.add, seqs=seqs)]

        def write() -> None:
            for job in jobs:
                job(self._db)
            self._blocks.written(table.name, seqs)

        self._behind.start(write)
        self._journal_inserts(table, seqs)

    def _journal_inserts(self, table: Table[Record], seqs: Sequence[int]) -> None:
        first = last = seqs[0]
        for seq in seqs[1:]:
            if seq != last + SEQ_STRIDE:
                self._journal_insert(table, first, last)
                first = seq
            last = seq
        self._journal_insert(table, first, last)

    def _journal_insert(self, table: Table[Record], first: int, last: int) -> None:
        previous = self.changes[-1] if len(self.changes) > max(self._sealed, self._checked) else None
        if previous and previous.before is None and previous.last_seq + SEQ_STRIDE == first:
            first = self.changes.pop().seq
        self.changes.append(Change(table.name, first, last))

    def save(self, old: R, new: R, *, always: bool = False, updated_at: int | None = None) -> R:
        """Writes the fields that differ and moves `version` and `updated_at` on; with none, only if `always`."""
        table = table_of(old.seq)
        row = table.differing(old, new)
        if not (row or always):
            return old
        moved = {}
        if (version := getattr(old, "version", None)) is not None:
            moved["version"] = row["version"] = version + 1
        if (then := getattr(old, "updated_at", None)) is not None:
            moved["updated_at"] = row["updated_at"] = max(self.now, then + 1) if updated_at is None else updated_at
            if updated_at == then:
                del row["updated_at"]
        saved: R = table.record._make(map(moved.get, new._fields, new))
        if row:
            sql = f"UPDATE {table.name} SET {' = ?, '.join(row)} = ? WHERE seq = ?"
            self.db.execute(sql, [*row.values(), old.seq])
            self._blocks.written(table.name, [old.seq])
            journaled = [*row, *_tied_columns(old, saved)]
            before = {column: getattr(old, column) for column in journaled}
            after = {column: getattr(saved, column) for column in journaled}
            self.changes.append(Change(table.name, old.seq, old.seq, before, after))
            self._derive(old, saved)
        return saved

    def remove_all(self, records: Sequence[Record]) -> None:
        """Removes records of one table."""
        if not records:
            return
        table = table_of(records[0].seq)
        for batch in self.in_batches(f"Removing {table.name}", records):
            self.db.execute(f"DELETE FROM {table.name} WHERE seq {IN_LIST}", [dumps([record.seq for record in batch])])
        self._blocks.written(table.name, (record.seq for record in records))
        self.changes += (Change(table.name, record.seq, record.seq, table.image(record)) for record in records)
        if table in (ENTITIES, NOTES):
            for record in records:
                self._derive(record, None)

    def in_batches(self, stage: str, items: Sequence[T]) -> Iterator[Sequence[T]]:
        for start in range(0, len(items), BATCH_ROWS):
            if len(items) > BATCH_ROWS:
                self.progress(stage, start / len(items))
            yield items[start : start + BATCH_ROWS]

    def _with_progress(self, stage: str, items: Sequence[T]) -> Iterator[T]:
        return chain.from_iterable(self.in_batches(stage, items))

    def _derive(self, old: Record | None, new: Record | None) -> None:
        streams.guard(self, old, new, is_replay=self.kind != "change")
        record = old or new
        if isinstance(record, Node):
            self._indexing.note(record.seq, cast("Node | None", old), cast("Node | None", new))
        if isinstance(old, Entity) and old.keys and is_live(old):
            sql = "DELETE FROM entity_keys WHERE namespace = ? AND kind = ? AND key = ?"
            self.db.executemany(sql, [(old.namespace, old.kind, key) for key in old.keys])
        if isinstance(new, Entity) and is_live(new):
            for key in new.keys:
                if holder := self.key_holder(new.namespace, new.kind, key):
                    raise Conflict(f"the key {key!r} is held by {quoted(holder)}", reason="key_held", holder=holder.id)
                self.db.execute("INSERT INTO entity_keys VALUES (?, ?, ?, ?)", (new.namespace, new.kind, key, new.seq))

    def log(self, kind: str, payload: Json, *, substrate: str = "entity", **fields: Any) -> Event:
        """Appends an event. Events are outside the journal: undo leaves them."""
        author = self.author
        event = Event(0, new_id(), author.namespace, author.verb, author.actor, kind, substrate, payload, self.now)
        return self.append_event(event._replace(**fields))

    def append_event(self, event: Event) -> Event:
        event = event._replace(seq=self.next_seq(EVENTS))
        self.db.execute(EVENTS.insert, EVENTS.encode(event))
        return event

    @property
    def unchecked(self) -> list[Change]:
        """The changes that the rules have yet to see."""
        return self.changes[self._checked :]

    def check_rules(self, rules: Rules | None = None) -> None:
        """Has the store's rules, or `rules` in their place, judge what was written since they last did."""
        rules = rules or self.rules
        if rules and self.kind != "erasure" and len(self.changes) > self._checked:
            rules(self)
            self._checked = len(self.changes)

    def forget_changes(self) -> None:
        """For an erasure, whose step must not hold what it removed."""
        self.changes.clear()
        self._parts.clear()
        self._sealed = self._checked = 0

    @contextmanager
    def savepoint(self, *, keep: bool = True) -> Iterator[None]:
        """All or nothing within the step, and checked by the rules. With `keep` off it is always nothing: a dry run."""
        checked, sealed, name, was_dry_run = self._checked, self._sealed, self.name, self._is_dry_run
        parts = len(self._parts)
        forget_writes = self._indexing.way_back()
        self._is_dry_run |= not keep
        self._sealed = made = len(self.changes)
        self.db.execute("SAVEPOINT part")
        succeeded = False
        try:
            yield
            self.check_rules()
            self._behind.wait()
            succeeded = True
        finally:
            self._sealed, self._is_dry_run = sealed, was_dry_run
            # A full disk ends the whole transaction by itself.
            if self.db.in_transaction:
                if not (succeeded and keep):
                    self.db.execute("ROLLBACK TO part")
                    self._blocks.rolled_back()
                    forget_writes()
                    del self.changes[made:], self._parts[parts:]
                    self.name, self._checked = name, checked
                self.db.execute("RELEASE part")

    @contextmanager
    def part(self, name: str | None = None) -> Iterator[None]:
        """What is written inside can be taken back alone. By default it is called what the step is by then."""
        parts = len(self._parts)
        self._sealed = start = len(self.changes)
        yield
        self._sealed = len(self.changes)
        if len(self.changes) > start:
            # It takes in any parts that were made inside it.
            self._parts[parts:] = [_Part(name or self.name, range(start, len(self.changes)))]

    @contextmanager
    def acting_as(self, **changes: Any) -> Iterator[None]:
        """Changes who the events and new records of a part of the step are from."""
        author, self.author = self.author, replace(self.author, **changes)
        try:
            yield
        finally:
            self.author = author

    def entities_written(self) -> Iterator[EntityWrite]:
        """Each write of an entity so far."""
        return self._indexing.entities(self)

    def refresh_names(self) -> None:
        """For a step that looks up names that it has written. Otherwise their table follows when it ends."""
        self._indexing.refresh_names(self, partial(self.progress, "Indexing"))

    def finish(self) -> None:
        """Checks the rules, brings the indexes up to date and records the step, if any row changed."""
        self.check_rules()
        if len(self._indexing) > BATCH_ROWS:
            self.progress("Indexing", 0.0)
        self._indexing.refresh_text(self, partial(self._with_progress, "Indexing"))
        self.refresh_names()
        if self.changes or self.kind != "change":
            self._record_step()
            self.progress("Saving", 1.0)

    def _record_step(self) -> None:
        continued = spells.under_way(self, self.spell, self.now) if self.spell else None
        author = self.author
        (step,) = self.db.execute(
            """INSERT INTO steps (name, at, actor, origin, kind, target, target_part, spell, undone)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0) RETURNING id""",
            (
                self.name,
                self.now,
                author.actor,
                author.origin.value,
                self.kind,
                self.target,
                self.target_part,
                self.spell,
            ),
        ).fetchone()
        parts = self._parts if len(self._parts) > 1 else []
        named = ((step, number, part.name) for number, part in enumerate(parts, 1))
        self.db.executemany("INSERT INTO step_parts (step, number, name) VALUES (?, ?, ?)", named)
        numbers = {place: number for number, part in enumerate(parts, 1) for place in part.places}
        made = enumerate(self._with_progress("Saving", self.changes))
        changes.write(self.db, step, ((change, numbers.get(place)) for place, change in made))
        if continued:
            spells.take_over(self, step, continued[0])
