"""The preview of one attachment, and the removal of stored files that nothing uses."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget, QWidget

from khive_desktop.gui.api import attachments
from khive_desktop.gui.features.attachments.acts import Acts
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.previews import preview_of
from khive_desktop.gui.kit.widgets import button, configured, label
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import when
from khive_desktop.model.attachments import size_words
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.records import Attachment, shortened

_BOX = QSize(680, 400)


class PreviewDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, acts: Acts, row: Attachment) -> None:
        super().__init__(parent, shortened(row.role, 70), "Close")
        self.only_informs()
        facts = (size_words(row.size_bytes), shortened(row.media_type or ""), f"attached {when(row.created_at)}")
        self.facts = label("  ·  ".join(filter(None, facts)), "muted", wrap=True)
        self.picture = configured(label("Reading…", "muted", wrap=True), accessibleName="Preview")
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.text = configured(QPlainTextEdit(), readOnly=True, accessibleName="Text", tabChangesFocus=True)
        self._pages = configured(QStackedWidget(), minimumSize=_BOX)
        for page in (self.picture, self.text):
            self._pages.addWidget(page)
        caution = label("It is encrypted in the store. A copy that you save is not encrypted.", "muted", wrap=True)
        self.body.addWidget(self.facts)
        self.body.addWidget(self._pages, stretch=1)
        self.body.addWidget(caution)
        offered = {"Save as…": acts.ask_to_save, "Rename…": acts.ask_to_rename, "Remove": acts.remove}
        for place, (title, act) in enumerate(offered.items()):
            self.footer.insertWidget(place, button(title, partial(self._leave_to, act, row)))
        self.submit_button.setFocus()
        self.background.spawn(self._load(session, row))

    def refuse(self, error: KhiveError) -> None:
        self.picture.clear()
        super().refuse(error)

    def _leave_to(self, act: Callable[[Attachment], object], row: Attachment) -> None:
        self.accept()
        act(row)

    async def _load(self, session: Session, row: Attachment) -> None:
        ratio = self.devicePixelRatioF()
        work = partial(preview_of, box=_BOX * ratio)
        image, text, remark = await attachments.work_on_content(session, row, work)
        if image is not None:
            image.setDevicePixelRatio(ratio)
            self.picture.setPixmap(QPixmap.fromImage(image))
        elif text is not None:
            self.text.setPlainText(text)
            self._pages.setCurrentWidget(self.text)
        else:
            self.picture.setText(remark)
            return
        self.facts.setText("  ·  ".join(filter(None, (self.facts.text(), remark))))


class CollectDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Remove unused files", "Remove")
        self._session = session
        explanation = (
            "These are files that a program put in the store and never attached. "
            "Whatever is attached, or could come back by Undo, stays."
        )
        self.outcome = label("Looking…", "strong")
        self.body.addWidget(label(explanation, "muted", wrap=True))
        self.body.addWidget(self.outcome)
        self.submit_button.setEnabled(False)
        self.background.spawn(self._look())

    async def submit(self) -> bool:
        removed = await attachments.remove_unused(self._session, dry_run=False)
        self._session.say(removed.summary(dry_run=False))
        return True

    async def _look(self) -> None:
        found = await attachments.remove_unused(self._session, dry_run=True)
        self.outcome.setText(found.summary(dry_run=True))
        self.submit_button.setEnabled(found.blobs > 0)
