"""Makes a node or an edge of one row's cells, by the roles of their columns."""

import math
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from khive_desktop.formats.columns import EdgeColumns, Header, NodeColumns, known_positions
from khive_desktop.formats.html_text import without_markup
from khive_desktop.formats.records import EdgeRow, NodeRow
from khive_desktop.formats.text import parse_json, refuse_escaped_nul
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.measures import LOOKS, MEASURES
from khive_desktop.model.readings import ALONE, Notation, as_number
from khive_desktop.model.records import shortened
from khive_desktop.model.values import (
    MAX_LABEL_BYTES,
    check_json,
    check_properties,
    fits_as_alias,
    name_key,
    normalized,
)

# A cell that has a role is trimmed text. Any other may be any JSON value, and is absent if it is "".
Cells = list[Any]

_NAME_FROM_TEXT = 120
_DIRECTIONS = frozenset({"directed", "undirected", "mixed", "mutual"})
# As R, pandas, SQL and Excel write it.
_NO_VALUE = frozenset({"na", "nan", "n/a", "null", "none", "#n/a"})
TOTALS = frozenset({"total", "totals", "grand total"})
# Our exports have these columns, and keep a record's own property of such a name in `properties`.
_EXPORTED_COLUMNS = frozenset({"id", "label", "keys", "created_at", "updated_at", "viz", *"rgb", *MEASURES, *LOOKS})
_NUMBER = re.compile(r"[+-]?(?:[0-9]++[.,]?[0-9]*+|[.,][0-9]++)(?:[eE][+-]?[0-9]++)?")
_GROUPED = re.compile(r"[+-]?[0-9]{1,3}([,.'\s])[0-9]{3}(?:\1[0-9]{3})*+(?!\1)[.,][0-9]+")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def why_unmapped(header: Header) -> str:
    roles = header.roles(None)
    if "source" in roles or "target" in roles:
        return f"no column holds the edges' {'target' if 'source' in roles else 'source'}s; choose one"
    listed = ", ".join(f'"{name[:40]}"' for name in header.names[:30])
    return f"no column holds names or ids; the columns are {listed}. Choose a name, or both ends of an edge"


def node_builder(header: Header, columns: NodeColumns) -> Callable[[int, Cells], NodeRow]:
    # The parts of a joined name stay as properties too, since the join cannot be undone.
    parts = set(columns.name) if len(columns.name) > 1 else set()
    read_properties = _property_reader(header, known_positions(columns) - parts, columns.properties)
    read_tags = lru_cache(maxsize=1024)(split_list)
    id_space = header.id_space(columns.id)
    has_labels = header.holds_neo4j_labels(columns.kind)

    def build(line: int, cells: Cells) -> NodeRow:
        key = "" if columns.id is None else cells[columns.id]
        description = None if columns.description is None else cells[columns.description] or None
        name = " ".join([cells[at] for at in columns.name if cells[at]])
        if columns.whole_name is not None and _words_of(name) == _words_of(cells[columns.whole_name]):
            name = cells[columns.whole_name]
        if name.startswith("<"):
            name = without_html_document(name)
        if not name and key.casefold() in TOTALS and header.is_ordered:
            raise InvalidInput("the row is a total, not a record")
        if description and not columns.name and key.isdecimal():
            name = shortened(description, _NAME_FROM_TEXT)
        name = name or key
        if not name:
            raise InvalidInput("the row has no name")
        node = NodeRow(line, id_space + key if key else None, name, None, None, description, (), read_properties(cells))
        if columns.kind is not None:
            node.kind = cells[columns.kind] or None
        if columns.own_kind is not None:
            node.own_kind = cells[columns.own_kind] or None
        if columns.entity_type is not None:
            node.entity_type = cells[columns.entity_type] or None
        if columns.tags is not None:
            node.tags = read_tags(cells[columns.tags])
        if columns.aliases is not None:
            node.aliases = _aliases(cells[columns.aliases])
        if has_labels and (labels := distinct(re.split("[;:]", node.kind or ""))):
            node.kind, node.tags = labels[0], distinct(node.tags + labels[1:])
        return node

    return build


def _words_of(name: str) -> set[str]:
    return set(re.findall(r"\w+", name_key(name)))


def without_html_document(text: str) -> str:
    """yEd, Cytoscape and other Java programs draw a text as HTML if it starts so."""
    return without_markup(text) if text[:5].lower() == "<html" else text


def edge_builder(
    header: Header, columns: EdgeColumns, separator: str, notation: Notation = ALONE
) -> Callable[[int, Cells], EdgeRow]:
    read_properties = _property_reader(header, known_positions(columns) - set(columns.relations), columns.properties)
    source_space, target_space = header.id_space(columns.source), header.id_space(columns.target)
    types = {at for at in columns.relations if header.may_hold_directions(at)}

    def build(line: int, cells: Cells) -> EdgeRow:
        source, target = cells[columns.source], cells[columns.target]
        if not (source and target):
            raise InvalidInput(f"the row has no {'target' if source else 'source'}")
        relation = weight = None
        directed = True
        for at in columns.relations:
            # Gephi's Type column gives a direction, which is no relation and stays a property. DIRECTED is Neo4j's.
            if (word := cells[at]) and at in types and word.lower() in _DIRECTIONS and word != "DIRECTED":
                directed = word.lower() != "undirected"
            elif word and relation is None:
                relation, cells[at] = cells[at], ""
        if columns.weight is not None and cells[columns.weight]:
            weight = read_weight(cells[columns.weight], separator, notation)
        properties = read_properties(cells)
        own = None if columns.own_relation is None else cells[columns.own_relation] or None
        return EdgeRow(line, source_space + source, target_space + target, relation, weight, properties, directed, own)

    return build


def _property_reader(header: Header, used: set[int], json_at: int | None) -> Callable[[Cells], dict[str, Any]]:
    others = [(header.names[at], at) for at in header.kept if at not in used]
    if not others and json_at is None:
        return lambda cells: {}

    def read(cells: Cells) -> dict[str, Any]:
        properties = {name: cells[at] for name, at in others if cells[at] != ""}
        if json_at is not None and cells[json_at]:
            given = _json_cell(cells[json_at], "properties")
            if not isinstance(given, dict):
                raise InvalidInput("properties is not a JSON object")
            for key, value in given.items():
                if key in _EXPORTED_COLUMNS and properties.get(key, value) != value:
                    properties[f"{key} (column)"] = properties.pop(key)
                if properties.setdefault(key, value) != value:
                    raise InvalidInput(f'"{key[:40]}" has one value in its column and another in properties')
        check_properties(properties)
        return properties

    return read


def _json_cell(cell: str, what: str) -> Any:
    value = parse_json(cell, what)
    check_json(value, what)
    refuse_escaped_nul(cell, what)
    return value


def split_list(cell: str, what: str = "tags") -> tuple[str, ...]:
    if not cell.startswith("["):
        return split_tags(cell)
    tags = _json_cell(cell, what)
    if not all(isinstance(tag, str) for tag in tags):
        raise InvalidInput(f"{what} is not a JSON array of strings")
    return distinct(tags)


def split_tags(text: str) -> tuple[str, ...]:
    return distinct(text.split(";" if ";" in text else ","))


def _aliases(cell: str) -> tuple[str, ...]:
    # Never split at commas, which are part of names such as "Lovelace, Ada".
    aliases = split_list(cell, "aliases") if cell.startswith("[") else distinct(re.split("[;|]", cell))
    if not all(map(fits_as_alias, aliases)):
        raise InvalidInput(f"an alias is longer than {MAX_LABEL_BYTES} bytes")
    return aliases


def distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, texts))))


@lru_cache(maxsize=4096)
def read_weight(cell: str, separator: str, notation: Notation = ALONE) -> float | None:
    if (cell := normalized(cell, "NFKC").replace("−", "-")).lower() in _NO_VALUE:
        return None
    if notation.decimal in (",", ".") and _MAYBE_THOUSANDS.fullmatch(cell.replace(".", ",")):
        return float(as_number(cell, notation) or 0)
    digits = cell.replace(grouped[1], "") if (grouped := _GROUPED.fullmatch(cell)) else cell
    if not (_NUMBER.fullmatch(digits) and math.isfinite(weight := float(digits.replace(",", ".")))):
        raise InvalidInput(f'the weight "{cell[:40]}" is not a number such as 0.5')
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    if "," in cell and separator != ";" and _MAYBE_THOUSANDS.fullmatch(cell):
        raise InvalidInput(f'the weight "{cell}" is ambiguous; write {cell.replace(",", "")} or {weight}')
    return weight
