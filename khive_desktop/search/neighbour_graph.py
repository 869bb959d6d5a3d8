"""hnswlib's graph of near vectors, shared between threads, and the bytes that it is saved as."""

from __future__ import annotations

import io
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import hnswlib  # type: ignore[import-untyped]
import numpy as np
import orjson

from khive_desktop.store.vectors import Keys, Rows, Vectors

_LINKS, _BUILD_BREADTH, _SEARCH_BREADTH = 16, 100, 100
_ADDED_AT_ONCE = 4


class NeighbourGraph:
    """Its labels are the ids of vectors. It holds every one up to `newest`, and keeps those that have since gone."""

    def __init__(self, index: Any = None, newest: int = 0) -> None:
        self._index, self.newest = index, newest
        self._queue, self._lock = threading.Lock(), threading.Lock()

    def __len__(self) -> int:
        return 0 if self._index is None else int(self._index.element_count)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """With one lock, the thread that adds would take it again before a waiting search had woken."""
        with self._queue:
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    def add(self, ids: Keys, vectors: Vectors) -> None:
        for start in range(0, len(ids), _ADDED_AT_ONCE):
            part = slice(start, start + _ADDED_AT_ONCE)
            with self._alone():
                if self._index is None:
                    index = hnswlib.Index("ip", vectors.shape[1])
                    index.init_index(len(ids), M=_LINKS, ef_construction=_BUILD_BREADTH)
                    self._index = index
                if len(self) + len(ids[part]) > self._index.max_elements:
                    self._index.resize_index(len(self) * 3 // 2 + len(ids))
                self._index.add_items(vectors[part], ids[part], num_threads=1)
                self.newest = max(self.newest, int(ids[part][-1]))

    def nearest(self, vector: Vectors, count: int) -> tuple[dict[int, float], int] | None:
        """Similarity by id, nearest first, and `newest` at that moment. None if the links lead to too few."""
        with self._alone():
            self._index.set_ef(_SEARCH_BREADTH)
            try:
                ids, distances = self._index.knn_query(vector, min(count, len(self)), num_threads=1)
            except RuntimeError:
                return None
            return dict(zip(ids[0].tolist(), (1 - distances[0]).tolist(), strict=True)), self.newest

    def links_as_bytes(self) -> bytes:
        """Without the vectors. hnswlib's own `save_index` would write those to disk in the clear."""
        with self._alone():
            (state,) = self._index.__getstate__()
        elements = state.pop("data_level0").reshape(state["cur_element_count"], -1)
        arrays: dict[str, Any] = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
        settings = orjson.dumps({name: value for name, value in state.items() if name not in arrays})
        arrays |= {"links": elements[:, : state["offset_data"]], "labels": elements[:, state["label_offset"] :]}
        np.savez(saved := io.BytesIO(), settings=np.frombuffer(settings, np.uint8), **arrays)
        return saved.getvalue()

    @classmethod
    def restored(cls, saved: bytes, stored: Iterable[Rows]) -> NeighbourGraph:
        """From `links_as_bytes` and the vectors that are stored now. Raises if the two do not belong together."""
        with np.load(io.BytesIO(saved)) as arrays:
            state = dict(arrays)
        state |= orjson.loads(state.pop("settings").tobytes())
        links, labels = state.pop("links"), state.pop("labels")
        elements = np.zeros((len(links), state["size_data_per_element"]), np.int8)
        elements[:, : state["offset_data"]], elements[:, state["label_offset"] :] = links, labels
        vectors = elements[:, state["offset_data"] : state["label_offset"]].view(np.float32)
        # Elements lie in the order in which they were added, which is that of their ids.
        ids, is_gone = labels.view(np.int64).ravel(), np.ones(len(links), bool)
        for rows in stored:
            held = rows.ids <= ids[-1]
            places = np.searchsorted(ids, rows.ids[held])
            if (ids[places] != rows.ids[held]).any():
                raise ValueError("the graph lacks vectors that are older than it")
            vectors[places], is_gone[places] = rows.vectors[held], False
        # Searches still pass through the elements that have gone, so each stands in the midst of its neighbours.
        for place in np.flatnonzero(is_gone):
            count, *neighbours = links[place].view(np.uint32)
            centre = vectors[neighbours[:count]].sum(axis=0)
            vectors[place] = centre / max(float(np.linalg.norm(centre)), 1e-12)
        return cls(hnswlib.Index(state | {"data_level0": elements.ravel()}), int(ids[-1]))
