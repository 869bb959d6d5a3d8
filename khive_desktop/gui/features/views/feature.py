"""Saved views: their list in the sidebar, and their commands."""

from functools import partial

from khive_desktop.gui.features.views.panel import ViewsPanel
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell


class ViewsFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.panel = ViewsPanel(self.session, shell.views)
        shell.sidebar.add(self.panel)

    def commands(self) -> list[Command]:
        def is_named() -> bool:
            return self.shell.views.named is not None

        declare = partial(Command, menu="View", section="views")
        return [
            declare(
                "view.save", "Save view as…", self.panel.ask_to_save, keys=("Ctrl+S",), icon="bookmark-plus-outline"
            ),
            declare("view.rename", "Rename view…", self.panel.ask_to_rename, enabled=is_named),
            declare("view.delete", "Delete view", self.panel.delete_open_view, enabled=is_named),
        ]
