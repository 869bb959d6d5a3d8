"""A list that costs nothing for the rows that are out of sight."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QSignalBlocker, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from khive_desktop.gui.kit.listing import Row, RowsModel
from khive_desktop.gui.kit.rows import TwoLines
from khive_desktop.gui.kit.widgets import configured, follow_theme

T = TypeVar("T")


class LazyList(QTableView, Generic[T]):
    """A table of one column, since a list view asks the model about every row to lay them out."""

    def __init__(self, name: str, describe: Callable[[T], Row]) -> None:
        super().__init__(showGrid=False)
        configured(self, accessibleName=name, tabKeyNavigation=False, mouseTracking=True)
        self._model = RowsModel(describe, self)
        self.setModel(self._model)
        self.setItemDelegate(TwoLines(self))
        self.setStyleSheet("QTableView { background: transparent; }")
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        follow_theme(self, self._redraw_icons)

    @property
    def items(self) -> Sequence[T]:
        return self._model.items

    @property
    def current(self) -> T | None:
        index = self.currentIndex()
        return self.items[index.row()] if index.isValid() else None

    @property
    def selected(self) -> list[T]:
        spans = self.selectionModel().selection()
        ranges = (spans.at(place) for place in range(spans.count()))
        return [item for span in ranges for item in self.items[span.top() : span.bottom() + 1]]

    def replace(self, items: Sequence[T], current: int = -1) -> None:
        """Every row is as tall as the first."""
        self._model.replace(items)
        if items:
            self.verticalHeader().setDefaultSectionSize(self.sizeHintForIndex(self._model.index(0)).height())
        self.go_to(min(current, len(items) - 1))

    def go_to(self, line: int) -> None:
        """It alone is selected, whatever keys are held down."""
        is_selectable = self.selectionMode() != QAbstractItemView.SelectionMode.NoSelection
        flag = QItemSelectionModel.SelectionFlag
        self.selectionModel().setCurrentIndex(
            self._model.index(line), flag.ClearAndSelect if is_selectable else flag.NoUpdate
        )

    def moveCursor(self, action: QAbstractItemView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """A table takes Home and End for the ends of a row, unless Ctrl is held."""
        if action in (QAbstractItemView.CursorAction.MoveHome, QAbstractItemView.CursorAction.MoveEnd):
            modifiers |= Qt.KeyboardModifier.ControlModifier
        return super().moveCursor(action, modifiers)

    def _redraw_icons(self) -> None:
        with QSignalBlocker(self.selectionModel()):
            self.replace(self.items, self.currentIndex().row())
