"""The part of the status bar that tells how far embedding has come."""

from PySide6.QtWidgets import QProgressBar, QWidget

from khive_desktop.gui.api import meaning
from khive_desktop.gui.kit.widgets import as_tooltip, button, configured, label, row, sentence, set_role
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import counted


class IndexingProgress(QWidget):
    """It keeps out of sight for the moment that an edit takes."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.words = label(role="muted")
        self.switch = button("Cancel", self._switch, "link")
        self._bar = configured(QProgressBar(), textVisible=False, maximumWidth=120, accessibleName="Indexing")
        self.setLayout(row(self.words, self._bar, self.switch))
        self.refresh()

    @property
    def _is_halted(self) -> bool:
        return meaning.is_paused(self._session) or meaning.status(self._session).failure is not None

    def refresh(self) -> None:
        status = meaning.status(self._session)
        is_halted = self._is_halted
        if status.failure:
            self.words.setText("Indexing failed")
            self.switch.setText("Try again")
        elif is_halted:
            self.words.setText(f"{counted(status.waiting, 'record')} not indexed")
            self.switch.setText("Resume")
        else:
            self.words.setText(f"Indexing {int(100 * status.fraction)}%")
            self.switch.setText("Cancel")
        self.words.setToolTip(as_tooltip(sentence(status.failure.reason)) if status.failure else "")
        set_role(self.words, "error" if status.failure else "muted")
        self._bar.setValue(int(100 * status.fraction))
        self._bar.setVisible(not is_halted)
        self.setVisible(bool(status.failure or (status.waiting and (is_halted or status.fraction))))

    def _switch(self) -> None:
        if self._is_halted:
            meaning.resume(self._session)
        else:
            meaning.pause(self._session)
        self.refresh()
