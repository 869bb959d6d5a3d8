"""Rows as a spreadsheet takes them from the clipboard, and puts them there. It knows no Qt."""

import csv
import io
import re
from collections.abc import Iterable

from khive_desktop.formats.csv_writer import guarded, unguarded
from khive_desktop.gui.state.words import value_text

# Spreadsheets put a cell in quotes only if they must, so any other quotes are the user's own.
_CELL = re.compile(r'(?:"(?=[^"\t\n]*+(?:[\t\n]|""))((?:[^"]|"")*+)"|([^\t\n]*+))([\t\n])')


def spreadsheet_text(rows: Iterable[Iterable[object]]) -> str:
    """With tabs between the cells. Numbers stay numbers, and text stays text, as in an exported CSV file."""
    text = io.StringIO()
    writer = csv.writer(text, "excel-tab", lineterminator="\n")
    for row in rows:
        cells = list(map(_cell, row))
        # The writer would put a lone empty cell in quotes.
        writer.writerow([] if cells == [""] else cells)
    return text.getvalue()


def spreadsheet_cells(text: str) -> list[list[str]]:
    """The reverse: at least one line, of at least one cell."""
    lines: list[list[str]] = [[]]
    for cell in _CELL.finditer(_with_line_feeds(text).removesuffix("\n") + "\n"):
        quoted, plain, end = cell.groups()
        lines[-1].append(unguarded(plain if quoted is None else quoted.replace('""', '"')))
        if end == "\n":
            lines.append([])
    return lines[:-1]


def cell_text(value: object) -> str:
    """As it comes back from a spreadsheet."""
    return "" if value is None or value == [] else _with_line_feeds(value_text(value))


def _cell(value: object) -> str:
    return cell_text(value) if isinstance(value, int | float) else guarded(cell_text(value))


def _with_line_feeds(text: str) -> str:
    """The writer puts a cell with a line feed in quotes, but would let a lone carriage return start a new row."""
    return text.replace("\r\n", "\n").replace("\r", "\n")
