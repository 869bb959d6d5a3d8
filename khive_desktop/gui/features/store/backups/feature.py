"""Backups of the open store: making them from time to time, their commands, and the warnings."""

import asyncio
from datetime import date
from functools import partial
from pathlib import Path

from khive_desktop.gui.api import backups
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
from khive_desktop.model.errors import Damaged
from khive_desktop.model.records import counted

_MENU = "File/Backups"
_HOW_TO_MOVE = " To move it: close the store, move its file, and open it there."


class BackupsFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._store = self.session.path
        self.automatic = backups.start_backing_up(self.session, self._show_problem)
        self._check_button = button("Check the store…", self._check)
        self._settings_button = button("Backup settings…", self._show_settings)
        retry = button("Try again", lambda: self.session.background.spawn(self._back_up_now()))
        self.failure = Banner(self._check_button, retry, self._settings_button, button("Later", self._put_off))
        self.synced = Banner(button("Keep it here", lambda: self.session.background.spawn(self._keep_synced())))
        self.uncleaned = Banner(button("Later", self._put_off_uncleaned))
        self._is_put_off = False
        self._known_unreached: list[backups.Unreached] = []
        for banner in (self.failure, self.synced, self.uncleaned):
            shell.add_banner(banner)
        if self._store and not self.session.is_read_only:
            self.session.background.spawn(self._warn_if_synced(self._store))

    def commands(self) -> list[Command]:
        def on_disk() -> bool:
            return self._store is not None

        def is_kept() -> bool:
            return bool(self.automatic.files)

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
        return [BackupsPage(self._store, self.automatic.back_up_if_due)]

    async def shut_down(self) -> None:
        await self.automatic.stop()

    async def after_closing(self) -> None:
        await self.automatic.finish()

    async def _back_up_now(self) -> None:
        self._is_put_off = False
        self.session.say("Backing up…")
        await self.shell.views.save()
        is_new = await self.automatic.back_up_now()
        if self.automatic.problem:
            self.session.say("")
        elif is_new:
            self.session.say("Backed up and verified.")
        else:
            self.session.say("Nothing has changed since the last backup, which is sound.")

    def _show_problem(self) -> None:
        self._show_unreached()
        problem = self.automatic.problem
        if problem is None:
            self._is_put_off = False
        if problem is None or self._is_put_off:
            self.failure.say("")
            return
        self._check_button.setVisible(isinstance(problem, Damaged))
        self._settings_button.setVisible(not isinstance(problem, Damaged))
        self.failure.say(f"The backup failed. {sentence(problem.reason)}")

    def _show_unreached(self) -> None:
        unreached = [each for each in self.automatic.unreached if each not in self._known_unreached]
        more = f" So may {counted(len(unreached) - 1, 'other')}." if len(unreached) > 1 else ""
        self.uncleaned.say(f"Erased text may still be in {unreached[0]}.{more}" if unreached else "")

    def _put_off_uncleaned(self) -> None:
        self._known_unreached = self.automatic.unreached
        self._show_unreached()

    def _put_off(self) -> None:
        """Until the store is next opened, or a backup has worked and another fails."""
        self._is_put_off = True
        self.failure.say("")

    def _show_settings(self) -> None:
        self.shell.requests.show_preferences.emit("Backups")

    def _check(self) -> None:
        restore = partial(self.shell.commands.run, "backups.restore")
        CheckDialog(self.shell.parent, backups.files_of(self.session), restore).open()

    def _ask_for_copy(self) -> None:
        def write(target: Path) -> None:
            CopyDialog(self.shell.parent, backups.files_of(self.session), target).open()

        if self._store:
            name = f"{self._store.stem} {date.today()}{SUFFIX}"
            ask_to_save(self.shell.parent, "Save an encrypted copy", name, STORE_FILES, write, confirm_overwrite=False)

    async def _warn_if_synced(self, store: Path) -> None:
        if warning := await asyncio.to_thread(backups.sync_warning, store):
            self.synced.say(warning + _HOW_TO_MOVE)

    async def _keep_synced(self) -> None:
        if self._store:
            await asyncio.to_thread(backups.dismiss_sync_warning, self._store)
            self.synced.say("")
