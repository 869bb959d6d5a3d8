"""How a larger part of the window joins the workbench."""

from __future__ import annotations

from typing import TYPE_CHECKING

from khive_desktop.gui.shell.commands import Command

if TYPE_CHECKING:
    from khive_desktop.gui.shell.preferences import PreferencesPage
    from khive_desktop.gui.shell.workbench import Workbench


class Feature:
    """Made once the workbench's own panes exist. It adds its widgets with `bench.tabs.add`, `bench.add_to_sidebar`,
    `bench.status.add` and `bench.inspector.page.add_section`.
    """

    #: It is left out unless this pack is loaded.
    pack = "desktop"

    def __init__(self, bench: Workbench) -> None:
        self.bench, self.session = bench, bench.session

    def commands(self) -> list[Command]:
        return []

    def preferences(self) -> list[PreferencesPage]:
        """Its pages of the Preferences dialog, made anew each time that opens."""
        return []

    async def shut_down(self) -> None:
        """Saves what was being typed and stops background work. The store is still open."""

    async def after_closing(self) -> None:
        """For work on the store's file, now that the last write is in it."""
