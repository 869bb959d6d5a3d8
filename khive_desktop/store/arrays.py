"""Reads the live graph as arrays, and keeps the arrays of each view."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain

import numpy as np
import orjson

from khive_desktop.model.graph import STREAM_ENTRY, Coded, Edges, Graph, Nodes, Texts, ViewState
from khive_desktop.model.memories import MEMORY
from khive_desktop.model.own_words import Vocabulary
from khive_desktop.model.pages import PAGE_PROPERTY
from khive_desktop.model.records import edge_label
from khive_desktop.model.streams import KEY_PREFIX
from khive_desktop.store import blocks
from khive_desktop.store.blocks import Block, Recipe
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary

OVERVIEW = 0
_CARD_CHARACTERS = 240
_SETTINGS_PADDED_TO = 512

_MARK = f"""'$."{PAGE_PROPERTY}"'"""
_PATH = f"properties ->> {_MARK}"
_ENTITIES = Recipe(
    "entities",
    "true",
    (
        ("seq", "integer"),
        ("kind", "coded"),
        ("name", "text"),
        ("tags", "coded"),
        ("coalesce(entity_type, '')", "coded"),
        ("coalesce(own_kind, '')", "coded"),
    ),
)
_NOTES = Recipe(
    "notes",
    f"properties -> {_MARK} ISNULL AND kind != '{MEMORY}'",
    (
        ("seq", "integer"),
        (f"iif(key GLOB '{KEY_PREFIX}*', '{STREAM_ENTRY}', kind)", "coded"),
        (f"coalesce(name || char(10), '') || substr(content, 1, {_CARD_CHARACTERS})", "text"),
        ("'' || coalesce(properties -> 'tags', '[]')", "coded"),
        ("''", "coded"),
        ("''", "coded"),
    ),
)
_EDGES = Recipe(
    "edges",
    "true",
    (
        ("seq", "integer"),
        ("source_seq", "integer"),
        ("target_seq", "integer"),
        ("relation", "coded"),
        ("concat_ws(char(9), relation, coalesce(own_relation, ''), coalesce(metadata -> 'labels', '0'))", "coded"),
        ("weight", "real"),
        ("coalesce(own_relation, '')", "coded"),
    ),
)
_NAMED = Recipe("entities", "true", (("seq", "integer"), ("id", "text"), ("name", "text"), ("namespace", "text")))
_TEXTS = Recipe(
    "notes",
    f"properties -> {_MARK} NOTNULL",
    (("seq", "integer"), (f"iif({_PATH} != '', '/' || rtrim({_PATH}, replace({_PATH}, '/', '')), '')", "coded")),
)


def _tag_sets(coded: Coded[str]) -> Coded[tuple[str, ...]]:
    lists = (orjson.loads(text) for text in coded.values)
    sets = (tuple(tag for tag in tags if isinstance(tag, str)) if isinstance(tags, list) else () for tags in lists)
    return Coded(coded.codes, tuple(sets))


def _edge_labels(coded: Coded[str]) -> Coded[str]:
    parts = (text.split("\t", 2) for text in coded.values)
    return Coded(coded.codes, tuple(edge_label(relation, orjson.loads(labels), own) for relation, own, labels in parts))


def _live_rows(reader: Reader, only: Sequence[int] | None) -> tuple[Nodes, Edges, Texts, Vocabulary]:
    def read(recipe: Recipe) -> Iterable[Block]:
        return blocks.read_all(reader, recipe) if only is None else [blocks.read_some(reader, recipe, only)]

    nodes = Nodes.joined(
        [
            Nodes(seq, kind, label, _tag_sets(tags), subtype, own)
            for seq, kind, label, tags, subtype, own in chain(read(_ENTITIES), read(_NOTES))
        ]
    )
    edges = Edges.joined(
        [
            Edges(seq, source, target, relation, _edge_labels(label), weight, own)
            for seq, source, target, relation, label, weight, own in read(_EDGES)
        ]
    )
    return nodes, edges, Texts.joined([Texts(*block) for block in read(_TEXTS)]), read_vocabulary(reader)


def read_graph(reader: Reader) -> Graph:
    return Graph(*_live_rows(reader, None))


def patch_graph(reader: Reader, graph: Graph, changed: Sequence[int]) -> Graph:
    return graph.patched(np.array(changed, np.int64), *_live_rows(reader, changed))


def unkept_blocks(reader: Reader) -> list[Callable[[Transaction], None]]:
    """Short writes, each of which makes the next `read_graph` quicker."""
    return [
        partial(blocks.keep, recipe=recipe, number=number)
        for recipe in (_ENTITIES, _NOTES, _EDGES, _TEXTS)
        for number in blocks.unkept(reader, recipe)
    ]


def named_entities(reader: Reader, namespace: str) -> tuple[list[int], list[str], list[str]]:
    """The seqs, ids and whole names of a namespace's live entities."""
    seqs: list[int] = []
    ids: list[str] = []
    names: list[str] = []
    for block in blocks.read_all(reader, _NAMED):
        for seq, id_, name, held_in in zip(*(column.tolist() for column in block), strict=True):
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
    # Of a row that keeps its size, SQLite writes only the pages that differ. So a pan does not save every place again.
    settings = orjson.dumps(state.settings)
    settings += b" " * (-len(settings) % _SETTINGS_PADDED_TO)
    tx.db.execute(
        """INSERT INTO view_states (view_seq, seqs, xy, flags, settings) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
        SET seqs = excluded.seqs, xy = excluded.xy, flags = excluded.flags, settings = excluded.settings""",
        (view_seq, *(array.tobytes() for array in arrays), settings.decode()),
    )
