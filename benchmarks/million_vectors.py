"""The store of a million with a vector for each entity. Building their index takes a quarter of an hour."""

import asyncio
import os
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.measuring import FamilyMemory, timed, until
from benchmarks.verdicts import Figure
from benchmarks.window import in_a_window, unlocked
from khive_desktop.gui.api import search
from khive_desktop.gui.shell.window import Window
from khive_desktop.host.boot import boot
from khive_desktop.search.embedders import Embedder
from khive_desktop.store.keys import StoreKey
from khive_desktop.store.tables import ENTITIES


class _WordSums:
    """The sum of the model's vectors of a text's words. The model itself would take another half hour."""

    def __init__(self, model: Embedder) -> None:
        self.fingerprint = model.fingerprint
        self._of_word = cache(lambda word: np.asarray(model.embed([word])[0], np.float32))

    def embed(self, texts: Sequence[str]) -> list[np.ndarray]:
        return [sum(map(self._of_word, text.lower().split())) for text in texts]


def embed_all(store: Path, key: StoreKey, model: Path) -> None:
    with boot(store, key, embedding_model=str(model)) as registry:
        runtime = registry.runtime
        runtime.embedders[str(model)] = _WordSums(runtime.embedder(str(model)))
        asyncio.run(runtime.reindex())


async def _browsing(store: Path, key: StoreKey, window: Window) -> list[Figure]:
    with FamilyMemory() as memory:
        bench, took, stall = await unlocked(window, store, key)
        session = bench.session
        meaning = session.registry.runtime.meaning
        loaded, loading_stall = await timed(until(lambda: meaning.indexer and not meaning.status.is_working))
        index = meaning.indexer.indexes[ENTITIES.name]
        index.saved_sizes.clear()
        saved, saving_stall = await timed(index.tidy(lambda: None))
        waits = []
        for name in session.graph.nodes.label[:: len(session.graph.nodes) // 100]:
            began = time.perf_counter()
            await search.find_typed(session, search.Typed.parse(name), 20, by_meaning=True)
            waits.append(1000 * (time.perf_counter() - began))
    return [
        Figure("key accepted to a sharp picture", took / 1000, "s", at_most=5),
        Figure("  longest stall", stall, "ms", at_most=100),
        Figure("from then until the vector index is loaded", loaded / 1000, "s"),
        Figure("  longest stall", loading_stall, "ms", at_most=100),
        Figure("saving all of that index", saved / 1000, "s"),
        Figure("  longest stall", saving_stall, "ms", at_most=100),
        Figure("search by words and meaning, p95", np.percentile(waits, 95), "ms"),
        Figure("peak memory, with children", memory.peak, "MB"),
    ]


def browse(store: Path, key: StoreKey, model: Path) -> list[Figure]:
    os.environ["KHIVE_EMBEDDING_MODEL"] = str(model)
    return in_a_window(_browsing, store, key)
