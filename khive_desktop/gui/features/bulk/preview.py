"""The table of what a bulk change would do: each record before and after, and why some cannot be changed."""

import re
from bisect import bisect_left
from typing import Any

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from khive_desktop.gui.api.bulk import Refusal, Report, Sample
from khive_desktop.gui.features.bulk.rows import title_of
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.grid import Grid
from khive_desktop.gui.kit.widgets import as_tooltip, sentence
from khive_desktop.model.columns import as_text

#: The text before the part that differs, and that part.
_MARKED = Qt.ItemDataRole.UserRole
_LEAD = 20
_LONGEST = 300
_STRAY_SPACES = re.compile(r"\A\s+|\s+\Z|\s{2,}|[^\S ]")


def with_spaces_shown(text: str) -> str:
    """Those that would not be noticed."""
    return _STRAY_SPACES.sub(lambda spaces: "".join("↵" if each == "\n" else "·" for each in spaces[0]), text)


def _shown(value: Any) -> str:
    text = "[" + ", ".join(f"“{as_text(item)}”" for item in value) + "]" if isinstance(value, list) else as_text(value)
    return with_spaces_shown(text) if value != [] else ""


def _side(cells: dict[str, Any], *, is_named: bool) -> str:
    if "links" in cells:
        return "  ".join(f"→ {name}" for name in cells["links"])
    return ";  ".join(f"{title_of(name)}: " * is_named + _shown(value) for name, value in cells.items())


def _sides(sample: Sample) -> tuple[str, str]:
    before, after = sample["before"], sample["after"]
    if before.keys() == after.keys() and all(len({*map(as_text, side.values())}) == 1 for side in (before, after)):
        # A reference's venue and its journal are one change.
        return _shown(next(iter(before.values()))), _shown(next(iter(after.values())))
    is_named = len({*before, *after} - {"links"}) > 1
    return _side(before, is_named=is_named), _side(after, is_named=is_named)


def _item(text: str, colour: str = "") -> QStandardItem:
    item = QStandardItem(" ".join(text[:_LONGEST].splitlines()))
    item.setEditable(False)
    item.setToolTip(as_tooltip(text))
    if colour:
        item.setForeground(QColor(colour))
    return item


def _agreeing(first: str, second: str) -> int:
    """How many characters, from the start."""
    return bisect_left(range(min(len(first), len(second))), True, key=lambda at: first[: at + 1] != second[: at + 1])


def _compared(before: str, after: str) -> list[QStandardItem]:
    """A long text starts shortly before its first difference."""
    start = _agreeing(before, after)
    ending = _agreeing(before[start:][::-1], after[start:][::-1])
    cut = start - _LEAD if start > _LEAD + 8 else 0
    items = []
    for text in (before, after):
        lead = "…" * bool(cut) + text[cut:start]
        item = _item(lead + text[start:]) if text else _item("empty", theme.current().muted)
        item.setToolTip(as_tooltip(text))
        if before and after:
            item.setData((lead, text[start : len(text) - ending][:_LONGEST]), _MARKED)
        items.append(item)
    return items


class _Marking(QStyledItemDelegate):
    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        if not (marked := index.data(_MARKED)):
            return
        self.initStyleOption(option, index)
        style = option.widget.style()
        room = style.subElementRect(QStyle.SubElement.SE_ItemViewItemText, option, option.widget)
        left = room.left() + style.pixelMetric(QStyle.PixelMetric.PM_FocusFrameHMargin) + 1
        lead, part = map(option.fontMetrics.horizontalAdvance, marked)
        ink = QColor(theme.current().danger if index.column() == 1 else theme.current().success)
        ink.setAlphaF(0.18)
        painter.fillRect(QRect(left + lead, room.top() + 4, part, room.height() - 8).intersected(room), ink)


class Preview(Grid):
    def __init__(self) -> None:
        super().__init__("Preview")
        self.setProperty("role", "boxed")
        self._lines = QStandardItemModel(0, 3, self)
        self._lines.setHorizontalHeaderLabels(["Record", "Before", "After"])
        self.setModel(self._lines)
        self.setItemDelegate(_Marking(self))
        self.setSelectionMode(Grid.SelectionMode.SingleSelection)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
        self.horizontalHeader().setHighlightSections(False)
        self.setColumnWidth(0, 190)
        self.setMinimumHeight(120)

    def empty(self) -> None:
        self.clearSpans()
        self._lines.setRowCount(0)

    def show_report(self, report: Report) -> None:
        """The refusals come first, where they are seen."""
        self.show_refusals(report)
        for sample in report["samples"]:
            sides = _sides(sample)
            cells = map(_item, sides) if "links" in sample["after"] else _compared(*sides)
            self._lines.appendRow([_item(sample["name"]), *cells])
        self._add_rest(report["changed"] - len(report["samples"]), "changed")

    def show_refusals(self, report: Report) -> None:
        self.empty()
        for refusal in report["refusals"]:
            self._add_refusal(refusal)
        self._add_rest(report["refused"] - len(report["refusals"]), "that cannot be changed")

    def _add_refusal(self, refusal: Refusal) -> None:
        reason = _item(sentence(refusal["reason"]), theme.current().caution)
        reason.setIcon(theme.icon("alert-outline", theme.current().caution))
        self._lines.appendRow([_item(refusal["name"]), reason])
        self.setSpan(self._lines.rowCount() - 1, 1, 1, 2)

    def _add_rest(self, count: int, which: str) -> None:
        if count:
            self._lines.appendRow([_item(f"… and {count:,} more {which}", theme.current().muted)])
            self.setSpan(self._lines.rowCount() - 1, 0, 1, 3)
