"""Turns commands into menus, context menus and shortcuts."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.widgets import popup_menu, without_mnemonics
from khive_desktop.gui.shell.commands import Command

_MENUS = {"File": "&File", "Edit": "&Edit", "View": "&View", "Graph": "&Graph", "Curate": "&Curate", "Help": "&Help"}
# The order of sections within any menu; those not named follow in the order of their commands.
_SECTIONS = ("store", "transfer", "history", "make", "tabs", "views")
_LAST_SECTIONS = ("remove", "theme", "leave")


def shortcut_of(command: Command) -> str:
    return QKeySequence(command.keys[0]).toString(QKeySequence.SequenceFormat.NativeText) if command.keys else ""


class Actions(QObject):
    def __init__(self, commands: Sequence[Command], run: Callable[[Command], None], window: QWidget) -> None:
        super().__init__(window)
        sections = [*_SECTIONS, *(c.section for c in commands if c.section not in _LAST_SECTIONS), *_LAST_SECTIONS]
        self.commands = sorted(commands, key=lambda command: sections.index(command.section))
        self.by_id = {command.id: QAction(self) for command in commands}
        self._window = window
        self._run = run
        self._shown: dict[str, tuple[bool, str]] = {}
        # One connection for all: each costs half a millisecond.
        group = QActionGroup(self)
        group.setExclusive(False)
        group.triggered.connect(self._triggered)
        for command in commands:
            action = self.by_id[command.id]
            action.setShortcuts([QKeySequence(keys) for keys in command.keys])
            action.setCheckable(command.checked is not None)
            group.addAction(action)
            if command.on_canvas:
                action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            else:
                window.addAction(action)
        self.refresh()

    def offer_keys_in(self, widget: QWidget, commands: Sequence[Command]) -> None:
        widget.addActions([self.by_id[command.id] for command in commands if command.on_canvas])

    def refresh(self) -> None:
        for command in self.commands:
            action = self.by_id[command.id]
            # Each click refreshes them all, and few have changed.
            if self._shown.get(command.id) != (now := (command.enabled(), command.full_title)):
                self._shown[command.id] = now
                action.setEnabled(now[0])
                action.setText(without_mnemonics(now[1]))
            if command.checked:
                action.setChecked(command.checked())

    def fill(self, bar: QMenuBar) -> None:
        for stale in bar.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            stale.deleteLater()
        bar.clear()
        for name, title in _MENUS.items():
            if inside := [command for command in self.commands if command.menu.partition("/")[0] == name]:
                menu = bar.addMenu(title)
                menu.aboutToShow.connect(partial(self._prepare, inside))
                self._add(menu, inside, nested=True)

    def pop_up(self, at: QPoint, only: Sequence[Command]) -> QMenu:
        wanted = {each.id for each in only if each.in_context and each.enabled() and each.in_context_if()}
        offered = [command for command in self.commands if command.id in wanted]
        menu = popup_menu(self._window)
        self._prepare(offered)
        self._add(menu, offered, nested=False)
        menu.popup(at)
        return menu

    def _triggered(self, action: QAction) -> None:
        self._run(next(command for command in self.commands if self.by_id[command.id] is action))
        self.refresh()

    def _prepare(self, commands: Sequence[Command]) -> None:
        """Icons are made as a menu opens, so that they have the theme's colour and cost nothing at start."""
        self.refresh()
        for command in commands:
            if command.icon and not command.checked:
                self.by_id[command.id].setIcon(theme.icon(command.icon))

    def _add(self, menu: QMenu, commands: Sequence[Command], *, nested: bool) -> None:
        submenus: dict[str, QMenu] = {}
        for previous, command in zip([None, *commands], commands, strict=False):
            if previous and previous.section != command.section:
                menu.addSeparator()
            name = command.menu.partition("/")[2] if nested else ""
            if name and name not in submenus:
                submenus[name] = menu.addMenu(name)
            submenus.get(name, menu).addAction(self.by_id[command.id])
