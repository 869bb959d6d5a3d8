"""The workbench's main panes. Their bar is a widget apart, so that it can have the window's whole width."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QTabBar, QWidget

W = TypeVar("W", bound=QWidget)


class Tab(Generic[W]):
    """Its pane is built when it is first wanted. A `wide` one takes the room of the sidebar and the inspector."""

    def __init__(self, tabs: "Tabs", title: str, build: Callable[[], W], *, wide: bool) -> None:
        self.title, self.wide = title, wide
        self.built: W | None = None
        self._tabs, self._build, self._place = tabs, build, tabs.count()

    @property
    def pane(self) -> W:
        if self.built is None:
            self.built = self._build()
            if self.wide:
                # Or its least width would squeeze the inspector on the other tabs.
                self.built.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self._tabs.put(self._place, self.built)
        return self.built

    def open(self) -> W:
        self._tabs.bar.setCurrentIndex(self._place)
        return self.pane


class Tabs(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bar = QTabBar(drawBase=False, expanding=False, documentMode=True)
        self.bar.setAccessibleName("Tabs")
        self.each: list[Tab[Any]] = []
        self.bar.currentChanged.connect(lambda place: self.setCurrentWidget(self.each[place].pane))
        self.currentChanged.connect(self.bar.setCurrentIndex)

    def add(self, title: str, build: Callable[[], W], *, wide: bool = False) -> Tab[W]:
        self.each.append(tab := Tab(self, title, build, wide=wide))
        self.addWidget(QWidget())
        self.bar.addTab(title)
        return tab

    def put(self, place: int, pane: QWidget) -> None:
        """In place of the blank that has kept its place."""
        self.insertWidget(place + 1, pane)
        if blank := self.widget(place):
            self.removeWidget(blank)
            blank.deleteLater()

    @property
    def shown(self) -> Tab[Any]:
        return self.each[self.currentIndex()]

    def turn(self, steps: int) -> None:
        self.bar.setCurrentIndex((self.currentIndex() + steps) % self.count())

    def show_count(self, pane: QWidget, count: int) -> None:
        place = self.indexOf(pane)
        self.bar.setTabText(place, self.each[place].title + (f"  {count:,}" if count else ""))
