"""The embedded stores that the search benchmark runs on."""

import gzip
import hashlib
import json
import os
import sqlite3
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.graphs import WORDNET, data_folder
from benchmarks.stores import scratch_folder
from khive_desktop import Registry, create_store, open_store
from khive_desktop.search import models
from khive_desktop.search.embedders import Embedder
from khive_desktop.store.schema import MIGRATIONS

_PASSPHRASE = "public data, for a benchmark"
_BULK = 1000


class Document(NamedTuple):
    name: str
    description: str
    key: str = ""


def scifact_lines(name: str) -> Iterator[str]:
    with gzip.open(data_folder() / "search" / "scifact" / f"{name}.gz", "rt", encoding="utf-8") as lines:
        yield from lines


def scifact() -> list[Document]:
    papers = map(json.loads, scifact_lines("corpus.jsonl"))
    return [Document(paper["title"].strip(), paper["text"].strip(), paper["_id"]) for paper in papers]


def wordnet() -> list[Document]:
    """Each sense, under its first word, with its gloss."""
    files = (WORDNET / f"data.{part}" for part in ("noun", "verb", "adj", "adv"))
    lines = (line.partition(" | ") for file in files for line in file.read_text("utf-8").splitlines() if line[0] != " ")
    return [Document(head.split()[4].partition("(")[0].replace("_", " "), gloss.strip()) for head, _, gloss in lines]


class _Keeping:
    """Keeps a model's vectors in a file, so that a store of a new format costs no new embedding."""

    def __init__(self, model: Embedder, path: Path) -> None:
        self._model, self.fingerprint, self._lock = model, model.fingerprint, threading.Lock()
        self.db = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
        self.db.execute("PRAGMA synchronous = OFF")
        self.db.execute(
            "CREATE TABLE IF NOT EXISTS kept (model TEXT, text TEXT, vector BLOB, PRIMARY KEY (model, text))"
        )

    def embed(self, texts: Sequence[str]) -> list[Any]:
        with self._lock:
            return [self._vector(self.fingerprint[:16], text) for text in texts]

    def _vector(self, model: str, text: str) -> Any:
        if row := self.db.execute("SELECT vector FROM kept WHERE model = ? AND text = ?", (model, text)).fetchone():
            return np.frombuffer(row[0], "<f4")
        vector = np.asarray(self._model.embed([text])[0], "<f4")
        self.db.execute("INSERT INTO kept VALUES (?, ?, ?)", (model, text, vector.tobytes()))
        return vector


def opened(path: Path, model: Path | None) -> Registry:
    return open_store(path, _PASSPHRASE, embedding_model=model and str(model), no_embed=model is None)


def fetched_model(folder: Path) -> Path:
    model = folder / models.DEFAULT
    if not models.is_whole(model):
        models.download(model, lambda fraction: None)
    return model


@contextmanager
def working_folder() -> Iterator[tuple[Path, Path]]:
    """The model, fetched if need be, and the folder that keeps it and the stores for the next run."""
    with scratch_folder() as scratch:
        folder = Path(next(iter(sys.argv[1:]), None) or os.environ.get("KHIVE_BENCH_FOLDER") or scratch)
        yield fetched_model(folder), folder


def kept_store(name: str, folder: Path) -> Path:
    path = folder / f"{name}-{hashlib.sha256(''.join(MIGRATIONS).encode()).hexdigest()[:8]}.khive"
    if not path.exists():
        create_store(path, _PASSPHRASE)
    return path


async def embed_keeping(registry: Registry, model: Path, vectors: Path) -> None:
    runtime = registry.runtime
    runtime.embedders[str(model)] = keeping = _Keeping(runtime.embedder(str(model)), vectors)
    await runtime.reindex()
    keeping.db.close()


async def embedded_store(name: str, documents: Sequence[Document], model: Path, folder: Path) -> Path:
    """Goes on from wherever an earlier run stopped."""
    path = kept_store(name, folder)
    with opened(path, model) as registry:
        for start in range((await registry.dispatch("stats"))["entities"], len(documents), _BULK):
            items = [
                {
                    "name": each.name,
                    "description": each.description,
                    "properties": {"key": int(each.key)} if each.key else None,
                }
                for each in documents[start : start + _BULK]
            ]
            await registry.dispatch("create", {"kind": "document", "items": items})
        await embed_keeping(registry, model, folder / f"{name}-vectors.sqlite")
    return path
