"""The inspector's headed sections, and its lists of related records."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from khive_desktop.gui.kit.keyboard import follow_current_row
from khive_desktop.gui.kit.rows import ASIDE, DETAIL, TwoLines
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, as_tooltip, button, column, configured, icon_button, label, row

_FIRST_ROWS, _MORE_ROWS = 8, 100
# That of a heading with a button beside it.
_HEADING_HEIGHT = 28


class Section(QWidget):
    def __init__(self, title: str, *parts: QWidget, add: tuple[str, Callable[[], object]] | None = None) -> None:
        super().__init__()
        self._title, self.heading = title, label(title, "heading")
        self.heading.setMinimumHeight(_HEADING_HEIGHT)
        top = row(GAP_S + 2, self.heading, STRETCH, gap=0)
        if add:
            self.add_button = icon_button(add[0], "plus", add[1])
            top.addWidget(self.add_button)
        self.setLayout(column(top, *parts, gap=2))

    def show_count(self, count: int) -> None:
        self.heading.setText(f"{self._title}  {count:,}" if count else self._title)


class Related(NamedTuple):
    """`seq` is what a click on it gives: the seq of a record, or the id of a step."""

    seq: int
    text: str
    icon: QIcon | None = None
    aside: str = ""
    detail: str = ""


class RelatedList(QWidget):
    """Shows a few rows, and more on request, so that a hub costs no more than a leaf."""

    chosen = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._owner, self._count, self._wanted = -1, 0, _FIRST_ROWS
        self._make: Callable[[int], Related] | None = None
        self.list = configured(QListWidget(), accessibleName=name)
        self.list.setItemDelegate(TwoLines(self.list))
        self.list.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.list.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemClicked.connect(self._follow)
        self.list.itemActivated.connect(self._follow)
        follow_current_row(self.list)
        self.more = button("", self._show_more, "link")
        self.setLayout(column(self.list, row(GAP_S, self.more, STRETCH, gap=0), gap=0))

    def show_rows(self, owner: int, count: int, make: Callable[[int], Related]) -> None:
        self._wanted = self._wanted if owner == self._owner else _FIRST_ROWS
        self._owner, self._count, self._make = owner, count, make
        self._fill()

    def _show_more(self) -> None:
        self._wanted += _MORE_ROWS
        self._fill()

    def _fill(self) -> None:
        assert self._make is not None
        shown = min(self._count, self._wanted)
        self.list.clear()
        for related in map(self._make, range(shown)):
            item = QListWidgetItem(related.text)
            item.setData(Qt.ItemDataRole.DecorationRole, related.icon)
            item.setData(Qt.ItemDataRole.UserRole, related.seq)
            item.setData(ASIDE, related.aside)
            item.setData(DETAIL, related.detail)
            whole = "\n".join(filter(None, (related.text, related.aside, related.detail)))
            item.setData(Qt.ItemDataRole.AccessibleTextRole, whole)
            item.setToolTip(as_tooltip(whole))
            self.list.addItem(item)
        self.list.setFixedHeight(sum(map(self.list.sizeHintForRow, range(shown))))
        self.list.setVisible(shown > 0)
        left = self._count - shown
        self.more.setText(f"Show {left:,} more" if left <= _MORE_ROWS else f"Show {_MORE_ROWS} more of {left:,}")
        self.more.setVisible(left > 0)

    def _follow(self, item: QListWidgetItem) -> None:
        self.chosen.emit(item.data(Qt.ItemDataRole.UserRole))
