"""The filters in force as chips, and the row that holds them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from khive_desktop.gui.features.filters.wording import WORDINGS, range_words, value_words, weight_words
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import (
    as_tooltip,
    bind_key,
    button,
    icon_button,
    row,
    set_icon,
    without_mnemonics,
)
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.filters import FACETS, AnyFacet, ColumnFacet, Filters
from khive_desktop.gui.state.words import by_name
from khive_desktop.model.records import shortened

# More values than this, kept or hidden of one facet, share a chip.
_MOST_APART = 3
_LONGEST_VALUE = 22


class Condition(NamedTuple):
    """What one chip stands for. With no `values` it is a column's range, and with no `facet` the least weight."""

    text: str
    whole_text: str
    facet: AnyFacet | None = None
    values: frozenset[str] = frozenset()

    @property
    def is_search(self) -> bool:
        return self.facet == ColumnFacet(keys.SEARCH)

    def removed_from(self, filters: Filters) -> Filters:
        if self.is_search:
            return filters.with_search("")
        if isinstance(self.facet, ColumnFacet) and not self.values:
            return filters.with_column(self.facet.key, least="", most="", of_dates=False)
        return filters.without(self.facet, self.values) if self.facet else filters.changed(min_weight=0)


def conditions_of(filters: Filters, title_of: Callable[[str], str] = str) -> Iterator[Condition]:
    """`title_of` is given a column's key."""
    for facet in FACETS:
        prefix = WORDINGS[facet].prefix
        yield from _conditions(facet, filters.kept(facet), prefix)
        yield from _conditions(facet, filters.hidden(facet), f"not {prefix}")
    for each in filters.columns:
        column, title = ColumnFacet(each.key), shortened(title_of(each.key), _LONGEST_VALUE)
        if each.has_range:
            text = f"{title} {range_words(each.least, each.most)}"
            yield Condition(text, text, column)
        yield from _conditions(column, each.kept, f"{title}: ")
        yield from _conditions(column, each.hidden, f"{title}: not ")
    if filters.min_weight:
        text = f"weight {weight_words(filters.min_weight)}"
        yield Condition(text, text)


def _conditions(facet: AnyFacet, values: frozenset[str], prefix: str) -> Iterator[Condition]:
    ordered = sorted(values, key=lambda value: by_name(value_words(facet, value)))
    groups = [ordered] if len(ordered) > _MOST_APART else [[value] for value in ordered]
    for group in groups:
        words = [value_words(facet, value) for value in group]
        text = prefix + shortened(words[0], _LONGEST_VALUE)
        if len(group) > 1:
            text += f" or {len(group) - 1:,} more"
        yield Condition(text, prefix + " or ".join(words), facet, frozenset(group))


class Chip(QFrame):
    def __init__(self, condition: Condition, edit: Callable[[], object], remove: Callable[[], object]) -> None:
        super().__init__()
        self.condition = condition
        self.body = button(without_mnemonics(condition.text), edit, "chip")
        self.body.setAutoDefault(True)
        self.body.setToolTip(as_tooltip(condition.whole_text))
        self.cross = icon_button(f"Remove the filter {condition.text}", "close", remove)
        self.cross.setToolTip("Remove")
        set_icon(self.cross, "close", 14)
        self.setProperty("role", "chip")
        self.setLayout(row(self.body, self.cross, 2, gap=0))
        for key in ("Delete", "Backspace"):
            bind_key(self, key, remove, within=True)


class WrappingRow(QWidget):
    """Sets widgets side by side, on as many lines as they need."""

    def __init__(self) -> None:
        super().__init__()
        self._widgets: Sequence[QWidget] = ()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def hold(self, widgets: Sequence[QWidget]) -> None:
        self._widgets = widgets
        for widget in widgets:
            if widget.parentWidget() is not self:
                widget.setParent(self, Qt.WindowType.Widget)
            widget.show()
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        height = max((widget.sizeHint().height() for widget in self._widgets), default=0)
        corner = QPoint()
        for widget in self._widgets:
            width = min(widget.sizeHint().width(), self.width())
            if corner.x() + width > self.width():
                corner = QPoint(0, corner.y() + height + GAP_S)
            widget.setGeometry(QRect(corner.x(), corner.y(), width, height))
            corner.setX(corner.x() + width + GAP_S)
        self.setFixedHeight(corner.y() + height)
