"""The bar above the Map and the Library: a chip for each filter, the way to add one, and how much passes."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.features.filters.chips import Chip, Condition, WrappingRow, conditions_of
from khive_desktop.gui.features.filters.column_picker import ColumnPicker
from khive_desktop.gui.features.filters.picker import FilterPicker
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import announce, button, label, row
from khive_desktop.gui.shell.command_book import CommandBook
from khive_desktop.gui.shell.slots import Offers
from khive_desktop.gui.state.filters import AnyFacet, ColumnFacet, Filters
from khive_desktop.gui.state.session import Session
from khive_desktop.model.graph import Mask

_AS_QUERY = "filters.as_query"


class FilterBar(QWidget):
    #: The line of the search whose chip was clicked.
    search_edited = Signal(str)

    def __init__(self, session: Session, commands: CommandBook, offers: Offers) -> None:
        super().__init__()
        self.chips: list[Chip] = []
        self._session = session
        self._view = session.view
        self._commands = commands
        self._offers = offers
        self._picker: FilterPicker | None = None
        self._column_picker: ColumnPicker | None = None
        self.add_button = button("Filter", self.offer, "add chip", icon="plus")
        self.add_button.setAccessibleName("Add a filter")
        self.add_button.setToolTip("Ctrl+Shift+F")
        self.add_button.setAutoDefault(True)
        self.clear_button = button("Clear", self.clear, "link")
        self.clear_button.setAccessibleName("Clear filters")
        self.query_button = button("As query", partial(commands.run, _AS_QUERY), "link")
        self.unsaved = label("Not saved in this view", "caution")
        self.keep_button = button("Save filters", self._view.keep_filters, "link")
        self.revert_button = button("Revert", self._view.revert_filters, "link")
        self._links = (self.clear_button, self.query_button, self.unsaved, self.keep_button, self.revert_button)
        self.passing = label(role="muted")
        self._row = WrappingRow()
        layout = row(self._row, self.passing, gap=GAP_L)
        layout.setStretchFactor(self._row, 1)
        layout.setContentsMargins(GAP_M, GAP_S + 2, GAP_L, GAP_S + 2)
        layout.setAlignment(self.passing, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)
        self.setProperty("role", "top")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._row.hold([self.add_button, *self._links])
        self._view.filters_changed.connect(self.show_filters)
        session.changed.connect(self._recount)
        session.changed.connect(self._show_links)
        self.show_filters()

    @property
    def picker(self) -> FilterPicker:
        if self._picker is None:
            self._picker = FilterPicker(self._session, self._offers, self)
            self._picker.column_chosen.connect(lambda key: self.offer(ColumnFacet(key)))
        return self._picker

    @property
    def column_picker(self) -> ColumnPicker:
        if self._column_picker is None:
            self._column_picker = ColumnPicker(self._session, self._offers, self)
        return self._column_picker

    def offer(self, facet: AnyFacet | None = None, corner: QPoint | None = None) -> None:
        corner = corner or _below(self.add_button)
        if isinstance(facet, ColumnFacet):
            self.column_picker.open_at(corner, facet.key)
        else:
            self.picker.open_at(corner, facet)

    def offer_weight(self) -> None:
        self.picker.open_at_weight(_below(self.add_button))

    def close_pickers(self) -> None:
        for picker in filter(None, (self._picker, self._column_picker)):
            picker.close()

    def clear(self) -> None:
        self._view.set_filters(Filters())

    def _edit(self, condition: Condition) -> None:
        chip = next(chip for chip in self.chips if chip.condition == condition)
        if condition.is_search:
            self.search_edited.emit(self._view.filters.search)
        elif condition.facet:
            self.offer(condition.facet, _below(chip))
        else:
            self.picker.open_at_weight(_below(chip))

    def _remove(self, condition: Condition) -> None:
        self._view.set_filters(condition.removed_from(self._view.filters))

    def show_filters(self) -> None:
        earlier = {chip.condition: chip for chip in self.chips}
        conditions = conditions_of(self._view.filters, lambda key: self._session.columns.field(key).title)
        self.chips = [earlier.pop(each) if each in earlier else self._chip_of(each) for each in conditions]
        for chip in earlier.values():
            self._put_away(chip)
            chip.deleteLater()
        self._show_links()
        self.passing.setFixedHeight(self.add_button.height())
        self._recount()
        if self.isVisible():
            announce(self, self.passing.text())

    def _show_links(self) -> None:
        contents = self._view.contents
        links: list[QWidget] = [self.clear_button] if self.chips else []
        if self.chips and self._commands.find(_AS_QUERY):
            links.append(self.query_button)
        if contents.set_aside and contents.is_locked:
            links += [self.unsaved, self.revert_button]
        elif contents.set_aside:
            links += [self.unsaved, self.keep_button, self.revert_button]
        for link in set(self._links).difference(links):
            self._put_away(link)
        self._row.hold([*self.chips, self.add_button, *links])

    def _chip_of(self, condition: Condition) -> Chip:
        return Chip(condition, edit=partial(self._edit, condition), remove=partial(self._remove, condition))

    def _put_away(self, widget: QWidget) -> None:
        """The keyboard stays in the bar."""
        focused = self.window().focusWidget()
        if focused and widget.isAncestorOf(focused):
            self.add_button.setFocus()
        widget.hide()

    def _recount(self) -> None:
        view = self._view
        text = _share(view.passing_nodes()) if view.filters else ""
        if view.filters.narrows_edges:
            text += f", with {_share(view.passing_edges())} edges"
        self.passing.setText(text)
        for picker in filter(None, (self._picker, self._column_picker)):
            picker.recount()


def _below(anchor: QWidget) -> QPoint:
    return anchor.mapToGlobal(anchor.rect().bottomLeft())


def _share(passing: Mask) -> str:
    return f"{np.count_nonzero(passing):,} of {len(passing):,}"
