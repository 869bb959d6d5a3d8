"""Makes nodes and edges of records that name their own fields, as JSON and the XML formats have them.

Records of one file may differ in their fields, so roles are found for each set of fields that occurs.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import orjson

from khive_desktop.formats.cells import Cells, edge_builder, node_builder, why_unmapped
from khive_desktop.formats.columns import EdgeColumns, Header, NodeColumns
from khive_desktop.formats.records import SAMPLE_ROWS, EdgeRow, FileRows, Listed, NodeRow, ReadOptions, Role, reported
from khive_desktop.formats.table import MAX_COLUMNS
from khive_desktop.formats.text import refuse_escaped_nul
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import MAX_NESTING, Json, check_json

_LISTS_OF_TEXT = ("tags", "aliases", "kind")


class Item(NamedTuple):
    line: int
    values: Json
    directed: bool = True


class _Shape(NamedTuple):
    """How to read the records that have one set of fields."""

    header: Header
    columns: NodeColumns | EdgeColumns | None
    roles: tuple[Role, ...]
    build: Callable[[int, Cells], NodeRow | EdgeRow] | None


def put(values: Json, name: str, value: Any) -> None:
    """Adds a field. If another value has its name, it gets a number: `id (2)`."""
    free, number = name, 1
    while values.setdefault(free, value) != value:
        number += 1
        if number > MAX_COLUMNS:
            raise InvalidInput(f'more than {MAX_COLUMNS:,} fields of one record are called "{name[:40]}"')
        free = f"{name} ({number})"


def check_storable(values: Json) -> None:
    check_json(values, "the record", MAX_NESTING)
    refuse_escaped_nul(orjson.dumps(values).decode(), "the record")


def cell_text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def read_items(
    found: FileRows,
    items: Sequence[Item],
    options: ReadOptions,
    lists: Listed | None = None,
    fixed: Mapping[str, Role] | None = None,
) -> FileRows:
    """Fills `found`. `fixed` gives the roles that the format settles, which no option changes."""
    _Reading(found, items, options.of_sheet(found.title), lists, fixed or {}).run()
    return found


class _Reading:
    def __init__(
        self,
        found: FileRows,
        items: Sequence[Item],
        options: ReadOptions,
        lists: Listed | None,
        fixed: Mapping[str, Role],
    ) -> None:
        self._found, self._items, self._lists = found, items, lists
        chosen = {name: role for name, role in options.roles.items() if role not in fixed.values()}
        self._options = replace(options, roles={**chosen, **fixed})
        self._shapes: dict[tuple[tuple[str, ...], tuple[str, ...]], _Shape] = {}
        self._roles: dict[str, Role] = {}
        found.fixed = frozenset(fixed)

    def run(self) -> None:
        found, shown = self._found, list[Json]()
        for line, values, directed in reported(self._items, len(self._items), self._options.progress):
            of = self._lists or "entities"
            try:
                if len(values) > MAX_COLUMNS:
                    raise InvalidInput(f"the record has more than {MAX_COLUMNS:,} fields")
                of = self._lists or ("edges" if "source" in values and "target" in values else "entities")
                check_storable(values)
                if len(shown) < SAMPLE_ROWS:
                    shown.append(values)
                row = self._row(line, values)
            except InvalidInput as error:
                found.leave_out(line, error.reason, of)
                continue
            if isinstance(row, NodeRow):
                found.nodes.append(row)
            else:
                row.directed &= directed
                found.edges.append(row)
        found.columns, found.roles = tuple(self._roles)[:MAX_COLUMNS], tuple(self._roles.values())[:MAX_COLUMNS]
        found.samples = [[cell_text(values.get(name, "")) for name in found.columns] for values in shown]
        shapes = self._shapes.values()
        found.matched_options = frozenset().union(*(shape.header.matched_options() for shape in shapes))
        if shapes and not found.fixed and not any(shape.build for shape in shapes):
            found.unmapped, found.problems = why_unmapped(next(iter(shapes)).header), []

    def _row(self, line: int, values: Json) -> NodeRow | EdgeRow:
        names, unfit = tuple(values), tuple[str, ...]()
        shape = self._shape(names, ())
        # A name that is an object, say, cannot be one: it stays a property, and the next best field is tried.
        while more := tuple(n for n, role in zip(names, shape.roles, strict=True) if not _fits(values[n], role)):
            shape = self._shape(names, unfit := (*unfit, *more))
        if shape.build is None:
            raise InvalidInput("the record has no name, id or pair of ends")
        if self._lists is None and isinstance(shape.columns, EdgeColumns) and {"kind", "name"} <= values.keys():
            raise InvalidInput("the record has a source and a target, but also a kind and a name: it could be either")
        cells = [_cell(value, role) for value, role in zip(values.values(), shape.roles, strict=True)]
        row = shape.build(line, cells)
        if isinstance(row, NodeRow) and row.properties.get("label") == row.name:
            del row.properties["label"]
        return row

    def _shape(self, names: tuple[str, ...], unfit: tuple[str, ...]) -> _Shape:
        if shape := self._shapes.get((names, unfit)):
            return shape
        options = self._options
        if unfit:
            chosen: dict[str, Role] = {**options.roles, **dict.fromkeys(unfit, "property")}
            options = replace(options, roles=chosen, id_column=None, name_columns=())
        header = Header([name.strip() for name in names], options, self._lists, ordered=False)
        columns = header.columns()
        build: Callable[[int, Cells], NodeRow | EdgeRow] | None = None
        if isinstance(columns, EdgeColumns):
            build = edge_builder(header, columns, "")
        elif columns:
            if columns.id is not None and columns.id_is_guess and names[columns.id] in self._repetitive:
                columns = replace(columns, id=None)
            build = node_builder(header, columns)
        shape = self._shapes[names, unfit] = _Shape(header, columns, header.roles(columns), build)
        for name, role in zip(names, shape.roles, strict=True):
            if name in unfit or self._roles.get(name, "property") == "property":
                self._roles[name] = role
        return shape

    @cached_property
    def _repetitive(self) -> set[str]:
        """The fields whose values do not tell the records apart."""
        held: dict[str, list[str | int]] = defaultdict(list)
        for item in self._items:
            for name, value in item.values.items():
                if isinstance(value, str | int):
                    held[name].append(value)
        return {name for name, values in held.items() if len(set(values)) < 0.9 * len(values)}


def _fits(value: Any, role: Role) -> bool:
    if role in ("property", "ignore"):
        return True
    if role == "properties":
        return isinstance(value, dict) or (isinstance(value, str) and value.lstrip().startswith("{"))
    if isinstance(value, list):
        texts = all(isinstance(each, str) for each in value)
        return texts and role in _LISTS_OF_TEXT and (role != "kind" or len(value) == 1)
    return not isinstance(value, dict | bool)


def _cell(value: Any, role: Role) -> Any:
    if role == "property":
        return value
    return cell_text(value[0] if role == "kind" and isinstance(value, list) else value)
