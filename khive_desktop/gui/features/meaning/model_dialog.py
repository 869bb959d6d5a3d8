"""Lets the user choose a model, and asks before it is downloaded, or takes it from a folder."""

import asyncio
import threading
from pathlib import Path

from PySide6.QtWidgets import QProgressBar, QRadioButton, QWidget

from khive_desktop.gui.api import meaning
from khive_desktop.gui.api.meaning import ENGLISH, MULTILINGUAL, Model
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.file_dialogs import ask_for_folder
from khive_desktop.gui.kit.widgets import button, configured, label
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import Cancelled

_PURPOSE = (
    "With a small language model, search also finds what is said in other words, and the inspector lists similar "
    "records."
)
_TITLES = {ENGLISH: "English", MULTILINGUAL: "50 languages, also across them; indexing is slower"}


class ModelDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, suggested: Model | None = None) -> None:
        super().__init__(parent, "Search by meaning", "Download")
        self._session = session
        self._is_abandoned = threading.Event()
        self._bar = configured(QProgressBar(), textVisible=False, accessibleName="Download")
        self._from_folder = button("Use a folder…", self._ask_for_folder)
        self._terms = label(role="muted", wrap=True)
        self._at_hand: set[Model] = set()
        self._choices = {model: QRadioButton(_TITLES[model]) for model in meaning.models_on_offer(session)}
        self._choices[suggested or meaning.model_in_use(session) or ENGLISH].setChecked(True)
        for part in (label(_PURPOSE, wrap=True), *self._choices.values(), self._terms, self._bar):
            self.body.addWidget(part)
        for choice in self._choices.values():
            choice.clicked.connect(self._show_terms)
        self._show_terms()
        self.background.spawn(self._look_for_models())
        self._bar.hide()
        self.footer.insertWidget(0, self._from_folder)
        self.submit_button.setFocus()
        self.finished.connect(lambda _result: self._is_abandoned.set())

    @property
    def _model(self) -> Model:
        return next(model for model, choice in self._choices.items() if choice.isChecked())

    async def _look_for_models(self) -> None:
        self._at_hand = {model for model in self._choices if await meaning.is_on_this_computer(model)}
        self._show_terms()

    def _show_terms(self) -> None:
        model = self._model
        terms = (
            f"It is downloaded once from Hugging Face ({model.repository}, {model.megabytes} MB, Apache-2.0) "
            "and runs on this computer. Nothing of yours is sent."
        )
        if model in self._at_hand:
            terms = "It is on this computer already."
        if model != meaning.model_in_use(self._session) and meaning.has_model(self._session):
            terms += " This store is then indexed again, in the background."
        self._terms.setText(terms)
        self.submit_button.setText("Use it" if model in self._at_hand else "Download")

    async def submit(self) -> bool:
        model = self._model
        if not await meaning.is_on_this_computer(model):
            await self._download(model)
        await meaning.use_model(self._session, model)
        return True

    async def _download(self, model: Model) -> None:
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
            await meaning.download_model(model, report)
        finally:
            if not is_abandoned.is_set():
                self._show_downloading(False)

    def _show_downloading(self, is_downloading: bool) -> None:
        self._bar.setValue(0)
        self._bar.setVisible(is_downloading)
        for part in (self._from_folder, *self._choices.values()):
            part.setEnabled(not is_downloading)

    def _ask_for_folder(self) -> None:
        title = f"The folder with tokenizer.json and {Path(self._model.network).name}"
        ask_for_folder(self, title, lambda source: self.background.spawn(self._copy(source)))

    async def _copy(self, source: Path) -> None:
        self.clear_refusals()
        model = self._model
        await meaning.copy_model(model, source)
        await meaning.use_model(self._session, model)
        self.accept()
