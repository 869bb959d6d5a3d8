"""The facet of one column: its values with their counts, and for numbers and dates a range."""

import asyncio

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QWidget

from khive_desktop.gui.features.filters.column_options import ColumnOptions, column_options
from khive_desktop.gui.features.filters.option_list import Option
from khive_desktop.gui.features.filters.popup import ENTER_KEYS, FilterPopup
from khive_desktop.gui.features.filters.range_panel import RangePanel
from khive_desktop.gui.features.filters.wording import value_words
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import ElidedLabel, button, column, popup_menu, row
from khive_desktop.gui.shell.slots import Offers
from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.filters import ColumnFacet
from khive_desktop.gui.state.session import Session
from khive_desktop.model.text import folded


class ColumnPicker(FilterPopup):
    def __init__(self, session: Session, offers: Offers, parent: QWidget) -> None:
        super().__init__(session, parent)
        self.key = ""
        self._offers = offers
        self._is_new = True
        self._is_reordered = False
        self._listed_for = ""
        self.title = ElidedLabel("strong")
        self.order_button = button("Sort by value", self._reorder, "link")
        self.change_button = button("Change…", self._offer_changes, "link")
        self.range = RangePanel()
        self.sought.setAccessibleName("Find a value")
        self.sought.setPlaceholderText("Type a value")
        top = row(GAP_S, self.title, self.order_button, self.change_button, gap=GAP_S)
        top.setStretchFactor(self.title, 1)
        self.setLayout(column(top, self.range, self.sought, self.options, self._advice, gap=GAP_S, margin=GAP_M))
        self.setAccessibleName("Facet")
        self.sought.textEdited.connect(self.recount)
        self.range.chosen.connect(self._set_range)

    def open_at(self, corner: QPoint, key: str) -> None:
        self.key = key
        self._is_new = True
        self._is_reordered = False
        self.title.set_whole(self._session.columns.field(key).title)
        self.sought.clear()
        self.range.start_over(self._view.filters.on_column(key))
        self.range.hide()
        self.options.start_over()
        self.options.add_heading("Counting…")
        commands = QMenu()
        self._offers.add_column_commands(commands, key)
        self.change_button.setVisible(not commands.isEmpty())
        self._show_at(corner)
        if cells := self._session.columns.ready.get(key):
            self._fit_to(cells)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)
        elif self.range.take_typed():
            self.close()

    def _fit_to(self, cells: Cells) -> None:
        """A range that was set before the column's type changed can still be edited."""
        chosen = self._view.filters.on_column(self.key)
        self.range.of_dates = cells.prop.type == "date" if cells.has_scale else chosen.of_dates
        self.range.setVisible(cells.has_scale or chosen.has_range)
        if self._is_new and self.range.isVisible() and not self.sought.text():
            self.range.least.setFocus(Qt.FocusReason.TabFocusReason)
        self._is_new = False

    async def _count(self) -> None:
        columns, filters, key, sought = self._session.columns, self._view.filters, self.key, self.sought.text()
        cells, *_ = await columns.load([key, *filters.column_keys])
        sheets = columns.field(key).sheets
        sheet = self._view.table.sheet if self._view.table.sheet in sheets else sheets[0]
        by_value = cells.has_scale != self._is_reordered
        counted = await asyncio.to_thread(
            column_options, columns.graph, filters, columns.ready, key, sheet, sought=sought, by_value=by_value
        )
        if key == self.key and self.isVisible():
            self._fit_to(cells)
            self.range.show_bins(counted.bins, filters.on_column(key))
            self.order_button.setText("Sort by count" if by_value else "Sort by value")
            self._list(counted, sought)

    def _list(self, counted: ColumnOptions, sought: str) -> None:
        options, facet = self.options, ColumnFacet(self.key)
        was_on = options.current if sought == self._listed_for else None
        scrolled = options.verticalScrollBar().value()
        self._listed_for = sought
        options.start_over()
        for value, count in counted.counts.items():
            options.add_option(Option(facet, value), count, self._view.filters)
        if counted.rest:
            options.add_heading(f"{counted.rest:,} more: type to find them")
        if not counted.counts:
            options.add_heading("No such value" if sought else "Nothing within the other filters")
        elif was_on in options.rows:
            options.go_back_to(was_on, scrolled)
        else:
            closest = max(counted.counts, key=lambda value: folded(value_words(facet, value)) == folded(sought).strip())
            options.setCurrentItem(options.rows[Option(facet, closest)])
            self._announce_current()

    def _set_range(self, least: str, most: str) -> None:
        of_dates = self.range.of_dates and bool(least or most)
        self._view.set_filters(self._view.filters.with_column(self.key, least=least, most=most, of_dates=of_dates))

    def _reorder(self) -> None:
        self._is_reordered = not self._is_reordered
        self.options.start_over()
        self.recount()

    def _offer_changes(self) -> None:
        """In place of the facet, which would lie over their dialogs."""
        at = self.change_button.mapToGlobal(self.change_button.rect().topLeft())
        self.close()
        menu = popup_menu(self.parentWidget() or self)
        self._offers.add_column_commands(menu, self.key)
        menu.popup(at)
