"""All that can be said of one own word. Each change is saved as it is made, as a step of its own."""

import asyncio
from collections.abc import Awaitable
from typing import Unpack

from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from khive_desktop.gui.api import words as api
from khive_desktop.gui.features.words.looks import ColourBox, IconDialog
from khive_desktop.gui.kit import marks
from khive_desktop.gui.kit.choice_box import ChoiceBox
from khive_desktop.gui.kit.drafts import Fields
from khive_desktop.gui.kit.fields import TextField
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    button,
    column,
    holder,
    label,
    refusal_label,
    row,
    sentence,
    show_text,
)
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import list_text, typed_list
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.own_words import Word
from khive_desktop.model.records import relation_words
from khive_desktop.model.relations import RELATIONS


def _titled(title: str, editor: QWidget) -> QLayout:
    editor.setAccessibleName(title)
    return column(label(title, "heading"), editor, STRETCH, gap=GAP_S)


class WordPage(QWidget):
    def __init__(self, session: Session, actions: QLayout) -> None:
        super().__init__()
        self._session = session
        self.word: Word | None = None
        self._saving: asyncio.Future[object] | None = None
        self.name = TextField(session, "Name", "", role="")
        self.inverse = TextField(session, "From the other end", "Such as “cited by”", role="")
        self.usual = TextField(session, "Usual properties", "With commas between", role="")
        self.base = ChoiceBox(lambda base: self._save(base=base))
        self.colour = ColourBox(lambda colour: self._save(colour=colour))
        self.icon = button("Choose…", self._choose_icon)
        self.symmetric = QCheckBox("The same from both ends")
        self.symmetric.clicked.connect(lambda is_on: self._save(symmetric=is_on))
        self.refusal = refusal_label()
        self._texts = (self.name, self.inverse, self.usual)
        self._direction = holder(column(_titled("From the other end", self.inverse), self.symmetric, gap=GAP_S))
        looks = row(_titled("A sort of", self.base), _titled("Colour", self.colour), _titled("Icon", self.icon))
        usual = _titled("Usual properties", self.usual)
        form = column(_titled("Name", self.name), looks, self.refusal, self._direction, usual, gap=GAP_M + GAP_S)
        self.setLayout(column(form, STRETCH, actions, gap=GAP_M))
        self.setContentsMargins(GAP_L, 0, 0, 0)
        form.setSizeConstraint(QLayout.SizeConstraint.SetMinimumSize)

    @property
    def fields(self) -> Fields:
        return {field.edit.accessibleName(): field.edit for field in self._texts}

    @property
    def holds_refused_typing(self) -> bool:
        return any(field.refusal.text() for field in self._texts)

    async def saved(self) -> None:
        """Saves what has been typed, and waits until any refusal is shown."""
        for field in self._texts:
            field.commit()
        if self._saving:
            await asyncio.wait([self._saving])
            await asyncio.sleep(0)

    def _change(self, word: Word, **changes: Unpack[api.Changes]) -> Awaitable[object]:
        self._saving = asyncio.ensure_future(api.change(self._session, word, **changes))
        return self._saving

    def show_word(self, word: Word) -> None:
        session = self._session
        if self.word is None or word.seq != self.word.seq:
            show_text(self.refusal, "")
        self.word = word
        self.name.show_value(word.seq, word.name, lambda typed: self._change(word, new_name=typed))
        self.inverse.show_value(
            word.seq, word.inverse or "", lambda typed: self._change(word, inverse=typed.strip() or None)
        )
        self.usual.show_value(
            word.seq, list_text(word.properties), lambda typed: self._change(word, properties=typed_list(typed))
        )
        bases = session.ontology.entity_kinds if word.sort == "kind" else RELATIONS
        self.base.offer({base: relation_words(base) for base in (*bases, word.base)}, word.base)
        self.colour.show_colour(word)
        self.icon.setIcon(marks.icon_of(marks.word_style(word)))
        self._direction.setVisible(word.sort == "relation")
        self.symmetric.setChecked(word.symmetric)
        self.symmetric.setEnabled(word.sort == "relation" and not RELATIONS[word.base].symmetric)
        self.inverse.setEnabled(not word.symmetric)

    def _choose_icon(self) -> None:
        if self.word:
            IconDialog(self, self.word, lambda icon: self._save(icon=icon)).open()

    def _save(self, **changes: Unpack[api.Changes]) -> None:
        if self.word:
            show_text(self.refusal, "")
            self._session.background.spawn(self._await(self._change(self.word, **changes)))

    async def _await(self, saving: Awaitable[object]) -> None:
        try:
            await saving
        except KhiveError as error:
            if self.word:
                self.show_word(self.word)
            show_text(self.refusal, sentence(error.reason))
