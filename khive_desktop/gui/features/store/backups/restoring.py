"""The dialog that restores a backup, over the open store or over one that cannot be opened."""

import asyncio
from contextlib import AsyncExitStack
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from khive_desktop.gui.api.backup_choices import Choice, Choices
from khive_desktop.gui.api.backups import Policy, backed_up_stores, restore
from khive_desktop.gui.api.opening import Progress, StoreKey
from khive_desktop.gui.api.stores import Unlocked, has_secondary_backends
from khive_desktop.gui.features.store.backups.feature import BackupsFeature
from khive_desktop.gui.features.store.locking.holder import StoreHolder
from khive_desktop.gui.features.store.start.secrets import STORE_FILES, add_reveal
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.file_dialogs import ask_to_open
from khive_desktop.gui.kit.progress_dialog import ProgressDialog
from khive_desktop.gui.kit.rows import ASIDE, DETAIL, TwoLines
from khive_desktop.gui.kit.widgets import as_tooltip, button, configured, holder, label, sentence, show_text
from khive_desktop.gui.state.words import when
from khive_desktop.host.settings import Settings, default_store
from khive_desktop.model.attachments import size_words
from khive_desktop.model.errors import KhiveError

_OCCASIONS = {
    "backup": ("", "backup-restore"),
    "after-step": (" · after a large step", "backup-restore"),
    "faulty": (" · the store had faults", "alert-outline"),
    "before-upgrade": (" · before an upgrade", "update"),
    "before-restore": (" · set aside by a restore", "undo-variant"),
}
_NONE_YET = "There is no automatic backup of this store. If you have a copy elsewhere, choose Another file."


def _draw(item: QListWidgetItem, choice: Choice, store_salt: bytes | None) -> None:
    remark, icon = _OCCASIONS[choice.occasion] if choice.occasion else (f" · {choice.path.name}", "file-outline")
    locked = "Locked" if store_salt in (None, choice.salt) else "Locked, with another passphrase than the store's"
    detail = sentence(choice.fault) if choice.fault else choice.holds or (locked if choice.was_looked_at else "…")
    item.setText(when(int(choice.made_at.timestamp()) * 10**6).capitalize() + remark)
    item.setIcon(theme.icon("close-circle-outline" if choice.fault else icon))
    item.setData(ASIDE, size_words(choice.size))
    item.setData(DETAIL, detail)
    item.setToolTip(as_tooltip(f"{detail}\n{choice.path}"))


class RestoreDialog(ProgressDialog):
    """Without a `store`, it offers those that have backups."""

    def __init__(self, parent: QWidget, store: Path | None, *, store_holder: StoreHolder, settings: Settings) -> None:
        super().__init__(parent, "Restore a backup", "Restore", width=640)
        self._holder = store_holder
        self._settings = settings
        self._opened = store_holder.store
        self._choices: Choices | None = None
        self._was_put_away = False
        self.stores = QComboBox()
        self.stores.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.list = configured(QListWidget(), accessibleName="Backups", role="boxed", minimumHeight=240)
        self.list.setItemDelegate(TwoLines(self.list))
        self.passphrase = QLineEdit()
        add_reveal(self.passphrase)
        self._asking = holder(self.field("This backup's passphrase or recovery key", self.passphrase, "passphrase"))
        self._absent = label(role="caution", wrap=True)
        self._consequence = label(role="muted", wrap=True)
        self._other_file = button("Another file…", self._ask_for_file)
        choosing = holder(self.field("Store", self.stores))
        self.body.addWidget(choosing)
        self.body.addWidget(self._absent)
        self.body.addWidget(self.list, 1)
        for part in (self._asking, self._consequence, self.progress):
            self.body.addWidget(part)
        self.footer.insertWidget(0, self._other_file)
        self._absent.hide()
        if store:
            choosing.hide()
            self.heading.setText(f"Restore a backup of {store.stem}")
        self.stores.currentIndexChanged.connect(lambda: self.background.latest("list", self._list()))
        self.list.currentRowChanged.connect(self._show_choice)
        self.rejected.connect(self._open_again)
        store_holder.presence.absent_for.connect(self._close_if_idle)
        self._show_choice()
        self.list.setFocus()
        self.background.spawn(self._offer(store))

    @property
    def choice(self) -> Choice | None:
        return self._choices.all[self.list.currentRow()] if self._choices and self.list.currentRow() >= 0 else None

    async def submit(self) -> bool:
        """The first press unlocks the backup, so that the user sees what it holds before the second."""
        if not (self._choices and (choice := self.choice)) or choice.fault:
            return False
        if choice.key:
            await self._restore(self._choices, choice.path, choice.key)
            return True
        await asyncio.to_thread(self._choices.unlock, choice, self.passphrase.text())
        self.passphrase.setText("")
        self.list.setFocus()
        self._show_choice()
        self.background.latest("look", self._look())
        return False

    def reject(self) -> None:
        """A restore is only asked to stop, and its outcome awaited: the store may have been replaced already."""
        # A lock or a quit hides the dialog first, and the store must then stay closed.
        if self.isHidden():
            self._was_put_away = False
        if self.progress.isHidden():
            super().reject()
        else:
            self.stopping.set()

    async def _offer(self, store: Path | None) -> None:
        if absent := await asyncio.to_thread(lambda: Policy.load_or_default().absent_folder):
            show_text(self._absent, f"The backup folder {absent} is not available. Connect its drive to see more.")
        known = [store] if store else await asyncio.to_thread(backed_up_stores)
        recent = [each for each in self._settings.recent_stores if each in known]
        for each in dict.fromkeys([*recent, *known]) or [default_store()]:
            self.stores.addItem(str(each), each)

    async def _list(self) -> None:
        self.background.cancel("look")
        self._choices = None
        self.list.clear()
        key = self._opened.key if self._opened else None
        self._choices = await asyncio.to_thread(Choices, self.stores.currentData(), key)
        for choice in self._choices.all:
            _draw(QListWidgetItem(self.list), choice, self._choices.store_salt)
        self.list.setCurrentRow(0)
        self._show_choice()
        self.background.latest("look", self._look())

    async def _look(self) -> None:
        """One at a time, and the chosen one first: counting the rows of a large store takes a while."""
        choices = self._choices
        assert choices is not None
        waiting = list(choices.all)
        while waiting:
            choice = next((each for each in waiting if each is self.choice), waiting[0])
            waiting.remove(choice)
            if not choice.key:
                await asyncio.to_thread(choices.look_at, choice)
            _draw(self.list.item(choices.all.index(choice)), choice, choices.store_salt)
            if choice is self.choice:
                self._show_choice()

    def _ask_for_file(self) -> None:
        def take(paths: list[Path]) -> None:
            self.background.spawn(self._add(paths[0]))

        ask_to_open(self, "Choose a backup", [STORE_FILES, "All files (*)"], take)

    async def _add(self, path: Path) -> None:
        if choices := self._choices:
            self.clear_refusals()
            choice = await asyncio.to_thread(choices.picked, path)
            choices.all.insert(0, choice)
            item = QListWidgetItem()
            self.list.insertItem(0, item)
            _draw(item, choice, choices.store_salt)
            self.list.setCurrentRow(0)
            self.background.latest("look", self._look())

    def _show_choice(self) -> None:
        choice = self.choice
        was_asking = not self._asking.isHidden()
        is_locked = bool(choice and choice.was_looked_at and not (choice.key or choice.fault))
        self._asking.setVisible(is_locked)
        if is_locked and not was_asking:
            self.passphrase.setFocus()
        self.submit_button.setText("Unlock the backup" if is_locked else "Restore")
        self.submit_button.setEnabled(bool(choice and (choice.key or is_locked)) and self.progress.isHidden())
        show_text(self._consequence, self._consequences(self._choices) if self._choices else "")

    def _consequences(self, choices: Choices) -> str:
        if not choices.all:
            return _NONE_YET
        said = f"The store is put back at {choices.store}."
        if choices.store_exists:
            said = "The store as it is now is set aside in this list, so you can take the restore back."
        said += " It keeps its present passphrase." if choices.store_key else " It will have the backup's passphrase."
        if self._holder.workbench and has_secondary_backends(self._holder.workbench.session):
            said += " Its secondary backends stay as they are."
        return said

    async def _restore(self, choices: Choices, backup: Path, key: StoreKey) -> None:
        loop = asyncio.get_running_loop()
        alone = AsyncExitStack()

        async def put_away() -> None:
            # The store is set aside anyway, and each backup tried in turn would push an older one out of the list.
            if workbench := self._holder.workbench:
                workbench.feature(BackupsFeature).automatic.wants_closing_backup = False
            await alone.enter_async_context(self._holder.put_away(sparing=self))
            self._was_put_away = True

        def job(progress: Progress) -> Path | None:
            def let_go() -> None:
                progress("Closing the store", 0.0)
                asyncio.run_coroutine_threadsafe(put_away(), loop).result()
                progress("Restoring", 0.0)

            return restore(choices.store, backup, key, store_key=choices.store_key, progress=progress, let_go=let_go)

        self.stopping.clear()
        self._enable(False)
        async with alone:
            try:
                aside = await self.work("Copying", job)
            except KhiveError:
                self._enable(True)
                if self.stopping.is_set():
                    self.reject()
                raise
            self._holder.pages.open_with(Unlocked(choices.store, choices.store_key or key))
        news = "Restored the backup."
        if aside:
            news += " To take that back, restore the one that was set aside."
        self._holder.say_when_open(news)

    def _close_if_idle(self, seconds: float) -> None:
        """With no store open there is no lock to close it, and it may hold a key that opens one."""
        if self.progress.isHidden() and not self._opened and 0 < 60 * self._settings.lock_after_minutes <= seconds:
            self.reject()

    def _enable(self, is_enabled: bool) -> None:
        for part in (self.stores, self.list, self._other_file):
            part.setEnabled(is_enabled)

    def _open_again(self) -> None:
        """After a restore that was refused once the store had been closed for it."""
        if self._opened and self._was_put_away and self._holder.store == self._opened:
            self._holder.pages.open_with(self._opened)
