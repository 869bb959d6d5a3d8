"""The dialog in which columns are chosen. The table behind it follows each tick."""

from PySide6.QtCore import QAbstractItemModel, QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLineEdit, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from khive_desktop.gui.features.library.table.arranging import Arranger
from khive_desktop.gui.kit.column_list import KEY, MOST_LISTED, ColumnList
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.rows import Index
from khive_desktop.gui.kit.widgets import bind_key, button
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.snapshot import Field
from khive_desktop.gui.state.session import Session
from khive_desktop.model.text import folded


class _TickedByRow(QStyledItemDelegate):
    """A click anywhere on a row ticks it. Qt heeds only one on the box."""

    def editorEvent(self, event: QEvent, model: QAbstractItemModel, option: QStyleOptionViewItem, index: Index) -> bool:
        if not isinstance(event, QMouseEvent):
            return super().editorEvent(event, model, option, index)
        is_click = event.type() == QEvent.Type.MouseButtonRelease and event.button() == Qt.MouseButton.LeftButton
        if not (is_click and index.data(KEY)):
            return False
        is_ticked = Qt.CheckState(index.data(Qt.ItemDataRole.CheckStateRole)) == Qt.CheckState.Checked
        wanted = Qt.CheckState.Unchecked if is_ticked else Qt.CheckState.Checked
        return model.setData(index, wanted.value, Qt.ItemDataRole.CheckStateRole)


class ColumnChooser(Dialog):
    def __init__(self, parent: QWidget, session: Session, arranger: Arranger) -> None:
        super().__init__(parent, "Columns", "Done", 380)
        self._arranger = arranger
        self._columns = session.columns
        self._sheet = session.view.table.sheet
        self._shown_at_first = arranger.columns
        self._has_ticked = False
        self.sought = QLineEdit(placeholderText="Find a column, or name a new property", maxLength=200)
        self.sought.setAccessibleName("Find a column")
        self.list = ColumnList()
        self.list.setItemDelegate(_TickedByRow(self.list))
        self.body.addWidget(self.sought)
        self.body.addWidget(self.list)
        self.footer.insertWidget(0, button("Choose for me", self._reset, "link"))
        self.only_informs()
        self.sought.textChanged.connect(self._list)
        self.list.itemChanged.connect(self._ticked)
        bind_key(self.sought, "Down", self.list.setFocus)
        self._list()
        self.sought.setFocus()
        self.background.latest(self.list, self._list_properties())

    async def submit(self) -> bool:
        """With a name typed, Enter shows the column that it finds, unless the user has gone on to the ticks."""
        if self.sought.text().strip() and not self._has_ticked:
            await self.background.wait(self.list)
            if item := self.list.currentItem():
                item.setCheckState(Qt.CheckState.Checked)
        return True

    async def _list_properties(self) -> None:
        await self._columns.list_properties()
        self._list()

    def _reset(self) -> None:
        self._arranger.reset()
        self.accept()

    def _list(self) -> None:
        self._has_ticked = False
        typed = self.sought.text().strip()
        sections: dict[str, list[Field]] = {"Shown": list(map(self._columns.field, self._shown_at_first))}
        for field in self._columns.offered(self._sheet):
            if field.key not in self._shown_at_first:
                sections.setdefault(field.heading, []).append(field)
        exact = [field for fields in sections.values() for field in fields if folded(field.title) == folded(typed)]
        if typed and not exact:
            sections["New property"] = [self._columns.field(keys.property_key(typed, self._sheet))]
        items: dict[str, QListWidgetItem] = {}
        with QSignalBlocker(self.list):
            self.list.clear()
            for heading, fields in sections.items():
                if found := [field for field in fields if folded(typed) in folded(field.title)]:
                    self.list.add_heading(heading)
                    items |= {field.key: self._add(field) for field in found[:MOST_LISTED]}
        if items:
            self.list.setCurrentItem(items.get(exact[0].key if exact else "") or next(iter(items.values())))

    def _add(self, field: Field) -> QListWidgetItem:
        item = self.list.add_field(field)
        item.setCheckState(self._tick_of(field.key))
        return item

    def _tick_of(self, key: str) -> Qt.CheckState:
        return Qt.CheckState.Checked if key in self._arranger.columns else Qt.CheckState.Unchecked

    def _ticked(self, item: QListWidgetItem) -> None:
        self._has_ticked = True
        key = item.data(KEY)
        if item.checkState() == Qt.CheckState.Checked:
            self._arranger.show(key)
        else:
            self._arranger.hide(key)
        item.setCheckState(self._tick_of(key))
