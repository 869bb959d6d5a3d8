"""The slim row of buttons above the canvas, made from the pane's commands."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from khive_desktop.gui.features.map.drawing.inks import mixed
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.widgets import popup_menu
from khive_desktop.gui.shell.actions import shortcut_of
from khive_desktop.gui.shell.commands import Command

# A command's id, or a menu's path with its icon. None is a gap.
_BUTTONS = (
    "canvas.expand",
    ("Graph/Focus", "image-filter-center-focus"),
    "canvas.show_everything",
    None,
    ("Graph/Layout", "graph-outline"),
    ("View/Colour by", "palette-outline"),
    ("View/Size by", "chart-bubble"),
    ("View/Caption by", "format-title"),
    None,
    ("Graph/Time", "timeline-clock-outline"),
    ("Graph/Figure", "image-outline"),
    None,
    "canvas.fit",
)
# As room runs out, these lose their words first.
_PLAIN_BY_ICON = ("canvas.expand", "Graph/Focus", "canvas.show_everything", "canvas.fit")
_ROOM_FOR_WORDS = (900, 700)


class Toolbar(QWidget):
    """`buttons` are keyed by command id or menu path."""

    def __init__(self, commands: list[Command], run: Callable[[Command], None], parent: QWidget) -> None:
        super().__init__(parent)
        self.buttons: dict[str, QToolButton] = {}
        self._run = run
        self._members: dict[QToolButton, list[Command]] = {}
        self._icons: dict[QToolButton, str] = {}
        row = QHBoxLayout(self)
        row.setContentsMargins(theme.GAP_M, theme.GAP_S, theme.GAP_L, theme.GAP_S)
        row.setSpacing(2)
        for entry in _BUTTONS:
            if entry is None:
                row.addSpacing(theme.GAP_M)
            elif isinstance(entry, str):
                row.addWidget(self._command_button(next(command for command in commands if command.id == entry)))
            else:
                row.addWidget(self._menu_button(*entry, [command for command in commands if command.menu == entry[0]]))
        row.addStretch(1)
        self._paint_icons()

    def refresh(self) -> None:
        wanted = {button: any(each.enabled() for each in commands) for button, commands in self._members.items()}
        if any(button.isEnabled() != enabled for button, enabled in wanted.items()):
            for button, enabled in wanted.items():
                button.setEnabled(enabled)
            self._paint_icons()

    def minimumSizeHint(self) -> QSize:
        return QSize(300, super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.PaletteChange:
            self._paint_icons()
        elif event.type() == QEvent.Type.Resize:
            style = Qt.ToolButtonStyle
            for name, button in self.buttons.items():
                is_wide = self.width() >= _ROOM_FOR_WORDS[name not in _PLAIN_BY_ICON]
                button.setToolButtonStyle(style.ToolButtonTextBesideIcon if is_wide else style.ToolButtonIconOnly)
        return super().event(event)

    def _paint_icons(self) -> None:
        colours = theme.current()
        for button, name in self._icons.items():
            colour = colours.text if button.isEnabled() else mixed(colours.muted, colours.window, 0.45).name()
            button.setIcon(theme.icon(name, colour))

    def _button(self, name: str, text: str, icon: str, commands: list[Command]) -> QToolButton:
        button = self.buttons[name] = QToolButton(self)
        button.setText(text)
        button.setAccessibleName(text)
        button.setIconSize(QSize(16, 16))
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._members[button] = commands
        self._icons[button] = icon
        return button

    def _command_button(self, command: Command) -> QToolButton:
        words = {"canvas.fit": "Fit", "canvas.show_everything": "Show all"}.get(command.id, command.title)
        button = self._button(command.id, words, command.icon or "", [command])
        button.setToolTip(f"{command.title} ({shortcut_of(command)})")
        button.clicked.connect(lambda: self._run(command))
        return button

    def _menu_button(self, path: str, icon: str, commands: list[Command]) -> QToolButton:
        title = path.rpartition("/")[2]
        button = self._button(path, title.removesuffix(" by"), icon, commands)
        button.setToolTip(title)
        button.clicked.connect(partial(self._open_menu, button))
        return button

    def _open_menu(self, button: QToolButton) -> None:
        """Not the button's own menu, which would run a nested event loop."""
        menu = popup_menu(self)
        for command in self._members[button]:
            action = menu.addAction(f"{command.title}\t{shortcut_of(command)}", partial(self._run, command))
            action.setEnabled(command.enabled())
            if command.checked:
                action.setCheckable(True)
                action.setChecked(command.checked())
        menu.popup(button.mapToGlobal(button.rect().bottomLeft()))
