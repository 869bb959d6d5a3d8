"""A record's properties as a small table that is edited in place, each with the editor of its type."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QMouseEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from khive_desktop.gui.api import properties
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.drafts import Draft
from khive_desktop.gui.kit.fields import showing_refusal
from khive_desktop.gui.kit.keyboard import follow_current_row
from khive_desktop.gui.kit.value_cells import (
    Cell,
    Index,
    ValueDelegate,
    add_type_menu,
    fill_with_types,
    misfit_icon,
    value_tooltip,
)
from khive_desktop.gui.kit.value_editors import TYPE_ICONS, open_address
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
from khive_desktop.gui.state.words import value_text
from khive_desktop.model.property_types import TYPE_TITLES, Property, PropertyType, misfit, shown_text, value_to_store
from khive_desktop.model.readings import as_address
from khive_desktop.model.values import Json

#: Given the properties to set and the keys to remove.
Save = Callable[[Json, list[str]], Awaitable[object]]

_KEY = Qt.ItemDataRole.UserRole
_NAME, _VALUE = range(2)
_ROWS_SHOWN = 14
_LETTERS_SHOWN = 500
_ICON = 14


class _Table(QTreeWidget):
    #: The row and the column of an icon that was clicked.
    icon_clicked = Signal(object, int)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        item, index = self.itemAt(at), self.indexAt(at)
        is_on_icon = item and not item.icon(index.column()).isNull() and at.x() < self.visualRect(index).x() + _ICON + 8
        if is_on_icon and event.button() == Qt.MouseButton.LeftButton:
            self.icon_clicked.emit(item, index.column())
        else:
            super().mouseReleaseEvent(event)


class Properties(QWidget):
    """`counted` gives the number of its rows, with one that is being added.

    A row holds the key under which it is stored. A new one has none.
    """

    counted = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._owner = -1
        self._stored: Json = {}
        self._save: Save | None = None
        self._types: dict[str, Property] = {}
        # The names whose types have been read since the store last changed.
        self._fresh: set[str] = set()
        self.table = configured(_Table(), columnCount=2, headerHidden=True, iconSize=QSize(_ICON, _ICON))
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
        table.setItemDelegate(ValueDelegate(table, self._cell_at))
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.header().setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Fixed)
        table.setColumnWidth(_NAME, 124)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(self._offer)
        table.itemChanged.connect(self._named)
        table.icon_clicked.connect(self._follow_icon)
        follow_current_row(table)
        bind_key(table, "Delete", self._remove_current, "Remove the property")
        self.setLayout(column(table, self.refusal, gap=2))
        follow_theme(self, self._dress_all)
        session.changed.connect(self._store_changed)

    def show_values(self, owner: int, values: Json, save: Save) -> None:
        values = {key: value for key, value in values.items() if not key.startswith("khive:")}
        has_same_rows = owner == self._owner and list(values) == list(self._stored)
        is_same = has_same_rows and value_text(values) == value_text(self._stored)
        if not has_same_rows:
            self.commit()
        self._owner, self._stored, self._save = owner, values, save
        if not has_same_rows:
            self._fill()
        elif not is_same:
            show_text(self.refusal, "")
            self._dress_all()
        self._read_types()

    def add(self) -> None:
        item = self._add_row(None)
        self._fit()
        self.table.setCurrentItem(item, _NAME)
        self.table.editItem(item, _NAME)

    def commit(self) -> None:
        if editor := self.table.indexWidget(self.table.currentIndex()):
            self.table.commitData(editor)

    def drafts(self, within: str) -> list[Draft]:
        """The value that was refused, if one was."""
        item = self.table.currentItem()
        if item and self.refusal.text():
            return [Draft("elsewhere", within, f"Property {item.text(_NAME)}", item.text(_VALUE))]
        return []

    def _items(self) -> list[QTreeWidgetItem]:
        return list(filter(None, map(self.table.topLevelItem, range(self.table.topLevelItemCount()))))

    def _name_of(self, item: QTreeWidgetItem) -> str:
        key: str | None = item.data(_NAME, _KEY)
        return item.text(_NAME).strip() if key is None else key

    def _property_of(self, item: QTreeWidgetItem) -> Property:
        name = self._name_of(item)
        return self._types.get(name) or Property(name, has_values=False)

    def _value_of(self, item: QTreeWidgetItem) -> Any:
        return self._stored.get(item.data(_NAME, _KEY))

    def _fill(self) -> None:
        self.table.clear()
        for key in self._stored:
            self._add_row(key)
        show_text(self.refusal, "")
        self._fit()

    def _add_row(self, key: str | None) -> QTreeWidgetItem:
        item = QTreeWidgetItem([key or "", ""])
        item.setData(_NAME, _KEY, key)
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        self._dress(item)
        self.table.addTopLevelItem(item)
        return item

    def _dress_all(self) -> None:
        with QSignalBlocker(self.table):
            for item in self._items():
                # Qt would put the stored name back into an editor that is open on it.
                if not self.table.itemWidget(item, _NAME):
                    self._dress(item)

    def _dress(self, item: QTreeWidgetItem) -> None:
        prop, value, colours = self._property_of(item), self._value_of(item), theme.current()
        fault = misfit(value, prop.type, prop.notation)
        is_link = prop.type == "address" and as_address(value) is not None
        about = f"{TYPE_TITLES[prop.type]}{'' if prop.is_set else ', going by its values'}. The icon changes the type."
        item.setIcon(_NAME, theme.icon(TYPE_ICONS[prop.type]))
        item.setForeground(_NAME, QColor(colours.muted))
        item.setToolTip(_NAME, as_tooltip(f"{prop.name}\n{about}"))
        item.setText(_VALUE, " ".join(shown_text(value, prop.type)[:_LETTERS_SHOWN].split()))
        item.setIcon(
            _VALUE, misfit_icon() if fault else theme.icon("open-in-new", colours.accent) if is_link else QIcon()
        )
        item.setToolTip(_VALUE, value_tooltip(value, prop))
        item.setData(_VALUE, Qt.ItemDataRole.AccessibleDescriptionRole, fault)

    def _fit(self) -> None:
        rows = min(self.table.topLevelItemCount(), _ROWS_SHOWN)
        self.counted.emit(rows)
        self.table.setFixedHeight(rows * max(self.table.sizeHintForRow(0), 0))
        self.table.setVisible(rows > 0)

    def _store_changed(self) -> None:
        self._fresh = set()
        if self.isVisible():
            self._read_types()

    def _read_types(self) -> None:
        self._session.background.again(self, self._learn_types)

    async def _learn_types(self) -> None:
        fresh = self._fresh
        if names := set(map(self._name_of, self._items())) - fresh - {""}:
            found = await properties.properties_named(self._session, names)
            fresh |= names
            if not found.items() <= self._types.items():
                self._types |= found
                self._dress_all()

    def _cell_at(self, index: Index) -> Cell | None:
        if index.column() == _NAME or not (item := self.table.topLevelItem(index.row())):
            return None
        return Cell(self._property_of(item), self._value_of(item), partial(self._set_value, item))

    def _set_value(self, item: QTreeWidgetItem, value: Any) -> None:
        """An emptied property stays, until it is removed."""
        with QSignalBlocker(self.table):
            item.setText(_VALUE, shown_text(value, self._property_of(item).type))
        if item.data(_NAME, _KEY) is not None or self._has_free_name(item):
            self._write({self._name_of(item): "" if value is None else value}, [])

    def _has_free_name(self, item: QTreeWidgetItem) -> bool:
        name = item.text(_NAME).strip()
        if name in self._stored:
            show_text(self.refusal, f"There is already a property “{name}”.")
        elif not name:
            show_text(self.refusal, "A property needs a name. To remove one, press Delete.")
        return bool(name) and name not in self._stored

    def _named(self, item: QTreeWidgetItem) -> None:
        old, name = item.data(_NAME, _KEY), item.text(_NAME).strip()
        if name == old:
            show_text(self.refusal, "")
        elif not self._has_free_name(item):
            return
        elif old is not None:
            self._write({name: self._stored[old]}, [old])
        elif text := item.text(_VALUE):
            self._write({name: value_to_store(text, self._property_of(item).known_type)}, [])
        else:
            self._session.background.spawn(self._ask_for_value(item))

    async def _ask_for_value(self, item: QTreeWidgetItem) -> None:
        """A task, so that the editor of the name has closed first, and the type is known."""
        show_text(self.refusal, "")
        await self._learn_types()
        is_editing = self.table.state() == QTreeWidget.State.EditingState
        if self.table.currentItem() is item and not is_editing:
            self.table.setCurrentItem(item, _VALUE)
            self.table.editItem(item, _VALUE)

    def _remove_current(self) -> None:
        if (item := self.table.currentItem()) and item.data(_NAME, _KEY) is not None:
            self._write({}, [item.data(_NAME, _KEY)])
        else:
            self._fill()

    def _follow_icon(self, item: QTreeWidgetItem, place: int) -> None:
        prop = self._property_of(item)
        if place == _NAME and prop.name:
            menu = popup_menu(self)
            fill_with_types(menu, prop, partial(self._set_type, prop.name))
            menu.popup(self.table.viewport().mapToGlobal(self.table.visualItemRect(item).bottomLeft()))
        elif fault := misfit(self._value_of(item), prop.type, prop.notation):
            self._session.say(fault)
        else:
            open_address(self._value_of(item))

    def _offer(self, at: QPoint) -> None:
        menu = popup_menu(self)
        if (item := self.table.currentItem()) and (prop := self._property_of(item)).name:
            if as_address(value := self._value_of(item)):
                menu.addAction("Open the address", partial(open_address, value))
            add_type_menu(menu, prop, partial(self._set_type, prop.name))
        menu.addAction("Add a property", self.add)
        menu.addAction("Remove", self._remove_current)
        menu.popup(self.table.mapToGlobal(at))

    def _set_type(self, name: str, type_: PropertyType | None) -> None:
        self._session.background.spawn(properties.set_type(self._session, name, type_))

    def _write(self, changed: Json, removed: list[str]) -> None:
        if self._save:
            self._session.background.spawn(showing_refusal(self.refusal, self._save(changed, removed)))
