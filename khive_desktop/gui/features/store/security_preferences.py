"""The page of Preferences for locking and for the open store's key."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QComboBox

from khive_desktop.gui.features.store.locking.passphrase import RecoveryKeyDialog
from khive_desktop.gui.features.store.locking.presence import time_in_words
from khive_desktop.gui.kit.widgets import STRETCH, button, configured, label, row, sentence, show_text
from khive_desktop.gui.shell.preferences import PreferencesPage
from khive_desktop.host.settings import Settings
from khive_desktop.model.errors import KhiveError

if TYPE_CHECKING:
    from khive_desktop.gui.api.opening import StoreKey
    from khive_desktop.gui.api.stores import Unlocked

_MINUTES = (1, 5, 15, 30, 60, 240)
_IDLE_NOTE = (
    "Counted from your last key or click in khive desktop. What you were typing is kept, and agents are shut out "
    "until you unlock."
)


class SecurityPage(PreferencesPage):
    def __init__(self, settings: Settings, store: Unlocked | None, change_passphrase: Callable[[], object]) -> None:
        super().__init__("Security")
        self._settings = settings
        self._key_to_ask_about = store.key if store else None
        self.idle = configured(QComboBox(), accessibleName="Lock when idle", minimumWidth=200)
        for minutes in sorted({*_MINUTES, settings.lock_after_minutes} - {0}):
            self.idle.addItem(f"After {time_in_words(minutes)}", minutes)
        self.idle.addItem("Never", 0)
        self.idle.setCurrentIndex(self.idle.findData(settings.lock_after_minutes))
        self.idle.currentIndexChanged.connect(self._choose_minutes)
        self.section("Lock when idle", row(self.idle, STRETCH), note=_IDLE_NOTE)
        self.with_screen = QCheckBox("Lock when the screen locks, and before the computer sleeps")
        self.with_screen.setChecked(settings.lock_with_screen)
        self.with_screen.toggled.connect(self._choose_with_screen)
        self.section("Lock with the screen", self.with_screen)
        if store is None:
            self.section("Passphrase", note="Unlock a store to change its passphrase or see its recovery key.")
            return
        self.change_button = button("Change the passphrase…", change_passphrase)
        self.change_button.setEnabled(not store.read_only)
        show_key = button("Show the recovery key…", lambda: RecoveryKeyDialog(self, store.key).open())
        note = "The store is open read-only, so its passphrase cannot be changed." if store.read_only else ""
        self.section("Passphrase", row(self.change_button, show_key, STRETCH), note=note)
        self.remember = configured(QCheckBox("Remember the key in the system keyring"), enabled=False)
        self.remember.clicked.connect(lambda: self.background.spawn(self._settle_keyring(store.key)))
        self._keyring_note = label("Asking the keyring…", "muted", wrap=True)
        self.section("Keyring", self.remember, self._keyring_note)

    def showEvent(self, event: object) -> None:
        """Not before, since a locked keyring puts up a prompt."""
        if key := self._key_to_ask_about:
            self._key_to_ask_about = None
            self.background.spawn(self._ask_keyring(key))

    def _choose_minutes(self) -> None:
        self._settings.lock_after_minutes = self.idle.currentData()
        self._settings.save()

    def _choose_with_screen(self, is_wanted: bool) -> None:
        self._settings.lock_with_screen = is_wanted
        self._settings.save()

    async def _ask_keyring(self, key: StoreKey) -> None:
        from khive_desktop.gui.api.opening import is_remembered

        try:
            self.remember.setChecked(await asyncio.to_thread(is_remembered, key))
        except KhiveError as error:
            show_text(self._keyring_note, sentence(error.reason))
            return
        self.remember.setEnabled(True)
        note = "The store then opens without its passphrase, for commands and agents too, except after a lock."
        show_text(self._keyring_note, note)

    async def _settle_keyring(self, key: StoreKey) -> None:
        from khive_desktop.gui.api.opening import settle_keyring

        wanted = self.remember.isChecked()
        self.remember.setEnabled(False)
        caution = await asyncio.to_thread(settle_keyring, key, remember=wanted)
        self.remember.setChecked(wanted != bool(caution))
        self.remember.setEnabled(True)
        show_text(self.refusal, caution)
