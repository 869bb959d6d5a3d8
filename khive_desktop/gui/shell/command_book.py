"""The commands of an open store, as features use each other's: by id, as keys in a widget, or as a context menu."""

from collections.abc import Callable

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QWidget

from khive_desktop.gui.shell.actions import Actions
from khive_desktop.gui.shell.commands import Command


class CommandBook:
    def __init__(self, run: Callable[[Command], None]) -> None:
        self.declared: list[Command] = []
        self._run = run
        self._actions: Actions | None = None
        self._keyed: list[tuple[QWidget, str]] = []

    @property
    def offered(self) -> list[Command]:
        """With the window's own, in the order of the menus."""
        return self._actions.commands if self._actions else []

    def adopt(self, actions: Actions | None) -> None:
        """The window makes its actions anew whenever its own commands change."""
        self._actions = actions
        for widget, pane in self._keyed:
            self._give_keys(widget, pane)

    def find(self, command_id: str) -> Command | None:
        """It is missing if its feature's pack is not loaded."""
        return next((command for command in (*self.declared, *self.offered) if command.id == command_id), None)

    def is_enabled(self, command_id: str) -> bool:
        command = self.find(command_id)
        return command is not None and command.enabled()

    def run(self, command_id: str) -> None:
        if (command := self.find(command_id)) and command.enabled():
            self._run(command)

    def refresh(self) -> None:
        """Some command may have become enabled, disabled or ticked."""
        if self._actions:
            self._actions.refresh()

    def offer_keys_in(self, widget: QWidget, pane: str = "") -> None:
        """The plain keys of the commands for the selection, and of those that are `only_in` this pane."""
        self._keyed.append((widget, pane))
        self._give_keys(widget, pane)

    def pop_up(self, at: QPoint, pane: str = "") -> QMenu | None:
        return self._actions.pop_up(at, self._fit_for(pane)) if self._actions else None

    def _fit_for(self, pane: str) -> list[Command]:
        return [command for command in self.declared if command.only_in in ("", pane)]

    def _give_keys(self, widget: QWidget, pane: str) -> None:
        if self._actions:
            self._actions.offer_keys_in(widget, self._fit_for(pane))
