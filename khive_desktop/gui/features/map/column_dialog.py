"""Asks which property or measure the map should go by."""

from collections.abc import Callable, Collection
from typing import Literal

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from khive_desktop.gui.kit.column_list import KEY, MOST_LISTED, ColumnList
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.widgets import bind_key, label, show_text
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.snapshot import Columns, Field
from khive_desktop.gui.state.session import Session
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.text import folded

Purpose = Literal["Colour", "Size", "Caption", "Time"]

_NO_AMOUNTS = (keys.KIND, keys.COMMUNITY, keys.CITATION, keys.measure_key("component"), "folder")
# An import gives one to every record, so it is the commonest property, and tells least.
_ID = keys.property_key("source_id")


def fields_for(columns: Columns, purpose: Purpose) -> list[Field]:
    """The commonest properties come first. Only time can go by a column of the edges."""
    fields = columns.offered(Substrate.ENTITY)
    if purpose == "Time":
        dated = [each for each in fields + columns.offered(Substrate.EDGE) if columns.type_of(each.key) == "date"]
        return sorted(dated, key=lambda each: keys.property_named(each.key) is None)
    if purpose == "Size":
        amounts = (None, "number", "date", "list")
        return [each for each in fields if columns.type_of(each.key) in amounts and each.key not in _NO_AMOUNTS]
    return [each for each in fields if each.type != "text" or purpose == "Caption"]


def _useful_first(columns: Columns, purpose: Purpose, measured: Collection[str]) -> list[Field]:
    """What has been measured, the user's own properties, the other measures, and then the rest."""

    def rank(field: Field) -> int:
        if field.key == _ID:
            return 5
        if field.heading == "Measures":
            return 0 if field.key in measured else 2
        if purpose == "Size" and columns.type_of(field.key) == "list":
            return 4
        return 1 if field.heading == "Properties" else 3

    fields = fields_for(columns, purpose)
    return sorted(fields, key=rank) if purpose in ("Colour", "Size") else fields


class ColumnDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, purpose: Purpose, present: str, use: Callable[[str], object]
    ) -> None:
        super().__init__(parent, f"{purpose} by", "Apply", 380)
        self._columns = session.columns
        self._measured = set(map(keys.measure_key, session.measures.results))
        self._has_properties = False
        self._purpose = purpose
        self._present = present
        self._use = use
        self.sought = QLineEdit(maxLength=200)
        self.sought.setPlaceholderText("Find a date" if purpose == "Time" else "Find a property or measure")
        self.sought.setAccessibleName(self.sought.placeholderText())
        self.list = ColumnList()
        self._nothing = label(role="muted", wrap=True)
        self.body.addWidget(self.sought)
        self.body.addWidget(self.list)
        self.body.addWidget(self._nothing)
        self.sought.textChanged.connect(self._list)
        self.list.itemDoubleClicked.connect(lambda _item: self.submit_button.click())
        bind_key(self.sought, "Down", self.list.setFocus)
        self._list()
        self.sought.setFocus()
        self.background.latest(self.list, self._list_properties())

    async def submit(self) -> bool:
        await self.background.wait(self.list)
        if (item := self.list.currentItem()) is None:
            # Once this returns, the button is enabled again.
            QTimer.singleShot(0, self, self._list)
            return False
        self._use(item.data(KEY))
        return True

    async def _list_properties(self) -> None:
        await self._columns.list_properties()
        self._has_properties = True
        self._list()

    def _list(self) -> None:
        typed = folded(self.sought.text().strip())
        offered = _useful_first(self._columns, self._purpose, self._measured)
        found = [each for each in offered if typed in folded(each.title)]
        sections: dict[str, list[Field]] = {}
        for field in found:
            heading = "Measured" if field.key in self._measured else field.heading
            sections.setdefault(heading + " of edges" * keys.is_of_edges(field.key), []).append(field)
        self.list.clear()
        items = {}
        for heading, fields in sections.items():
            self.list.add_heading(heading)
            for field in fields[:MOST_LISTED]:
                items[field.key] = self.list.add_field(field)
        # Until the properties are listed, what was typed may yet be one of them.
        is_in_vain = self._has_properties and not items
        show_text(self._nothing, f"Nothing that {self._purpose.lower()} can go by has such a name." * is_in_vain)
        self.submit_button.setEnabled(not is_in_vain)
        if items:
            wanted = next((each.key for each in found if folded(each.title) == typed), "") if typed else self._present
            self.list.setCurrentItem(items.get(wanted) or next(iter(items.values())))
