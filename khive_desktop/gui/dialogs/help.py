"""Says what the program is."""

from importlib.metadata import version

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.dialogs.base import Dialog
from khive_desktop.gui.widgets import label


def show_about(parent: QWidget) -> None:
    dialog = Dialog(parent, f"khive desktop {version('khive-desktop')}", "Close")
    dialog.only_informs()
    about = (
        "An offline, encrypted workbench for one person's knowledge graph.\n\n"
        "Free software under the Apache License 2.0, built on Qt (LGPL 3), SQLCipher and pyqtgraph."
    )
    dialog.body.addWidget(label(about, wrap=True))
    dialog.open()
