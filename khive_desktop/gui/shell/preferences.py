"""The Preferences dialog. Each choice takes effect at once, so it has no button to apply them."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.theme import GAP_L, GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    Part,
    Segments,
    column,
    label,
    refusal_label,
    row,
    sentence,
    show_text,
)
from khive_desktop.gui.state.background import Background
from khive_desktop.model.errors import KhiveError


class PreferencesPage(QWidget):
    """Fill `body`, most easily with `section`. Start writes with `background`: a refusal is shown under the page."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title
        self.background = Background(self.refuse)
        self.body = column(gap=GAP_L)
        self.refusal = refusal_label()
        self.setLayout(column(self.body, self.refusal, STRETCH, gap=GAP_L))

    def section(self, heading: str, *parts: Part, note: str = "") -> QLayout:
        made = column(label(heading, "heading"), *parts, gap=GAP_S)
        if note:
            made.addWidget(label(note, "muted", wrap=True))
        self.body.addLayout(made)
        return made

    def refuse(self, error: KhiveError) -> None:
        show_text(self.refusal, sentence(error.reason))


class PreferencesDialog(Dialog):
    def __init__(self, parent: QWidget, pages: Sequence[PreferencesPage], first: str = "") -> None:
        super().__init__(parent, "Preferences", "Close", 560)
        self.only_informs()
        self.pages = {page.title: page for page in pages}
        self._stack = QStackedWidget()
        self.chooser = Segments("Pages", list(self.pages), lambda: self._stack.setCurrentIndex(self.chooser.current))
        for page, chooses in zip(pages, self.chooser.buttons, strict=True):
            self._stack.addWidget(page)
            self.finished.connect(page.background.cancel_all)
            chooses.setAutoDefault(False)
            if page.title == first:
                chooses.setChecked(True)
        self.body.addLayout(row(self.chooser, STRETCH))
        self.body.addWidget(self._stack)
        self.chooser.buttons[self.chooser.current].setFocus()
