"""The part of the status bar that tells how far embedding has come."""

from PySide6.QtWidgets import QProgressBar, QWidget

from khive_desktop.gui.kit.widgets import as_tooltip, button, configured, label, row, sentence, set_role
from khive_desktop.model.records import counted
from khive_desktop.search.meaning import Meaning


class IndexingProgress(QWidget):
    """It keeps out of sight for the moment that an edit takes."""

    def __init__(self, meaning: Meaning) -> None:
        super().__init__()
        self._meaning = meaning
        self.words, self.switch = label(role="muted"), button("Cancel", self._switch, "link")
        self._bar = configured(QProgressBar(), textVisible=False, maximumWidth=120, accessibleName="Indexing")
        self.setLayout(row(self.words, self._bar, self.switch))
        self.refresh()

    @property
    def _is_halted(self) -> bool:
        return self._meaning.is_paused or self._meaning.status.failure is not None

    def refresh(self) -> None:
        status, is_halted = self._meaning.status, self._is_halted
        if status.failure:
            words, action = "Indexing failed", "Try again"
        elif is_halted:
            words, action = f"{counted(status.waiting, 'record')} not indexed", "Resume"
        else:
            words, action = f"Indexing {int(100 * status.fraction)}%", "Cancel"
        self.words.setText(words)
        self.words.setToolTip(as_tooltip(sentence(status.failure.reason)) if status.failure else "")
        set_role(self.words, "error" if status.failure else "muted")
        self.switch.setText(action)
        self._bar.setValue(int(100 * status.fraction))
        self._bar.setVisible(not is_halted)
        self.setVisible(bool(status.failure or (status.waiting and (is_halted or status.embedded))))

    def _switch(self) -> None:
        if self._is_halted:
            self._meaning.resume()
        else:
            self._meaning.pause()
        self.refresh()
