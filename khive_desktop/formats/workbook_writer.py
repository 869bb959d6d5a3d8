"""Writes a workbook with a sheet of entities and one of edges. No text becomes a formula, a number or a link."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from khive_desktop.formats.archive import Archive
from khive_desktop.formats.csv_writer import guarded
from khive_desktop.formats.flat import Flat, flat_edges, flat_nodes
from khive_desktop.formats.saving import Written, draft_of
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.property_types import PropertyType, inferred_type
from khive_desktop.model.records import shortened
from khive_desktop.model.values import Json

MAX_ROWS = 1_048_575
MAX_CELL_CHARACTERS = 32_767
# A spreadsheet keeps fifteen digits, and its dates are wrong before this day.
_MOST_DIGITS = 15
_FIRST_DAY = date(1900, 3, 1)
_NUMBER = re.compile(r"(?:0|-?[1-9][0-9]*|-0(?=\.0*[1-9]))(?:\.([0-9]+))?")
_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_YEAR = re.compile(r"[1-9][0-9]{3}")
_PROGRESS_ROWS = 2000
_MEASURED_ROWS = 100
_WIDTHS = range(8, 51)


def write_workbook(path: Path, archive: Archive, progress: Written, set_types: Mapping[str, PropertyType]) -> None:
    """Properties that have no type among `set_types` get the one that their values have."""
    if max(len(archive.entities), len(archive.edges)) > MAX_ROWS:
        raise InvalidInput(f"a sheet holds at most {MAX_ROWS:,} rows; export as CSV", field="format")
    tables = [("Entities", flat_nodes(archive.entities, archive.added), archive.entities)]
    tables += [("Edges", flat_edges(archive.edges), archive.edges)] if archive.edges else []  # type: ignore[list-item]
    sheets = [
        (title, table, _types(table, [each.properties or {} for each in records], set_types))
        for title, table, records in tables
    ]
    _write_sheets(path, sheets, progress)


def write_table(path: Path, table: Flat) -> None:
    """One sheet, whose columns get the types that their values have."""
    rows = list(table.rows)
    _write_sheets(path, [("Matches", Flat(table.columns, rows), _types(table, rows, {}))], lambda _: None)


def _write_sheets(path: Path, sheets: Sequence[tuple[str, Flat, list[PropertyType]]], progress: Written) -> None:
    with draft_of(path) as draft:
        # By default the library puts each sheet, in the clear, into the system's temporary folder.
        book = Workbook(str(draft), {"in_memory": True, "use_zip64": True})
        done = 0
        for title, table, types in sheets:
            sheet = _Sheet(book, title, table, types)
            for row in table.rows:
                sheet.add(row)
                if (done := done + 1) % _PROGRESS_ROWS == 0:
                    progress(done)
            sheet.finish()
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _types(table: Flat, held: Sequence[Json], set_types: Mapping[str, PropertyType]) -> list[PropertyType]:
    return [
        set_types.get(name) or inferred_type(name, (properties.get(name) for properties in held))
        for name in table.columns
    ]


class _Sheet:
    def __init__(self, book: Any, title: str, table: Flat, types: list[PropertyType]) -> None:
        self._sheet = book.add_worksheet(title)
        self._format = cache(lambda code: book.add_format({"num_format": code}))
        self._columns = {name: (place, types[place]) for place, name in enumerate(table.columns)}
        self._widths = [len(name) + 4 for name in table.columns]
        self._line = 0
        bold = book.add_format({"bold": True})
        for place, name in enumerate(table.columns):
            self._sheet.write_string(0, place, name, bold)

    def add(self, row: Json) -> None:
        self._line += 1
        for name, value in row.items():
            place, type_ = self._columns[name]
            if isinstance(value, str) and len(value) > MAX_CELL_CHARACTERS:
                whose = shortened(str(row.get("name") or row.get("id") or f"row {self._line}"))
                limit = f"the {MAX_CELL_CHARACTERS:,} characters that a spreadsheet's cell holds"
                raise InvalidInput(f"{name} of “{whose}” is longer than {limit}; export as CSV", field="format")
            self._write(place, value, type_)
            if self._line <= _MEASURED_ROWS and name != "id":
                self._widths[place] = max(self._widths[place], len(str(value)) + 1)

    def finish(self) -> None:
        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, self._line, len(self._columns) - 1)
        for place, width in enumerate(self._widths):
            self._sheet.set_column(place, place, min(max(width, _WIDTHS[0]), _WIDTHS[-1]))

    def _write(self, place: int, value: Any, type_: PropertyType) -> None:
        sheet, line = self._sheet, self._line
        if isinstance(value, bool):
            sheet.write_boolean(line, place, value)
        elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**_MOST_DIGITS):
            sheet.write_number(line, place, value)
        elif not self._write_typed(place, str(value), type_):
            self._write_text(place, str(value))

    def _write_typed(self, place: int, text: str, type_: PropertyType) -> bool:
        """Only if the cell would show it just as it was written, which rules out `007`."""
        is_numeric = type_ == "number" or (type_ == "date" and _YEAR.fullmatch(text))
        if is_numeric and (number := _NUMBER.fullmatch(text)) and sum(map(str.isdigit, text)) <= _MOST_DIGITS:
            code = "0." + "0" * len(number[1]) if number[1] else "0"
            self._sheet.write_number(self._line, place, float(text), self._format(code))
            return True
        with suppress(ValueError):
            if type_ == "date" and _DAY.fullmatch(text) and (day := date.fromisoformat(text)) >= _FIRST_DAY:
                self._sheet.write_datetime(self._line, place, day, self._format("yyyy-mm-dd"))
                return True
        return False

    def _write_text(self, place: int, text: str) -> None:
        # An import takes an apostrophe off, since the workbook may have been saved from one of our CSV files.
        text = guarded(text) if text.startswith("'") else text
        if text.startswith("<r>") and text.endswith("</r>"):
            # The library would take it for its own markup.
            self._sheet.write_rich_string(self._line, place, text[0], text[1], text[2:], self._format("@"))
        else:
            self._sheet.write_string(self._line, place, text, self._format("@"))
