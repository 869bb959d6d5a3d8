"""Joins stores to the window: creating, opening, locking and restoring them.

What needs the store's libraries is imported late, so that the first page does not wait for them.
"""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from khive_desktop.gui.features.store.locking.holder import StoreHolder
from khive_desktop.gui.features.store.locking.presence import LOCK_KEYS
from khive_desktop.gui.features.store.security_preferences import SecurityPage
from khive_desktop.gui.features.store.start.pages import StartPages
from khive_desktop.gui.kit.widgets import STRETCH, button, row
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.preferences import PreferencesPage
from khive_desktop.gui.shell.window import Window
from khive_desktop.model.errors import KhiveError

if TYPE_CHECKING:
    from khive_desktop.gui.api.opening import Registry

_RECENT_NOTE = "The list holds the paths of your last stores, unencrypted. The latest one is offered at start."


class StoreOpener:
    """The window's `Opener`. `pages` lead to an open store, and `holder` has it from then on."""

    def __init__(self, window: Window, config_file: Path | None) -> None:
        self.window = window
        self._settings = window.settings
        self.pages = StartPages(self._settings, self._enter, config_file)
        self.holder = StoreHolder(window, self.pages, self._settings, window.background)
        self.pages.restore_requested.connect(self.ask_to_restore)
        self.pages.source_chosen.connect(self._watch)
        self.holder.changed.connect(lambda: window.show_workbench(self.holder.workbench))

    def start(self, store: Path | None, *, sample: bool = False, read_only: bool = False) -> None:
        """Once the window is showing."""
        self.holder.start_watching()
        if sample:
            self.pages.try_sample()
        else:
            self.pages.start(store, read_only=read_only)

    def commands(self) -> list[Command]:
        return [*self._opening_commands(), *self._leaving_commands()]

    def preferences(self, general: PreferencesPage) -> list[PreferencesPage]:
        from khive_desktop.gui.features.store.backups.page import BackupsPage

        self._offer_to_forget_recent(general)
        if self.holder.workbench:
            # Its backups bring their own page.
            return [SecurityPage(self._settings, self.holder.store, self.holder.ask_for_new_passphrase)]
        return [SecurityPage(self._settings, None, self.holder.ask_for_new_passphrase), BackupsPage()]

    def refuse(self, error: KhiveError) -> None:
        self.pages.refuse(error)

    async def leave(self) -> None:
        await self.holder.leave()

    def finish(self) -> bool:
        self.pages.background.cancel_all()
        if not self.holder.may_quit():
            return False
        self.holder.stop_watching()
        return True

    def ask_to_restore(self) -> None:
        from khive_desktop.gui.features.store.backups.restoring import RestoreDialog

        store = self.holder.store
        if self.holder.workbench:
            path = store.path if store else None
        elif store or self.pages.is_opening:
            # A store is on its way in or out.
            return
        else:
            path = self.pages.store_in_sight
        RestoreDialog(self.window, path, store_holder=self.holder, settings=self._settings).open()

    async def _enter(self, registry: Registry) -> None:
        from khive_desktop.gui.state.session import Session

        workbench = await self.window.build_workbench(Session(registry))
        if not workbench.session.path:
            leave = button("Start your own…", lambda: self.window.background.spawn(self.leave()), "link")
            workbench.status.add(leave)
        await self.holder.take(workbench)

    def _watch(self, source: Path) -> None:
        if workbench := self.holder.workbench:
            workbench.requests.watch_folder.emit(source)

    def _opening_commands(self) -> list[Command]:
        command = partial(Command, menu="File", section="store")
        browse_to_read = partial(self._browse, read_only=True)
        recent = [
            command(f"store.recent.{place}", path.name, partial(self._unlock, path), menu="File/Open recent")
            for place, path in enumerate(self._settings.existing_stores())
        ]
        return [
            command("store.new", "New store…", self._create, keys=("Ctrl+Shift+N",), icon="database-plus-outline"),
            command("store.open", "Open store…", self._browse, keys=("Ctrl+O",), icon="folder-open-outline"),
            command("store.read", "Open read-only…", browse_to_read, icon="pencil-off-outline"),
            *recent,
            command("backups.restore", "Restore a backup…", self.ask_to_restore, menu="File/Backups", icon="history"),
        ]

    def _leaving_commands(self) -> list[Command]:
        holder = self.holder
        command = partial(Command, menu="File", section="leave")

        def is_open() -> bool:
            return holder.workbench is not None

        def is_lockable() -> bool:
            return is_open() and holder.store is not None

        def is_changeable() -> bool:
            return is_open() and holder.store is not None and not holder.store.read_only

        def has_unsaved() -> bool:
            return bool(holder.typing and holder.typing.unsaved)

        def offer_unsaved() -> None:
            if holder.typing:
                holder.typing.offer()

        return [
            command("store.unsaved", "Unsaved typing…", offer_unsaved, enabled=has_unsaved),
            command(
                "store.passphrase",
                "Change the passphrase…",
                holder.ask_for_new_passphrase,
                icon="key-outline",
                enabled=is_changeable,
            ),
            command("store.lock", "Lock", holder.lock, keys=(LOCK_KEYS,), icon="lock-outline", enabled=is_lockable),
            command("store.close", "Close store", self.leave, keys=("Ctrl+W",), enabled=is_open),
        ]

    async def _create(self) -> None:
        await self.leave()
        self.pages.ask_to_create()

    async def _unlock(self, path: Path, *, read_only: bool = False) -> None:
        await self.leave()
        self.pages.ask_to_unlock(path, try_keyring=True, read_only=read_only)

    def _browse(self, *, read_only: bool = False) -> None:
        self.pages.choose_store(lambda path: self.window.background.spawn(self._unlock(path, read_only=read_only)))

    def _offer_to_forget_recent(self, page: PreferencesPage) -> None:
        forget = button("Clear the list", self._forget_recent)
        forget.setEnabled(bool(self._settings.recent_stores))
        forget.clicked.connect(lambda: forget.setEnabled(False))
        page.section("Recent stores", row(forget, STRETCH), note=_RECENT_NOTE)

    def _forget_recent(self) -> None:
        self._settings.recent_stores = []
        self._settings.save()
        self.pages.welcome_page.list_recent([])
        self.window.declare_commands()
