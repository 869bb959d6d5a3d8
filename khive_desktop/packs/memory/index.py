"""The vectors of all memories under one engine, in RAM and scanned exactly.

The graph that note search walks holds every note, and filtering it afterwards would lose a few memories among many
other notes, or one agent's among all the others'. A scan of 50,000 takes a few milliseconds.
"""

import threading
from collections.abc import Sequence
from itertools import islice

import numpy as np

from khive_desktop.model.memories import MEMORY
from khive_desktop.model.unshared import shared_as
from khive_desktop.store import memories, vector_queue, vectors
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import NOTES
from khive_desktop.store.vectors import Keys, Rows, Vectors

LEAST_COSINE = 0.10
_BLOCK_ROWS = 2048
_GONE = -1


class MemoryIndex:
    """It follows any process's writes: new vectors by their ever higher ids, and gone ones as a search meets them.
    Sharing a memory leaves its vectors as they are, so each is filed under the namespace that it is meant for.

    Each method must be the first to use its reader, so that no snapshot is older than what has been taken in.
    """

    def __init__(self, engine: str, fingerprint: str) -> None:
        self._engine, self.fingerprint = engine, fingerprint
        self._lock = threading.Lock()
        self._codes: dict[str, int] = {}
        self._clear()

    def _clear(self) -> None:
        # In blocks, so that a new memory copies one of them and not all.
        self._blocks: list[Vectors] = []
        self._ids: Keys = np.empty(0, np.int64)
        self._seqs: Keys = np.empty(0, np.int64)
        self._namespaces: Keys = np.empty(0, np.int64)
        self._newest = 0

    def refresh(self, reader: Reader) -> None:
        with self._lock:
            self._take_in(reader)

    def nearest(self, reader: Reader, vector: Vectors, namespaces: Sequence[str], limit: int) -> dict[int, float]:
        """The cosine of each memory's best passage, by seq, nearest first."""
        with self._lock:
            if not (self._take_in(reader) and self._blocks):
                return {}
            # Not `@`: its threads would compete with the text arm for the cores, and gain nothing.
            cosines = np.concatenate([np.einsum("ij,j->i", block, vector) for block in self._blocks])
            meant = set(map(shared_as, namespaces))
            visible = np.isin(self._namespaces, [code for name, code in self._codes.items() if name in meant])
            rows = np.flatnonzero(visible & (cosines >= LEAST_COSINE))
            rows = rows[np.argsort(-cosines[rows])]
            found: dict[int, float] = {}
            size = limit
            while len(rows) and len(found) < limit:
                best, rows, size = rows[:size], rows[size:], 2 * size
                stored = memories.vector_ids(reader, self._engine, self._seqs[best].tolist())
                is_stored = np.isin(self._ids[best], list(stored))
                self._namespaces[best[~is_stored]], best = _GONE, best[is_stored]
                namespace_of = memories.namespaces_of(reader, self._seqs[best].tolist())
                for seq, cosine in zip(self._seqs[best].tolist(), cosines[best].tolist(), strict=True):
                    if namespace_of.get(seq) in namespaces:
                        found.setdefault(seq, min(cosine, 1.0))
            return dict(islice(found.items(), limit))

    def _take_in(self, reader: Reader) -> bool:
        """Whether the store's vectors are this model's."""
        if vector_queue.model_of(reader.db, self._engine) != self.fingerprint:
            return False
        if 2 * np.count_nonzero(self._namespaces == _GONE) > len(self._ids):
            self._clear()
        for rows in vectors.matching(reader, NOTES, Filter().equal("kind", MEMORY), self._engine, self._newest):
            self._append(rows, memories.namespaces_of(reader, rows.seqs.tolist()))
        self._newest = max(self._newest, vectors.last_id(reader))
        return True

    def _append(self, rows: Rows, namespace_of: dict[int, str]) -> None:
        codes = [self._codes.setdefault(shared_as(namespace_of[seq]), len(self._codes)) for seq in rows.seqs.tolist()]
        if self._blocks and len(self._blocks[-1]) < _BLOCK_ROWS:
            self._blocks[-1] = np.concatenate([self._blocks[-1], rows.vectors])
        else:
            self._blocks.append(rows.vectors)
        self._ids, self._seqs = np.append(self._ids, rows.ids), np.append(self._seqs, rows.seqs)
        self._namespaces = np.append(self._namespaces, codes)
