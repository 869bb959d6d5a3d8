"""Reads each sheet of an Excel workbook as a table."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from khive_desktop.formats.delimited import read_table
from khive_desktop.formats.records import FileRows, ReadOptions, reported
from khive_desktop.formats.table import Row, table_in
from khive_desktop.formats.text import MAX_FILE_BYTES, naming, read_bytes
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import counted

MAX_CELLS = 10_000_000

_EPOCH, _MAC_EPOCH = datetime(1899, 12, 30), datetime(1904, 1, 1)
_IS_MAC = re.compile(rb'date1904="(?:1|true)"')
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br\s*=\s*["']([A-Za-z]+)([0-9]{1,15})[^<>]*+(?<!/)>(?!</)""")
_VALUELESS_CELL = re.compile(rb'</f>(?:<v ?/>|<v></v>)?</c>|<c [^<>]*?\bt="e"')


def read_workbook(path: Path, options: ReadOptions) -> list[FileRows]:
    content = read_bytes(path)
    with naming(path):
        try:
            valueless = _checked_size(content)
            with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
                listed = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
                hidden = [each.name for each in listed if each.visible != SheetVisibleEnum.Visible]
                sheets = (book.get_sheet_by_name(each.name) for each in listed if each.name not in hidden)
                found = [rows for sheet in sheets if (rows := _read_sheet(path, content, sheet, options))]
        except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InvalidInput(f"this is not an .xlsx workbook, or it is damaged or has a password: {error}") from error
        if not found:
            raise InvalidInput("every sheet is empty or hidden")
    found[0].warnings += [f'{path.name}: the hidden sheet "{name}" was passed over' for name in hidden]
    if valueless:
        cells = counted(valueless, "formula")
        found[0].warnings.append(f"{path.name}: {cells} with an error or no saved result, read as empty")
    return found


def _checked_size(content: bytes) -> int:
    """Counts the formulas that have no value. A sheet is held as a full rectangle, so one far cell is enough harm."""
    valueless = 0
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        if sum(part.file_size for part in package.infolist()) > MAX_FILE_BYTES:
            raise InvalidInput(f"it is larger than {MAX_FILE_BYTES >> 20} MiB when unpacked")
        for part in package.infolist():
            markup = package.read(part)
            if b"<!ENTITY" in markup and part.filename.endswith(".xml"):
                raise InvalidInput("it declares XML entities, which are never expanded")
            columns, last_row = set[bytes](), 0
            for cell in _FILLED_CELL.finditer(markup):
                columns.add(cell[1])
                last_row = max(last_row, int(cell[2]))
            if last_row * max(map(_column_number, columns), default=0) > MAX_CELLS:
                raise InvalidInput(f"a sheet spans more than {MAX_CELLS:,} cells, down to row {last_row:,}")
            valueless += len(_VALUELESS_CELL.findall(markup))
    return valueless


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[:-9:-1]))


def _read_sheet(path: Path, content: bytes, sheet: CalamineSheet, options: ReadOptions) -> FileRows | None:
    rows = list(_rows(sheet, content))
    if not rows:
        return None
    table = table_in(reported(rows, len(rows), options.progress), options.of_sheet(sheet.name))
    found = read_table(FileRows(path, title=sheet.name), table, may_hold_nul=True)
    found.problems = [replace(each, reason=f"in the sheet {sheet.name}, {each.reason}") for each in found.problems]
    return found


def _restore_early_dates(values: list[list[Any]], content: bytes, title: str) -> None:
    """A date before 1900 is a negative number, of which the library gives only the time of day.

    Without the workbook's styles, it gives the number.
    """
    times = [(row, at) for row, cells in enumerate(values) for at, cell in enumerate(cells) if isinstance(cell, time)]
    if not times:
        return
    unstyled, epoch = io.BytesIO(), _EPOCH
    with zipfile.ZipFile(io.BytesIO(content)) as package, zipfile.ZipFile(unstyled, "w") as copy:
        for name in {*package.namelist()} - {"xl/styles.xml"}:
            copy.writestr(name, markup := package.read(name))
            epoch = _MAC_EPOCH if name == "xl/workbook.xml" and _IS_MAC.search(markup) else epoch
    unstyled.seek(0)
    with CalamineWorkbook.from_filelike(unstyled) as book:
        numbers = book.get_sheet_by_name(title).to_python(skip_empty_area=False)
    for row, at in times:
        if isinstance(days := numbers[row][at], int | float) and (datetime.min - epoch).days <= days < 0:
            values[row][at] = epoch + timedelta(seconds=round(days * 86_400))


def _rows(sheet: CalamineSheet, content: bytes) -> Iterator[Row]:
    values = sheet.to_python(skip_empty_area=False)
    _restore_early_dates(values, content, sheet.name)
    # A cell merged downwards speaks for each of its rows. One merged across is a title.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and top < len(values) and left < len(values[top]):
            for row in values[top + 1 : bottom + 1]:
                row[left] = values[top][left]
    for line, row in enumerate(values, 1):
        if any(cells := [*map(_text, row)]):
            yield line, cells


def _text(value: object) -> str:
    """A cell as a CSV file would have it, so that the two give the same graph."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        # Fifteen digits are all that a spreadsheet shows.
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return value.isoformat() if isinstance(value, date | time) else str(value)
