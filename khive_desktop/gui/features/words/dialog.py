"""Lists the user's own kinds and relations, with one of them open beside the list."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QWidget

from khive_desktop.gui.api import editing
from khive_desktop.gui.api import words as api
from khive_desktop.gui.features.words.page import WordPage
from khive_desktop.gui.kit import marks
from khive_desktop.gui.kit.dialog import Dialog, LineDialog
from khive_desktop.gui.kit.drafts import Fields
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.gui.kit.widgets import STRETCH, ElidedLabel, bind_key, button, label, row
from khive_desktop.gui.state.session import Session
from khive_desktop.model.own_words import Sort, Word
from khive_desktop.model.records import counted, relation_words
from khive_desktop.model.relations import RELATIONS

_IF_NONE = (
    "You have no words of your own yet. Add one here, or type one wherever a kind or a relation is chosen: "
    "“journal”, “cites”, “contradicts”."
)


def _records(word: Word, count: int) -> str:
    return counted(count, "entity" if word.sort == "kind" else "edge")


class MergeDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, word: Word) -> None:
        super().__init__(parent, "Merge two words", "Merge", 420)
        self.heading.setText(f"Merge “{word.name}” into another {word.sort}")
        self._session = session
        self._word = word
        words = session.graph.vocabulary
        self.into = QComboBox(maxVisibleItems=16)
        for other in words.words:
            if other.sort == word.sort and other.seq != word.seq:
                mark = marks.icon_of(marks.word_style(other))
                self.into.addItem(mark, other.name, other.name)
                if other.inverse:
                    self.into.addItem(mark, f"{other.inverse} (turns the edges round)", other.inverse)
        mark_of = marks.kind_mark if word.sort == "kind" else marks.relation_mark
        for name in session.ontology.entity_kinds if word.sort == "kind" else RELATIONS:
            self.into.addItem(mark_of(name, words), relation_words(name), name)
        count = api.uses(session.graph, word.sort).get(word.name, 0)
        self.body.addLayout(self.field("Into", self.into, "into"))
        self.body.addWidget(
            label(f"That word takes the place of this one, on {_records(word, count)}.", "muted", wrap=True)
        )

    async def submit(self) -> bool:
        await api.merge(self._session, self._word, self.into.currentData())
        return True


class WordsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Kinds and relations", "Close", 780)
        self.only_informs()
        self._session = session
        self._uses: dict[Sort, dict[str, int]] = {}
        # Of the steps made here, so that Undo takes back nothing that is out of sight.
        self._step_before = session.standing.undo.id if session.standing.undo else 0
        adding = row(
            button("New kind…", partial(self._ask_for_word, "kind")),
            button("New relation…", partial(self._ask_for_word, "relation")),
        )
        self.page = WordPage(session, row(button("Merge into…", self._merge), button("Remove", self._remove), STRETCH))
        self.listing = Listing("Your words", self._describe, adding, self.page, list_width=270)
        self.listing.side.setContentsMargins(0, 0, GAP_M, 0)
        self.resize(self.minimumWidth(), 500)
        self.body.addWidget(self.listing, 1)
        self.done_last = ElidedLabel("muted")
        self.undo_button = button("Undo", self._undo, "link")
        self.footer.insertWidget(0, self.undo_button)
        self.footer.insertWidget(1, self.done_last, 100)
        bind_key(self, "Ctrl+Z", self.undo_button.click, within=True)
        self.listing.moved.connect(self._show_current)
        session.changed.connect(self._refresh)
        self.finished.connect(lambda: session.changed.disconnect(self._refresh))
        self._refresh()
        self._go_to(self._word_of_selection())
        self.listing.setFocus()

    def draft_fields(self) -> Fields:
        return self.page.fields

    async def submit(self) -> bool:
        """It stays open to show that what was last typed has been refused. Asked again, it closes."""
        was_told = self.page.holds_refused_typing
        await self.page.saved()
        return was_told or not self.page.holds_refused_typing

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a field saves that field, and does not close."""
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not is_enter or self.submit_button.hasFocus():
            super().keyPressEvent(event)

    def _word_of_selection(self) -> Word | None:
        graph = self._session.graph
        seqs = self._session.view.selection[:1]
        for node in graph.nodes.locate(seqs).tolist():
            if node >= 0:
                return graph.vocabulary.kind(graph.nodes.own_kind.at(node))
        for edge in graph.edges.locate(seqs).tolist():
            if edge >= 0:
                return graph.vocabulary.relation(graph.edges.own_relation.at(edge))
        return None

    def _describe(self, word: Word) -> Row:
        count = self._uses[word.sort].get(word.name, 0)
        detail = f"{word.sort}, on {_records(word, count)}"
        return Row(word.name, detail, icon=marks.icon_of(marks.word_style(word)))

    def _refresh(self) -> None:
        graph = self._session.graph
        words = graph.vocabulary
        self._uses = {"kind": api.uses(graph, "kind"), "relation": api.uses(graph, "relation")}
        self.listing.show_items([*words.kinds, *words.relations], lambda word: word.seq, _IF_NONE)
        self._show_current()
        step = self._session.standing.undo
        is_ours = step is not None and step.id > self._step_before
        self.done_last.set_whole(step.name if step and is_ours else "")
        self.undo_button.setEnabled(is_ours)

    def _show_current(self) -> None:
        if word := self.listing.current:
            self.page.show_word(word)

    def _go_to(self, word: Word | None) -> None:
        if word in self.listing.model.items:
            self.listing.go_to(self.listing.model.items.index(word))

    def _ask_for_word(self, sort: Sort) -> None:
        async def define(typed: str) -> None:
            name = await api.define(self._session, sort, typed)
            self._go_to(self._session.graph.vocabulary.find(sort, name))

        LineDialog(self, f"New {sort}", "Add", "Name", "", define).open()

    def _merge(self) -> None:
        if word := self.listing.current:
            MergeDialog(self, self._session, word).open()

    def _remove(self) -> None:
        if word := self.listing.current:
            self.clear_refusals()
            self.background.spawn(api.remove(self._session, word))

    def _undo(self) -> None:
        self.clear_refusals()
        self.background.spawn(editing.undo(self._session))
