"""Says what the program is."""

from importlib.metadata import version
from importlib.resources import files

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.widgets import button, configured, label

#: Exists only in the frozen application, which is the only copy that includes other people's work.
LICENCES = files("khive_desktop.resources") / "licences.txt"


def show_about(parent: QWidget) -> None:
    dialog = Dialog(parent, f"khive desktop {version('khive-desktop')}", "Close")
    dialog.only_informs()
    about = (
        "An offline, encrypted workbench for one person's knowledge graph.\n\n"
        "Free software under the Apache License 2.0, built on Qt (LGPL 3), SQLCipher and pyqtgraph."
    )
    dialog.body.addWidget(label(about, wrap=True))
    if LICENCES.is_file():
        dialog.footer.insertWidget(0, button("Licences…", lambda: _show_licences(dialog)))
    dialog.open()


def _show_licences(parent: QWidget) -> None:
    dialog = Dialog(parent, "Licences", "Close", 820)
    dialog.only_informs()
    text = configured(QPlainTextEdit(), readOnly=True, minimumHeight=440, accessibleName="Licences")
    text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    text.setPlainText(LICENCES.read_text("utf-8"))
    dialog.body.addWidget(text)
    dialog.open()
