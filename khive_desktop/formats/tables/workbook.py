"""Reads each sheet of an Excel or OpenDocument workbook as a table."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from khive_desktop.formats.records import FileRows, ReadOptions, reported
from khive_desktop.formats.table import Row, table_in
from khive_desktop.formats.tables.lists import read_table
from khive_desktop.formats.tables.open_document import extent_of
from khive_desktop.formats.text import MAX_FILE_BYTES, check_filled_size, naming, read_bytes
from khive_desktop.formats.zipped import opened_zip, unpacked, unreadable
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import counted

MAX_CELLS = 10_000_000
_EXPECTED = "a workbook"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_EPOCH, _MAC_EPOCH = datetime(1899, 12, 30), datetime(1904, 1, 1)
_IS_MAC = re.compile(rb'date1904="(?:1|true)"')
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c(?=\s[^<>]*+(?<!/)>(?!</))[^<>]*?\br\s*=\s*["']([A-Za-z]+)([0-9]{1,15})""")
_VALUELESS_CELL = re.compile(rb'</f>(?:<v ?/>|<v></v>)?</c>|<c [^<>]*?\bt="e"')
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_SHARING_CELL = re.compile(rb"""<(?:\w+:)?c(?=\s[^<>]*?\bt=["']s["'])[^<>]*+>\s*+<(?:\w+:)?v>([0-9]{1,9})<""")


def read_workbook(path: Path, options: ReadOptions) -> list[FileRows]:
    content = read_bytes(path)
    with naming(path), _package_of(content) as package, _library_errors():
        valueless = _checked_size(package) if package else 0
        cells = _Cells(package)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            listed = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            hidden = [each.name for each in listed if each.visible != SheetVisibleEnum.Visible]
            sheets = (book.get_sheet_by_name(each.name) for each in listed if each.visible == SheetVisibleEnum.Visible)
            filled = ((sheet.name, rows) for sheet in sheets if (rows := cells.rows(sheet)))
            found = [each for title, rows in filled for each in _read_sheet(path, title, rows, options)]
        if not found:
            raise InvalidInput("every sheet is empty or hidden")
    found[0].warnings += [f'{path.name}: the hidden sheet "{name}" was passed over' for name in hidden]
    if valueless:
        formulas = counted(valueless, "formula")
        found[0].warnings.append(f"{path.name}: {formulas} with an error or no saved result, read as empty")
    if cells.lost_dates:
        lost = counted(cells.lost_dates, "cell")
        found[0].warnings.append(f"{path.name}: {lost} read as 00:00:00; for dates before 1900, save it as .xlsx")
    return found


def _package_of(content: bytes) -> AbstractContextManager[zipfile.ZipFile | None]:
    """Every workbook but an `.xls` is a ZIP file. The content tells, since programs give both kinds that suffix."""
    return nullcontext() if content.startswith(_OLD_EXCEL) else opened_zip(io.BytesIO(content), _EXPECTED)


@contextmanager
def _library_errors() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # The library panics at a date that is millions of years off. A panic's class cannot be imported.
        if isinstance(error, CalamineError) or type(error).__name__ == "PanicException":
            raise unreadable(_EXPECTED, error) from error
        raise


def _checked_size(package: zipfile.ZipFile) -> int:
    """Counts the formulas that have no value.

    The library holds a sheet as a full rectangle, and copies a shared text into each cell that has it.
    """
    if sum(part.file_size for part in package.infolist()) > MAX_FILE_BYTES:
        raise InvalidInput(f"it is larger than {MAX_FILE_BYTES >> 20} MiB when unpacked")
    valueless, text_sizes, uses = 0, list[int](), Counter[bytes]()
    for part in package.infolist():
        markup = unpacked(package, part)
        if b"<!ENTITY" in markup and part.filename.endswith(".xml"):
            raise InvalidInput("it declares XML entities, which are never expanded")
        if part.filename.lower() == "content.xml":
            _check_open_document(markup)
        columns, last_row = set[bytes](), 0
        for cell in _FILLED_CELL.finditer(markup):
            columns.add(cell[1])
            last_row = max(last_row, int(cell[2]))
        if last_row * max(map(_column_number, columns), default=0) > MAX_CELLS:
            raise InvalidInput(f"a sheet spans more than {MAX_CELLS:,} cells, down to row {last_row:,}")
        valueless += len(_VALUELESS_CELL.findall(markup))
        if part.filename.lower().endswith("sharedstrings.xml"):
            text_sizes = [*map(len, _SHARED_TEXT.split(markup)[1:])]
        uses.update(_SHARING_CELL.findall(markup))
    copied = sum(text_sizes[int(text)] * count for text, count in uses.items() if int(text) < len(text_sizes))
    check_filled_size(copied, "the texts that its cells share")
    return valueless


def _check_open_document(content: bytes) -> None:
    extent = extent_of(content)
    if extent.cells > MAX_CELLS:
        raise InvalidInput(f"its sheets span more than {MAX_CELLS:,} cells together")
    check_filled_size(extent.size, "its repeated cells")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[:-9:-1]))


def _read_sheet(path: Path, title: str, rows: list[Row], options: ReadOptions) -> list[FileRows]:
    table = table_in(reported(rows, len(rows), options.progress), options.of_sheet(title))
    found = read_table(FileRows(path, title=title), table)
    for sheet in found:
        sheet.problems = [replace(each, reason=f"in the sheet {title}, {each.reason}") for each in sheet.problems]
    return found


class _Cells:
    """Turns the sheets of one workbook into rows of text. The limits are for all of them together."""

    def __init__(self, package: zipfile.ZipFile | None) -> None:
        self._package = package
        self.lost_dates = 0
        self._spanned = self._merged_size = 0

    def rows(self, sheet: CalamineSheet) -> list[Row]:
        bottom, right = sheet.end or (0, 0)
        self._spanned += (bottom + 1) * (right + 1)
        if self._spanned > MAX_CELLS:
            raise InvalidInput(f"its sheets span more than {MAX_CELLS:,} cells together")
        values = sheet.to_python(skip_empty_area=False)
        self._restore_early_dates(values, sheet.name)
        self._fill_merged(values, sheet)
        empty = [""] * (right + 1)
        texts = ((line, [*map(_text, row)]) for line, row in enumerate(values, 1) if row != empty)
        return [(line, cells) for line, cells in texts if any(cells)]

    def _fill_merged(self, values: list[list[Any]], sheet: CalamineSheet) -> None:
        """A cell merged downwards speaks for each of its rows. One merged across is a title."""
        merged = [
            (range(top + 1, min(bottom + 1, len(values))), left, values[top][left])
            for (top, left), (bottom, right) in sheet.merged_cell_ranges or ()
            if left == right and top < len(values) and left < len(values[top])
        ]
        self._merged_size += sum(len(rows) * (32 + len(str(value))) for rows, _, value in merged)
        check_filled_size(self._merged_size, "its merged cells")
        for rows, column, value in merged:
            for row in rows:
                values[row][column] = value

    def _restore_early_dates(self, values: list[list[Any]], title: str) -> None:
        """A date before 1900 is a negative number, of which the library gives only the time of day.

        Without the workbook's styles, it gives the number.
        """
        times = [(row, at) for row, cells in enumerate(values) for at, cell in enumerate(cells) if type(cell) is time]
        if self._package is None:
            self.lost_dates += sum(values[row][at] == time() for row, at in times)
        if not (times and self._package and "xl/styles.xml" in self._package.namelist()):
            return
        book, epoch = self._unstyled
        numbers = book.get_sheet_by_name(title).to_python(skip_empty_area=False)
        for row, at in times:
            if isinstance(days := numbers[row][at], int | float) and (datetime.min - epoch).days <= days < 0:
                values[row][at] = epoch + timedelta(seconds=round(days * 86_400))

    @cached_property
    def _unstyled(self) -> tuple[CalamineWorkbook, datetime]:
        """With the day from which its dates count."""
        assert self._package is not None
        content, epoch = io.BytesIO(), _EPOCH
        with zipfile.ZipFile(content, "w") as copy:
            for name in {*self._package.namelist()} - {"xl/styles.xml", ""}:
                copy.writestr(name, markup := unpacked(self._package, self._package.getinfo(name)))
                epoch = _MAC_EPOCH if name == "xl/workbook.xml" and _IS_MAC.search(markup) else epoch
        content.seek(0)
        return CalamineWorkbook.from_filelike(content), epoch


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
