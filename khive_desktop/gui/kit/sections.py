"""The inspector's headed sections, and its lists of related records."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPushButton, QWidget

from khive_desktop.gui.kit.keyboard import follow_current_row
from khive_desktop.gui.kit.rows import ASIDE, DETAIL, TwoLines
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    as_tooltip,
    button,
    column,
    configured,
    holder,
    icon_button,
    label,
    row,
)
from khive_desktop.model.records import GraphRecord

#: It brings a label into line with the text of fields and lists.
INDENT = GAP_S + 2
_MORE_ROWS = 100
# That of a heading with a button beside it.
_HEADING_HEIGHT = 28


class Section(QWidget):
    """One that can be added to folds away while its list is empty, and its `stand_in`, a short `noun`, adds to it."""

    folded_changed = Signal()

    def __init__(
        self, title: str, *parts: QWidget, add: tuple[str, Callable[[], object]] | None = None, noun: str = ""
    ) -> None:
        super().__init__()
        self._title = title
        self.is_folded = False
        self.stand_in: QPushButton | None = None
        self.heading = label(title, "heading")
        self.heading.setMinimumHeight(_HEADING_HEIGHT)
        top = row(INDENT, self.heading, STRETCH, gap=0)
        if add:
            name, act = add
            self.add_button = icon_button(name, "plus", act)
            top.addWidget(self.add_button)
            self.stand_in = configured(button(noun or title.removesuffix("s"), act, "link"), accessibleName=name)
            self.stand_in.setToolTip(name)
            # Until `EmptySections` takes it. With no parent it would outlast a lock, and keep the store's text alive.
            self.stand_in.setParent(self)
            self.stand_in.hide()
            if isinstance(parts[0], RelatedList):
                parts[0].counted.connect(self.fold_if_empty)
        self._body = holder(column(GAP_S, top, *parts, gap=2))
        self.setLayout(column(self._body))

    def show_count(self, count: int) -> None:
        self.heading.setText(f"{self._title}  {count:,}" if count else self._title)

    def fold_if_empty(self, count: int) -> None:
        """Outside the inspector nothing would stand in for it, so there it stays."""
        is_empty = count == 0
        if self.stand_in is None or self.stand_in.parent() is self or is_empty == self.is_folded:
            return
        focused = self.window().focusWidget()
        had_keyboard = focused is not None and (focused is self.stand_in or self.isAncestorOf(focused))
        self.is_folded = is_empty
        self._body.setVisible(not is_empty)
        self.folded_changed.emit()
        # Or the keyboard would pass to a text field, which keeps Ctrl+Z for itself.
        if had_keyboard:
            (self.stand_in if is_empty else self.add_button).setFocus()


class RecordSection(Section):
    """One that another feature places, and tells which record it stands beside."""

    def show_for(self, record: GraphRecord | None) -> None:
        raise NotImplementedError


class EmptySections(QWidget):
    """One line of buttons, in place of all the sections that have nothing in them."""

    def __init__(self) -> None:
        super().__init__()
        self._stand_ins: dict[Section, QPushButton] = {}
        self._buttons = row(gap=0)
        self.setLayout(row(INDENT, label("Add", "heading"), GAP_S, self._buttons, STRETCH, gap=0))
        self.setContentsMargins(0, GAP_M, 0, 0)

    def watch(self, section: Section) -> None:
        if section.stand_in:
            self._stand_ins[section] = section.stand_in
            self._buttons.addWidget(section.stand_in)
            section.folded_changed.connect(self.refresh)

    def refresh(self) -> None:
        """A section that is hidden or disabled does not suit the record."""
        for section, stand_in in self._stand_ins.items():
            stand_in.setVisible(section.is_folded and section.isEnabled() and not section.isHidden())
        self.setVisible(not all(stand_in.isHidden() for stand_in in self._stand_ins.values()))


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
    counted = Signal(int)

    def __init__(self, name: str, *, first_rows: int = 8) -> None:
        super().__init__()
        self._first_rows = first_rows
        self._owner = -1
        self._count = 0
        self._wanted = first_rows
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
        if owner != self._owner:
            self._wanted = self._first_rows
        self._owner = owner
        self._count = count
        self._make = make
        self.counted.emit(count)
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
