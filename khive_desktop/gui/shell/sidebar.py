"""The sidebar, which only navigates: the places, and under them what features add."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, button, column, label, popup_menu, row
from khive_desktop.gui.shell.places import Place, Places


class Sidebar(QWidget):
    def __init__(self, places: Places) -> None:
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}
        self._places = places
        self._entries = column(gap=2, margin=GAP_S)
        self._panels = column(gap=0)
        self.setLayout(column(GAP_S, self._entries, self._panels, STRETCH, gap=0))
        self.setMinimumWidth(150)

    def add(self, panel: QWidget, stretch: int = 0) -> None:
        self._panels.addWidget(panel, stretch)

    def list_places(self) -> None:
        """Once every feature has added its own."""
        self._counts = {place.name: label(role="strong") for place in self._places.each}
        for place in self._places.each:
            entry = button(place.name, partial(self._go_to, place), "place", icon=place.icon)
            entry.setCheckable(True)
            entry.setToolTip("Ctrl+click opens it beside")
            entry.setLayout(inside := row(STRETCH, self._counts[place.name]))
            inside.setContentsMargins(0, 0, GAP_M, 0)
            entry.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            entry.customContextMenuRequested.connect(partial(self._offer, place))
            self.buttons[place.name] = entry
            self._entries.addWidget(entry)
        self._places.changed.connect(self._refresh)
        self._places.listing_changed.connect(self._refresh)
        self._refresh()

    def _go_to(self, place: Place) -> None:
        is_ctrl_held = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier
        place.entrance.open(beside=bool(is_ctrl_held))

    def _offer(self, place: Place, at: QPoint) -> None:
        menu = popup_menu(self)
        menu.addAction("Open alone", lambda: self._places.show_tabs([place.entrance], place.entrance))
        beside = menu.addAction("Open beside", lambda: place.entrance.open(beside=True))
        beside.setEnabled(place not in self._places.shown)
        menu.popup(self.buttons[place.name].mapToGlobal(at))

    def _refresh(self) -> None:
        for place in self._places.each:
            entry = self.buttons[place.name]
            is_shown = place in self._places.shown
            entry.setChecked(is_shown)
            entry.setVisible(place.is_listed or is_shown)
            entry.setAccessibleDescription(f"{place.count:,} waiting" if place.count else "")
            self._counts[place.name].setText(f"{place.count:,}" if place.count else "")
