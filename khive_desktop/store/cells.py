"""Reads whole columns of records, and finds the records that hold a text in any."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson

from khive_desktop.model.graph import Coded, Mask, Seqs
from khive_desktop.model.memories import MEMORY
from khive_desktop.model.readings import NumberText
from khive_desktop.model.text import folded
from khive_desktop.model.value_text import value_text
from khive_desktop.store.browsing import seqs_of
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import dumps
from khive_desktop.store.weights import WEIGHT_TEXT

_PROPERTY = "properties."
_CHUNK_ROWS = 4000
_TIMES = {
    event: f"strftime('%Y-%m-%d %H:%M:%S', {event}_at / 1000000, 'unixepoch', 'localtime')"
    for event in ("created", "updated")
}


class _Table(NamedTuple):
    """`fields` has the SQL of each column that is no property, and `texts` are those in which Find looks."""

    name: str
    properties: str
    fields: dict[str, str]
    texts: tuple[str, ...] = ()
    where: str = "true"


_NODES = (
    _Table(
        "entities",
        "properties",
        _TIMES | {"name": "name", "description": "substr(description, 1, 200)"},
        ("name", "description"),
    ),
    _Table(
        "notes",
        "properties",
        _TIMES | {"name": "coalesce(name, substr(content, 1, 80))", "content": "substr(content, 1, 200)"},
        ("name", "content"),
        f"kind != '{MEMORY}'",
    ),
)
_EDGES = (_Table("edges", "metadata", _TIMES | {"label": "metadata -> 'labels'", "weight": WEIGHT_TEXT}),)


class Items(NamedTuple):
    """What the cells of a column hold, as text: nothing of a blank cell, and each item of a list."""

    seq: Seqs
    texts: Coded[str]
    is_in_list: Mask


def read_items(reader: Reader, columns: Sequence[str], of_edges: bool, only: Sequence[int] | None) -> list[Items]:
    """A column is a field, or `properties.` and a name. All are read in one pass, of all records or `only` these."""
    gatherers = [_Gatherer() for _ in columns]
    for table in _EDGES if of_edges else _NODES:
        for seqs, *cells in _chunks(reader, table, columns, only):
            for gatherer, values in zip(gatherers, cells, strict=True):
                gatherer.add(seqs, values)
    return [gatherer.items() for gatherer in gatherers]


def seqs_holding(reader: Reader, text: str, of_edges: bool) -> Seqs:
    """The records that have it in their name, their text or the value of any property, whatever its case or accents."""
    found = []
    for table in _EDGES if of_edges else _NODES:
        # Looking in the JSON as a whole first spares most records the walk through their values.
        in_values = f"SELECT 1 FROM json_tree({table.properties}) WHERE instr({_folded('atom')}, ?1)"
        in_properties = f"instr({_folded(table.properties)}, ?2) AND EXISTS ({in_values})"
        holds = " OR ".join([*(f"instr({_folded(column)}, ?1)" for column in table.texts), in_properties])
        rows = f"SELECT seq FROM {table.name} WHERE deleted_at ISNULL AND {table.where} AND ({holds})"
        found.append(seqs_of(reader, rows, folded(text), dumps(folded(text))[1:-1]))
    return np.concatenate(found)


def _folded(expression: str) -> str:
    # Calling Python for each row would be slow, and ASCII text does not need it.
    return f"iif(length({expression}) < octet_length({expression}), fold({expression}), lower({expression}))"


def _chunks(reader: Reader, table: _Table, columns: Sequence[str], only: Sequence[int] | None) -> Iterator[list[Any]]:
    """The seqs and then each column, as one JSON text each, so that the interpreter's lock is seldom taken."""
    paths = ["$." + dumps(each.removeprefix(_PROPERTY)) for each in columns if each.startswith(_PROPERTY)]
    cells = (
        f"{table.properties} -> ?" if each.startswith(_PROPERTY) else table.fields.get(each, "NULL") for each in columns
    )
    arrays = ", ".join(f"json_group_array({cell})" for cell in ("seq", *cells))
    chosen = "true" if only is None else f"seq {IN_LIST}"
    rows = f"""SELECT * FROM {table.name} WHERE seq > ? AND {chosen} AND deleted_at ISNULL AND {table.where}
        ORDER BY seq LIMIT {_CHUNK_ROWS}"""
    listed = [] if only is None else [dumps(only)]
    after = 0
    while True:
        texts = reader.db.execute(f"SELECT {arrays} FROM ({rows})", [*paths, after, *listed]).fetchone()
        chunk = [orjson.loads(text) for text in texts]
        yield chunk
        if len(chunk[0]) < _CHUNK_ROWS:
            return
        after = chunk[0][-1]


class _Gatherer:
    def __init__(self) -> None:
        self._code_of: dict[str, int] = {}
        self._parts: list[tuple[Seqs, Any, Mask]] = []

    def add(self, seqs: list[int], values: list[Any]) -> None:
        is_in_list = np.array([type(value) is list for value in values], bool)
        seq = np.array(seqs, np.int64)
        if is_in_list.any():
            lists = [value if type(value) is list else [value] for value in values]
            sizes = list(map(len, lists))
            seq, is_in_list = np.repeat(seq, sizes), np.repeat(is_in_list, sizes)
            values = [item for each in lists for item in each]
        code_of = self._code_of
        texts = [value if type(value) is str else _text(value) for value in values]
        codes = np.array([code_of.setdefault(text, len(code_of)) if text.strip() else -1 for text in texts], np.int32)
        is_filled = codes >= 0
        self._parts.append((seq[is_filled], codes[is_filled], is_in_list[is_filled]))

    def items(self) -> Items:
        seq, codes, is_in_list = map(np.concatenate, zip(*self._parts, strict=True))
        return Items(seq, Coded(codes, tuple(self._code_of)), is_in_list)


def _text(value: Any) -> str:
    if type(value) is int:
        return repr(value)
    if type(value) is float:
        return NumberText(repr(value))
    return "" if value is None or value in ([], {}) else value_text(value)
