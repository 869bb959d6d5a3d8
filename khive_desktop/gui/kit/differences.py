"""A card of fields, each with its value, or with the value before and after."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QPushButton, QSizePolicy, QWidget

from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, column, empty_out, holder, label, row, without_mnemonics
from khive_desktop.gui.state.words import Line
from khive_desktop.model.merging import TEXT_SEPARATOR
from khive_desktop.model.records import shortened

_LONGEST_VALUE = 20_000
_MOST_LINES = 200


def _text(value: str, role: str = "") -> QLabel:
    if len(value) > _LONGEST_VALUE:
        value = f"{value[:_LONGEST_VALUE]}…"
    return label(value, role, wrap=True, selectable=True)


class _Link(QPushButton):
    """A record's name, which is cut short where it would widen the card."""

    def __init__(self, name: str) -> None:
        super().__init__(without_mnemonics(name), autoDefault=False)
        self._name = name
        self.setProperty("role", "inline")
        self.setStyleSheet("QPushButton { text-align: left; }")
        self.setAccessibleName(name)
        self.setToolTip("Show on the map")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self._name) + GAP_M, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(1, self.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        fitted = self.fontMetrics().elidedText(self._name, Qt.TextElideMode.ElideRight, self.width() - GAP_S)
        self.setText(without_mnemonics(fitted))


class Differences(QFrame):
    """`chosen` gives the seq of a record that was clicked."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(GAP_L, GAP_L, GAP_L, GAP_L)
        self._grid.setHorizontalSpacing(GAP_L)
        self._grid.setVerticalSpacing(GAP_M)
        self._grid.setColumnStretch(1, 1)

    def show_lines(self, lines: Sequence[Line]) -> None:
        empty_out(self._grid)
        more = [Line("", f"… and {len(lines) - _MOST_LINES:,} more")] if len(lines) > _MOST_LINES else []
        for place, line in enumerate([*lines[:_MOST_LINES], *more]):
            field = label(shortened(line.field, 24), "strong" if line.is_heading else "muted")
            self._grid.addWidget(field, place, 0, Qt.AlignmentFlag.AlignTop)
            self._grid.addWidget(self._value(line), place, 1)
        self.setVisible(bool(lines))

    def _value(self, line: Line) -> QWidget:
        if line.seq is not None:
            link = _Link(shortened(line.value, 96))
            link.clicked.connect(lambda _checked: self.chosen.emit(line.seq))
            return holder(row(link, STRETCH))
        if line.before is None:
            return _text(line.value)
        if line.before == line.value:
            return _text(f"{line.value} (as it is now)")
        if line.before and line.value.startswith(line.before) and not line.value[len(line.before)].isalnum():
            added = line.value.removeprefix(line.before).removeprefix(TEXT_SEPARATOR).lstrip(", ").lstrip()
            return _text(f"+ {added}", "success")
        sides = (_text(text, role) for text, role in ((line.before, "removed"), (line.value, "success")) if text)
        return holder(column(*sides, gap=2))
