"""The lines below a record's name."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.features.inspector.lead import Lead
from khive_desktop.gui.kit.sections import INDENT
from khive_desktop.gui.kit.widgets import ElidedLabel, column, holder, icon_button, label, row, show_text


class LeadLines(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._lead = Lead()
        self.who = label(wrap=True, selectable=True)
        self.facts = label(role="muted", wrap=True, selectable=True)
        self.address = ElidedLabel("muted")
        address_row = row(self.address, icon_button("Open in your browser", "open-in-new", self._open), gap=0)
        address_row.setStretchFactor(self.address, 1)
        self._address_row = holder(address_row)
        self.setLayout(column(self.who, self.facts, self._address_row, gap=2))
        self.setContentsMargins(INDENT, 0, 0, 0)

    def show_lead(self, lead: Lead) -> None:
        self._lead = lead
        show_text(self.who, lead.who)
        show_text(self.facts, "\n".join(lead.facts))
        self.address.set_whole(lead.address_words)
        self._address_row.setVisible(bool(lead.address))
        self.setVisible(lead != Lead())

    def _open(self) -> None:
        QDesktopServices.openUrl(QUrl(self._lead.address))
