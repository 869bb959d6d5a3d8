"""The dialogs that replace, tidy and split the text in a column."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit

from khive_desktop.gui.features.bulk.dialog import BulkDialog, needed
from khive_desktop.model.values import Json

_CASES = {
    "Leave as it is": None,
    "Title Case": "title",
    "Sentence case": "sentence",
    "lower case": "lower",
    "UPPER CASE": "upper",
}


class ReplaceDialog(BulkDialog):
    reopened_by, verb = "bulk.replace", "desktop.replace_text"
    title, action = "Find and replace", "Replace"

    def build(self) -> None:
        self.column = self.column_box()
        self.sought = QLineEdit()
        self.replacement = QLineEdit()
        self.regex = QCheckBox("Regular expression")
        self.match_case = QCheckBox("Match case")
        self.whole_cell = QCheckBox("Whole cell")
        self.add_line(
            self.field("Column", self.column, "column"),
            self.field("Find", self.sought, "find"),
            self.field("Replace with", self.replacement, "replacement"),
        )
        self.add_options(self.regex, self.match_case, self.whole_cell)
        self.regex.toggled.connect(self._hint)
        self.sought.setFocus()

    def _hint(self, is_regex: bool) -> None:
        self.sought.setPlaceholderText(r"(\w+), (\w+)" if is_regex else "")
        self.replacement.setPlaceholderText("$1 is the first group" if is_regex else "")

    def arguments(self) -> Json:
        return {
            "column": self.column.reference,
            "find": needed(self.sought.text(), "find", "type what to look for"),
            "replacement": self.replacement.text(),
            "regex": self.regex.isChecked(),
            "match_case": self.match_case.isChecked(),
            "whole_cell": self.whole_cell.isChecked(),
        }


class TidyDialog(BulkDialog):
    reopened_by, verb = "bulk.tidy", "desktop.tidy_text"
    title, action = "Trim and change case", "Apply"

    def build(self) -> None:
        self.column = self.column_box()
        self.case = QComboBox()
        self.case.addItems(list(_CASES))
        self.trim = QCheckBox("Remove spaces at the ends, and doubled ones")
        self.trim.setChecked(True)
        self.add_line(self.field("Column", self.column, "column"), self.field("Case", self.case, "case"))
        self.add_options(self.trim)

    def arguments(self) -> Json:
        return {"column": self.column.reference, "trim": self.trim.isChecked(), "case": _CASES[self.case.currentText()]}


class SplitDialog(BulkDialog):
    reopened_by, verb = "bulk.split", "desktop.split_cells"
    title, action = "Split cells", "Split"

    def build(self) -> None:
        self.column = self.column_box()
        self.separator = QLineEdit(placeholderText="Such as ; or a space")
        self.into = QLineEdit(placeholderText="city, country; or none, for a list")
        self.regex = QCheckBox("Regular expression")
        self.add_line(
            self.field("Column", self.column, "column"),
            self.field("Split at", self.separator, "separator"),
            self.field("Into columns (optional)", self.into, "into"),
        )
        self.add_options(self.regex)
        self.separator.setFocus()

    def arguments(self) -> Json:
        return {
            "column": self.column.reference,
            "separator": needed(self.separator.text(), "separator", "type what stands between the parts"),
            "regex": self.regex.isChecked(),
            "into": [name.strip() for name in self.into.text().split(",") if name.strip()],
        }

    def columns_filled(self) -> list[str]:
        return self.rows.keys_of(self.arguments()["into"])
