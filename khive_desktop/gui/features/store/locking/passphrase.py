"""The dialogs that change the passphrase, and that ask for it before showing the recovery key."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QWidget

from khive_desktop.gui.features.store.start.secrets import RecoveryPage, add_reveal, is_weak
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.progress_dialog import ProgressDialog
from khive_desktop.gui.kit.widgets import holder, label
from khive_desktop.model.errors import Cancelled, InvalidInput, WrongKey

if TYPE_CHECKING:
    from khive_desktop.gui.api.opening import Progress, StoreKey

_CURRENT = "Current passphrase or recovery key"
_CHANGING = (
    "The store is closed, written anew, checked and swapped in, and its automatic backups follow. You get a new "
    "recovery key. Copies that you made yourself keep the old passphrase."
)
_RECOVERED = (
    "You unlocked with the recovery key. If you have forgotten the passphrase, choose a new one now. You get a new "
    "recovery key with it."
)


def _secret_line() -> QLineEdit:
    line = QLineEdit()
    add_reveal(line)
    return line


async def _check(key: StoreKey, secret: str) -> None:
    if not await asyncio.to_thread(key.answers_to, secret):
        raise WrongKey("that is neither the passphrase nor the recovery key", field="current")


class PassphraseDialog(ProgressDialog):
    """`change` is given the current secret, if it was asked for, the new passphrase, and where to report."""

    def __init__(
        self,
        parent: QWidget,
        key: StoreKey,
        change: Callable[[str | None, str, Progress], Awaitable[None]],
        *,
        is_recovering: bool = False,
    ) -> None:
        title = "Set a new passphrase" if is_recovering else "Change the passphrase"
        super().__init__(parent, title, "Set it" if is_recovering else "Change it", width=500)
        self._key = key
        self._change = change
        self.current = None if is_recovering else _secret_line()
        self.new = _secret_line()
        self.repeat = _secret_line()
        self.weak = label(
            "That is short enough to be guessed. Four unrelated words are much safer.", "caution", wrap=True
        )
        self.body.addWidget(label(_RECOVERED if is_recovering else _CHANGING, "muted", wrap=True))
        if self.current:
            self.body.addLayout(self.field(_CURRENT, self.current, "current"))
        new = self.field("New passphrase", self.new, "new")
        new.addWidget(self.weak)
        self.body.addLayout(new)
        self.body.addLayout(self.field("Once more", self.repeat, "repeat"))
        self.body.addWidget(self.progress)
        self.weak.hide()
        self.new.textChanged.connect(lambda text: self.weak.setVisible(is_weak(text)))
        self.cancel_button.setText("Not now" if is_recovering else "Cancel")
        (self.current or self.new).setFocus()

    async def submit(self) -> bool:
        """Enter goes on to the first empty field."""
        lines = [line for line in (self.current, self.new, self.repeat) if line]
        if (empty := next((line for line in lines if not line.text()), None)) and not empty.hasFocus():
            empty.setFocus()
            return False
        if not self.new.text():
            raise InvalidInput("the new passphrase must not be empty", field="new")
        if self.new.text() != self.repeat.text():
            raise InvalidInput("the two passphrases differ", field="repeat")
        current = self.current.text() if self.current else None
        if current is not None:
            await _check(self._key, current)
        self.stopping.clear()
        for line in lines:
            line.setEnabled(False)
        try:
            await self.follow("Closing the store", partial(self._change, current, self.new.text()))
        except Cancelled:
            self.done(self.DialogCode.Rejected)
            return False
        finally:
            for line in lines:
                line.setEnabled(True)
        return True

    def reject(self) -> None:
        """The work is only asked to stop, and its outcome awaited: the passphrase may have changed already."""
        if self.progress.isHidden():
            super().reject()
        else:
            self.stopping.set()
            self.stage.setText("Stopping…")


class RecoveryKeyDialog(Dialog):
    """Asks for the passphrase, and then shows the key."""

    def __init__(self, parent: QWidget, key: StoreKey) -> None:
        super().__init__(parent, "Show the recovery key", "Show it", 500)
        self._key = key
        self.current = _secret_line()
        self._asking = holder(self.field("Passphrase", self.current, "current"))
        self.body.addWidget(self._asking)
        self.current.setFocus()

    async def submit(self) -> bool:
        if self._asking.isHidden():
            return True
        await _check(self._key, self.current.text())
        page = RecoveryPage(is_centred=False)
        page.show_key(self._key.recovery_key)
        for needless in (self._asking, self.cancel_button, page.part(QWidget, "title"), page.saved, page.proceed):
            needless.hide()
        self.body.addWidget(page)
        self.heading.setText("The recovery key")
        self.submit_button.setText("Close")
        return False
