"""Cells that hold a property's value: their editors, the flag on a value that does not fit, and the menu of types."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, QRect
from PySide6.QtGui import QActionGroup, QIcon
from PySide6.QtWidgets import QMenu, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.value_editors import MISFIT_ICON, LongTextEditor, ValueEditor, editor_for
from khive_desktop.gui.kit.widgets import as_tooltip
from khive_desktop.model.property_types import TYPE_TITLES, Property, PropertyType, misfit, shown_text, value_to_store

Index = QModelIndex | QPersistentModelIndex

_LONG_EDITOR_LINES = 6


class Cell(NamedTuple):
    """`save` is given the new value, or `None` if the cell was emptied. It is not called if nothing changed."""

    prop: Property
    value: Any
    save: Callable[[Any], object]


class ValueDelegate(QStyledItemDelegate):
    """Edits the cells for which `cell_at` gives one; any other is Qt's to edit.

    An editor keeps the `Cell` that it was opened on, so it saves to the right record even if the rows have moved.
    """

    def __init__(self, parent: QWidget, cell_at: Callable[[Index], Cell | None]) -> None:
        super().__init__(parent)
        self._cell_at = cell_at
        self._open: dict[QWidget, Cell] = {}

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        if (cell := self._cell_at(index)) is None:
            return super().createEditor(parent, option, index)
        editor = editor_for(cell.prop, cell.value, parent)
        editor.chosen.connect(partial(self._finish, editor))
        self._open[editor] = cell
        return editor

    def destroyEditor(self, editor: QWidget, index: Index) -> None:
        self._open.pop(editor, None)
        super().destroyEditor(editor, index)

    def _finish(self, editor: QWidget) -> None:
        self.commitData.emit(editor)
        self.closeEditor.emit(editor)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if not isinstance(editor, ValueEditor):
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if not isinstance(editor, ValueEditor):
            super().setModelData(editor, model, index)
        elif (cell := self._open.get(editor)) and (text := editor.text()) != shown_text(cell.value, cell.prop.type):
            value = value_to_store(text, cell.prop.known_type, cell.value) if text.strip() else None
            self._open[editor] = cell._replace(value=value)
            cell.save(value)

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        if not isinstance(editor, ValueEditor):
            super().updateEditorGeometry(editor, option, index)
            return
        place = QRect(option.rect)
        if isinstance(editor, LongTextEditor) and (viewport := editor.parentWidget()):
            place.setHeight(min(_LONG_EDITOR_LINES * place.height(), viewport.height()))
            place.moveBottom(min(place.bottom(), viewport.rect().bottom()))
        editor.setGeometry(place)


def misfit_icon() -> QIcon:
    """For the decoration of a cell whose value is a `misfit`."""
    return theme.icon(MISFIT_ICON, theme.current().caution)


def value_tooltip(value: Any, prop: Property) -> str:
    return as_tooltip(
        "\n\n".join(filter(None, (misfit(value, prop.type, prop.notation), shown_text(value, prop.type))))
    )


def add_type_menu(menu: QMenu, prop: Property, set_type: Callable[[PropertyType | None], object]) -> QMenu:
    """`set_type` is given `None` for "Infer from the values"."""
    types = menu.addMenu(f"Type: {TYPE_TITLES[prop.type].lower()}")
    fill_with_types(types, prop, set_type)
    return types


def fill_with_types(menu: QMenu, prop: Property, set_type: Callable[[PropertyType | None], object]) -> None:
    group = QActionGroup(menu)
    for type_, title in TYPE_TITLES.items():
        action = menu.addAction(title, partial(set_type, type_))
        action.setCheckable(True)
        action.setChecked(type_ == prop.type)
        group.addAction(action)
    menu.addSeparator()
    menu.addAction("Infer from the values", partial(set_type, None)).setEnabled(prop.is_set)
