"""A warning across the top of the workbench, which stays until it is dealt with."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.widgets import announce, follow_theme, label, row


class Banner(QWidget):
    def __init__(self, *buttons: QPushButton) -> None:
        super().__init__()
        self.setProperty("role", "top")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._mark = label()
        self._text = label(wrap=True, selectable=True)
        self.setLayout(line := row(self._mark, self._text, *buttons, margin=theme.GAP_M))
        line.setStretch(1, 1)
        self.hide()
        follow_theme(self, self._paint)

    def say(self, text: str) -> None:
        """With nothing to say it goes."""
        if text and text != self._text.text():
            self._paint()
            announce(self, text)
        self._text.setText(text)
        self.setVisible(bool(text))

    def _paint(self) -> None:
        self._mark.setPixmap(theme.icon("alert-outline", theme.current().caution).pixmap(20))
