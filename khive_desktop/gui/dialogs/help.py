"""The Help menu's two dialogs."""

from collections.abc import Sequence
from importlib.metadata import version

from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from khive_desktop.gui.actions import shortcut_of
from khive_desktop.gui.commands import Command
from khive_desktop.gui.dialogs.base import Dialog
from khive_desktop.gui.widgets import configured, label


def show_about(parent: QWidget) -> None:
    dialog = Dialog(parent, f"khive desktop {version('khive-desktop')}", "Close")
    dialog.only_informs()
    about = (
        "An offline, encrypted workbench for one person's knowledge graph.\n\n"
        "Free software under the Apache License 2.0, built on Qt (LGPL 3), SQLCipher and pyqtgraph."
    )
    dialog.body.addWidget(label(about, wrap=True))
    dialog.open()


def show_shortcuts(parent: QWidget, commands: Sequence[Command]) -> None:
    dialog = Dialog(parent, "Keyboard shortcuts", "Close", 520)
    dialog.only_informs()
    sheet = configured(
        QTreeWidget(), columnCount=2, headerHidden=True, rootIsDecorated=False, accessibleName="Shortcuts"
    )
    sheet.setProperty("role", "boxed")
    sheet.setMinimumHeight(420)
    sheet.header().setStretchLastSection(False)
    sheet.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    for title, on_canvas in (("Anywhere", False), ("On the canvas", True)):
        group = QTreeWidgetItem(sheet, [title])
        group.setForeground(0, sheet.palette().placeholderText())
        for command in commands:
            if command.keys and command.on_canvas == on_canvas:
                QTreeWidgetItem(group, [command.searched_title, shortcut_of(command)])
        group.setHidden(not group.childCount())
    sheet.expandAll()
    dialog.body.addWidget(sheet)
    dialog.open()
