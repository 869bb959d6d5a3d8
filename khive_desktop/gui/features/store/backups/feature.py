"""Backups of the open store: making them from time to time, their commands, and the warnings."""

from __future__ import annotations

import asyncio
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, cast

from khive_desktop.gui.features.store.backups.checking import CheckDialog
from khive_desktop.gui.features.store.backups.copying import CopyDialog
from khive_desktop.gui.features.store.backups.page import BackupsPage
from khive_desktop.gui.features.store.start.secrets import STORE_FILES, SUFFIX
from khive_desktop.gui.kit.banner import Banner
from khive_desktop.gui.kit.file_dialogs import ask_to_save
from khive_desktop.gui.kit.widgets import button, sentence
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.preferences import PreferencesPage
from khive_desktop.host.backups import BackupKeeper, files_of
from khive_desktop.model.errors import Damaged
from khive_desktop.model.records import counted
from khive_desktop.store.backups.cleaning import Unreached
from khive_desktop.store.sync_folders import dismiss_sync_warning, sync_warning

if TYPE_CHECKING:
    from khive_desktop.gui.shell.window import Window

_MENU = "File/Backups"
_HOW_TO_MOVE = " To move it: close the store, move its file, and open it there."


class BackupsFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._store = self.session.store.path
        self.keeper = BackupKeeper(self.session.registry, self._show_problem)
        self._check_button = button("Check the store…", self._check)
        self._settings_button = button("Backup settings…", self._show_settings)
        retry = button("Try again", lambda: self.session.background.spawn(self._back_up_now()))
        self.failure = Banner(self._check_button, retry, self._settings_button, button("Later", self._put_off))
        self.synced = Banner(button("Keep it here", lambda: self.session.background.spawn(self._keep_synced())))
        self.uncleaned = Banner(button("Later", self._put_off_uncleaned))
        self._is_put_off = False
        self._known_unreached: list[Unreached] = []
        for banner in (self.failure, self.synced, self.uncleaned):
            shell.add_banner(banner)
        if self._store and not self.session.store.read_only:
            self.session.background.spawn(self._warn_if_synced(self._store))

    def commands(self) -> list[Command]:
        def on_disk() -> bool:
            return self._store is not None

        def is_kept() -> bool:
            return bool(self.keeper.files)

        return [
            Command(
                "backups.now", "Back up now", self._back_up_now, _MENU, "store", icon="backup-restore", enabled=is_kept
            ),
            Command(
                "backups.copy",
                "Save an encrypted copy…",
                self._ask_for_copy,
                _MENU,
                "store",
                icon="content-save-outline",
                enabled=on_disk,
            ),
            Command(
                "backups.check",
                "Check the store…",
                self._check,
                _MENU,
                "store",
                icon="shield-check-outline",
                enabled=on_disk,
            ),
            Command("backups.settings", "Backup settings…", self._show_settings, _MENU, "store", icon="cog-outline"),
        ]

    def preferences(self) -> list[PreferencesPage]:
        return [BackupsPage(self._store, self.keeper.back_up_if_due)]

    async def shut_down(self) -> None:
        await self.keeper.stop()

    async def after_closing(self) -> None:
        await self.keeper.finish()

    @property
    def _window(self) -> Window:
        return cast("Window", self.shell.parent.window())

    async def _back_up_now(self) -> None:
        self._is_put_off = False
        self.session.say("Backing up…")
        await self.shell.views.save()
        is_new = await self.keeper.back_up_now()
        if self.keeper.problem:
            self.session.say("")
        elif is_new:
            self.session.say("Backed up and verified.")
        else:
            self.session.say("Nothing has changed since the last backup, which is sound.")

    def _show_problem(self) -> None:
        self._show_unreached()
        problem = self.keeper.problem
        self._is_put_off &= problem is not None
        if problem is None or self._is_put_off:
            self.failure.say("")
            return
        self._check_button.setVisible(isinstance(problem, Damaged))
        self._settings_button.setVisible(not isinstance(problem, Damaged))
        self.failure.say(f"The backup failed. {sentence(problem.reason)}")

    def _show_unreached(self) -> None:
        unreached = [each for each in self.keeper.unreached if each not in self._known_unreached]
        more = f" So may {counted(len(unreached) - 1, 'other')}." if len(unreached) > 1 else ""
        self.uncleaned.say(f"Erased text may still be in {unreached[0]}.{more}" if unreached else "")

    def _put_off_uncleaned(self) -> None:
        self._known_unreached = self.keeper.unreached
        self._show_unreached()

    def _put_off(self) -> None:
        """Until the store is next opened, or a backup has worked and another fails."""
        self._is_put_off = True
        self.failure.say("")

    def _show_settings(self) -> None:
        self._window.show_preferences("Backups")

    def _check(self) -> None:
        CheckDialog(self.shell.parent, files_of(self.session.registry), self._window.ask_to_restore).open()

    def _ask_for_copy(self) -> None:
        def write(target: Path) -> None:
            CopyDialog(self.shell.parent, files_of(self.session.registry), target).open()

        if self._store:
            name = f"{self._store.stem} {date.today()}{SUFFIX}"
            ask_to_save(self.shell.parent, "Save an encrypted copy", name, STORE_FILES, write, confirm_overwrite=False)

    async def _warn_if_synced(self, store: Path) -> None:
        if warning := await asyncio.to_thread(sync_warning, store):
            self.synced.say(warning + _HOW_TO_MOVE)

    async def _keep_synced(self) -> None:
        if self._store:
            await asyncio.to_thread(dismiss_sync_warning, self._store)
            self.synced.say("")
