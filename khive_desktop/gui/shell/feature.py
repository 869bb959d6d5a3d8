"""How a feature joins the window, and what it is given."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PySide6.QtWidgets import QWidget

    from khive_desktop.gui.kit.drafts import Draft
    from khive_desktop.gui.shell.command_book import CommandBook
    from khive_desktop.gui.shell.commands import Command
    from khive_desktop.gui.shell.palette import Palette
    from khive_desktop.gui.shell.panels import Panels
    from khive_desktop.gui.shell.places import Places
    from khive_desktop.gui.shell.preferences import PreferencesPage
    from khive_desktop.gui.shell.sidebar import Sidebar
    from khive_desktop.gui.shell.slots import Offers, Requests
    from khive_desktop.gui.shell.status import StatusBar
    from khive_desktop.gui.state.page_position import Bookmark
    from khive_desktop.gui.state.saved_views import SavedViews
    from khive_desktop.gui.state.session import Session


@dataclass(frozen=True)
class Shell:
    """The open store and the window's slots. No feature can be reached from it."""

    session: Session
    views: SavedViews
    #: For dialogs, and for drops anywhere in the window.
    parent: QWidget
    places: Places
    panels: Panels
    sidebar: Sidebar
    status: StatusBar
    search: Palette
    commands: CommandBook
    requests: Requests
    offers: Offers
    add_banner: Callable[[QWidget], None]
    add_to_top_bar: Callable[[QWidget], None]


class Feature:
    """A part of the window that knows no other. It hands its widgets only what they need of the shell."""

    #: It is left out unless this pack is loaded.
    pack = "desktop"

    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.session = shell.session

    def commands(self) -> list[Command]:
        return []

    def start(self) -> None:
        """Every feature has now made its offers and declared its commands."""

    def preferences(self) -> list[PreferencesPage]:
        """Its pages of the Preferences dialog, made anew each time that opens."""
        return []

    def drafts(self) -> list[Draft]:
        """What was typed in its fields that save themselves, and is not in the store. A `Form` gives its own."""
        return []

    async def save_drafts(self) -> None:
        """Their last chance before the store closes. It may raise a refusal: what is left in `drafts` is kept."""

    async def put_back(self, draft: Draft) -> bool:
        """Shows the draft's page or record and types it there. False if it is not this feature's, or that is gone."""
        return False

    def bookmark(self) -> Bookmark | None:
        """The page that it has in sight, to be opened again after a lock."""
        return None

    async def open_bookmark(self, bookmark: Bookmark) -> None:
        """The places and the selection are back as they were."""

    def withdraw(self) -> None:
        """The window is about to close the store: saves what is being typed, and stops what draws."""

    async def shut_down(self) -> None:
        """Stops background work. The store is still open."""

    async def after_closing(self) -> None:
        """For work on the store's file, now that the last write is in it."""
