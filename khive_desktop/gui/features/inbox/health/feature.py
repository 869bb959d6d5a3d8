"""The findings of validation, in the Inbox."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.features.inbox.health.checkup import Checkup
from khive_desktop.gui.features.inbox.health.pane import HealthPane
from khive_desktop.gui.features.inbox.rounds import Rounds
from khive_desktop.gui.kit import keyboard
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell

_ENDING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)


class _KeyboardLoan(QObject):
    """Gives the keyboard back to `lender` at the Enter or Esc that ends an edit in `borrower`."""

    def __init__(self, lender: QWidget, borrower: QWidget) -> None:
        super().__init__(lender)
        self._lender = lender
        borrower.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _ENDING_KEYS:
            watched.removeEventFilter(self)
            self.deleteLater()
            if self._lender.isVisible():
                self._lender.setFocus()
        return False


class HealthFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.checkup = Checkup(self.session)
        self.tab = shell.places.place("Inbox", "inbox").add_tab("Health", self._build, keys="Ctrl+7")
        self.checkup.changed.connect(self._count)
        self._rounds = Rounds(self.session, self.checkup.keep_up)

    def commands(self) -> list[Command]:
        return [
            Command(
                "health.check", "Validate the graph", self._show, menu="Curate", section="health", icon="heart-pulse"
            ),
            Command("health.rules", "Validation rules…", self._edit_rules, menu="Curate", section="health"),
        ]

    def withdraw(self) -> None:
        self._rounds.stop()
        self.checkup.watch(False)

    def _build(self) -> HealthPane:
        pane = HealthPane(self.session, self.checkup)
        pane.page.chosen.connect(self.shell.requests.show_record)
        pane.page.edit_wanted.connect(self._edit_selected)
        return pane

    def _count(self) -> None:
        self.tab.show_count(self.checkup.report.undecided if self.checkup.report else 0)

    def _show(self) -> None:
        self.tab.open()

    def _edit_selected(self) -> None:
        self.shell.panels.show_inspector()
        if self.shell.commands.is_enabled("edit.rename"):
            _KeyboardLoan(self.tab.pane, self.shell.panels.inspector)
            self.shell.commands.run("edit.rename")
        elif stops := keyboard.stops_in(self.shell.panels.inspector):
            keyboard.go_to(stops[0])

    async def _edit_rules(self) -> None:
        await self.tab.open().edit_rules()
