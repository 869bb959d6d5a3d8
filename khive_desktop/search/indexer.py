"""Works through the store's queue of records to embed, and keeps the vector indexes up with it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from khive_desktop.model.errors import Cancelled, Conflict, EmbeddingFailed
from khive_desktop.model.steps import Author
from khive_desktop.search.embedders import Embedder, unit_vectors
from khive_desktop.search.passages import passages
from khive_desktop.search.vector_index import VectorIndex
from khive_desktop.store import vector_queue, vectors
from khive_desktop.store.reader import Reader
from khive_desktop.store.store import Store
from khive_desktop.store.tables import ENTITIES, NOTES
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vector_queue import Waiting

_AUTHOR = Author("reindex")
_RECORDS_AT_ONCE, _SECONDS_AT_ONCE = 128, 0.5
_LONG_QUEUE = 50_000


class Tally(NamedTuple):
    embedded: int
    waiting: int
    #: How many of those that wait have been given their first passage.
    begun: int = 0


class Indexer:
    """For one model. Make it with `started`."""

    def __init__(self, store: Store, embedder: Embedder, fingerprint: str, engine: str) -> None:
        self._store, self.embedder, self.fingerprint, self._engine = store, embedder, fingerprint, engine
        self.skipped_kinds: Sequence[str] = ()
        self.indexes = {table.name: VectorIndex(store, table, fingerprint, engine) for table in (ENTITIES, NOTES)}

    @classmethod
    async def started(
        cls, store: Store, embedder: Embedder, engine: str, dims: int | None, *, afresh: bool = False
    ) -> Indexer:
        """Makes the model the store's own, and loads the saved indexes."""
        # A damaged model has a fingerprint of its own too, and must fail before it costs the store its vectors.
        (probe,) = await asyncio.to_thread(unit_vectors, embedder, ["probe"])
        if dims not in (None, len(probe)):
            raise EmbeddingFailed(f"the config file says dims = {dims}, but the model's vectors have {len(probe)}")
        fingerprint = await asyncio.to_thread(lambda: embedder.fingerprint)
        if afresh or await store.read(lambda reader: vector_queue.model_of(reader.db, engine)) != fingerprint:
            await store.write(_AUTHOR, lambda tx: vector_queue.adopt_model(tx.db, fingerprint, engine, afresh=afresh))
        indexer = cls(store, embedder, fingerprint, engine)
        for index in indexer.indexes.values():
            await store.read(index.load)
        return indexer

    async def catch_up(self, report: Callable[[Tally], object], is_stopped: Callable[[], bool]) -> Tally:
        """Raises `Cancelled` soon after `is_stopped`. What is embedded by then is kept, and the rest stays queued."""

        def check() -> None:
            if is_stopped():
                raise Cancelled("stopped; what was embedded is kept")

        embedded = 0
        begun: set[int] = set()
        waiting = recount_at = 0
        while True:
            batch = await self._store.read(self._next)
            if waiting <= recount_at or len(batch) < _RECORDS_AT_ONCE:
                waiting = await self._store.read(self._count)
                # Counting a long queue takes as long as embedding a batch of it.
                recount_at = waiting if waiting < _LONG_QUEUE else waiting * 99 // 100
            report(Tally(embedded, waiting, min(len(begun), waiting)))
            for index in self.indexes.values():
                await index.merge(check)
            if not batch:
                break
            check()
            done = await asyncio.to_thread(self._embed_for_a_while, batch, is_stopped)
            await self._store.write(_AUTHOR, partial(self._add, embedded=done))
            finished = {each.record.seq for each in done if not each.has_more}
            begun.update(each.record.seq for each in done)
            begun -= finished
            embedded += len(finished)
            waiting -= len(finished)
        for index in self.indexes.values():
            await index.tidy(check)
        return Tally(embedded, 0)

    def _add(self, tx: Transaction, embedded: Sequence[vectors.Embedded]) -> None:
        vectors.add(tx, self._engine, self.fingerprint, embedded)

    def _next(self, reader: Reader) -> list[Waiting]:
        # Taking the store back would start a tug of war, with each side erasing the other's work.
        if vector_queue.model_of(reader.db, self._engine) != self.fingerprint:
            raise Conflict("another program has indexed this store with a different model", reason="model_changed")
        return vector_queue.next_waiting(reader, _RECORDS_AT_ONCE, self._engine, self.skipped_kinds)

    def _count(self, reader: Reader) -> int:
        return vector_queue.count_waiting(reader, self._engine, self.skipped_kinds)

    def _embed_for_a_while(self, batch: Sequence[Waiting], is_stopped: Callable[[], bool]) -> list[vectors.Embedded]:
        """A new record gets only its title and first passage, so that all of a large vault can be found early."""
        done: list[vectors.Embedded] = []
        deadline = time.monotonic() + _SECONDS_AT_ONCE
        for record in batch:
            first, *rest = passages(record.title, record.body)
            # A page is often sought by what its title means, which a passage of text drowns out.
            title = passages(record.title, "") if record.is_page and record.title and record.body else []
            starts, texts = zip(*([*title, first] if record.is_new else rest or [first]), strict=True)
            rows = [unit_vectors(self.embedder, [text]) for text in texts if not is_stopped()]
            if len(rows) < len(texts):
                break
            done.append(vectors.Embedded(record, starts, np.concatenate(rows), record.is_new and bool(rest)))
            if time.monotonic() > deadline:
                break
        return done
