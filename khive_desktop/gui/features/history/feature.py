"""The History drawer, whose two pages are the steps and the trash."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from khive_desktop.gui.api.history import Scope
from khive_desktop.gui.features.history.steps import StepsPane
from khive_desktop.gui.features.history.trash import TrashPane
from khive_desktop.gui.kit.widgets import STRETCH, Segments, button, row
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import Edge, GraphRecord, label_of, node_name

STEPS = 0
TRASH = 1


class HistoryPane(QStackedWidget):
    """The switch between its pages sits in the top row of whichever is shown."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.scope = Segments("History", ["Steps", "Trash"], self._turn)
        self._slots = (row(STRETCH), row(STRETCH))
        self.steps = StepsPane(session, self._slots[STEPS])
        self.trash = TrashPane(session, self._slots[TRASH])
        self.addWidget(self.steps)
        self.addWidget(self.trash)
        session.changed.connect(self._reload)
        self._turn()

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def _turn(self) -> None:
        page = (self.steps, self.trash)[self.scope.current]
        self._slots[self.scope.current].insertWidget(0, self.scope)
        self.setCurrentWidget(page)
        self.setFocusProxy(page)
        if self.isVisible():
            page.setFocus()
        self._reload()

    def _reload(self) -> None:
        if self.isVisible():
            (self.steps, self.trash)[self.scope.current].reload()


class HistoryFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.drawer = shell.panels.add_drawer("History", self._build)
        shell.add_to_top_bar(button("History", self.drawer.toggle, icon="history"))
        shell.requests.show_step.connect(self._show_for_record)

    def commands(self) -> list[Command]:
        return [
            Command(
                "history",
                "History",
                self.drawer.toggle,
                menu="View",
                section="tabs",
                keys=("Ctrl+H", "Ctrl+6"),
                checked=lambda: self.drawer.is_open,
            ),
            Command(
                "trash", "Trash", partial(self._open, TRASH), menu="Curate", section="review", icon="trash-can-outline"
            ),
        ]

    def _build(self) -> HistoryPane:
        pane = HistoryPane(self.session)
        pane.steps.chosen.connect(self.shell.requests.show_record)
        return pane

    def _open(self, page: int) -> None:
        self.drawer.pane.scope.buttons[page].setChecked(True)
        self.drawer.open()

    def _show_for_record(self, record: GraphRecord | None, step_id: int) -> None:
        if record:
            self._open(STEPS)
            name = label_of(record) if isinstance(record, Edge) else node_name(record)
            self.drawer.pane.steps.show_step(step_id, Scope(record.seq, name=name))
