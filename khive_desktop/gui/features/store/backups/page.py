"""The page of Preferences for backups. It needs no open store, since an upgrade may be waiting for a folder."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox

from khive_desktop.gui.api.backups import Policy, automatic_backups
from khive_desktop.gui.features.store.locking.presence import time_in_words
from khive_desktop.gui.kit.file_dialogs import ask_for_folder
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, ElidedLabel, button, column, configured, label, row, show_text
from khive_desktop.gui.shell.preferences import PreferencesPage
from khive_desktop.gui.state.words import when
from khive_desktop.model.attachments import size_words
from khive_desktop.model.records import counted

_MINUTES = (15, 30, 60, 240, 1440)
_KEPT = {"recent": "Latest", "daily": "Daily", "weekly": "Weekly", "monthly": "Monthly"}
_SAME_DISK = "Another drive, or a synced folder, also protects you against the loss of this disk."


class BackupsPage(PreferencesPage):
    """`on_new_folder` follows the choice of one."""

    def __init__(self, store: Path | None = None, on_new_folder: Callable[[], Awaitable[object]] | None = None) -> None:
        super().__init__("Backups")
        self._store = store
        self._on_new_folder = on_new_folder
        self._saving = asyncio.Lock()
        policy = Policy.load_or_default()
        self.automatic = configured(QCheckBox("Back up automatically, every"), checked=policy.automatic)
        self.every = configured(QComboBox(), accessibleName="Time between backups", minimumWidth=130)
        for minutes in sorted({*_MINUTES, policy.every_minutes}):
            self.every.addItem(time_in_words(minutes), minutes)
        self.every.setCurrentIndex(self.every.findData(policy.every_minutes))
        self.folder = ElidedLabel()
        self._absent = label(role="caution", wrap=True)
        self._use_default = button("Use the default", lambda: self._choose_folder(None))
        choose = button("Choose…", lambda: ask_for_folder(self, "Where to keep backups", self._choose_folder))
        self.kept = {name: self._counter(name, getattr(policy, name)) for name in _KEPT}
        self.share = configured(
            QSpinBox(), minimum=1, maximum=100, value=policy.disk_percent, suffix="%", minimumWidth=90
        )
        configured(self.share, accessibleName="Share of the disk", keyboardTracking=False, minimumWidth=90)
        self.summary = label(wrap=True)

        note = "Only after a change, and also soon after a large one. Each is encrypted like the store, and verified."
        self.section("When", row(self.automatic, self.every, STRETCH), note=note)
        place = row(self.folder, self._use_default, choose)
        place.setStretch(0, 1)
        self.section("Folder", place, self._absent, note=_SAME_DISK)
        counters = (column(label(_KEPT[name]), counter, gap=GAP_S) for name, counter in self.kept.items())
        share = column(label("Of the disk"), self.share, gap=GAP_S)
        note = "For each store, fewer are kept if they would take more of the disk. The latest always stays."
        self.section("How many to keep", row(*counters, share, STRETCH), note=note)
        if store:
            self.section(f"Backups of {store.name}", self.summary)
        self._absent.hide()
        self.automatic.toggled.connect(self._save_choices)
        self.share.valueChanged.connect(self._save_choices)
        self.every.currentIndexChanged.connect(self._save_choices)
        self.background.spawn(self._show_state())

    def _counter(self, name: str, count: int) -> QSpinBox:
        counter = configured(QSpinBox(), minimum=int(name == "recent"), maximum=999, value=count, minimumWidth=90)
        configured(counter, accessibleName=f"{_KEPT[name]} backups to keep", keyboardTracking=False)
        counter.valueChanged.connect(self._save_choices)
        return counter

    def _save_choices(self) -> None:
        chosen = {name: counter.value() for name, counter in self.kept.items()}
        chosen["disk_percent"] = self.share.value()
        chosen |= {"automatic": self.automatic.isChecked(), "every_minutes": self.every.currentData()}
        self.background.spawn(self._save(lambda policy: policy.model_copy(update=chosen)))

    def _choose_folder(self, folder: Path | None) -> None:
        async def choose() -> None:
            await self._save(lambda policy: policy.with_folder(folder))
            if self._on_new_folder:
                await self._on_new_folder()
                await self._show_state()

        self.background.spawn(choose())

    async def _save(self, change: Callable[[Policy], Policy]) -> None:
        async def in_turn() -> None:
            async with self._saving:
                await asyncio.to_thread(lambda: change(Policy.load_or_default()).save())

        show_text(self.refusal, "")
        # Closing the dialog must not drop the last choice.
        await asyncio.shield(in_turn())
        await self._show_state()

    async def _show_state(self) -> None:
        policy = await asyncio.to_thread(Policy.load_or_default)
        self.folder.set_whole(str(policy.folders[0]))
        self._use_default.setVisible(policy.folder is not None)
        self.every.setEnabled(policy.automatic)
        is_absent = await asyncio.to_thread(lambda: policy.absent_folder)
        show_text(self._absent, "This folder is not available. Connect its drive, or choose one." if is_absent else "")
        if self._store and (made := await asyncio.to_thread(automatic_backups, self._store)):
            size = size_words(sum(each.size for each in made))
            last = when(int(made[0].made_at.timestamp()) * 10**6)
            self.summary.setText(f"{counted(len(made), 'backup')}, {size} in all. The last was made {last}.")
        else:
            self.summary.setText("None yet.")
        # Says so if the settings file cannot be understood.
        await asyncio.to_thread(Policy.load)
