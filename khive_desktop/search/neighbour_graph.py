"""hnswlib's graph of near vectors, shared between threads, and the bytes that it is saved as."""

from __future__ import annotations

import io
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import hnswlib  # type: ignore[import-untyped]
import numpy as np
import orjson

from khive_desktop.store.vectors import Keys, Rows, Vectors

_LINKS, _BUILD_BREADTH = 32, 160
_FIRST_ROOM = 256


def _hashes(vectors: Vectors) -> list[int]:
    return [hash(vector.tobytes()) for vector in vectors]


class NeighbourGraph:
    """It holds every vector `after` one id and up to the id `newest`, and keeps those that have since gone.

    Equal vectors share one element, labelled with the id of the first: a crowd of them would link only to each other,
    and trap the searches that came near.
    """

    def __init__(self, after: int = 0) -> None:
        self.after = self.newest = after
        self._index: Any = None
        self._size = 0
        self._label_by_hash: dict[int, int] = {}
        self._twins: dict[int, list[int]] = {}
        self._queue, self._lock = threading.Lock(), threading.Lock()

    def __len__(self) -> int:
        return self._size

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
        for id_, hashed, vector in zip(ids.tolist(), _hashes(vectors), vectors, strict=True):
            with self._alone():
                if id_ <= self.newest:
                    continue
                if (label := self._label_by_hash.setdefault(hashed, id_)) == id_:
                    self._with_room(len(vector)).add_items(vector, id_, num_threads=1)
                else:
                    self._twins.setdefault(label, []).append(id_)
                self.newest, self._size = id_, self._size + 1

    def _with_room(self, dimensions: int) -> Any:
        if self._index is None:
            self._index = hnswlib.Index("ip", dimensions)
            self._index.init_index(_FIRST_ROOM, M=_LINKS, ef_construction=_BUILD_BREADTH)
        elif self._index.element_count == self._index.max_elements:
            self._index.resize_index(self._index.max_elements * 3 // 2)
        return self._index

    def nearest(self, vector: Vectors, count: int, breadth: int) -> tuple[dict[int, float], int] | None:
        """Similarity by id, nearest first, and `newest` at that moment. None if the links lead to too few."""
        with self._alone():
            self._index.set_ef(breadth)
            try:
                labels, distances = self._index.knn_query(vector, min(count, self._index.element_count), num_threads=1)
            except RuntimeError:
                return None
            found = zip(labels[0].tolist(), (1 - distances[0]).tolist(), strict=True)
            each = ((id_, similarity) for label, similarity in found for id_ in (label, *self._twins.get(label, ())))
            return dict(islice(each, count)), self.newest

    def links_as_bytes(self) -> bytes:
        """Without the vectors. hnswlib's own `save_index` would write those to disk in the clear."""
        with self._alone():
            (state,) = self._index.__getstate__()
            state |= {"after": self.after, "newest": self.newest, "twins": list(self._twins.items())}
            arrays: dict[str, Any] = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
            settings = orjson.dumps({name: value for name, value in state.items() if name not in arrays})
        elements = arrays.pop("data_level0").reshape(state["cur_element_count"], -1)
        arrays |= {"links": elements[:, : state["offset_data"]], "labels": elements[:, state["label_offset"] :]}
        np.savez(saved := io.BytesIO(), settings=np.frombuffer(settings, np.uint8), **arrays)
        return saved.getvalue()

    @classmethod
    def restored(cls, saved: bytes, stored: Iterable[Rows]) -> NeighbourGraph:
        """From `links_as_bytes` and the stored vectors, from its first on. Raises if they do not belong together."""
        with np.load(io.BytesIO(saved)) as arrays:
            state = dict(arrays)
        state |= orjson.loads(state.pop("settings").tobytes())
        graph, links, labels = cls(state.pop("after", 0)), state.pop("links"), state.pop("labels")
        graph.newest, graph._twins = state.pop("newest"), dict(state.pop("twins"))
        elements = np.zeros((len(links), state["size_data_per_element"]), np.int8)
        elements[:, : state["offset_data"]], elements[:, state["label_offset"] :] = links, labels
        vectors = elements[:, state["offset_data"] : state["label_offset"]].view(np.float32)
        label_at = labels.view(np.int64).ravel()
        place_of = {label: place for place, label in enumerate(label_at.tolist())}
        place_of |= {twin: place_of[label] for label, twins in graph._twins.items() for twin in twins}
        is_gone = np.ones(len(links), bool)
        for rows in stored:
            held = rows.ids <= graph.newest
            if not held.any():
                break
            places = np.array([place_of[id_] for id_ in rows.ids[held].tolist()], np.intp)
            vectors[places], is_gone[places] = rows.vectors[held], False
            graph._label_by_hash.update(zip(_hashes(rows.vectors[held]), label_at[places].tolist(), strict=True))
        # Searches still pass through the elements that have gone, so each stands in the midst of its neighbours.
        for place in np.flatnonzero(is_gone):
            count, *neighbours = links[place].view(np.uint32)
            centre = vectors[neighbours[:count]].sum(axis=0)
            vectors[place] = centre / max(float(np.linalg.norm(centre)), 1e-12)
        graph._index, graph._size = hnswlib.Index(state | {"data_level0": elements.ravel()}), len(place_of)
        return graph
