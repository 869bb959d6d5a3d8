"""Asks before the model is downloaded, or takes it from a folder."""

import asyncio
import threading
from pathlib import Path

from PySide6.QtWidgets import QProgressBar, QWidget

from khive_desktop.gui.api import meaning
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.file_dialogs import ask_for_folder
from khive_desktop.gui.kit.widgets import button, configured, label
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import Cancelled

_PURPOSE = (
    "With a small language model, search also finds what is said in other words, and the inspector lists similar "
    "records. The model knows English best."
)
_TERMS = (
    f"It is downloaded once from Hugging Face ({meaning.MODEL_SOURCE}, {meaning.MODEL_MEGABYTES} MB, Apache-2.0) "
    "and runs on this computer. Nothing of yours is sent."
)


class ModelDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Search by meaning", "Download")
        self._session = session
        self._is_abandoned = threading.Event()
        self._bar = configured(QProgressBar(), textVisible=False, accessibleName="Download")
        self._from_folder = button("Use a folder…", self._ask_for_folder)
        for part in (label(_PURPOSE, wrap=True), label(_TERMS, "muted", wrap=True), self._bar):
            self.body.addWidget(part)
        self._bar.hide()
        self.footer.insertWidget(0, self._from_folder)
        self.submit_button.setFocus()
        self.finished.connect(lambda _result: self._is_abandoned.set())

    async def submit(self) -> bool:
        loop = asyncio.get_running_loop()
        is_abandoned = self._is_abandoned

        def show(fraction: float) -> None:
            if not is_abandoned.is_set():
                self._bar.setValue(round(100 * fraction))

        def report(fraction: float) -> None:
            if is_abandoned.is_set():
                raise Cancelled("the download was stopped")
            loop.call_soon_threadsafe(show, fraction)

        self._show_downloading(True)
        try:
            await meaning.download_model(self._session, report)
        finally:
            if not is_abandoned.is_set():
                self._show_downloading(False)
        return True

    def _show_downloading(self, is_downloading: bool) -> None:
        self._bar.setValue(0)
        self._bar.setVisible(is_downloading)
        self._from_folder.setEnabled(not is_downloading)

    def _ask_for_folder(self) -> None:
        title = "The folder with tokenizer.json and model_quantized.onnx"
        ask_for_folder(self, title, lambda source: self.background.spawn(self._copy(source)))

    async def _copy(self, source: Path) -> None:
        self.clear_refusals()
        await meaning.copy_model(self._session, source)
        self.accept()
