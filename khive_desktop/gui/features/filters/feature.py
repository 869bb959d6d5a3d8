"""Puts the filters above the places that obey them, and declares their commands."""

from collections.abc import Callable
from functools import partial

from khive_desktop.gui.features.filters.bar import FilterBar
from khive_desktop.gui.features.filters.wording import WORDINGS
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.state.filters import facet_of

_SECTION = "filters"


class FiltersFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.bar = FilterBar(self.session, shell.commands, shell.offers)
        shell.requests.filter_by_column.connect(lambda key, at: self.bar.offer(facet_of(key), at))
        self.bar.search_edited.connect(shell.search.begin_with)
        shell.panels.add_above_places(self.bar)
        shell.places.changed.connect(self._show_or_hide)
        self.session.changed.connect(self._show_or_hide)
        self.session.view.filters_changed.connect(self._show_or_hide)

    def commands(self) -> list[Command]:
        add = Command(
            "filters.add",
            "Add a filter…",
            partial(self._offer, self.bar.offer),
            menu="View",
            section=_SECTION,
            keys=("Ctrl+Shift+F",),
            icon="filter-plus-outline",
            enabled=self._has_use,
        )
        by_facet = [
            self._filter_by(facet.name, wording.noun, wording.icon, partial(self.bar.offer, facet))
            for facet, wording in WORDINGS.items()
        ]
        by_weight = self._filter_by("weight", "edge weight", "weight", self.bar.offer_weight)
        clear = Command(
            "filters.clear",
            "Clear filters",
            self.bar.clear,
            menu="View",
            section=_SECTION,
            keys=("Shift+F",),
            icon="filter-off-outline",
            enabled=lambda: bool(self.session.view.filters),
            on_canvas=True,
        )
        return [add, *by_facet, by_weight, clear]

    def start(self) -> None:
        self.bar.show_filters()

    def withdraw(self) -> None:
        self.bar.close_pickers()

    def _filter_by(self, name: str, noun: str, icon: str, offer: Callable[[], None]) -> Command:
        return Command(
            f"filters.{name}",
            f"{noun.capitalize()}…",
            partial(self._offer, offer),
            menu="View/Filter by",
            section=_SECTION,
            icon=icon,
            enabled=self._has_use,
        )

    def _offer(self, offer: Callable[[], None]) -> None:
        if not self._is_obeyed():
            next(tab for tab in self.shell.places.tabs if tab.obeys_filters).open()
        offer()

    def _is_obeyed(self) -> bool:
        return any(tab.obeys_filters for tab in self.shell.places.shown_tabs)

    def _has_use(self) -> bool:
        return bool(len(self.session.graph.nodes) or self.session.view.filters)

    def _show_or_hide(self) -> None:
        self.bar.setVisible(self._is_obeyed() and self._has_use())
