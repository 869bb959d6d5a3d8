"""What the tabs with a list at the left and one item at the right share."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QIcon, QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractButton, QLayout, QListView, QSplitter, QStackedWidget, QWidget

from khive_desktop.gui.rows import ASIDE, ASIDE_COLOUR, DETAIL, Index, TwoLines
from khive_desktop.gui.theme import GAP_M
from khive_desktop.gui.widgets import centred, column, configured, holder, label

T = TypeVar("T")

_LIST_WIDTH = 330
_ROLES = (Qt.ItemDataRole.DisplayRole, DETAIL, ASIDE, ASIDE_COLOUR, Qt.ItemDataRole.DecorationRole)


class Row(NamedTuple):
    """`colour` names the theme's colour for `aside`."""

    text: str
    detail: str
    aside: str = ""
    colour: str = "muted"
    icon: QIcon | None = None


class RowsModel(QAbstractListModel, Generic[T]):
    """A row is put into words when it is first drawn."""

    def __init__(self, describe: Callable[[T], Row], parent: QObject) -> None:
        super().__init__(parent)
        self.items: Sequence[T] = []
        self._describe = describe
        self._rows: dict[int, Row] = {}

    def replace(self, items: Sequence[T]) -> None:
        self.beginResetModel()
        self.items, self._rows = items, {}
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.items)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in _ROLES:
            return None
        if (line := index.row()) not in self._rows:
            self._rows[line] = self._describe(self.items[line])
        return self._rows[line][_ROLES.index(role)]


class Listing(QSplitter, Generic[T]):
    """`moved` fires when `current` may have changed. With no items, the page gives way to a word of advice."""

    moved = Signal()

    def __init__(self, name: str, describe: Callable[[T], Row], above: QLayout, page: QWidget) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self.model = RowsModel(describe, self)
        self.list = configured(QListView(uniformItemSizes=True), accessibleName=name)
        self.list.setModel(self.model)
        self.list.setItemDelegate(TwoLines(self.list))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.selectionModel().currentChanged.connect(self.moved)
        self._advice, self._pages = label(role="muted", wrap=True), QStackedWidget()
        self._advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages.addWidget(centred(self._advice, 300))
        self._pages.addWidget(page)
        self.side = column(above, self.list, margin=GAP_M)
        self.addWidget(holder(self.side))
        self.addWidget(self._pages)
        self.setStretchFactor(1, 1)
        self.setSizes([_LIST_WIDTH, 2 * _LIST_WIDTH])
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
        self.list.setCurrentIndex(self.model.index(max(0, min(line, len(self.model.items) - 1))))

    def show_items(self, items: Sequence[T], key: Callable[[T], Hashable], if_none: str) -> None:
        """Stays on the same item if it is still listed, else on the one that has taken its place."""
        was, line, scrolled = self.current, self.list.currentIndex().row(), self.list.verticalScrollBar().value()
        if was is not None:
            wanted = key(was)
            line = next((place for place, item in enumerate(items) if key(item) == wanted), line)
        self.model.replace(items)
        self._advice.setText(if_none)
        self._pages.setCurrentIndex(1 if len(items) else 0)
        self.list.doItemsLayout()
        self.list.verticalScrollBar().setValue(scrolled)
        self.go_to(line)
        if not len(items):
            self.moved.emit()

    def add_key(self, keys: str, button: QAbstractButton) -> None:
        button.setToolTip(f"Key: {keys}")
        shortcut = QShortcut(QKeySequence(keys), self, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)
        shortcut.setAutoRepeat(False)
        shortcut.activated.connect(lambda: button.click() if button.isVisible() else None)
