"""Loads a Qt Designer form from `ui/`."""

from importlib.resources import files
from typing import TypeVar

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtUiTools import QUiLoader
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from khive_desktop.gui.kit.widgets import centred, column

W = TypeVar("W", bound=QWidget)


class FormPage(QWidget):
    """A form in the middle of a page. Its labels show plain text, and those for errors start hidden."""

    def __init__(self, name: str, *, is_centred: bool = True) -> None:
        super().__init__()
        source = QBuffer()
        source.setData(files("khive_desktop.ui").joinpath(f"{name}.ui").read_bytes())
        form = QUiLoader().load(source)
        self.setLayout(column(centred(form) if is_centred else form))
        for label in form.findChildren(QLabel):
            label.setTextFormat(Qt.TextFormat.PlainText)
            label.setHidden(label.property("role") == "error")
        for button in form.findChildren(QPushButton):
            button.setAutoDefault(True)

    def part(self, kind: type[W], name: str) -> W:
        found = self.findChild(kind, name)
        assert found is not None, name
        return found
