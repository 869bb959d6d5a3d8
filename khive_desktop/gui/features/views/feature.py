"""Saved views: their list in the sidebar, and their commands."""

from functools import partial

from khive_desktop.gui.features.views.panel import ViewsPanel
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell


class ViewsFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.panel = ViewsPanel(self.session, shell.views, self._bring_view_into_sight, self._is_in_table)
        shell.sidebar.add(self.panel)

    def commands(self) -> list[Command]:
        panel = self.panel
        views = self.shell.views

        def is_named() -> bool:
            return views.named is not None

        def is_locked() -> bool:
            return views.named is not None and views.named.locked

        declare = partial(Command, menu="View", section="views")
        return [
            declare("view.save", "Save view as…", panel.ask_to_save, keys=("Ctrl+S",), icon="bookmark-plus-outline"),
            declare("view.lock", "Lock view", panel.toggle_lock, enabled=is_named, checked=is_locked),
            declare("view.rename", "Rename view…", panel.ask_to_rename, enabled=is_named),
            declare("view.delete", "Delete view", panel.delete, enabled=is_named),
        ]

    def _is_in_table(self) -> bool:
        return self.shell.places.current.front.title == "Table"

    def _bring_view_into_sight(self, tab: str) -> None:
        """Unless a `tab` is asked for, a view of the table opens there, and any other where the user is if it can."""
        if not tab and self.session.view.table.is_home:
            tab = "table"
        elif not tab and not any(each.obeys_filters for each in self.shell.places.shown_tabs):
            tab = "map"
        if tab:
            self.shell.commands.run(f"tab.{tab}")
