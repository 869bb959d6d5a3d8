"""The vector arm of recall. Whatever goes wrong with it, the text arm answers."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress

from khive_desktop.model.errors import KhiveError
from khive_desktop.model.memories import MEMORY
from khive_desktop.model.steps import Author
from khive_desktop.packs.memory.state import StatefulPack
from khive_desktop.search.embedders import Embedder, unit_vectors
from khive_desktop.search.meaning import Meaning
from khive_desktop.search.passages import passages
from khive_desktop.store import memories, vector_queue, vectors
from khive_desktop.store.reader import Reader
from khive_desktop.store.store import Store
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vector_queue import Waiting

log = logging.getLogger(__name__)

_AUTHOR = Author("reindex")
_EMBEDDED_CHARACTERS = 2000
# How far down the queue a recall looks for memories: on its own, and beside a background task that is at it too.
_ALONE, _BESIDE = 512, 4
_EMBEDDING_SECONDS, _WRITER_SECONDS = 1.0, 0.5


def _embedded(embedder: Embedder, waiting: Sequence[Waiting]) -> list[vectors.Embedded]:
    done, deadline = [], time.monotonic() + _EMBEDDING_SECONDS
    for record in waiting:
        starts, texts = zip(*passages(record.title, record.body), strict=True)
        done.append(vectors.Embedded(record, starts, unit_vectors(embedder, texts)))
        if time.monotonic() > deadline:
            break
    return done


async def _embed_latest(store: Store, meaning: Meaning, embedder: Embedder, fingerprint: str) -> None:
    """A write never waits for the model and a short-lived process has no background task, so recall catches up.

    It does not wait long for the writer, who may be busy with an import.
    """
    engine = meaning.engine

    def read(reader: Reader) -> list[Waiting]:
        if not meaning.has_vectors_of(reader, fingerprint):
            return []
        latest = vector_queue.next_waiting(reader, _BESIDE if meaning.status.is_working else _ALONE, engine)
        of_memories = memories.namespaces_of(reader, [each.seq for each in latest])
        return [each for each in latest if each.seq in of_memories]

    def adopt(tx: Transaction) -> None:
        if vector_queue.model_of(tx.db, engine) is None:
            vector_queue.adopt_model(tx.db, fingerprint, engine)

    if not await store.read(lambda reader: vector_queue.model_of(reader.db, engine)):
        await asyncio.wait_for(store.write(_AUTHOR, adopt), _WRITER_SECONDS)
    if waiting := await store.read(read):
        done = await asyncio.to_thread(_embedded, embedder, waiting)
        await asyncio.wait_for(
            store.write(_AUTHOR, lambda tx: vectors.add(tx, engine, fingerprint, done)), _WRITER_SECONDS
        )


async def nearest(
    state: StatefulPack, store: Store, meaning: Meaning, query: str, namespaces: Sequence[str], limit: int
) -> dict[int, float]:
    """Cosines by seq, nearest first. None are found without a model."""
    if MEMORY in meaning.skipped_kinds or (embedder := meaning.embedder()) is None:
        return {}
    try:
        (vector,), fingerprint = await asyncio.to_thread(
            lambda: (unit_vectors(embedder, [query[:_EMBEDDED_CHARACTERS]]), embedder.fingerprint)
        )
    except KhiveError as error:
        log.info("the query could not be embedded: %s", error)
        return {}
    if not (store.read_only or meaning.is_paused or meaning.status.failure):
        with suppress(KhiveError, TimeoutError):
            await _embed_latest(store, meaning, embedder, fingerprint)
    index = state.index(meaning.engine, fingerprint)
    return await store.read(lambda reader: index.nearest(reader, vector, namespaces, limit))
