"""Offers the typing that could not simply go back where it was."""

from collections.abc import Awaitable, Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QWidget

from khive_desktop.gui.features.store.locking.resuming import can_put_back, put_back
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.drafts import Draft
from khive_desktop.gui.kit.widgets import button, label
from khive_desktop.gui.shell.workbench import Workbench
from khive_desktop.model.records import counted

_SHOWN_CHARACTERS = 20_000


class UnsavedDialog(Dialog):
    """It takes from `unsaved` what is put back or discarded, and then calls `keep`."""

    def __init__(
        self, parent: QWidget, bench: Workbench, unsaved: list[Draft], keep: Callable[[], Awaitable[None]]
    ) -> None:
        super().__init__(parent, "Unsaved typing", "Put it back", 600)
        self._bench = bench
        self._unsaved = unsaved
        self._keep = keep
        self.which = QComboBox()
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.which.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.copy_button = button("Copy", self._copy)
        self.cancel_button.setText("Keep for later")
        self.footer.insertWidget(0, self.copy_button)
        self.footer.insertWidget(1, button("Discard", self._discard))
        about = "This was not saved when the store was closed. It stays in File > Unsaved typing until you decide."
        self.body.addWidget(label(about, "muted", wrap=True))
        self.body.addLayout(self.field("Typed in", self.which))
        self.body.addLayout(self.field("Text", self.text))
        self.which.currentIndexChanged.connect(self._show)
        self._list()

    @property
    def _chosen(self) -> Draft:
        return self._unsaved[self.which.currentIndex()]

    async def submit(self) -> bool:
        await put_back(self._bench, self._chosen)
        self._drop()
        return not self._unsaved

    def _list(self) -> None:
        count = len(self._unsaved)
        self.heading.setText(f"Unsaved typing in {counted(count, 'place')}" if count > 1 else "Unsaved typing")
        self.which.clear()
        self.which.addItems([f"{each.within}: {each.field}" for each in self._unsaved])

    def _show(self) -> None:
        if self.which.currentIndex() >= 0:
            text = self._chosen.text[:_SHOWN_CHARACTERS]
            if more := len(self._chosen.text) - len(text):
                text += f"\n\n… and {counted(more, 'more character')}"
            self.text.setPlainText(text)
            self.submit_button.setVisible(can_put_back(self._bench, self._chosen))
            self.copy_button.setText("Copy")

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._chosen.text)
        self.copy_button.setText("Copied")

    def _discard(self) -> None:
        self._drop()
        if not self._unsaved:
            self.accept()

    def _drop(self) -> None:
        self._unsaved.remove(self._chosen)
        self._bench.session.background.spawn(self._keep())
        self._list()
