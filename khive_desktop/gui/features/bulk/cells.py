"""The dialogs that set, clear and rename a column."""

from PySide6.QtWidgets import QCheckBox, QLineEdit

from khive_desktop.gui.features.bulk.dialog import BulkDialog, needed
from khive_desktop.model.columns import Column
from khive_desktop.model.property_types import value_to_store
from khive_desktop.model.values import Json


class SetDialog(BulkDialog):
    reopened_by, verb = "bulk.set", "desktop.set_column"
    title, action = "Set a value", "Set"

    def build(self) -> None:
        self.column = self.column_box(is_editable=True)
        self.value = QLineEdit()
        self.only_empty = QCheckBox("Only where it is empty")
        self.add_line(self.field("Column", self.column, "column"), self.field("Value", self.value, "value"))
        self.add_options(self.only_empty)
        (self.value if self.column.currentText() else self.column).setFocus()

    def arguments(self) -> Json:
        needed(self.column.currentText().strip(), "column", "choose a column, or type a new property's name")
        column = Column.named(self.column.reference)
        value = needed(self.value.text().strip(), "value", "type the value")
        if column.is_property:
            known = self.properties.get(column.title)
            value = value_to_store(value, known and known.type)
        return {"column": column.reference, "value": value, "only_empty": self.only_empty.isChecked()}

    def columns_filled(self) -> list[str]:
        return self.rows.keys_of([self.column.reference])


class ClearDialog(BulkDialog):
    reopened_by, verb = "bulk.clear", "desktop.clear_column"
    title, action = "Clear a column", "Clear"

    def build(self) -> None:
        self.column = self.column_box()
        self.add_line(self.field("Column", self.column, "column"))

    def arguments(self) -> Json:
        return {"column": self.column.reference}


class RenameDialog(BulkDialog):
    reopened_by, verb = "bulk.rename", "desktop.rename_property"
    title, action = "Rename a property", "Rename"

    def build(self) -> None:
        self.column = self.column_box(has_fields=False)
        self.name = QLineEdit()
        self.add_line(self.field("Property", self.column, "column"), self.field("New name", self.name, "to"))
        self.name.setFocus()

    def arguments(self) -> Json:
        needed(self.column.currentText(), "column", "choose a property")
        name = needed(self.name.text().strip(), "to", "type the new name")
        return {"column": self.column.reference, "to": Column(name).reference}

    def columns_filled(self) -> list[str]:
        return self.rows.keys_of([self.arguments()["to"]])
