"""The records that a bulk change is about, and the choice of one of their columns."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtWidgets import QComboBox

from khive_desktop.gui.state.columns import keys
from khive_desktop.model.columns import Column
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.graph import Seqs
from khive_desktop.model.records import counted
from khive_desktop.model.substrate import Substrate

_FIELDS = {
    Substrate.ENTITY: ("name", "description", "tags"),
    Substrate.NOTE: ("name", "content", "tags"),
    Substrate.EDGE: ("weight",),
}


class Rows(NamedTuple):
    """`column` is the one to start with, as the verbs name it, or empty."""

    seqs: Seqs
    is_selection: bool
    substrate: Substrate = Substrate.ENTITY
    column: str = ""

    @property
    def fields(self) -> tuple[str, ...]:
        return _FIELDS[self.substrate]

    def keys_of(self, references: Iterable[str]) -> list[str]:
        """The table's keys of the properties among these columns."""
        columns = map(Column.named, references)
        return [keys.property_key(each.title, self.substrate) for each in columns if each.is_property]

    @property
    def words(self) -> str:
        count = counted(len(self.seqs), self.substrate.label)
        return f"{count} selected" if self.is_selection else f"{count} listed"


def title_of(reference: str) -> str:
    column = Column.named(reference)
    return column.title if column.is_property else column.title.capitalize()


class ColumnBox(QComboBox):
    """If it is editable, text that is not in the list names a new property."""

    def __init__(self, rows: Rows, *, has_fields: bool, is_editable: bool) -> None:
        super().__init__(maxVisibleItems=20, editable=is_editable, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(14)
        self._add(rows.fields if has_fields else ())
        if rows.column and Column.named(rows.column).is_property:
            self._add([rows.column])
        self.setCurrentIndex(max(self.findData(rows.column), 0))
        if line := self.lineEdit():
            # It would turn a new name into an old one that differs in case.
            self.setCompleter(None)  # type: ignore[arg-type]
            line.setPlaceholderText("Choose, or type a new property")
            # One value for every name is hardly ever meant.
            if self.currentData() == "name":
                self.setCurrentIndex(-1)

    def offer_properties(self, names: Iterable[str]) -> None:
        index, typed = self.currentIndex(), self.currentText()
        self._add(Column(name).reference for name in names)
        if self.isEditable() and index < 0:
            self.setCurrentIndex(-1)
            self.setEditText(typed)

    def _add(self, references: Iterable[str]) -> None:
        for reference in references:
            if self.findData(reference) < 0:
                title = title_of(reference)
                self.addItem(f"{title} (property)" if self.findText(title) >= 0 else title, reference)

    @property
    def reference(self) -> str:
        if (index := self.findText(self.currentText())) >= 0:
            return str(self.itemData(index))
        if not self.currentText().strip():
            raise InvalidInput("choose a column", field="column")
        return Column.named(self.currentText().strip()).reference
