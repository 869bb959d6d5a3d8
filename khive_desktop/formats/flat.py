"""An archive as two tables with typed columns, which is how CSV, GraphML and GEXF hold a graph."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import orjson

from khive_desktop.formats.archive import ArchivedEdge, ArchivedEntity
from khive_desktop.formats.columns import Header
from khive_desktop.formats.records import ReadOptions
from khive_desktop.model.records import edge_label
from khive_desktop.model.time import micros_to_iso
from khive_desktop.model.values import Json
from khive_desktop.model.weights import beside_weight, given_weight

NODE_COLUMNS = ("id", "name", "kind", "entity_type", "description", "tags", "aliases", "keys", "properties")
EDGE_COLUMNS = ("source", "target", "relation", "label", "weight", "id", "properties")
#: Each follows the column of its base, and is there only if some record has such a word.
WORD_COLUMNS = {"kind": "own_kind", "relation": "own_relation"}
MAX_PROPERTY_COLUMNS = 200

TIMES = ("created_at", "updated_at")
_TYPES: dict[type, str] = {str: "string", int: "long", float: "double", bool: "boolean"}
_PLAIN_NAME = re.compile(r"\w(?:[\w .-]{0,60}\w)?")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
# Gephi or networkx would take these for their own.
_RESERVED = """
    label key type kind start end pid viz parents spells slices directed self node_for_adding u_for_edge v_for_edge
    u_of_edge v_of_edge networkx_key own_kind own_relation
"""

_time = lru_cache(maxsize=1024)(micros_to_iso)


@dataclass(frozen=True)
class Flat:
    """`columns` gives each one's type in GraphML's words. A row lacks the columns in which it has no value."""

    columns: dict[str, str]
    rows: Iterable[Json]


def flat_nodes(entities: Sequence[ArchivedEntity], added: Mapping[str, Json]) -> Flat:
    """A property that has the name of an `added` column stays in `properties`."""
    own = _property_columns((entity.properties for entity in entities), (*NODE_COLUMNS, *added))

    def rows() -> Iterator[Json]:
        for e in entities:
            lists = (_json(e.tags), _json([each["alias"] for each in e.aliases]), _json(e.keys))
            row = _row(NODE_COLUMNS, (e.id, e.name, e.kind, e.entity_type, e.description, *lists), e, own)
            row |= {name: cell for name, cells in added.items() if (cell := cells.get(e.id)) is not None}
            yield row | {"own_kind": e.own_kind} if e.own_kind else row

    fixed = _fixed(NODE_COLUMNS, "kind", any(entity.own_kind for entity in entities))
    return Flat(fixed | own | {name: _widest_type(cells.values()) for name, cells in added.items()}, rows())


def _widest_type(cells: Iterable[Any]) -> str:
    held = set(map(type, cells))
    return "string" if str in held else "double" if float in held else "long"


def flat_edges(edges: Sequence[ArchivedEdge]) -> Flat:
    """A table has room for any weight, so each edge has the one that it was given."""
    own = _property_columns((edge.properties for edge in edges), EDGE_COLUMNS)

    def rows() -> Iterator[Json]:
        for e in edges:
            label = edge_label(e.relation, (e.properties or {}).get("labels"), e.own_relation)
            cells = (e.source, e.target, e.relation, label, given_weight(e.weight, e.properties), e.edge_id)
            row = _row(EDGE_COLUMNS, cells, e, own)
            yield row | {"own_relation": e.own_relation} if e.own_relation else row

    fixed = _fixed(EDGE_COLUMNS, "relation", any(edge.own_relation for edge in edges))
    return Flat(fixed | {"weight": "double"} | own, rows())


def _fixed(columns: Sequence[str], base: str, has_words: bool) -> dict[str, str]:
    names = [*columns, *TIMES]
    if has_words:
        names.insert(names.index(base) + 1, WORD_COLUMNS[base])
    return dict.fromkeys(names, "string")


def _row(names: Sequence[str], cells: Sequence[Any], record: ArchivedEntity | ArchivedEdge, own: Json) -> Json:
    properties = (beside_weight(record.properties) if isinstance(record, ArchivedEdge) else record.properties) or {}
    spread = {name: value for name, value in properties.items() if name in own and own[name] == _type_of(value)}
    rest = _json({name: value for name, value in properties.items() if name not in spread})
    times = {name: _time(micros) for name in TIMES if (micros := getattr(record, name)) is not None}
    return {name: cell for name, cell in zip(names, (*cells, rest), strict=True) if cell is not None} | times | spread


def _json(value: Any) -> str | None:
    return orjson.dumps(value).decode() if value else None


def _type_of(value: Any) -> str | None:
    """None for a value that a cell would not give back as it is."""
    if isinstance(value, str) and (not value or value != value.strip() or _CONTROL.search(value)):
        return None
    return _TYPES.get(type(value))


@lru_cache(maxsize=4096)
def _is_free(name: str) -> bool:
    taken = (*NODE_COLUMNS, *EDGE_COLUMNS, *TIMES, *_RESERVED.split())
    return name.casefold() not in taken and _PLAIN_NAME.fullmatch(name) is not None


def may_have_a_column(name: str, value: Any) -> bool:
    """If not, an export holds this property in `properties`, or at least may."""
    return _type_of(value) is not None and _is_free(name)


def _property_columns(properties: Iterable[Json | None], fixed: Sequence[str]) -> dict[str, str]:
    """The commonest properties get columns of their own, of their commonest type. The rest stay in `properties`."""
    counts = Counter((name, _type_of(value)) for each in properties if each for name, value in each.items())
    taken = {*fixed, *TIMES, *_RESERVED.split()}
    roles = Header(fixed, ReadOptions()).columns()
    columns: dict[str, str] = {}
    for (name, declared), _ in counts.most_common(10 * MAX_PROPERTY_COLUMNS):
        is_free = name.casefold() not in taken and _PLAIN_NAME.fullmatch(name) and len(columns) < MAX_PROPERTY_COLUMNS
        # Columns such as `source` and `target` would change what the table is taken for.
        if declared and is_free and Header([*fixed, *columns, name], ReadOptions()).columns() == roles:
            columns[name] = declared
            taken.add(name.casefold())
    return columns
