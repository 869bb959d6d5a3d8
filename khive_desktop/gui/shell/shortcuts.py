"""The shortcut sheet. It is made from the commands, and from the keys that the panes have bound."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.widgets import bind_key, column, configured, label
from khive_desktop.gui.shell.commands import Command

ANYWHERE = "Anywhere"
CANVAS = "Graph tab"
_TOO_SMALL_TO_READ = {".": "Full stop", ",": "Comma", "-": "Minus", "+": "Plus", "=": "Equals"}


class Line(NamedTuple):
    place: str
    title: str
    keys: str


# Qt handles these itself, or a widget does as the key is pressed.
_UNBOUND = (
    Line(ANYWHERE, "Next or previous control", "Tab  or  Shift+Tab"),
    Line(ANYWHERE, "Open a menu", "Alt+its first letter"),
    Line(ANYWHERE, "Context menu", "Menu  or  Shift+F10"),
    Line(ANYWHERE, "Confirm a dialog, from any of its fields", "Ctrl+Enter"),
    Line(ANYWHERE, "Close a dialog or a menu", "Esc"),
    Line(ANYWHERE, "Show a passphrase as it is typed", "Ctrl+H"),
    Line(CANVAS, "Go to the nearest node that way", "Arrows"),
    Line(CANVAS, "Add that node to the selection", "Shift+Arrows"),
    Line(CANVAS, "Pan", "Ctrl+Arrows"),
    Line(CANVAS, "Move the selected nodes", "Alt+Shift+Arrows"),
    Line("Table tab", "Edit the cell", "F2"),
    Line("Table tab", "Add, link, annotate, tag, merge, delete", "As in the Graph tab"),
    Line("Query tab", "Offer the words that fit here", "Ctrl+Space"),
    Line("Query tab", "Show the match on the canvas", "Enter"),
    Line("Memory tab", "Edit the memory", "Enter"),
    Line("Sidebar", "Open the view", "Enter"),
    Line("Sidebar", "Tick or clear a filter", "Space"),
    Line("Inspector", "Go to the record in a list", "Enter"),
    Line("Inspector", "Edit a property", "F2"),
    Line("Inspector", "Take back what was typed in a field", "Esc"),
)


def _spelt(keys: Sequence[QKeySequence]) -> str:
    names = (each.toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter") for each in keys)
    return "  or  ".join(dict.fromkeys(_TOO_SMALL_TO_READ.get(name, name) for name in names))


def _bound(commands: Sequence[Command], panes: Mapping[str, QWidget]) -> Iterator[Line]:
    for command in commands:
        if command.keys:
            keys = _spelt([QKeySequence(each) for each in command.keys])
            yield Line(CANVAS if command.on_canvas else ANYWHERE, command.searched_title, keys)
    for place, pane in panes.items():
        for shortcut in pane.findChildren(QShortcut):
            if shortcut.whatsThis():
                yield Line(place, shortcut.whatsThis(), _spelt(shortcut.keys()))


def lines_of(commands: Sequence[Command], panes: Mapping[str, QWidget]) -> list[Line]:
    places = [ANYWHERE, *panes]
    lines = dict.fromkeys(line for line in (*_UNBOUND, *_bound(commands, panes)) if line.place in places)
    return sorted(lines, key=lambda line: places.index(line.place))


class ShortcutsDialog(Dialog):
    """`panes` are keyed by what the sheet calls them."""

    def __init__(self, parent: QWidget, commands: Sequence[Command], panes: Mapping[str, QWidget]) -> None:
        super().__init__(parent, "Keyboard shortcuts", "Close", 600)
        self.only_informs()
        self._lines = lines_of(commands, panes)
        self.sought = QLineEdit(placeholderText="Find a command, a key or a pane", clearButtonEnabled=True)
        self.sought.setAccessibleName("Find a shortcut")
        self.sheet = configured(QTreeWidget(), columnCount=2, headerHidden=True, role="boxed", indentation=12)
        configured(self.sheet, rootIsDecorated=False, itemsExpandable=False, accessibleName="Shortcuts")
        self.sheet.setAllColumnsShowFocus(True)
        self.sheet.header().setStretchLastSection(False)
        self.sheet.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.sheet.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._nothing = configured(label("No shortcut matches.", "muted"), alignment=Qt.AlignmentFlag.AlignCenter)
        self.sheet.viewport().setLayout(column(self._nothing))
        self.body.addWidget(self.sought)
        self.body.addWidget(self.sheet, 1)
        self.resize(600, 620)
        self.sought.textChanged.connect(self._fill)
        bind_key(self.sought, "Down", self.sheet.setFocus)
        self.sought.setFocus()
        self._fill()

    def _fill(self) -> None:
        words = self.sought.text().casefold().split()
        bold = self.font()
        bold.setWeight(bold.Weight.DemiBold)
        found = [line for line in self._lines if all(word in " ".join(line).casefold() for word in words)]
        self.sheet.clear()
        for place, lines in groupby(found, lambda line: line.place):
            group = QTreeWidgetItem(self.sheet, [place])
            group.setFont(0, bold)
            for line in lines:
                item = QTreeWidgetItem(group, [line.title.removesuffix("…"), line.keys])
                item.setForeground(1, self.palette().link())
        self.sheet.expandAll()
        self._nothing.setVisible(not found)
