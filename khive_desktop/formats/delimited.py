"""Reads a CSV or TSV file as a list of nodes or a list of edges."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from khive_desktop.formats.columns import EdgeColumns, Header, NodeColumns, known_positions
from khive_desktop.formats.records import EdgeRow, FileRows, NodeRow, Problem, ReadOptions
from khive_desktop.formats.table import MAX_CHARACTERS, Row, Table, find_table
from khive_desktop.formats.text import parse_json, read_text
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import check_json, check_properties, name_key

_ENCODING_ADVICE = "name the file's encoding with --encoding, such as cp1252 or utf-16"
_DIRECTIONS = frozenset({"directed", "undirected", "mixed", "mutual"})
_TOTALS = frozenset({"total", "totals", "grand total"})
_NUMBER = re.compile(r"[+-]?(?:[0-9]++[.,]?[0-9]*+|[.,][0-9]++)(?:[eE][+-]?[0-9]++)?")
_GROUPED = re.compile(r"[+-]?[0-9]{1,3}([,.'\s])[0-9]{3}(?:\1[0-9]{3})*+(?!\1)[.,][0-9]+")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")

_Record = TypeVar("_Record", NodeRow, EdgeRow)


def read_delimited(path: Path, options: ReadOptions) -> FileRows:
    """A bad row becomes a `Problem`. `InvalidInput` is raised only if the file as a whole cannot be read."""
    text = read_text(path, options.encoding, _ENCODING_ADVICE)
    try:
        check_json(text, "the file")
        if "\0" in text[:2]:
            raise InvalidInput(f"line 1 holds NUL characters; {_ENCODING_ADVICE}")
        table = find_table(text, options, "\t" if path.suffix.lower() in (".tsv", ".tab") else ",")
        return _read_table(path, table, may_hold_nul="\0" in text)
    except InvalidInput as error:
        raise InvalidInput(f"{path.name}: {error.reason}") from error


def _read_table(path: Path, table: Table, *, may_hold_nul: bool) -> FileRows:
    header = table.header
    columns = _checked_columns(header)
    found = FileRows(path, tuple(header.cells), matched_options=header.matched_options())
    width, header_cells = len(header.cells), list(header.cells)

    def read(
        rows: Iterable[Row], build: Callable[[int, list[str]], _Record], of: Literal["entities", "edges"]
    ) -> list[_Record]:
        records = []
        for line, cells in rows:
            try:
                if cells is None:
                    raise InvalidInput(
                        f"a quoted cell has no closing quote within {MAX_CHARACTERS:,} characters, or has text after it"
                    )
                if len(cells) != width and (len(cells) < width or any(cells[width:])):
                    raise InvalidInput(f"the header has {width} columns but the row has {len(cells)}")
                if may_hold_nul and any("\0" in cell for cell in cells):
                    raise InvalidInput("the row holds a NUL character")
                if cells == header_cells:
                    raise InvalidInput("the row repeats the header")
                records.append(build(line, cells))
            except InvalidInput as error:
                found.problems.append(Problem(str(path), line, error.reason, of))
        return records

    if isinstance(columns, EdgeColumns):
        found.edges = read(table.rows, _edge_builder(header, columns, table.separator), "edges")
    else:
        rows = list(table.rows) if columns.id_is_guess else table.rows
        if columns.id_is_guess and not _tells_rows_apart(rows, columns.id):
            columns = replace(columns, id=None)
        found.nodes = read(rows, _node_builder(header, columns), "entities")
    return found


def _checked_columns(header: Header) -> NodeColumns | EdgeColumns:
    if any("\0" in cell for cell in header.cells):
        raise InvalidInput("the header holds a NUL character")
    columns = header.columns()
    if columns is None:
        listed = ", ".join(f'"{cell[:40]}"' for cell in header.cells[:30])
        raise InvalidInput(
            f"no column holds names or ids; the columns are {listed}. Choose one with --name-column "
            "or, for a list of edges, head two of them source and target"
        )
    [(name, count)] = Counter(name_key(_column_name(header, at)) for at in header.kept).most_common(1) or [("", 0)]
    if count > 1:
        raise InvalidInput(f'{count} columns are headed "{name[:40]}"; rename them, or use --ignore-column')
    return columns


def _column_name(header: Header, at: int) -> str:
    return header.cells[at] or f"column {at + 1}"


def _tells_rows_apart(rows: Iterable[Row], at: int | None) -> bool:
    """True if nine in ten of the column's values are distinct, counting a row that is repeated once."""
    if at is None:
        return False
    filled = {tuple(cells) for _, cells in rows if cells and len(cells) > at and cells[at]}
    return len({cells[at] for cells in filled}) >= 0.9 * len(filled)


def _node_builder(header: Header, columns: NodeColumns) -> Callable[[int, list[str]], NodeRow]:
    # The parts of a joined name stay as properties too, since the join cannot be undone.
    parts = set(columns.name) if len(columns.name) > 1 else set()
    read_properties = _property_reader(header, known_positions(columns) - parts, columns.properties)
    read_tags = lru_cache(maxsize=1024)(_tags)
    id_space = header.id_space(columns.id)
    has_labels = header.holds_neo4j_labels(columns.kind)

    def build(line: int, cells: list[str]) -> NodeRow:
        key = "" if columns.id is None else cells[columns.id]
        name = " ".join([cells[at] for at in columns.name if cells[at]])
        if not name and key.casefold() in _TOTALS:
            raise InvalidInput("the row is a total, not a record")
        name = name or key
        if not name:
            raise InvalidInput("the row has no name")
        node = NodeRow(line, id_space + key if key else None, name, properties=read_properties(cells))
        if columns.kind is not None:
            node.kind = cells[columns.kind] or None
        if columns.entity_type is not None:
            node.entity_type = cells[columns.entity_type] or None
        if columns.description is not None:
            node.description = cells[columns.description] or None
        if columns.tags is not None:
            node.tags = read_tags(cells[columns.tags])
        if has_labels and (labels := _distinct((node.kind or "").split(";"))):
            node.kind, node.tags = labels[0], _distinct(node.tags + labels[1:])
        return node

    return build


def _edge_builder(header: Header, columns: EdgeColumns, separator: str) -> Callable[[int, list[str]], EdgeRow]:
    read_properties = _property_reader(header, known_positions(columns) - set(columns.relations), columns.properties)
    source_space, target_space = header.id_space(columns.source), header.id_space(columns.target)

    def build(line: int, cells: list[str]) -> EdgeRow:
        source, target = cells[columns.source], cells[columns.target]
        if not (source and target):
            raise InvalidInput(f"the row has no {'target' if source else 'source'}")
        relation = weight = None
        for at in columns.relations:
            # Gephi's Type column gives a direction, which is no relation and stays a property.
            if cells[at] and cells[at].lower() not in _DIRECTIONS:
                relation, cells[at] = cells[at], ""
                break
        if columns.weight is not None and cells[columns.weight]:
            weight = _weight(cells[columns.weight], separator)
        return EdgeRow(line, source_space + source, target_space + target, relation, weight, read_properties(cells))

    return build


def _property_reader(header: Header, used: set[int], json_at: int | None) -> Callable[[list[str]], dict[str, Any]]:
    others = [(_column_name(header, at), at) for at in header.kept if at not in used]

    def read(cells: list[str]) -> dict[str, Any]:
        properties: dict[str, Any] = {name: cells[at] for name, at in others if cells[at]} if others else {}
        if json_at is not None and cells[json_at]:
            given = _json_cell(cells[json_at], "properties")
            if not isinstance(given, dict):
                raise InvalidInput("properties is not a JSON object")
            for key, value in given.items():
                if properties.setdefault(key, value) != value:
                    raise InvalidInput(f'"{key[:40]}" has one value in its column and another in properties')
        check_properties(properties)
        return properties

    return read


def _json_cell(cell: str, what: str) -> Any:
    value = parse_json(cell, what)
    check_json(value, what)
    if r"\u0000" in cell.replace("\\\\", ""):
        raise InvalidInput(f"{what} holds a NUL character")
    return value


def _tags(cell: str) -> tuple[str, ...]:
    if not cell.startswith("["):
        return _distinct(cell.split(";" if ";" in cell else ","))
    tags = _json_cell(cell, "tags")
    if not all(isinstance(tag, str) for tag in tags):
        raise InvalidInput("tags is not a JSON array of strings")
    return _distinct(tags)


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, texts))))


def _weight(cell: str, separator: str) -> float:
    digits = cell.replace(grouped[1], "") if (grouped := _GROUPED.fullmatch(cell)) else cell
    if not (_NUMBER.fullmatch(digits) and math.isfinite(weight := float(digits.replace(",", ".")))):
        raise InvalidInput(f'the weight "{cell[:40]}" is not a number such as 0.5')
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    if "," in cell and separator != ";" and _MAYBE_THOUSANDS.fullmatch(cell):
        raise InvalidInput(f'the weight "{cell}" is ambiguous; write {cell.replace(",", "")} or {weight}')
    return weight
