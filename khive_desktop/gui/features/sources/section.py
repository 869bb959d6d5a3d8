"""The sidebar's section of sources."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, column, icon_button, label, popup_menu, row
from khive_desktop.gui.shell.command_book import CommandBook

_WAYS_TO_ADD = ("folder.add", "zotero.add", "bibliography.add", "import", "import.folder")


class SourcesSection(QWidget):
    """A heading over the `lists`, with a + that offers each way to bring something in."""

    def __init__(self, commands: CommandBook, lists: Sequence[QWidget]) -> None:
        super().__init__()
        self._commands = commands
        self.add_button = icon_button("Add a source", "plus", self._offer_ways)
        heading = row(GAP_S, label("Sources", "heading"), STRETCH, self.add_button, gap=0)
        self.setLayout(column(heading, *lists, gap=0))
        self.setContentsMargins(GAP_S, 0, GAP_S, GAP_M)

    def _offer_ways(self) -> None:
        menu = popup_menu(self)
        for command in filter(None, map(self._commands.find, _WAYS_TO_ADD)):
            action = menu.addAction(command.title, partial(self._commands.run, command.id))
            action.setIcon(theme.icon(command.icon or "plus"))
            action.setEnabled(command.enabled())
        menu.popup(self.add_button.mapToGlobal(self.add_button.rect().bottomLeft()))
