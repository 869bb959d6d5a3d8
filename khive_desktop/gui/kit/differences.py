"""A card of fields, each with its value, or with the value before and after."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QWidget

from khive_desktop.gui.kit.theme import GAP_L, GAP_M
from khive_desktop.gui.kit.widgets import STRETCH, button, column, empty_out, holder, label, row, without_mnemonics
from khive_desktop.gui.state.words import Line
from khive_desktop.model.merging import TEXT_SEPARATOR
from khive_desktop.model.records import shortened

_LONGEST_VALUE, _MOST_LINES = 20_000, 200


def _text(value: str, role: str = "") -> QLabel:
    return label(value[:_LONGEST_VALUE] + "…" * (len(value) > _LONGEST_VALUE), role, wrap=True, selectable=True)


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
            link = button(without_mnemonics(shortened(line.value, 64)), partial(self.chosen.emit, line.seq), "inline")
            link.setToolTip("Show on the canvas")
            return holder(row(link, STRETCH))
        if line.before is None:
            return _text(line.value)
        if line.before == line.value:
            return _text(f"{line.value} (as it is now)")
        if line.before and line.value.startswith(line.before) and not line.value[len(line.before)].isalnum():
            return _text(
                f"+ {line.value.removeprefix(line.before).removeprefix(TEXT_SEPARATOR).lstrip(', ').lstrip()}",
                "success",
            )
        sides = (_text(text, role) for text, role in ((line.before, "removed"), (line.value, "success")) if text)
        return holder(column(*sides, gap=2))
