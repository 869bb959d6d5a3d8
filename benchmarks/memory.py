"""Recall over 50,000 memories, in a store that holds as many other notes. Their texts are WordNet's glosses.

`python -m benchmarks.memory [FOLDER]`. The model, the vectors and the store are kept in FOLDER, or else in the one
that KHIVE_BENCH_FOLDER names. The vectors are those of the search benchmark; making them takes about 10 minutes.
"""

import asyncio
import random
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.search_stores import embed_keeping, kept_store, opened, wordnet, working_folder
from benchmarks.verdicts import Figure, print_table
from khive_desktop import Identity, Registry
from khive_desktop.model.steps import Author
from khive_desktop.packs.kg.create import Draft, add_note
from khive_desktop.packs.memory.remember import RememberParams, add_memory
from khive_desktop.search.embedders import unit_vectors
from khive_desktop.search.vector_index import scanned
from khive_desktop.store.listing import Filter
from khive_desktop.store.tables import NOTES
from khive_desktop.store.transaction import Transaction

_MEMORIES, _QUERIES, _BASELINE_QUERIES = 50_000, 200, 5
_TARGET_MS = 50
_BUSY, _QUIET, _QUIET_SHARE = "busy", "quiet", 500


def _fill(tx: Transaction, texts: Sequence[str]) -> None:
    """Memories and other notes take turns. Nearly all the memories are one agent's."""
    for place, (remembered, noted) in enumerate(zip(texts[::2], texts[1::2], strict=True)):
        agent = _BUSY if place % _QUIET_SHARE else _QUIET
        with tx.acting_as(namespace=agent):
            add_memory(tx, RememberParams(content=remembered, salience=place % 10 / 10), agent)
        add_note(tx, "observation", Draft(content=noted))


async def memory_store(texts: Sequence[str], model: Path, folder: Path) -> Path:
    path = kept_store("memory", folder)
    with opened(path, model) as registry:
        if not (await registry.dispatch("stats"))["notes"]:
            await registry.runtime.store.write(Author("benchmark"), partial(_fill, texts=texts))
        await embed_keeping(registry, model, folder / "wordnet-vectors.sqlite")
    return path


async def _recalls(registry: Registry, title: str, queries: Sequence[str], *agents: str) -> list[Figure]:
    identity, waits = Identity(actor_id=agents[0], visible_namespaces=agents), []
    cpu = time.process_time()
    for query in queries:
        started = time.perf_counter()
        await registry.dispatch_with_identity("memory.recall", {"query": query}, identity)
        waits.append(1000 * (time.perf_counter() - started))
    return [
        Figure(f"{title}, p95", float(np.percentile(waits, 95)), "ms", at_most=_TARGET_MS),
        Figure("  median", float(np.median(waits)), "ms"),
        Figure("  mean CPU time", 1000 * (time.process_time() - cpu) / len(queries), "ms"),
    ]


async def _baseline(registry: Registry, queries: Sequence[str]) -> Figure:
    embedder = registry.runtime.meaning.embedder()
    assert embedder
    asked, where = unit_vectors(embedder, queries), Filter().equal("kind", "memory")
    started = time.process_time()
    for vector in asked:
        await registry.runtime.store.read(partial(scanned, table=NOTES, vector=vector, where=where, limit=150))
    spent = 1000 * (time.process_time() - started) / len(asked)
    return Figure("baseline: scanning the stored vectors alone, CPU time", spent, "ms")


async def speed(model: Path, folder: Path) -> list[Figure]:
    draw = random.Random(0)
    senses = draw.sample(wordnet(), 2 * _MEMORIES)
    path = await memory_store([f"{each.name}\n{each.description}" for each in senses], model, folder)
    queries = [" ".join(each.description.split()[: draw.randint(3, 8)]) for each in draw.sample(senses, _QUERIES)]
    with opened(path, model) as registry:
        started = time.perf_counter()
        await registry.dispatch("memory.recall", {"query": "the first question"})
        figures = [Figure("the first recall, loading the model and the vectors", time.perf_counter() - started, "s")]
        figures += await _recalls(registry, "recall over all the memories", queries, _BUSY, _QUIET)
        figures += await _recalls(registry, "recall by an agent who sees 100 of them", queries, _QUIET)
        figures.append(await _baseline(registry, queries[:_BASELINE_QUERIES]))
    with opened(path, None) as registry:
        return figures + await _recalls(registry, "recall over all, with no model", queries, _BUSY, _QUIET)


def main() -> None:
    with working_folder() as (model, folder):
        print_table("Recall, 50,000 memories among 100,000 notes", asyncio.run(speed(model, folder)))


if __name__ == "__main__":
    main()
