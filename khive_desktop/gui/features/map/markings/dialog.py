"""Asks for the words and the colour of a frame or of free text."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from khive_desktop.gui.kit.choice_box import ChoiceBox
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.marks import HUES
from khive_desktop.gui.kit.widgets import button
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.markings import MOST_CHARACTERS, Marking

_COLOURS = {"": "None"} | {on_light: name.capitalize() for name, (on_light, _) in HUES.items()}


class MarkingDialog(Dialog):
    """`use` is given the marking as it should be, or None to remove it. A new one has no text yet."""

    def __init__(self, parent: QWidget, marking: Marking, use: Callable[[Marking | None], object]) -> None:
        noun = "frame" if marking.is_frame else "text"
        is_new = not marking.text
        adding = "Add a frame" if marking.is_frame else "Add text"
        super().__init__(parent, adding if is_new else f"Edit the {noun}", "Add" if is_new else "Save", 380)
        self.reopened_by = f"canvas.add_{noun}" if is_new else ""
        self._marking = marking
        self._use = use
        self.editor = QLineEdit(marking.text) if marking.is_frame else QPlainTextEdit(marking.text)
        if isinstance(self.editor, QPlainTextEdit):
            self.editor.setTabChangesFocus(True)
            self.editor.setFixedHeight(110)
        colours = _COLOURS if marking.colour in _COLOURS else _COLOURS | {marking.colour: marking.colour}
        self.colour = ChoiceBox(lambda _colour: None).offer(colours, marking.colour)
        self.body.addLayout(self.field("Title" if marking.is_frame else "Text", self.editor, "text"))
        self.body.addLayout(self.field("Colour", self.colour))
        if not is_new:
            self.footer.insertWidget(0, button("Remove", self._remove, "link"))
        self.editor.selectAll()
        self.editor.setFocus()

    async def submit(self) -> bool:
        text = (self.editor.text() if isinstance(self.editor, QLineEdit) else self.editor.toPlainText()).strip()
        if not text:
            raise InvalidInput("it needs some words", field="text")
        if len(text) > MOST_CHARACTERS:
            raise InvalidInput(f"it holds at most {MOST_CHARACTERS:,} characters; a note holds more", field="text")
        self._use(self._marking._replace(text=text, colour=self.colour.currentData()))
        return True

    def _remove(self) -> None:
        self._use(None)
        self.accept()
