"""The line at the top of the window that finds records and runs commands."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget
from shiboken6 import isValid

from khive_desktop.gui import theme
from khive_desktop.gui.actions import shortcut_of
from khive_desktop.gui.commands import Command
from khive_desktop.gui.finding import Results, find_nodes
from khive_desktop.gui.session import Session
from khive_desktop.gui.widgets import follow_theme
from khive_desktop.model.records import Node

_ONLY_COMMANDS = ">"
_ENTITIES, _NOTES, _COMMANDS = 8, 4, 3
_TALLEST = 560


def matching(commands: Sequence[Command], query: str) -> list[Command]:
    """The enabled commands in whose title each word of the query starts a word."""
    typed = query.casefold().split()

    def matches(command: Command) -> bool:
        words = command.searched_title.casefold().split()
        return all(any(word.startswith(start) for word in words) for start in typed)

    found = [command for command in commands if command.id != "search" and matches(command) and command.enabled()]
    return sorted(found, key=lambda command: not command.title.casefold().startswith(" ".join(typed)))


class Palette(QLineEdit):
    """Its results float over `below`. `chosen` gives the seq of a record."""

    chosen = Signal(object)

    def __init__(
        self,
        session: Session,
        below: QWidget,
        commands: Callable[[], Sequence[Command]],
        run: Callable[[Command], None],
    ) -> None:
        super().__init__(placeholderText="Search or run a command   Ctrl+K", maxLength=500)
        self.setAccessibleName("Search")
        self._session, self._below, self._commands, self._run = session, below, commands, run
        self._came_from: QWidget | None = None
        self.setMaximumWidth(600)
        lens = self.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        follow_theme(self, lambda: lens.setIcon(theme.icon("magnify")))
        self.results = Results(self, below)
        self.results.hide()
        self.results.picked.connect(self._pick)
        self.textChanged.connect(self._search)

    def begin(self) -> None:
        self._came_from = QApplication.focusWidget()
        self.setFocus()
        self.selectAll()
        self._search()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.results.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._end()
        else:
            super().keyPressEvent(event)

    def _end(self) -> None:
        self.clearFocus()
        self.setText("")
        self.results.hide()
        if self._came_from and self._came_from is not self and isValid(self._came_from):
            self._came_from.setFocus()

    def _pick(self, picked: Command | Node) -> None:
        self._end()
        if isinstance(picked, Command):
            self._run(picked)
        else:
            self.chosen.emit(picked.seq)

    def _search(self) -> None:
        self._session.tasks.latest(self, self._show_matches(self.text().strip()))

    async def _show_matches(self, query: str) -> None:
        only_commands = not query or query.startswith(_ONLY_COMMANDS)
        hits = [] if only_commands else await find_nodes(self._session, query, _ENTITIES, _NOTES)
        commands = matching(self._commands(), query.removeprefix(_ONLY_COMMANDS))
        results = self.results
        results.start_over()
        # A record's name comes first, but a mere mention of "import" in a note gives way to the command.
        named = [hit for hit in hits if query.casefold() in (hit.node.name or "").casefold()]
        for hit in named:
            results.add_hit(hit, query)
        for command in commands if only_commands else commands[:_COMMANDS]:
            results.add(
                command, command.searched_title, theme.icon(command.icon or "chevron-right"), shortcut_of(command)
            )
        for hit in hits:
            if hit not in named:
                results.add_hit(hit, query)
        results.finish("Nothing matches. Try fewer words.")
        if self.hasFocus():
            height = sum(map(results.sizeHintForRow, range(results.count()))) + 2 * results.frameWidth()
            left = self._below.mapFromGlobal(self.mapToGlobal(QPoint())).x()
            results.setGeometry(left, 0, self.width(), min(height, _TALLEST, self._below.height()))
            results.show()
            results.raise_()
