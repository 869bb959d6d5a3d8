"""A record's properties as a small table that is edited in place."""

from collections.abc import Awaitable, Callable

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.drafts import Draft
from khive_desktop.gui.kit.fields import showing_refusal
from khive_desktop.gui.kit.keyboard import follow_current_row
from khive_desktop.gui.kit.widgets import (
    as_tooltip,
    bind_key,
    column,
    configured,
    follow_theme,
    popup_menu,
    refusal_label,
    show_text,
)
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import typed_value, value_text
from khive_desktop.model.values import Json

#: Given the properties to set and the keys to remove.
Save = Callable[[Json, list[str]], Awaitable[object]]

_KEY = Qt.ItemDataRole.UserRole
_ROWS_SHOWN = 14
# A line editor cuts a longer text, and flattens one of several lines.
_LONGEST_EDITED = 30_000


class Properties(QWidget):
    """`counted` gives the number of its rows, with one that is being added."""

    counted = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._owner = -1
        self._stored: Json = {}
        self._save: Save | None = None
        self.table = configured(QTreeWidget(), columnCount=2, headerHidden=True)
        self.refusal = refusal_label()
        table = self.table
        trigger = QTreeWidget.EditTrigger
        table.setAccessibleName("Properties")
        table.setRootIsDecorated(False)
        table.setUniformRowHeights(True)
        table.setSelectionBehavior(QTreeWidget.SelectionBehavior.SelectItems)
        table.setEditTriggers(
            trigger.DoubleClicked | trigger.SelectedClicked | trigger.EditKeyPressed | trigger.AnyKeyPressed
        )
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        table.setColumnWidth(0, 112)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(self._offer)
        table.itemChanged.connect(self._edited)
        follow_current_row(table)
        bind_key(table, "Delete", self._remove_current, "Remove the property")
        self.setLayout(column(table, self.refusal, gap=2))
        follow_theme(self, self._dim_names)

    def _dim_names(self) -> None:
        with QSignalBlocker(self.table):
            for item in filter(None, map(self.table.topLevelItem, range(self.table.topLevelItemCount()))):
                item.setForeground(0, QColor(theme.current().muted))

    def show_values(self, owner: int, properties: Json, save: Save) -> None:
        if owner != self._owner:
            self.commit()
        is_same = owner == self._owner and value_text(properties) == value_text(self._stored)
        self._owner = owner
        self._stored = properties
        self._save = save
        if not is_same:
            self._fill()

    def add(self) -> None:
        item = self._add_row(None, "")
        self._fit()
        self.table.setCurrentItem(item, 0)
        self.table.editItem(item, 0)

    def commit(self) -> None:
        if editor := self.table.findChild(QLineEdit):
            self.table.commitData(editor)

    def drafts(self, within: str) -> list[Draft]:
        """The value that was refused, if one was."""
        item = self.table.currentItem()
        if item and self.refusal.text():
            return [Draft("elsewhere", within, f"Property {item.text(0)}", item.text(1))]
        return []

    def _fill(self) -> None:
        self.table.clear()
        for key, value in self._stored.items():
            self._add_row(key, value_text(value))
        show_text(self.refusal, "")
        self._fit()

    def _add_row(self, key: str | None, text: str) -> QTreeWidgetItem:
        is_plain = len(text) <= _LONGEST_EDITED and "\n" not in text
        item = QTreeWidgetItem([key or "", text if is_plain else " ".join(text[:500].split())])
        item.setData(0, _KEY, key)
        item.setForeground(0, QColor(theme.current().muted))
        item.setToolTip(0, as_tooltip(key or ""))
        item.setToolTip(1, as_tooltip(text))
        if is_plain:
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        self.table.addTopLevelItem(item)
        return item

    def _fit(self) -> None:
        rows = min(self.table.topLevelItemCount(), _ROWS_SHOWN)
        self.counted.emit(rows)
        self.table.setFixedHeight(rows * max(self.table.sizeHintForRow(0), 0))
        self.table.setVisible(rows > 0)

    def _edited(self, item: QTreeWidgetItem, place: int) -> None:
        old = item.data(0, _KEY)
        key = item.text(0).strip()
        text = item.text(1)
        replaced = [] if old in (None, key) else [old]
        if key != old and key in self._stored:
            show_text(self.refusal, f"There is already a property “{key}”.")
        elif not key:
            show_text(self.refusal, "A property needs a name. To remove one, press Delete.")
        elif old is None and not text:
            self._session.background.spawn(self._ask_for_value(item))
        elif old is not None and place == 0:
            self._write({key: self._stored[old]}, replaced)
        else:
            self._write({key: typed_value(text, self._stored.get(old))}, replaced)

    async def _ask_for_value(self, item: QTreeWidgetItem) -> None:
        """A task, so that the editor of the name has closed first."""
        show_text(self.refusal, "")
        if self.table.currentItem() is item:
            self.table.setCurrentItem(item, 1)
            self.table.editItem(item, 1)

    def _remove_current(self) -> None:
        if (item := self.table.currentItem()) and item.data(0, _KEY) is not None:
            self._write({}, [item.data(0, _KEY)])
        else:
            self._fill()

    def _offer(self, at: QPoint) -> None:
        menu = popup_menu(self)
        menu.addAction("Add a property", self.add)
        menu.addAction("Remove", self._remove_current)
        menu.popup(self.table.mapToGlobal(at))

    def _write(self, changed: Json, removed: list[str]) -> None:
        if self._save:
            self._session.background.spawn(showing_refusal(self.refusal, self._save(changed, removed)))
