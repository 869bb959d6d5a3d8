"""Reads the live graph as arrays, and keeps the arrays of each view."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import orjson

from khive_desktop.model.graph import STREAM_ENTRY, Coded, Edges, Graph, Nodes, Texts, ViewState
from khive_desktop.model.memories import MEMORY
from khive_desktop.model.own_words import Vocabulary
from khive_desktop.model.pages import PAGE_PROPERTY
from khive_desktop.model.records import edge_label
from khive_desktop.model.streams import KEY_PREFIX
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import dumps
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary

OVERVIEW = 0
_CARD_CHARACTERS = 240
_CHUNK_ROWS = 8000

_NODE_COLUMNS = {
    "entities": ("kind", "name", "tags", "coalesce(entity_type, '')", "coalesce(own_kind, '')"),
    "notes": (
        f"iif(key GLOB '{KEY_PREFIX}*', '{STREAM_ENTRY}', kind)",
        f"coalesce(name || char(10), '') || substr(content, 1, {_CARD_CHARACTERS})",
        "'' || coalesce(properties -> 'tags', '[]')",
        "''",
        "''",
    ),
}
_MARK = f"""'$."{PAGE_PROPERTY}"'"""
_PATH = f"properties ->> {_MARK}"
_IS_NODE = {"entities": "true", "notes": f"properties -> {_MARK} ISNULL AND kind != '{MEMORY}'"}
_FOLDER = f"iif({_PATH} != '', '/' || rtrim({_PATH}, replace({_PATH}, '/', '')), '')"
_EDGE_COLUMNS = (
    "source_seq",
    "target_seq",
    "relation",
    "relation || char(9) || coalesce(own_relation, '') || char(9) || coalesce(metadata -> 'labels', '0')",
    "weight",
    "coalesce(own_relation, '')",
)


def _chunks(
    reader: Reader, table: str, columns: Sequence[str], only: str | None, where: str = "true"
) -> Iterator[list[list[Any]]]:
    """Whole columns at a time, the first being `seq`; at least one chunk.

    Fetching row by row would take the interpreter's lock from the GUI thread for each; one JSON text a column takes
    it once, and for no longer than a chunk needs.
    """
    named = ", ".join(f"{column} AS c{i}" for i, column in enumerate(("seq", *columns)))
    arrays = ", ".join(f"json_group_array(c{i})" for i in range(len(columns) + 1))
    chosen = f"AND seq {IN_LIST} AND {where}" if only else f"AND {where}"
    rows = f"SELECT {named} FROM {table} WHERE seq > ? {chosen} AND deleted_at ISNULL ORDER BY seq LIMIT {_CHUNK_ROWS}"
    after = 0
    while True:
        texts = reader.db.execute(f"SELECT {arrays} FROM ({rows})", [after, only] if only else [after]).fetchone()
        chunk = [orjson.loads(text) for text in texts]
        yield chunk
        if len(chunk[0]) < _CHUNK_ROWS:
            return
        after = chunk[0][-1]


def _tag_sets(texts: list[str]) -> Coded[tuple[str, ...]]:
    coded = Coded.of(texts)
    lists = (orjson.loads(text) for text in coded.values)
    sets = (tuple(tag for tag in tags if isinstance(tag, str)) if isinstance(tags, list) else () for tags in lists)
    return Coded(coded.codes, tuple(sets))


def _edge_labels(texts: list[str]) -> Coded[str]:
    coded = Coded.of(texts)
    parts = (text.split("\t", 2) for text in coded.values)
    return Coded(coded.codes, tuple(edge_label(relation, orjson.loads(labels), own) for relation, own, labels in parts))


def _live_rows(reader: Reader, only: str | None) -> tuple[Nodes, Edges, Texts, Vocabulary]:
    nodes = [
        Nodes(
            np.array(seq, np.int64),
            Coded.of(kind),
            np.array(label, object),
            _tag_sets(tags),
            Coded.of(subtype),
            Coded.of(own),
        )
        for table, columns in _NODE_COLUMNS.items()
        for seq, kind, label, tags, subtype, own in _chunks(reader, table, columns, only, _IS_NODE[table])
    ]
    edges = [
        Edges(
            np.array(seq, np.int64),
            np.array(source, np.int64),
            np.array(target, np.int64),
            Coded.of(relation),
            _edge_labels(label),
            np.array(weight, np.float32),
            Coded.of(own),
        )
        for seq, source, target, relation, label, weight, own in _chunks(reader, "edges", _EDGE_COLUMNS, only)
    ]
    texts = [
        Texts(np.array(seq, np.int64), Coded.of(folder))
        for seq, folder in _chunks(reader, "notes", [_FOLDER], only, f"properties -> {_MARK} NOTNULL")
    ]
    return Nodes.joined(nodes), Edges.joined(edges), Texts.joined(texts), read_vocabulary(reader)


def read_graph(reader: Reader) -> Graph:
    return Graph(*_live_rows(reader, None))


def patch_graph(reader: Reader, graph: Graph, changed: Sequence[int]) -> Graph:
    if len(changed) > _CHUNK_ROWS:
        return read_graph(reader)
    return graph.patched(np.array(changed, np.int64), *_live_rows(reader, dumps(changed)))


def named_entities(reader: Reader, namespace: str) -> tuple[list[int], list[str], list[str]]:
    """The seqs, ids and whole names of a namespace's live entities."""
    seqs: list[int] = []
    ids: list[str] = []
    names: list[str] = []
    for chunk in _chunks(reader, "entities", ("id", "name", "namespace"), None):
        for seq, id_, name, held_in in zip(*chunk, strict=True):
            if held_in == namespace:
                seqs.append(seq)
                ids.append(id_)
                names.append(name)
    return seqs, ids, names


def read_view_state(reader: Reader, view_seq: int) -> ViewState | None:
    row = reader.db.execute(
        "SELECT seqs, xy, flags, settings FROM view_states WHERE view_seq = ?", [view_seq]
    ).fetchone()
    if row is None:
        return None
    return ViewState(
        np.frombuffer(row[0], "<i8").astype(np.int64),
        np.frombuffer(row[1], "<f4").astype(np.float32).reshape(-1, 2),
        np.frombuffer(row[2], np.uint8).copy(),
        orjson.loads(row[3]),
    )


def write_view_state(tx: Transaction, view_seq: int, state: ViewState) -> None:
    arrays = (state.seq.astype("<i8"), state.xy.astype("<f4"), state.flags.astype(np.uint8))
    tx.db.execute(
        """INSERT INTO view_states (view_seq, seqs, xy, flags, settings) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
        SET seqs = excluded.seqs, xy = excluded.xy, flags = excluded.flags, settings = excluded.settings""",
        (view_seq, *(array.tobytes() for array in arrays), dumps(state.settings)),
    )
