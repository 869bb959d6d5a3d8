"""A list with the detail of its current item: beside it, or under it where the pane is narrow."""

from collections.abc import Callable, Hashable, Sequence
from itertools import groupby
from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QIcon, QMouseEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QListView, QSplitter, QStackedWidget, QWidget

from khive_desktop.gui.kit.rows import ASIDE, ASIDE_COLOUR, DETAIL, IS_HEADING, Index, TwoLines
from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.gui.kit.widgets import centred, column, configured, holder, label

T = TypeVar("T")

_LIST_WIDTH = 330
_LEAST_WIDTH_SIDE_BY_SIDE = 720
_LEAST_SIZE = QSize(320, 240)
_INERT = Qt.ItemFlag.NoItemFlags
_SELECTABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_ROLES = (Qt.ItemDataRole.DisplayRole, DETAIL, ASIDE, ASIDE_COLOUR, Qt.ItemDataRole.DecorationRole, IS_HEADING)


class Row(NamedTuple):
    """`colour` names the theme's colour for `aside`. The keyboard passes over a heading."""

    text: str
    detail: str
    aside: str = ""
    colour: str = "muted"
    icon: QIcon | None = None
    is_heading: bool = False


class RowsModel(QAbstractListModel, Generic[T]):
    """A row is put into words when it is first drawn."""

    def __init__(self, describe: Callable[[T], Row], parent: QObject) -> None:
        super().__init__(parent)
        self.items: Sequence[T] = []
        self._describe = describe
        self._rows: dict[int, Row] = {}

    def replace(self, items: Sequence[T]) -> None:
        self.beginResetModel()
        self.items = items
        self._rows = {}
        self.endResetModel()

    def reword(self) -> None:
        """The items are the same, but what is said of them may have changed."""
        self._rows = {}
        self.dataChanged.emit(self.index(0), self.index(len(self.items) - 1))

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.items)

    def row(self, line: int) -> Row:
        if line not in self._rows:
            self._rows[line] = self._describe(self.items[line])
        return self._rows[line]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return ", ".join(filter(None, self.row(index.row())[:3]))
        return self.row(index.row())[_ROLES.index(role)] if role in _ROLES else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _INERT if not index.isValid() or self.row(index.row()).is_heading else _SELECTABLE


def _has_grown_at_top(earlier: Sequence[T], items: Sequence[T], key: Callable[[T], Hashable]) -> bool:
    """Whether the earlier items now follow some new ones. A list of limited length may have lost its last ones."""
    if not earlier:
        return False
    first = key(earlier[0])
    start = next((place for place, item in enumerate(items) if key(item) == first), 0)
    return start > 0 and list(map(key, items[start:])) == list(map(key, earlier[: len(items) - start]))


class _List(QListView):
    """Qt announces no click on a row that cannot be selected."""

    heading_clicked = Signal(int)

    def moveCursor(self, action: QListView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        index = super().moveCursor(action, modifiers)
        return index.siblingAtRow(index.row() + 1) if index.data(IS_HEADING) else index

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.data(IS_HEADING):
            self.heading_clicked.emit(index.row())
        else:
            super().mousePressEvent(event)


class ListAndDetail(QSplitter):
    """Side by side where there is room, and else the list above the detail."""

    def __init__(self, side: QWidget, detail: QWidget, list_width: int = _LIST_WIDTH) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        #: Of the height, where the list is above.
        self.list_share = 0.38
        self._list_width = list_width
        self._is_divided = False
        self.addWidget(side)
        self.addWidget(detail)
        self.setStretchFactor(1, 1)

    @property
    def is_stacked(self) -> bool:
        return self.orientation() == Qt.Orientation.Vertical

    def minimumSizeHint(self) -> QSize:
        """Qt's own adds up the two widths, and so would never let it become narrow."""
        return _LEAST_SIZE

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        is_narrow = self.width() < _LEAST_WIDTH_SIDE_BY_SIDE
        if is_narrow != self.is_stacked or not self._is_divided:
            self._is_divided = self.isVisible()
            self.setOrientation(Qt.Orientation.Vertical if is_narrow else Qt.Orientation.Horizontal)
            self._divide()

    def showEvent(self, event: QShowEvent) -> None:
        """Until now its size was a guess."""
        super().showEvent(event)
        if not self._is_divided:
            self._is_divided = True
            self._divide()

    def _divide(self) -> None:
        room = self.height() if self.is_stacked else self.width()
        for_list = round(room * self.list_share) if self.is_stacked else self._list_width
        self.setSizes([for_list, room - for_list])


class Listing(ListAndDetail, Generic[T]):
    """`moved` fires when `current` may have changed. With no items, the page gives way to a word of advice."""

    moved = Signal()

    def __init__(
        self, name: str, describe: Callable[[T], Row], above: QLayout, page: QWidget, *, list_width: int = _LIST_WIDTH
    ) -> None:
        side = column(above, margin=GAP_M)
        pages = QStackedWidget()
        super().__init__(holder(side), pages, list_width)
        self.side = side
        self._pages = pages
        self.model = RowsModel(describe, self)
        self.list = configured(_List(), uniformItemSizes=True, accessibleName=name)
        self.heading_clicked = self.list.heading_clicked
        self.list.setModel(self.model)
        self.list.setItemDelegate(TwoLines(self.list))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.selectionModel().currentChanged.connect(self.moved)
        self._advice = label(role="muted", wrap=True)
        self._advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages.addWidget(centred(self._advice, 300))
        self._pages.addWidget(page)
        self.side.addWidget(self.list)
        self.setFocusProxy(self.list)

    @property
    def current(self) -> T | None:
        line = self.list.currentIndex().row()
        return self.model.items[line] if line >= 0 else None

    @property
    def selected(self) -> list[T]:
        ranges = self.list.selectionModel().selection()
        lines = {line for i in range(ranges.size()) for line in range(ranges.at(i).top(), ranges.at(i).bottom() + 1)}
        return [self.model.items[line] for line in sorted(lines)]

    def go_to(self, line: int) -> None:
        line = max(0, min(line, len(self.model.items) - 1))
        if line + 1 < len(self.model.items) and self.model.row(line).is_heading:
            line += 1
        self.list.selectionModel().setCurrentIndex(
            self.model.index(line), QItemSelectionModel.SelectionFlag.ClearAndSelect
        )

    def show_items(self, items: Sequence[T], key: Callable[[T], Hashable], if_none: str) -> None:
        """Stays on the same item if it is still listed, else on the one that has taken its place.

        A list that was at its top stays there when newer items come in above, so that they are seen.
        """
        was = self.current
        line = self.list.currentIndex().row()
        scrolled = self.list.verticalScrollBar().value()
        if was is not None:
            wanted = key(was)
            line = next((place for place, item in enumerate(items) if key(item) == wanted), line)
        stays_at_top = not scrolled and _has_grown_at_top(self.model.items, items, key)
        chosen = set(map(key, self.selected))
        self.model.replace(items)
        self._advice.setText(if_none)
        self._pages.setCurrentIndex(1 if len(items) else 0)
        self.list.doItemsLayout()
        self.list.verticalScrollBar().setValue(scrolled)
        self.go_to(line)
        if stays_at_top:
            self.list.scrollToTop()
        if len(chosen) > 1:
            self.select([place for place, item in enumerate(items) if key(item) in chosen])
        if not len(items):
            self.moved.emit()

    def select(self, lines: list[int]) -> None:
        wanted = QItemSelection()
        for _, run in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]):
            places = [line for _, line in run]
            wanted.select(self.model.index(places[0]), self.model.index(places[-1]))
        if lines:
            self.list.selectionModel().select(wanted, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def skip(self) -> None:
        """To the next item, and from the last to the first."""
        if self.model.items:
            self.go_to((self.list.currentIndex().row() + 1) % len(self.model.items))
