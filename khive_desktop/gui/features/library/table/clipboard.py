"""Copies cells for a spreadsheet, and pastes a spreadsheet's over them."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import Any

from PySide6.QtGui import QGuiApplication

from khive_desktop.gui.api import bulk
from khive_desktop.gui.features.library.copying import cell_text, spreadsheet_cells, spreadsheet_text
from khive_desktop.gui.features.library.table.cell_values import new_value
from khive_desktop.gui.features.library.table.lines import Rows, once_each
from khive_desktop.gui.features.library.table.sheets import Sheet, SheetMaker
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.snapshot import Field
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.graph import Mask
from khive_desktop.model.property_types import Property
from khive_desktop.model.records import GraphRecord, counted

_MOST_CHARACTERS = 100_000_000


class Clipboard:
    def __init__(self, session: Session, maker: SheetMaker) -> None:
        self._session = session
        self._maker = maker

    async def copy(self, sheet: Sheet, rows: Rows, fields: Sequence[Field], *, with_headings: bool = False) -> None:
        records = await self._maker.records(sheet, rows)

        def lines() -> Iterator[list[Any]]:
            if with_headings:
                yield [field.title for field in fields]
            for row, record in _with_records(sheet, rows, records):
                if record:
                    yield [sheet.whole_value(field, row, record) for field in fields]

        QGuiApplication.clipboard().setText(await asyncio.to_thread(spreadsheet_text, lines()))
        self._session.say(f"Copied {counted(len(rows), 'row' if len(fields) > 1 else 'cell')}.")

    async def paste(self, sheet: Sheet, selected: Mask, line: int, place: int) -> None:
        """Over the cells from the current one, as one step. Lines as wide as the table start in its first column."""
        pasted = await _pasted_lines(sheet)
        width = max(map(len, pasted))
        fields = sheet.fields if width == len(sheet.fields) else sheet.fields[place : place + width]
        if width > len(fields):
            raise InvalidInput(
                f"the clipboard has {counted(width, 'column')}, and the table has room for {len(fields):,} from here"
            )
        if not any(field.is_editable for field in fields):
            raise InvalidInput(f"the column “{fields[0].title}” is worked out, so nothing can be pasted into it")
        rows = _rows_to_fill(sheet, selected, line, len(pasted))
        records = await self._maker.records(sheet, rows)
        await sheet.columns.load([field.key for field in fields if not field.is_heavy])
        lines = pasted * len(rows) if len(pasted) == 1 else pasted
        cells, left_out = await asyncio.to_thread(
            _differences, sheet, fields, _with_records(sheet, rows, records), lines
        )
        report = await bulk.set_cells(self._session, cells) if cells else None
        changed = report["changed"] if report else 0
        outcome = f"Pasted into {counted(changed, 'row')}." if changed else "The paste changed nothing."
        if left_out:
            outcome += f" Left out, since they cannot be edited: {', '.join(left_out)}."
        if report and report["refusals"]:
            first = report["refusals"][0]
            raise InvalidInput(
                f"{outcome} {counted(report['refused'], 'row')} could not change, such as “{first['name']}”: "
                f"{first['reason']}"
            )
        self._session.say(outcome)


def _with_records(
    sheet: Sheet, rows: Rows, records: dict[int, GraphRecord]
) -> Iterator[tuple[int, GraphRecord | None]]:
    yield from zip(rows.tolist(), map(records.get, sheet.arrays.seq[rows].tolist()), strict=True)


async def _pasted_lines(sheet: Sheet) -> list[list[str]]:
    """Without a first line that only repeats the headings."""
    text = QGuiApplication.clipboard().text()
    if not text:
        raise InvalidInput("the clipboard holds no text")
    if len(text) > _MOST_CHARACTERS:
        raise InvalidInput(f"the clipboard holds over {_MOST_CHARACTERS:,} characters; import it as a file instead")
    lines = await asyncio.to_thread(spreadsheet_cells, text)
    return lines[1:] if len(lines) > 1 and lines[0] == [field.title for field in sheet.fields] else lines


def _rows_to_fill(sheet: Sheet, selected: Mask, line: int, count: int) -> Rows:
    """One line fills all the selected rows, and so do as many lines as are selected. Others run on from the first."""
    rows = sheet.lines.rows
    chosen = once_each(rows[selected])
    if len(chosen) > 1:
        if count in (1, len(chosen)):
            return chosen
        line = int(selected.argmax())
    below = once_each(rows[max(line, 0) :])
    if len(below) < count:
        raise InvalidInput(
            f"the clipboard has {counted(count, 'row')}, and the table has {len(below):,} from here. "
            "To add entities, import the spreadsheet"
        )
    return below[:count]


def _differences(
    sheet: Sheet, fields: Sequence[Field], records: Iterator[tuple[int, GraphRecord | None]], lines: list[list[str]]
) -> tuple[list[tuple[str, str, Any]], list[str]]:
    """The cells to set, and the titles of the columns that differ but cannot be set.

    A cell that comes back as it was copied is left alone, so it keeps its type and its line ends.
    """
    cells = []
    left_out: dict[str, None] = {}
    for (row, record), texts in zip(records, lines, strict=True):
        if record is None:
            continue
        for field, text in zip(fields, texts, strict=False):
            value = sheet.whole_value(field, row, record)
            if text == cell_text(value):
                continue
            if field.is_editable:
                ready = sheet.columns.ready.get(field.key)
                prop = ready.prop if ready else Property(field.title)
                cells.append((record.id, keys.plain(field.key), new_value(field, prop, text, value)))
            else:
                left_out[field.title] = None
    return cells, list(left_out)
