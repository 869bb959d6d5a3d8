"""What every dialog shares: a heading, labelled fields, refusals beside them, and two buttons."""

import asyncio
from collections.abc import Awaitable, Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QDialog, QLabel, QLayout, QLineEdit, QWidget

from khive_desktop.gui.kit import keyboard
from khive_desktop.gui.kit.drafts import Editor, Fields
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S, GAP_XL
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    button,
    column,
    label,
    refusal_label,
    room_for,
    row,
    sentence,
    show_text,
)
from khive_desktop.gui.state.background import Background
from khive_desktop.model.errors import KhiveError


class Dialog(QDialog):
    """Fill `body`, and override `submit`. A refusal leaves the dialog open with all that was typed."""

    #: The id of the command that opens it again after a lock, given the same selection. Without one, what was
    #: typed in it is offered for copying.
    reopened_by = ""

    def __init__(self, parent: QWidget, title: str, action: str, width: int = 460) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(width)
        self.background = Background(self.refuse)
        self.submitting: asyncio.Future[None] | None = None
        self.heading = label(title, "subtitle", wrap=True)
        self.body = column(gap=GAP_M + GAP_S)
        self.refusal = refusal_label()
        self.cancel_button = button("Cancel", self.reject)
        self.submit_button = button(action, self._start_submitting, "primary")
        self.submit_button.setDefault(True)
        self.footer = row(STRETCH, self.cancel_button, self.submit_button)
        self.setLayout(column(self.heading, self.body, self.refusal, self.footer, gap=GAP_L, margin=GAP_XL))
        self._fields: dict[str, tuple[QWidget, QLabel]] = {}
        self._titled: dict[str, QWidget] = {}
        QShortcut(QKeySequence("Ctrl+Return"), self, self.submit_button.click)
        self.finished.connect(self.background.cancel_all)

    def field(self, title: str, editor: QWidget, name: str = "") -> QLayout:
        """`name` is the verb's argument, by which a refusal finds its field."""
        editor.setAccessibleName(title)
        refusal = refusal_label()
        self._fields[name or title] = (editor, refusal)
        # A title may come twice.
        self._titled[f"{title} {len(self._titled)}" if title in self._titled else title] = editor
        return column(label(title, "heading"), editor, refusal, gap=GAP_S)

    def draft_fields(self) -> Fields:
        """Those that were made with `field`. A dialog that has others adds them."""
        editors = {
            title: widget.lineEdit() if isinstance(widget, QComboBox) else widget
            for title, widget in self._titled.items()
        }
        return {title: each for title, each in editors.items() if isinstance(each, Editor) and not each.isReadOnly()}

    def draft_choices(self) -> dict[str, QComboBox]:
        return {title: widget for title, widget in self._titled.items() if isinstance(widget, QComboBox)}

    def open(self) -> None:
        """Qt would allow it only two thirds of the screen, and would wrap its text for a narrower width."""
        self.ensurePolished()
        size = self.size() if self.testAttribute(Qt.WidgetAttribute.WA_Resized) else self.sizeHint()
        size.setWidth(max(size.width(), self.minimumWidth()))
        if self.hasHeightForWidth() and not self.testAttribute(Qt.WidgetAttribute.WA_Resized):
            size.setHeight(self.heightForWidth(size.width()))
        self.resize(size.boundedTo(room_for(self)))
        super().open()

    def event(self, event: QEvent) -> bool:
        """It grows for a refusal of several lines, which Qt would clip."""
        is_handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible() and (layout := self.layout()):
            self.resize(self.width(), max(self.height(), layout.minimumHeightForWidth(self.width())))
        return is_handled

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return keyboard.tab_on(self, forwards=forwards)

    def only_informs(self) -> None:
        self.cancel_button.hide()

    async def submit(self) -> bool:
        """Returns whether the dialog's work is done."""
        return True

    def refuse(self, error: KhiveError) -> None:
        editor, beside = self._fields.get(error.details.get("field", ""), (None, self.refusal))
        show_text(beside, sentence(error.reason))
        if editor:
            editor.setFocus()

    def clear_refusals(self) -> None:
        for refusal in (self.refusal, *(beside for _, beside in self._fields.values())):
            show_text(refusal, "")

    def _start_submitting(self) -> None:
        self.submitting = asyncio.ensure_future(self._submit())
        self.background.latest("submit", self.submitting)

    async def _submit(self) -> None:
        self.clear_refusals()
        self.submit_button.setEnabled(False)
        try:
            is_done = await self.submit()
        except Exception:
            self.submit_button.setEnabled(True)
            raise
        self.submit_button.setEnabled(True)
        if is_done:
            self.accept()


class LineDialog(Dialog):
    """Asks for one line of text."""

    def __init__(
        self, parent: QWidget, title: str, action: str, prompt: str, text: str, use: Callable[[str], Awaitable[object]]
    ) -> None:
        super().__init__(parent, title, action, 380)
        self._use = use
        self.line = QLineEdit(text)
        self.body.addLayout(self.field(prompt, self.line, "name"))
        self.line.selectAll()
        self.line.setFocus()

    async def submit(self) -> bool:
        await self._use(self.line.text())
        return True
