"""Edits a cell in place. The editor belongs to a record, not a line, so typing goes on while the rows change."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent

from khive_desktop.gui.api import bulk, inspecting
from khive_desktop.gui.features.library.table.cell_values import new_value
from khive_desktop.gui.features.library.table.grid import SheetGrid
from khive_desktop.gui.features.library.table.model import SheetModel
from khive_desktop.gui.kit.drafts import Draft
from khive_desktop.gui.kit.value_editors import LongTextEditor, ValueEditor, editor_for
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.snapshot import Field
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput, KhiveError
from khive_desktop.model.property_types import Property, shown_text
from khive_desktop.model.records import Entity, GraphRecord, kind_word
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.values import check_not_blank

_LEAST_WIDTH = 180
_LINES_OF_A_LONG_TEXT = 6
_STAYING = (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)
_ALONG: dict[int, int] = {Qt.Key.Key_Return: 1, Qt.Key.Key_Enter: 1, Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}
_ACROSS: dict[int, int] = {Qt.Key.Key_Tab: 1, Qt.Key.Key_Backtab: -1}


@dataclass(frozen=True)
class _Cell:
    record: GraphRecord
    field: Field
    prop: Property
    value: Any


class CellEditor(QObject):
    """Enter saves and goes down, Tab saves and edits the next cell, and Esc gives up."""

    def __init__(self, session: Session, model: SheetModel, grid: SheetGrid) -> None:
        super().__init__(grid)
        self._session = session
        self._model = model
        self._grid = grid
        self._open: tuple[ValueEditor, _Cell] | None = None
        grid.shifted.connect(self.follow_cell)

    @property
    def widget(self) -> ValueEditor | None:
        return self._open[0] if self._open else None

    @property
    def can_edit(self) -> bool:
        """The current cell."""
        sheet, index = self._model.sheet, self._grid.currentIndex()
        if self._session.is_read_only or not index.isValid() or sheet.lines.group_at(index.row()):
            return False
        return self._is_editable(sheet.fields[index.column()])

    def edit_current(self) -> None:
        if not self.can_edit:
            return
        index = self._grid.currentIndex()
        sheet = self._model.sheet
        row, field = int(sheet.lines.rows[index.row()]), sheet.fields[index.column()]
        self._grid.scrollTo(index)

        def begin(record: GraphRecord) -> None:
            self.finish()
            if field.key == keys.KIND and isinstance(record, Entity):
                cell = _Cell(record, field, self._kinds(field), kind_word(record))
            else:
                cell = _Cell(record, field, self._model.property_of(field), sheet.whole_value(field, row, record))
            self._show(cell).setFocus()

        if record := self._model.record(index.row()):
            begin(record)
        else:
            self._session.background.latest(self, self._once_read(index.row(), begin))

    def finish(self) -> None:
        if typed := self._close():
            self._session.background.spawn(self._write(*typed))

    async def save(self) -> None:
        if typed := self._close():
            await self._write(*typed)

    def drafts(self) -> list[Draft]:
        if not self._open or not (typed := _changed(*self._open)):
            return []
        return [Draft("elsewhere", "Table", typed[0].field.title, typed[1], typed[0].record.seq)]

    def follow_cell(self) -> None:
        """If its row or column has left the table, the editor stays only for the sake of what was typed."""
        if not self._open:
            return
        editor, cell = self._open
        sheet, room = self._model.sheet, self._grid.viewport().rect()
        lines = np.flatnonzero(sheet.seqs == cell.record.seq)
        if not len(lines) or cell.field.key not in sheet.keys:
            if not _changed(editor, cell):
                self._close()
            return
        line = int(lines[np.abs(lines - self._grid.currentIndex().row()).argmin()])
        box = self._grid.visualRect(self._model.index(line, sheet.keys.index(cell.field.key)))
        box.setWidth(min(max(box.width(), _LEAST_WIDTH), room.width()))
        if box.left() < room.right():
            box.moveRight(min(box.right(), room.right()))
        if isinstance(editor, LongTextEditor):
            box.setHeight(min(_LINES_OF_A_LONG_TEXT * box.height(), room.height()))
            box.moveBottom(min(box.bottom(), room.bottom()))
        editor.setGeometry(box)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is not self.widget:
            return False
        if isinstance(event, QFocusEvent) and event.lostFocus() and event.reason() not in _STAYING:
            self.finish()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._take_key(event.key(), event.modifiers())
        return False

    def _is_editable(self, field: Field) -> bool:
        """A kind has a verb of its own, so it can be typed but not pasted with other cells."""
        return field.is_editable or (field.key == keys.KIND and self._model.sheet.substrate == Substrate.ENTITY)

    def _kinds(self, field: Field) -> Property:
        own = (word.name for word in self._session.graph.vocabulary.kinds)
        return Property(field.title, "choice", choices=(*own, *self._session.ontology.entity_kinds))

    def _take_key(self, key: int, modifiers: Qt.KeyboardModifier) -> bool:
        """Those that the editor passed on would work the grid behind it."""
        is_line = not isinstance(self.widget, LongTextEditor)
        if key == Qt.Key.Key_Escape:
            self._close()
        elif key in _ACROSS:
            self._go_across(_ACROSS[key])
        elif is_line and key in _ALONG and not (self._is_choosing() or modifiers & Qt.KeyboardModifier.AltModifier):
            self._go_along(_ALONG[key])
        else:
            return False
        return True

    def _is_choosing(self) -> bool:
        offers = getattr(self.widget, "offers", None)
        return bool(offers and offers.popup().isVisible())

    async def _once_read(self, line: int, begin: Callable[[GraphRecord], None]) -> None:
        sheet = self._model.sheet
        for page in (await self._model.pages_of(sheet, [line])).values():
            if record := page.get(int(sheet.seqs[line])):
                begin(record)

    def _show(self, cell: _Cell, typed: str | None = None) -> ValueEditor:
        editor = editor_for(cell.prop, cell.value, self._grid.viewport())
        editor.setAccessibleName(cell.field.title)
        editor.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        editor.installEventFilter(self)
        editor.chosen.connect(lambda: self._go_along(1))
        if typed is not None:
            editor.setText(typed)
        self._open = editor, cell
        editor.show()
        self.follow_cell()
        return editor

    def _close(self) -> tuple[_Cell, str] | None:
        """Gives what was typed, if that changes the cell."""
        if not self._open:
            return None
        (editor, cell), self._open = self._open, None
        if editor.hasFocus():
            self._grid.setFocus()
        editor.hide()
        editor.deleteLater()
        return _changed(editor, cell)

    def _go_along(self, step: int) -> None:
        """Past a group's heading."""
        self.finish()
        index, rows = self._grid.currentIndex(), self._model.sheet.lines.rows
        near = (index.row() + step, index.row() + 2 * step)
        if lines := [line for line in near if 0 <= line < len(rows) and rows[line] >= 0]:
            self._grid.setCurrentIndex(index.siblingAtRow(lines[0]))

    def _go_across(self, step: int) -> None:
        self.finish()
        index, fields = self._grid.currentIndex(), self._model.sheet.fields
        places = range(index.column() + step, len(fields) if step > 0 else -1, step)
        if (place := next((each for each in places if self._is_editable(fields[each])), None)) is not None:
            self._grid.set_current(index.row(), place)
            self.edit_current()

    async def _write(self, cell: _Cell, text: str) -> None:
        """What is refused is shown again, so that it can be put right."""
        try:
            await self._store(cell, text)
        except KhiveError:
            if not self._open:
                editor = self._show(cell, text)
                if self._grid.hasFocus():
                    editor.setFocus()
            raise

    async def _store(self, cell: _Cell, text: str) -> None:
        if cell.field.key == keys.KIND and isinstance(cell.record, Entity):
            await inspecting.change_kind(self._session, cell.record, check_not_blank(text, "kind"))
            return
        value = new_value(cell.field, cell.prop, text, cell.value)
        report = await bulk.set_cells(self._session, [(cell.record.id, keys.plain(cell.field.key), value)])
        if report["refusals"]:
            raise InvalidInput(f"{cell.field.title} was not changed: {report['refusals'][0]['reason']}")


def _changed(editor: ValueEditor, cell: _Cell) -> tuple[_Cell, str] | None:
    return None if editor.text() == shown_text(cell.value, cell.prop.type) else (cell, editor.text())
