"""The line at the top of the window that finds records and runs commands."""

import asyncio
import re
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QWidget
from shiboken6 import isValid

from khive_desktop.gui.api import search as api
from khive_desktop.gui.api.search import ANY_ENTITY, ANY_NOTE, FILTER_NAMES, Hit, Typed, Unfinished, written
from khive_desktop.gui.kit import marks, theme
from khive_desktop.gui.kit.finding import Results
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    announce,
    button,
    column,
    configured,
    follow_theme,
    label,
    row,
    sentence,
)
from khive_desktop.gui.shell.actions import shortcut_of
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import first_line
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.pages import is_placeholder
from khive_desktop.model.pdfs import PdfPlace
from khive_desktop.model.records import Entity, Node
from khive_desktop.model.text import folded

_ONLY_COMMANDS = ">"
_MOST_HITS = 20
_MOST_COMMANDS = 3
_MOST_COMPLETIONS = 50
_MOST_RECENT = 6
_TALLEST = 560
_PROMPT = "Search or run a command   Ctrl+K"
_HASH_TAG = re.compile(r"(?<!\S)#(\S*)$")
# Past this, what the words find is shown while meaning is still on its way.
_PATIENCE_SECONDS = 0.1


def matching(commands: Sequence[Command], query: str) -> list[Command]:
    """The enabled commands in whose title each word of the query starts a word."""
    typed = query.casefold().split()

    def matches(command: Command) -> bool:
        words = command.searched_title.casefold().split()
        return all(any(word.startswith(start) for word in words) for start in typed)

    found = [command for command in commands if command.id != "search" and matches(command) and command.enabled()]
    return sorted(found, key=lambda command: not command.title.casefold().startswith(" ".join(typed)))


def _is_named(hit: Hit, words: str) -> bool:
    """Whether the name alone answers the words, if need be with a typo put right."""
    name = hit.node.name
    return bool(name) and (folded(words) in folded(name or "") or len(hit.title.spans) >= len(words.split()))


def _is_its_name(hit: Hit, line: str) -> bool:
    return folded(hit.node.name or "").split() == folded(line).split()


def _is_unwritten(hit: Hit) -> bool:
    return isinstance(hit.node, Entity) and is_placeholder(hit.node) and hit.source == "text"


class Palette(QLineEdit):
    """Its results float over `below`. `chosen` gives the seq of a record.

    Each record is first offered to `divert`, with the words that were found in its text. That says if it has taken it.
    """

    chosen = Signal(object)
    #: In place of `chosen`, the `PdfPlace` of a hit whose words are in its PDF.
    found_in_pdf = Signal(object)
    #: The line of a search whose every result is wanted.
    sought = Signal(str)

    def __init__(
        self,
        session: Session,
        below: QWidget,
        commands: Callable[[], Sequence[Command]],
        run: Callable[[Command], None],
    ) -> None:
        super().__init__(placeholderText=_PROMPT, maxLength=500)
        self.setAccessibleName("Search")
        self._session = session
        self._below = below
        self._commands = commands
        self._run = run
        self._came_from: QWidget | None = None
        self._fusing: asyncio.Future[list[Hit]] | None = None
        self.divert: Callable[[int, str], bool] = lambda seq, words: False
        self._asker: Callable[[int], object] | None = None
        self._recent: list[int] = []
        self._first_row = 0
        self._found_words: dict[int, str] = {}
        self._in_pdfs: dict[int, PdfPlace] = {}
        self.setMaximumWidth(600)
        lens = self.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        follow_theme(self, lambda: lens.setIcon(theme.icon("magnify")))
        self._card = configured(QFrame(below), role="card")
        self.results = configured(Results(self), role="")
        self.results.picked.connect(self._pick)
        self.results.entered.connect(self._seek)
        self.results.currentRowChanged.connect(self._name_what_enter_does)
        #: Set by the feature that answers `sought`.
        self.can_list_all = False
        list_all = button("All results in the Library", self._seek, "link")
        list_all.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._all_key = label(role="muted")
        self._all_bar = configured(QFrame(), role="top")
        self._all_bar.setLayout(row(list_all, STRETCH, self._all_key, GAP_S, gap=GAP_S, margin=2))
        self.results.currentTextChanged.connect(lambda text: announce(self, text) if self.hasFocus() else None)
        self._card.setLayout(column(self._all_bar, self.results, self._filter_bar(), gap=0, margin=GAP_S))
        self._card.hide()
        self.textChanged.connect(self._search)
        session.view.selection_changed.connect(self._remember)

    def _filter_bar(self) -> QFrame:
        def link(title: str, act: Callable[[], object]) -> QWidget:
            # A click must leave the keyboard in the line, or the results would close under it.
            return configured(button(title, act, "link"), focusPolicy=Qt.FocusPolicy.NoFocus)

        filters = (link(f"{name}:", partial(self._start_filter, name)) for name in FILTER_NAMES)
        only_commands = link(f"{_ONLY_COMMANDS} commands", lambda: self.setText(_ONLY_COMMANDS))
        bar = configured(QFrame(), role="bottom")
        bar.setLayout(row(GAP_S, label("Narrow by", "muted"), *filters, STRETCH, only_commands, gap=GAP_S, margin=2))
        return bar

    def begin(self) -> None:
        self._came_from = QApplication.focusWidget()
        self.setFocus()
        self.selectAll()
        self._search()

    def begin_with(self, line: str) -> None:
        self.setText(line)
        self.begin()
        self.end(False)

    def ask(self, prompt: str, then: Callable[[int], object]) -> None:
        """Offers only records, and gives the one that is picked to `then`."""
        self._asker = then
        self.setPlaceholderText(prompt)
        self.clear()
        self.begin()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._asker = None
        self.setPlaceholderText(_PROMPT)
        self._card.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._end()
        else:
            super().keyPressEvent(event)

    def _remember(self) -> None:
        if len(selection := self._session.view.selection) == 1:
            self._recent = list(dict.fromkeys([*selection, *self._recent]))[: _MOST_RECENT + 1]

    def _start_filter(self, name: str) -> None:
        self.setText(f"{self.text().removeprefix(_ONLY_COMMANDS).strip()} {name}:".lstrip())

    def _end(self) -> None:
        self.clearFocus()
        self.setText("")
        self._card.hide()
        if self._came_from and self._came_from is not self and isValid(self._came_from):
            self._came_from.setFocus()

    def _name_what_enter_does(self) -> None:
        self._all_key.setText("Enter" if self.results.currentRow() < 0 else "")

    def _seek(self) -> None:
        line = " ".join(self.text().split())
        self._end()
        self.sought.emit(line)

    def _pick(self, picked: Command | Node | int | str) -> None:
        """A text is the line with its last filter completed."""
        if isinstance(picked, str):
            self.setText(picked)
            return
        asker = self._asker
        found_words = self._found_words
        in_pdfs = self._in_pdfs
        self._end()
        if isinstance(picked, Command):
            self._run(picked)
            return
        seq = picked if isinstance(picked, int) else picked.seq
        if asker:
            asker(seq)
        elif seq in in_pdfs:
            self._session.view.select([seq])
            self.found_in_pdf.emit(in_pdfs[seq])
        elif not self.divert(seq, found_words.get(seq, "")):
            self.chosen.emit(seq)

    def _search(self) -> None:
        self._session.background.latest(self, self._answer(self.text()))

    async def _answer(self, line: str) -> None:
        typed = Typed.parse(line)
        self._found_words = {}
        self._in_pdfs = {}
        unfinished = Unfinished("tag", tag[1], tag.start()) if (tag := _HASH_TAG.search(line)) else typed.unfinished
        if not line.strip() or line.lstrip().startswith(_ONLY_COMMANDS):
            self.results.start_over()
            if not line.strip():
                self._add_recent()
            self._add_commands(self._matching(line.strip().removeprefix(_ONLY_COMMANDS)))
            self._show("Type its name." if self._asker else "No command matches.")
        elif not (unfinished and self._offer_completions(line, unfinished)):
            try:
                await self._find(typed)
            except InvalidInput as refusal:
                self.results.start_over()
                self._show(sentence(refusal.reason))

    def _offer_completions(self, line: str, unfinished: Unfinished) -> bool:
        """Returns whether there were any."""
        ontology = self._session.ontology
        start = folded(unfinished.value)
        if unfinished.name == "kind":
            words = self._session.graph.vocabulary
            kinds = (*(word.name for word in words.kinds), *ontology.entity_kinds, ANY_ENTITY)
            icons = {kind: marks.kind_mark(kind, words) for kind in kinds}
            icons |= {kind: theme.kind_icon(kind, is_note=True) for kind in (ANY_NOTE, *ontology.note_kinds)}
        else:
            tags = {tag for tags in self._session.graph.nodes.tags.values for tag in tags}
            icons = dict.fromkeys(sorted(tags, key=folded), theme.icon("tag-outline"))
        values = [value for value in icons if folded(value).startswith(start)]
        if not values or (len(values) == 1 and folded(values[0]) == start and line[unfinished.place] != "#"):
            return False
        self.results.start_over()
        for value in values[:_MOST_COMPLETIONS]:
            self.results.add(f"{line[: unfinished.place]}{written(unfinished.name, value)} ", value, icons[value])
        self._show()
        return True

    async def _find(self, typed: Typed) -> None:
        find = partial(api.find_typed, self._session, typed, _MOST_HITS)
        if not api.can_find_by_meaning(self._session):
            self._show_hits(typed, await find(by_meaning=False))
            return
        # A cancelled search still holds a reader, and before the index is warm that can be for long: one at a time.
        fusing = self._fusing
        is_shown = False
        while True:
            is_own = fusing is None or fusing.done()
            if fusing is None or is_own:
                fusing = self._fusing = asyncio.ensure_future(find(by_meaning=True))
                fusing.add_done_callback(lambda done: done.cancelled() or done.exception())
            await asyncio.wait([fusing], timeout=_PATIENCE_SECONDS)
            if not fusing.done() and not is_shown and (hits := await find(by_meaning=False)):
                self._show_hits(typed, hits)
                is_shown = True
            await asyncio.wait([fusing])
            if is_own:
                break
        steered_to = self.results.current_value if is_shown and self.results.currentRow() != self._first_row else None
        self._show_hits(typed, fusing.result())
        self.results.steer_to(steered_to)

    def _matching(self, query: str) -> list[Command]:
        return [] if self._asker else matching(self._commands(), query)

    def _add_recent(self) -> None:
        view = self._session.view
        nodes = self._session.graph.nodes
        rows = nodes.locate(seq for seq in self._recent if seq not in view.selection)
        for at in rows[rows >= 0][:_MOST_RECENT].tolist():
            icon = marks.row_mark(self._session.graph, at)
            self.results.add(int(nodes.seq[at]), first_line(nodes.label[at]), icon, "recent")

    def _add_commands(self, commands: Sequence[Command]) -> None:
        for command in commands:
            icon = theme.icon(command.icon or "chevron-right")
            self.results.add(command, command.searched_title, icon, shortcut_of(command))

    def _add_hit(self, hit: Hit) -> None:
        if hit.in_pdf:
            self._in_pdfs[hit.node.seq] = hit.in_pdf
            self.results.add_hit(hit, f"PDF, page {hit.in_pdf.page}")
            return
        graph = self._session.graph
        at = graph.nodes.locate([hit.node.seq])[0]
        self.results.add_hit(
            hit, graph.folder.at(at).strip("/") if at >= 0 and len(graph.texts) else "", graph.vocabulary
        )

    def _show_hits(self, typed: Typed, hits: Sequence[Hit]) -> None:
        commands = [] if typed.is_filtered else self._matching(typed.words)[:_MOST_COMMANDS]
        self.results.start_over()
        # Every placeholder has the words of its tag, so only its name counts.
        hits = [hit for hit in hits if hit.title.spans or not (typed.words and _is_unwritten(hit))]
        # A record's name comes first, but a mere mention of "import" in a note gives way to the command.
        named = [hit for hit in hits if _is_named(hit, typed.words)]
        for hit in named:
            self._add_hit(hit)
        self._add_commands(commands)
        for hit in hits:
            if hit not in named:
                self._add_hit(hit)
                self._found_words[hit.node.seq] = hit.snippet.longest_match
        # Memories and the like are not in the Library.
        is_listed = (self._session.graph.nodes.locate([hit.node.seq for hit in hits]) >= 0).any()
        self.results.may_be_unchosen = bool(self.can_list_all and is_listed and not self._asker)
        # Enter still goes straight to a record whose whole name was typed, and still runs a command.
        is_meant = _is_its_name(named[0], self.text()) if named else bool(commands)
        if_empty = "Nothing matches. Try fewer words." if typed.words else "Nothing matches these filters."
        self._show(if_empty, chooses_first=is_meant or not self.results.may_be_unchosen)

    def _show(self, if_empty: str = "", *, chooses_first: bool = True) -> None:
        results = self.results
        card = self._card
        results.finish(if_empty, chooses_first=chooses_first)
        self._first_row = results.currentRow()
        self._all_bar.setVisible(results.may_be_unchosen)
        self._name_what_enter_does()
        if self.hasFocus():
            room = min(_TALLEST, self._below.height()) - 2 * self.height()
            results.setFixedHeight(min(room, sum(map(results.sizeHintForRow, range(results.count())))))
            left = self._below.mapFromGlobal(self.mapToGlobal(QPoint())).x()
            card.show()
            if layout := card.layout():
                layout.activate()
            card.setGeometry(left, 0, self.width(), card.sizeHint().height())
            card.raise_()
