"""The vector arm of search for one table: a graph of most of its vectors, and an exact scan of the newer ones."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from khive_desktop.model.records import Node
from khive_desktop.model.steps import Author
from khive_desktop.search.hits import LEAST_SIMILARITY, Near
from khive_desktop.search.neighbour_graph import NeighbourGraph
from khive_desktop.search.shards import Shards
from khive_desktop.store import vectors
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.store import Store
from khive_desktop.store.tables import Table
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vector_queue import DEFAULT_ENGINE
from khive_desktop.store.vectors import Rows, Vectors

log = logging.getLogger(__name__)

# A filter, or records of many passages, leave fewer records than vectors. Past these multiples a scan is quicker.
_OVERFETCH = (2, 10, 50)
_MERGED_AT_ONCE = 512
_AUTHOR = Author("reindex")
_REBUILD_FROM_GONE, _SAVE_FROM_NEW = 0.2, 0.05


def _scan(stored: Iterable[Rows], vector: Vectors, limit: int) -> dict[int, float]:
    """The similarity, by vector id, of the best passage of each of the nearest records."""
    parts = [(rows.ids, rows.seqs, rows.vectors @ vector) for rows in stored]
    if not parts:
        return {}
    ids, seqs, similarities = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(-similarities, kind="stable")
    best = order[np.sort(np.unique(seqs[order], return_index=True)[1])[:limit]]
    return dict(zip(ids[best].tolist(), similarities[best].tolist(), strict=True))


def _records(reader: Reader, table: Table[Node], where: Filter, similarity: dict[int, float]) -> list[Near]:
    """Each record once, nearest first."""
    owners = vectors.owners(reader, table, where, [id_ for id_ in similarity if similarity[id_] >= LEAST_SIMILARITY])
    best: dict[int, Near] = {}
    for id_ in sorted(owners, key=lambda id_: (-similarity[id_], owners[id_])):
        seq, start = owners[id_]
        best.setdefault(seq, Near(seq, similarity[id_], start))
    return list(best.values())


def scanned(
    reader: Reader, table: Table[Node], vector: Vectors, where: Filter, limit: int, engine: str = DEFAULT_ENGINE
) -> list[Near]:
    """Exact, and needs no graph."""
    return _records(reader, table, where, _scan(vectors.matching(reader, table, where, engine), vector, limit))


class VectorIndex:
    """`nearest` runs on any reader's thread. The rest is for one task at a time, whose `check` may stop it."""

    def __init__(self, store: Store, table: Table[Node], fingerprint: str, engine: str) -> None:
        self._store, self._table, self._fingerprint, self._engine = store, table, fingerprint, engine
        self._consumer = f"{table.substrate.label}_search {engine}".rstrip()
        self.graph = Shards()
        # The size at which each shard was last saved, by its place.
        self.saved_sizes: dict[int, int] = {}

    def nearest(self, reader: Reader, vector: Vectors, where: Filter, limit: int) -> list[Near]:
        graph, table = self.graph, self._table
        for multiple in _OVERFETCH if graph else ():
            if (answer := graph.nearest(vector, multiple * limit)) is None:
                break
            similarity, newest = answer
            found = _records(reader, table, where, similarity)
            if len(found) >= limit or len(similarity) < multiple * limit or min(similarity.values()) < LEAST_SIMILARITY:
                if newer := _scan(vectors.matching(reader, table, where, self._engine, newest), vector, limit):
                    found = _records(reader, table, where, similarity | newer)
                return found[:limit]
        return scanned(reader, table, vector, where, limit, self._engine)

    def load(self, reader: Reader) -> None:
        """A shard that cannot be used is left for `merge` to build again, with those after it."""
        parts: list[NeighbourGraph] = []
        while saved := vectors.saved_graph(reader, self._name_of(len(parts)), self._fingerprint):
            after = parts[-1].newest if parts else 0
            try:
                part = NeighbourGraph.restored(saved, vectors.after(reader, self._table, self._engine, after))
            except (ValueError, KeyError, TypeError, RuntimeError) as error:
                log.info("the saved index %s is built again: %s", self._consumer, error)
                break
            # Another process may have saved a shard of another division.
            if part.after != after:
                break
            parts.append(part)
        self.graph = Shards(parts)
        self.saved_sizes = dict(enumerate(map(len, parts)))

    def _name_of(self, place: int) -> str:
        return f"{self._consumer} #{place}" if place else self._consumer

    async def merge(self, check: Callable[[], object]) -> None:
        """Takes in the vectors that are newer than the graph, whichever process wrote them."""
        await self._fill(self.graph, check)
        # A million take many minutes, which the next opening should not have to spend again.
        await self._save_grown(self.graph.parts[:-1])

    async def tidy(self, check: Callable[[], object]) -> None:
        """Builds the graph anew once much of it has gone, and saves the last shard once enough of it is new."""
        live = await self._store.read(partial(vectors.count, table=self._table, engine=self._engine))
        if live < (1 - _REBUILD_FROM_GONE) * len(self.graph):
            await self._fill(fresh := Shards(), check)
            self.graph, self.saved_sizes = fresh, {}
            await self._store.write(_AUTHOR, partial(vectors.drop_graphs, start=f"{self._consumer} #"))
        await self._save_grown(self.graph.parts)

    async def _save_grown(self, parts: list[NeighbourGraph]) -> None:
        for place, part in enumerate(parts):
            growth = _SAVE_FROM_NEW if part is self.graph.parts[-1] else 0
            if len(part) > (1 + growth) * self.saved_sizes.get(place, 0):
                size, saved = len(part), await asyncio.to_thread(part.links_as_bytes)
                await self._store.write(_AUTHOR, partial(self._save, place, saved))
                self.saved_sizes[place] = size

    def _save(self, place: int, graph: bytes, tx: Transaction) -> None:
        vectors.save_graph(tx, self._engine, self._name_of(place), self._fingerprint, graph)

    async def _fill(self, graph: Shards, check: Callable[[], object]) -> None:
        def read(reader: Reader) -> tuple[Rows | None, int]:
            newer = vectors.after(reader, self._table, self._engine, graph.newest, _MERGED_AT_ONCE)
            return next(newer, None), vectors.last_id(reader)

        while True:
            rows, last_id = await self._store.read(read)
            if rows is None:
                break
            await asyncio.to_thread(graph.add, rows.ids, rows.vectors)
            check()
        # Or each search would read again through the other table's vectors.
        graph.pass_over(last_id)
