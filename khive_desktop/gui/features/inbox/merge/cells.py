"""One member's value of one field, with what sets it apart from the survivor's marked."""

import html
import re
from collections.abc import Callable
from difflib import SequenceMatcher

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QRadioButton

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.widgets import STRETCH, column, configured, label, row, set_role

_TOKEN = re.compile(r"\w+|\W")


def marked(text: str, against: str, colour: str) -> str:
    """HTML for `text`, with the words that `against` lacks on `colour`. Texts with little in common are not marked."""
    tokens = _TOKEN.findall(text)
    matcher = SequenceMatcher(None, _TOKEN.findall(against), tokens, autojunk=False)
    if len(tokens) > 12 and matcher.ratio() < 0.6:
        return html.escape(text)
    parts = ((tag, html.escape("".join(tokens[start:end]))) for tag, _, _, start, end in matcher.get_opcodes())
    return "".join(
        part if tag == "equal" else f"<span style='background: {colour}'>{part}</span>" for tag, part in parts
    )


class Cell(QFrame):
    """A click anywhere on it picks it."""

    def __init__(self, text: str, name: str, pick: Callable[[], None], *, several: bool = False) -> None:
        super().__init__()
        self.text = text
        self.words = label(wrap=True)
        self.words.setTextFormat(Qt.TextFormat.RichText)
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.mark = QCheckBox() if several else configured(QRadioButton(), autoExclusive=False)
        self.mark.setAccessibleName(f"{name}: {text}")
        self.mark.clicked.connect(lambda _checked: pick())
        inside = row(column(self.mark, STRETCH), column(self.words, STRETCH), margin=theme.GAP_M - 2)
        inside.setStretch(1, 1)
        self.setLayout(inside)

    def show_state(self, *, offered: bool, kept: bool, against: str = "") -> None:
        self.mark.setVisible(offered)
        self.mark.setChecked(kept)
        self.words.setText(marked(self.text, against or self.text, theme.current().marker))
        set_role(self, "plain" if not offered else "picked" if kept else "card")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.mark.isVisible():
            self.mark.click()
