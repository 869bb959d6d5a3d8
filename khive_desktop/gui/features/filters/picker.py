"""The pop-up in which filters are chosen."""

import asyncio

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSlider, QWidget

from khive_desktop.gui.features.filters.option_list import ALL_COLUMNS, Meaning, Option
from khive_desktop.gui.features.filters.options import Options, options_of, sought_in
from khive_desktop.gui.features.filters.popup import ENTER_KEYS, FilterPopup
from khive_desktop.gui.features.filters.wording import WORDINGS, weight_words
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import column, holder, label, row
from khive_desktop.gui.shell.slots import Offers
from khive_desktop.gui.state.filters import FACETS, KINDS, ColumnFacet, Facet, facet_of
from khive_desktop.gui.state.session import Session
from khive_desktop.model.text import folded

_WEIGHT_STEPS = 20
# How many values of a facet are listed among the others', and how many when it is alone.
_FEW = 6
_MANY = 200
_EXACT = 2


class FilterPicker(FilterPopup):
    #: The key of a column whose facet is to take this pop-up's place.
    column_chosen = Signal(str)

    def __init__(self, session: Session, offers: Offers, parent: QWidget) -> None:
        super().__init__(session, parent)
        self._offers = offers
        self._in_table: tuple[str, ...] = ()
        self._facets: tuple[Facet, ...] = FACETS
        self._counted: dict[Facet, Options] = {}
        self.sought.setAccessibleName("Find a filter")
        self.weight = QSlider(Qt.Orientation.Horizontal)
        self.weight.setMaximum(_WEIGHT_STEPS)
        self.weight.setPageStep(2)
        self.weight.setTracking(False)
        self.weight.setAccessibleName("Least weight")
        self._least_weight = label(role="muted")
        self._least_weight.setMinimumWidth(self.fontMetrics().horizontalAdvance(weight_words(0.85)))
        self._weighing = holder(row(label("Edge weight"), self.weight, self._least_weight, margin=GAP_S))
        self.setLayout(column(self.sought, self.options, self._weighing, self._advice, gap=GAP_S, margin=GAP_M))
        self.setAccessibleName("Filters")

        self.sought.textChanged.connect(self._list)
        self.weight.sliderMoved.connect(self._show_weight)
        self.weight.valueChanged.connect(lambda step: self._view.set_filters(min_weight=step / _WEIGHT_STEPS))

    def open_at(self, corner: QPoint, facet: Facet | None = None) -> None:
        """With the values of every facet, or of that one."""
        self._counted = {}
        self._in_table = meant.columns if (meant := self._offers.rows_meant()) else ()
        self.sought.clear()
        self._list_only((facet,) if facet else FACETS)
        self._show_at(corner)
        if not facet:
            self._background.latest(self.options, self._list_properties())

    def open_at_weight(self, corner: QPoint) -> None:
        self.open_at(corner)
        self._weighing.show()
        self.weight.setFocus()

    def recount(self) -> None:
        if not self.isVisible():
            return
        least = self._view.filters.min_weight
        is_weighted = bool((self._view.graph.edges.weight < 1).any())
        self._weighing.setVisible(is_weighted or least > 0 or self.weight.hasFocus())
        with QSignalBlocker(self.weight):
            self.weight.setValue(round(least * _WEIGHT_STEPS))
        self._show_weight(self.weight.value())
        super().recount()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.close()
        else:
            super().keyPressEvent(event)

    async def _count(self) -> None:
        view = self._view
        self._counted = await asyncio.to_thread(options_of, view.graph, view.filters, view.columns)
        self._list_in_place()

    async def _list_properties(self) -> None:
        await self._session.columns.list_properties()
        self._list_in_place()

    async def _caught_up(self) -> None:
        """A property may be what was typed."""
        if not self._counted:
            await super()._caught_up()
        if self.sought.text() and self._closeness(self.options.current) < _EXACT:
            await self._background.wait(self.options)

    def _go_to(self, meaning: Meaning) -> None:
        if isinstance(meaning, ColumnFacet):
            self.close()
            self.column_chosen.emit(meaning.key)
        else:
            self._list_only((meaning,) if isinstance(meaning, Facet) else ())

    def _list_only(self, facets: tuple[Facet, ...]) -> None:
        """With none, only the columns."""
        self._facets = facets
        what = "kind, tag, relation or column" if facets == FACETS else WORDINGS[facets[0]].noun if facets else "column"
        self.sought.setPlaceholderText(f"Type a {what}")
        self._list()

    def _list_in_place(self) -> None:
        was_on = self.options.current
        scrolled = self.options.verticalScrollBar().value()
        self._list()
        if was_on in self.options.rows and self._closeness(self.options.current) <= max(self._closeness(was_on), 1):
            self.options.go_back_to(was_on, scrolled)

    def _list(self) -> None:
        options = self.options
        options.start_over()
        if not self._counted:
            options.add_heading("Counting…")
            return
        for facet in self._facets[:1]:
            self._list_facet(facet)
        if len(self._facets) != 1:
            self._list_columns()
        for facet in self._facets[1:]:
            self._list_facet(facet)
        if not options.rows:
            options.add_heading("Nothing within the other filters" if self._view.filters else "Nothing by that name")
            return
        options.setCurrentItem(options.rows[max(options.rows, key=self._closeness)])
        self._announce_current()

    def _list_facet(self, facet: Facet) -> None:
        filters = self._view.filters
        counted = self._counted[facet]
        is_alone = len(self._facets) == 1
        listed, rest = counted.narrowed(
            sought_in(facet, self.sought.text()),
            limit=_MANY if is_alone or facet is KINDS else _FEW,
            chosen=filters.kept(facet) | filters.hidden(facet),
        )
        if not listed:
            return
        self.options.add_heading(WORDINGS[facet].heading)
        for value in listed:
            self.options.add_option(Option(facet, value), counted.counts[value], filters)
        if rest and is_alone:
            self.options.add_heading(f"{rest:,} more: type to find them")
        elif rest:
            self.options.add_way_to_more(facet, rest)

    def _list_columns(self) -> None:
        sought = folded(self.sought.text()).strip()
        offered = self._session.columns.offered(self._view.table.sheet)
        found = [
            each for each in offered if isinstance(facet_of(each.key), ColumnFacet) and sought in folded(each.title)
        ]
        found.sort(key=lambda field: (folded(field.title) != sought, field.key not in self._in_table))
        limit = _FEW if self._facets else _MANY
        if found:
            self.options.add_heading("Columns")
        for field in found[:limit]:
            self.options.add_way_to_column(field)
        if len(found) > limit and self._facets:
            self.options.add_way_to_more(ALL_COLUMNS, len(found) - limit)
        elif len(found) > limit:
            self.options.add_heading(f"{len(found) - limit:,} more: type to find them")

    def _closeness(self, meaning: Meaning | None) -> float:
        """Greatest for the very words that were typed, and next for those that start so. A value beats a column."""
        if isinstance(meaning, Option) and isinstance(meaning.facet, Facet):
            words = self._counted[meaning.facet].searched.get(meaning.value, "")
            sought, bonus = sought_in(meaning.facet, self.sought.text()), 0.0
        elif isinstance(meaning, ColumnFacet):
            words = folded(self._session.columns.field(meaning.key).title)
            sought, bonus = folded(self.sought.text()).strip(), -0.5
        else:
            return -1
        return bonus + (_EXACT if words == sought else 1 if words.startswith(sought) else 0)

    def _show_weight(self, step: int) -> None:
        self._least_weight.setText(weight_words(step / _WEIGHT_STEPS))
