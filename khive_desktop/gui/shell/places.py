"""The places of the window, of which one fills its middle, or two stand side by side."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QSizePolicy, QSplitter, QStackedWidget, QTabBar, QWidget

from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, column, configured, holder, icon_button, row
from khive_desktop.gui.state.trail import Return, Trail

W = TypeVar("W", bound=QWidget)

_LEAST_WIDTH = 360


class Tab(Generic[W]):
    """One pane of a place, built when it is first wanted. A `wide` one takes the inspector's room too."""

    def __init__(self, place: Place, title: str, build: Callable[[], W], *, keys: str, wide: bool) -> None:
        self.place = place
        self.title = title
        self.keys = keys
        self.wide = wide
        #: Whether the selection shows in it, so that following a record need not open the map.
        self.lists_records = False
        #: Whether, though `wide`, it leaves the inspector its room when it stands beside another place.
        self.folds = False
        #: Whether it shows only what passes the filters, which then stand above it.
        self.obeys_filters = False
        #: Whether it is left out of the bar while nothing waits in it.
        self.is_occasional = False
        self.count = 0
        self.built: W | None = None
        self._build = build

    @property
    def pane(self) -> W:
        if self.built is None:
            self.built = self._build()
            self.place.stack.addWidget(self.built)
        return self.built

    @property
    def is_shown(self) -> bool:
        return self in self.place.places.shown_tabs

    def open(self, *, beside: bool = False) -> W:
        """It gets the keyboard. With `beside`, the place where the user is stays in sight."""
        self.place.places.open(self, beside=beside)
        return self.pane

    def show_count(self, count: int) -> None:
        """Of things that wait for the user."""
        self.count = count
        self.place.bar.setTabText(self.place.tabs.index(self), f"{self.title}  {count:,}" if count else self.title)
        self.place.fit_bar()
        self.place.places.listing_changed.emit()


class Place(QWidget):
    """An entry of the sidebar. One that is not `is_listed` has nothing in it yet, and only commands lead to it."""

    def __init__(self, places: Places, name: str, icon: str) -> None:
        super().__init__()
        self.places = places
        self.name = name
        self.icon = icon
        self.is_listed = True
        self.tabs: list[Tab[Any]] = []
        self.bar = QTabBar(drawBase=False, expanding=False, documentMode=True)
        self.bar.setAccessibleName(name)
        self.bar.currentChanged.connect(self._turned)
        self.close_button = icon_button(f"Close {name}", "close", partial(places.close_half, self))
        self.header = configured(holder(row(self.bar, STRETCH, self.close_button, GAP_S, gap=0)), role="top")
        self.stack = QStackedWidget()
        # Or the least width of one pane would squeeze whatever stands beside another.
        self.stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setLayout(column(self.header, self.stack, gap=0))
        self.setMinimumWidth(_LEAST_WIDTH)
        self._front = 0

    @property
    def front(self) -> Tab[Any]:
        return self.tabs[self._front]

    @property
    def entrance(self) -> Tab[Any]:
        """The tab that it opens on: the one it was left on, unless only another has something waiting."""
        if self.front.count or self in self.places.shown:
            return self.front
        return next((tab for tab in self.tabs if tab.count), self.front)

    @property
    def count(self) -> int:
        return sum(tab.count for tab in self.tabs)

    def add_tab(
        self, title: str, build: Callable[[], W], *, keys: str = "", wide: bool = False, occasional: bool = False
    ) -> Tab[W]:
        tab = Tab(self, title, build, keys=keys, wide=wide)
        tab.is_occasional = occasional
        self.tabs.append(tab)
        self.bar.addTab(title)
        self.fit_bar()
        return tab

    def fit_bar(self) -> None:
        for index, tab in enumerate(self.tabs):
            # Qt forgets to lay the bar out if it is told what it knows.
            if (is_wanted := not tab.is_occasional or tab.count > 0 or tab is self.front) != self.bar.isTabVisible(
                index
            ):
                self.bar.setTabVisible(index, is_wanted)

    def set_listed(self, is_listed: bool) -> None:
        self.is_listed = is_listed
        self.places.listing_changed.emit()

    def turn_to(self, tab: Tab[Any]) -> None:
        self._front = self.tabs.index(tab)
        self.stack.setCurrentWidget(tab.pane)
        self.bar.setCurrentIndex(self._front)
        self.fit_bar()

    def _turned(self, index: int) -> None:
        if index != self._front:
            self.tabs[index].open()


class Places(QSplitter):
    """`current` is the shown place that had the keyboard last. `changed` follows any change of what is shown."""

    changed = Signal()
    listing_changed = Signal()

    def __init__(self, trail: Trail) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self.each: list[Place] = []
        self.shown: list[Place] = []
        self._trail = trail
        self._focused: Place | None = None
        trail.take_along(self._remember)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._focus_moved)

    @property
    def tabs(self) -> list[Tab[Any]]:
        return [tab for place in self.each for tab in place.tabs]

    @property
    def shown_tabs(self) -> list[Tab[Any]]:
        return [place.front for place in self.shown]

    @property
    def current(self) -> Place:
        return self._focused if self._focused and self._focused in self.shown else self.shown[0]

    @property
    def is_split(self) -> bool:
        return len(self.shown) > 1

    def place(self, name: str, icon: str) -> Place:
        """It is made when a feature first asks for it."""
        for place in self.each:
            if place.name == name:
                return place
        place = Place(self, name, icon)
        self.each.append(place)
        self.addWidget(place)
        place.hide()
        return place

    def open(self, tab: Tab[Any], *, beside: bool = False) -> None:
        """Unless its place is in sight, that takes the room of the current one, or with `beside` of the other."""
        shown = self.shown_tabs
        if tab.place in self.shown:
            wanted = [tab if each.place is tab.place else each for each in shown]
        elif beside and len(shown) == 1:
            wanted = [*shown, tab]
        else:
            wanted = [each if (each.place is self.current) == beside else tab for each in shown] or [tab]
        self.show_tabs(wanted, tab)

    def show_tabs(self, tabs: list[Tab[Any]], focused: Tab[Any]) -> None:
        if tabs != self.shown_tabs:
            if self.shown:
                self._trail.mark()
            self._arrange(tabs)
        self._focused = focused.place
        # The arrow keys go along the bar for as long as it has the keyboard.
        if not focused.place.bar.hasFocus():
            self.focus()
        self.changed.emit()

    def focus(self) -> None:
        self.current.front.pane.setFocus()

    def close_half(self, place: Place) -> None:
        if staying := [tab for tab in self.shown_tabs if tab.place is not place]:
            self.show_tabs(staying, staying[0])

    def turn(self, steps: int) -> None:
        tabs = [tab for tab in self.tabs if tab.place.is_listed or tab.place is self.current]
        self.open(tabs[(tabs.index(self.current.front) + steps) % len(tabs)])

    def _arrange(self, tabs: list[Tab[Any]]) -> None:
        widths = [place.width() for place in self.shown] if len(tabs) == len(self.shown) else [10_000] * len(tabs)
        self.shown = [tab.place for tab in tabs]
        for position, tab in enumerate(tabs):
            tab.place.turn_to(tab)
            self.insertWidget(position, tab.place)
        for place in self.each:
            place.header.setVisible(self.is_split or len(place.tabs) > 1)
            place.close_button.setVisible(self.is_split)
            place.setVisible(place in self.shown)
        self.setSizes(widths)

    def _remember(self) -> Return:
        return partial(self.show_tabs, self.shown_tabs, self.current.front) if self.shown else lambda: None

    def _focus_moved(self, _left: QWidget | None, reached: QWidget | None) -> None:
        for place in self.shown:
            if reached and place.isAncestorOf(reached):
                self._focused = place
