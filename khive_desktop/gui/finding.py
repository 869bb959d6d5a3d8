"""A list of results that the keyboard steers from the line where the search is typed."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QListWidget, QListWidgetItem, QWidget

from khive_desktop.gui import theme
from khive_desktop.gui.rows import ASIDE, DETAIL, TwoLines
from khive_desktop.gui.session import Session
from khive_desktop.model.records import Entity, Note, shortened
from khive_desktop.search.hits import Hit
from khive_desktop.search.pages import find_notes, in_turns
from khive_desktop.store.listing import Filter
from khive_desktop.store.tables import ENTITIES

_STEERING = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


async def find_nodes(session: Session, query: str, entities: int, notes: int) -> list[Hit]:
    """By name and text alone, for choosing a record that the user has in mind."""
    if not query.strip():
        return []
    search = session.registry.runtime.search
    named = await search.find(ENTITIES, query, Filter().live(), entities, by_meaning=False)
    noted = await find_notes(search, query, Filter().live(), notes, by_meaning=False) if notes else []
    return in_turns([*named.hits, *noted])


class Results(QListWidget):
    """`picked` gives a row's value. Enter pressed while `is_stale` picks from the results that are on their way."""

    picked = Signal(object)

    def __init__(self, line: QLineEdit, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.is_stale = False
        self._values: list[Any] = []
        self._enter_waits = False
        self.setAccessibleName("Results")
        self.setProperty("role", "boxed")
        self.setItemDelegate(TwoLines(self))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemClicked.connect(lambda item: self._pick(self.row(item)))
        line.installEventFilter(self)
        line.textChanged.connect(self._await_results)

    def start_over(self) -> None:
        self.clear()
        self._values = []

    def add(self, value: Any, text: str, icon: QIcon, aside: str = "", detail: str = "") -> None:
        item = QListWidgetItem(icon, text, self)
        item.setData(ASIDE, aside)
        item.setData(DETAIL, detail)
        self._values.append(value)

    def add_hit(self, hit: Hit, query: str) -> None:
        node = hit.node
        name = node.name if isinstance(node, Entity) else node.name or shortened(node.content, 80)
        self.add(node, name, theme.kind_icon(node.kind, is_note=isinstance(node, Note)), node.kind, hit.snippet.text)

    def finish(self, if_empty: str = "") -> None:
        self.is_stale = False
        if self._values:
            self.setCurrentRow(0)
        elif if_empty:
            QListWidgetItem(if_empty, self).setFlags(Qt.ItemFlag.NoItemFlags)
        if self._enter_waits:
            self._pick(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(watched, QLineEdit) or not isinstance(event, QKeyEvent):
            return super().eventFilter(watched, event)
        if event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() in _STEERING:
            QApplication.sendEvent(self, event)
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            return False
        elif self.is_stale:
            self._enter_waits = True
        else:
            self._pick(self.currentRow())
        return True

    def _await_results(self) -> None:
        self.is_stale, self._enter_waits = True, False

    def _pick(self, place: int) -> None:
        self._enter_waits = False
        if 0 <= place < len(self._values):
            self.picked.emit(self._values[place])
