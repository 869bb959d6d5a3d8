"""Rows as a spreadsheet takes them from the clipboard. It knows no Qt."""

import csv
import io
from collections.abc import Iterable

from khive_desktop.formats.csv_writer import guarded
from khive_desktop.gui.state.words import value_text


def spreadsheet_text(rows: Iterable[Iterable[object]]) -> str:
    """With tabs between the cells. Numbers stay numbers, and text stays text, as in an exported CSV file."""
    text = io.StringIO()
    writer = csv.writer(text, "excel-tab", lineterminator="\n")
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, int | float):
        return value_text(value)
    # The writer puts a cell with a line feed in quotes, but would let a lone carriage return start a new row.
    return guarded(value_text(value).replace("\r\n", "\n").replace("\r", "\n"))
