"""What stands beside the menus: Back and Forward, the search line, and buttons for the whole window."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, button, icon_button, popup_menu, row
from khive_desktop.gui.shell.places import Places
from khive_desktop.gui.state.trail import Trail


class TopBar(QWidget):
    def __init__(self, search: QWidget, places: Places, trail: Trail, lock: Callable[[], object] | None) -> None:
        super().__init__()
        self._places = places
        self._trail = trail
        self.back_button = icon_button("Back", "arrow-left", trail.go_back)
        self.forward_button = icon_button("Forward", "arrow-right", trail.go_forward)
        self.split_button = button("Split", self._offer_split, icon="view-split-vertical")
        self._added = row()
        line = row(self.back_button, self.forward_button, search, STRETCH, self.split_button, self._added, gap=GAP_S)
        line.setStretchFactor(search, 10)
        if lock:
            line.addWidget(button("Lock", lock, icon="lock-outline"))
        self.setLayout(line)
        trail.changed.connect(self._refresh)
        self._refresh()

    def add(self, widget: QWidget) -> None:
        self._added.addWidget(widget)

    def _refresh(self) -> None:
        self.back_button.setEnabled(bool(self._trail.behind))
        self.forward_button.setEnabled(bool(self._trail.ahead))

    def _offer_split(self) -> None:
        places = self._places
        current = places.current
        menu = popup_menu(self)
        for place in places.each:
            if place.is_listed and place not in places.shown:
                menu.addAction(f"{place.name} beside {current.name}", partial(place.entrance.open, beside=True))
        if places.is_split:
            menu.addSeparator()
            for tab in places.shown_tabs:
                menu.addAction(f"{tab.place.name} alone", partial(places.show_tabs, [tab], tab))
        menu.popup(self.split_button.mapToGlobal(QPoint(0, self.split_button.height())))
