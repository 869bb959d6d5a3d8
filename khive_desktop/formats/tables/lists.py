"""Reads a table in the layout that it has, which is most often a list of nodes or a list of edges."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TypeVar

from khive_desktop.formats import csv_writer, registry
from khive_desktop.formats.cells import Cells, edge_builder, node_builder, why_unmapped
from khive_desktop.formats.columns import EdgeColumns, Header, NodeColumns
from khive_desktop.formats.packed_rows import PackedRows
from khive_desktop.formats.records import SAMPLE_ROWS, EdgeRow, FileRows, Listed, NodeRow
from khive_desktop.formats.table import MAX_CHARACTERS, Row, Table
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.property_types import SAMPLE_SIZE, notation_of
from khive_desktop.model.values import name_key

_Record = TypeVar("_Record")


def read_table(found: FileRows, table: Table) -> list[FileRows]:
    """`found` is empty but for its path, title and encoding."""
    if any("\0" in cell for cell in table.header.cells):
        raise InvalidInput("the header holds a NUL character")
    if csv_writer.wrote(table.header.cells):
        rows = ((line, cells and [*map(csv_writer.unguarded, cells)]) for line, cells in table.rows)
        table = replace(table, rows=rows)
    early = list(islice(table.rows, SAMPLE_ROWS))
    table = replace(table, rows=chain(early, table.rows), first_rows=early)
    for layout in registry.TABLE_LAYOUTS:
        sheets: list[FileRows] | None = registry.load(layout)(found, table)
        if sheets is not None:
            return sheets
    return [read_list(found, table)]


def read_list(found: FileRows, table: Table) -> FileRows:
    """Fills `found`."""
    header = table.header
    columns = header.columns()
    found.columns = tuple(header.names)
    found.matched_options = header.matched_options()
    found.samples = [cells[: len(header.cells)] for _, cells in table.first_rows if cells]
    found.unmapped = _repeated_name(header) if columns else why_unmapped(header)
    if isinstance(columns, EdgeColumns) and not found.unmapped:
        early = list(islice(table.rows, SAMPLE_SIZE))
        table = replace(table, rows=chain(early, table.rows))
        at = columns.weight
        notation = notation_of(cells[at] for _, cells in early if cells and at is not None and at < len(cells))
        build = edge_builder(header, columns, table.separator, notation)
        found.edges = PackedRows(EdgeRow, read_rows(found, table, build, "edges"))
    elif isinstance(columns, NodeColumns) and not found.unmapped:
        if columns.id_is_guess:
            rows = list(table.rows)
            table = replace(table, rows=iter(rows))
            columns = columns if _tells_rows_apart(rows, columns.id) else replace(columns, id=None)
        found.nodes = PackedRows(NodeRow, read_rows(found, table, node_builder(header, columns), "entities"))
    found.roles = header.roles(columns)
    return found


def read_rows(found: FileRows, table: Table, build: Callable[[int, Cells], _Record], of: Listed) -> Iterator[_Record]:
    """What `build` makes of each sound row. The others, and those that it refuses, are `found`'s problems."""
    header = list(table.header.cells)
    width = len(header)
    for line, cells in table.rows:
        try:
            if cells is None:
                raise InvalidInput(
                    f"a quoted cell has no closing quote within {MAX_CHARACTERS:,} characters, or has text after it"
                )
            if len(cells) != width and (len(cells) < width or any(cells[width:])):
                raise InvalidInput(f"the header has {width} columns but the row has {len(cells)}")
            if table.may_hold_nul and any("\0" in cell for cell in cells):
                raise InvalidInput("the row holds a NUL character")
            if cells == header:
                raise InvalidInput("the row repeats the header")
            yield build(line, cells)
        except InvalidInput as error:
            found.leave_out(line, error.reason, of)


def _repeated_name(header: Header) -> str | None:
    [(name, count)] = Counter(name_key(header.names[at]) for at in header.kept).most_common(1) or [("", 0)]
    return f'{count} columns are headed "{name[:40]}"; rename them, or leave them out' if count > 1 else None


def _tells_rows_apart(rows: Iterable[Row], at: int | None) -> bool:
    """True if nine in ten of the column's values are distinct, counting a row that is repeated once."""
    if at is None:
        return False
    filled = {tuple(cells) for _, cells in rows if cells and len(cells) > at and cells[at]}
    return len({cells[at] for cells in filled}) >= 0.9 * len(filled)
