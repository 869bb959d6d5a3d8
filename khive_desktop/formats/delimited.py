"""Reads a CSV or TSV file, or any other table, as a list of nodes or a list of edges."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from khive_desktop.formats import csv_writer
from khive_desktop.formats.cells import Cells, edge_builder, node_builder, why_unmapped
from khive_desktop.formats.columns import EdgeColumns, Header, NodeColumns
from khive_desktop.formats.records import SAMPLE_ROWS, EdgeRow, FileRows, Listed, NodeRow, ReadOptions, reported
from khive_desktop.formats.suffixes import format_suffix
from khive_desktop.formats.table import MAX_CHARACTERS, Row, Table, find_table
from khive_desktop.formats.text import ENCODING_ADVICE, naming, read_foreign_text
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import check_json, name_key

_Record = TypeVar("_Record", NodeRow, EdgeRow)


def read_delimited(path: Path, options: ReadOptions) -> FileRows:
    """A bad row becomes a `Problem`. `InvalidInput` is raised only if the file as a whole cannot be read."""
    text, encoding = read_foreign_text(path, options.encoding)
    with naming(path):
        check_json(text, "the file")
        if "\0" in text[:2]:
            raise InvalidInput(f"line 1 holds NUL characters; {ENCODING_ADVICE}")
        table = find_table(text, options.of_sheet(""), "\t" if format_suffix(path) in (".tsv", ".tab") else ",")
        if csv_writer.wrote(table.header.cells):
            rows = ((line, cells and [*map(csv_writer.unguarded, cells)]) for line, cells in table.rows)
            table = replace(table, rows=rows)
        table = replace(table, rows=reported(table.rows, text.count("\n"), options.progress))
        return read_table(FileRows(path, encoding=encoding), table, may_hold_nul="\0" in text)


def read_table(found: FileRows, table: Table, *, may_hold_nul: bool) -> FileRows:
    """Fills `found`."""
    header = table.header
    if any("\0" in cell for cell in header.cells):
        raise InvalidInput("the header holds a NUL character")
    width, header_cells, columns = len(header.cells), list(header.cells), header.columns()
    early = list(islice(table.rows, SAMPLE_ROWS))
    rows: Iterable[Row] = chain(early, table.rows)
    found.columns, found.matched_options = tuple(header.names), header.matched_options()
    found.samples = [cells[:width] for _, cells in early if cells]
    found.unmapped = _repeated_name(header) if columns else why_unmapped(header)

    def read(build: Callable[[int, Cells], _Record], of: Listed) -> list[_Record]:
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
                found.leave_out(line, error.reason, of)
        return records

    if isinstance(columns, EdgeColumns) and not found.unmapped:
        found.edges = read(edge_builder(header, columns, table.separator), "edges")
    elif isinstance(columns, NodeColumns) and not found.unmapped:
        if columns.id_is_guess and not _tells_rows_apart(rows := list(rows), columns.id):
            columns = replace(columns, id=None)
        found.nodes = read(node_builder(header, columns), "entities")
    found.roles = header.roles(columns)
    return found


def _repeated_name(header: Header) -> str | None:
    [(name, count)] = Counter(name_key(header.names[at]) for at in header.kept).most_common(1) or [("", 0)]
    return f'{count} columns are headed "{name[:40]}"; rename them, or use --ignore-column' if count > 1 else None


def _tells_rows_apart(rows: Iterable[Row], at: int | None) -> bool:
    """True if nine in ten of the column's values are distinct, counting a row that is repeated once."""
    if at is None:
        return False
    filled = {tuple(cells) for _, cells in rows if cells and len(cells) > at and cells[at]}
    return len({cells[at] for cells in filled}) >= 0.9 * len(filled)
