"""The dialog that shows a copy of the store being written."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.api.backups import Files, write_copies
from khive_desktop.gui.kit.progress_dialog import ProgressDialog
from khive_desktop.gui.kit.widgets import announce, label, show_text

_PASSPHRASE = "It is encrypted, and opens with the present passphrase, even if you change that later."


class CopyDialog(ProgressDialog):
    def __init__(self, parent: QWidget, files: Files, target: Path) -> None:
        super().__init__(parent, "Save an encrypted copy", "Stop", 520)
        self.only_informs()
        self._outcome = label(wrap=True, selectable=True)
        self._outcome.hide()
        self.body.addWidget(self.progress)
        self.body.addWidget(self._outcome)
        self.background.spawn(self._write(files, target))

    async def _write(self, files: Files, target: Path) -> None:
        try:
            written = await self.work("Copying", partial(write_copies, files, target))
        finally:
            if not self.stopping.is_set():
                self.submit_button.setText("Close")
        names = " and ".join(path.name for path in written)
        show_text(self._outcome, f"Wrote and verified {names} in {target.parent}.\n\n{_PASSPHRASE}")
        announce(self, self._outcome.text())
