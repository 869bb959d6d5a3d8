"""The line at the top of the window that finds records and runs commands."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QWidget
from shiboken6 import isValid

from khive_desktop.gui import theme
from khive_desktop.gui.actions import shortcut_of
from khive_desktop.gui.commands import Command
from khive_desktop.gui.finding import Results
from khive_desktop.gui.session import Session
from khive_desktop.gui.theme import GAP_S
from khive_desktop.gui.widgets import STRETCH, button, column, configured, follow_theme, label, row, sentence
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Node
from khive_desktop.model.text import folded
from khive_desktop.search.hits import Hit
from khive_desktop.search.typed import ANY_ENTITY, ANY_NOTE, Typed, Unfinished, find_typed, written

_ONLY_COMMANDS = ">"
_HITS, _COMMANDS, _COMPLETIONS = 20, 3, 50
_TALLEST = 560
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


class Palette(QLineEdit):
    """Its results float over `below`. `chosen` gives the seq of a record."""

    chosen = Signal(object)

    def __init__(
        self,
        session: Session,
        below: QWidget,
        commands: Callable[[], Sequence[Command]],
        run: Callable[[Command], None],
    ) -> None:
        super().__init__(placeholderText="Search or run a command   Ctrl+K", maxLength=500)
        self.setAccessibleName("Search")
        self._session, self._below, self._commands, self._run = session, below, commands, run
        self._came_from: QWidget | None = None
        self._fusing: asyncio.Future[list[Hit]] | None = None
        self.setMaximumWidth(600)
        lens = self.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        follow_theme(self, lambda: lens.setIcon(theme.icon("magnify")))
        self._card = configured(QFrame(below), role="card")
        self.results = configured(Results(self), role="")
        self.results.picked.connect(self._pick)
        self._card.setLayout(column(self.results, self._filter_bar(), gap=0, margin=GAP_S))
        self._card.hide()
        self.textChanged.connect(self._search)

    def _filter_bar(self) -> QFrame:
        def link(title: str, act: Callable[[], object]) -> QWidget:
            # A click must leave the keyboard in the line, or the results would close under it.
            return configured(button(title, act, "link"), focusPolicy=Qt.FocusPolicy.NoFocus)

        filters = (link(f"{name}:", partial(self._start_filter, name)) for name in ("kind", "tag"))
        only_commands = link(f"{_ONLY_COMMANDS} commands", lambda: self.setText(_ONLY_COMMANDS))
        bar = configured(QFrame(), role="bottom")
        bar.setLayout(row(GAP_S, label("Narrow by", "muted"), *filters, STRETCH, only_commands, gap=GAP_S, margin=2))
        return bar

    def begin(self) -> None:
        self._came_from = QApplication.focusWidget()
        self.setFocus()
        self.selectAll()
        self._search()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._card.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._end()
        else:
            super().keyPressEvent(event)

    def _start_filter(self, name: str) -> None:
        self.setText(f"{self.text().removeprefix(_ONLY_COMMANDS).strip()} {name}:".lstrip())

    def _end(self) -> None:
        self.clearFocus()
        self.setText("")
        self._card.hide()
        if self._came_from and self._came_from is not self and isValid(self._came_from):
            self._came_from.setFocus()

    def _pick(self, picked: Command | Node | str) -> None:
        """A text is the line with its last filter completed."""
        if isinstance(picked, str):
            self.setText(picked)
            return
        self._end()
        if isinstance(picked, Command):
            self._run(picked)
        else:
            self.chosen.emit(picked.seq)

    def _search(self) -> None:
        self._session.tasks.latest(self, self._answer(self.text()))

    async def _answer(self, line: str) -> None:
        typed = Typed.parse(line)
        if not line.strip() or line.lstrip().startswith(_ONLY_COMMANDS):
            self.results.start_over()
            self._add_commands(matching(self._commands(), line.strip().removeprefix(_ONLY_COMMANDS)))
            self._show("No command matches.")
        elif not (typed.unfinished and self._offer_completions(line, typed.unfinished)):
            try:
                await self._find(typed)
            except InvalidInput as refusal:
                self.results.start_over()
                self._show(sentence(refusal.reason))

    def _offer_completions(self, line: str, unfinished: Unfinished) -> bool:
        """Returns whether there were any."""
        ontology, start = self._session.ontology, folded(unfinished.value)
        if unfinished.name == "kind":
            icons = {kind: theme.kind_icon(kind) for kind in (*ontology.entity_kinds, ANY_ENTITY)}
            icons |= {kind: theme.kind_icon(kind, is_note=True) for kind in (ANY_NOTE, *ontology.note_kinds)}
        else:
            tags = {tag for tags in self._session.graph.nodes.tags.values for tag in tags}
            icons = dict.fromkeys(sorted(tags, key=folded), theme.icon("tag-outline"))
        values = [value for value in icons if folded(value).startswith(start)]
        if not values or (len(values) == 1 and folded(values[0]) == start):
            return False
        self.results.start_over()
        for value in values[:_COMPLETIONS]:
            self.results.add(f"{line[: unfinished.place]}{written(unfinished.name, value)} ", value, icons[value])
        self._show()
        return True

    async def _find(self, typed: Typed) -> None:
        runtime = self._session.registry.runtime
        find = partial(find_typed, runtime.search, runtime.ontology, typed, _HITS)
        if runtime.meaning.embedder() is None:
            self._show_hits(typed, await find(by_meaning=False))
            return
        # A cancelled search still holds a reader, and before the index is warm that can be for long: one at a time.
        fusing, is_shown = self._fusing, False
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
        steered_to = self.results.current_value if is_shown and self.results.currentRow() > 0 else None
        self._show_hits(typed, fusing.result())
        self.results.steer_to(steered_to)

    def _add_commands(self, commands: Sequence[Command]) -> None:
        for command in commands:
            icon = theme.icon(command.icon or "chevron-right")
            self.results.add(command, command.searched_title, icon, shortcut_of(command))

    def _show_hits(self, typed: Typed, hits: Sequence[Hit]) -> None:
        commands = [] if typed.is_filtered else matching(self._commands(), typed.words)[:_COMMANDS]
        self.results.start_over()
        # A record's name comes first, but a mere mention of "import" in a note gives way to the command.
        named = [hit for hit in hits if _is_named(hit, typed.words)]
        for hit in named:
            self.results.add_hit(hit)
        self._add_commands(commands)
        for hit in hits:
            if hit not in named:
                self.results.add_hit(hit)
        self._show("Nothing matches. Try fewer words." if typed.words else "Nothing matches these filters.")

    def _show(self, if_empty: str = "") -> None:
        results, card = self.results, self._card
        results.finish(if_empty)
        if self.hasFocus():
            room = min(_TALLEST, self._below.height()) - 2 * self.height()
            results.setFixedHeight(min(room, sum(map(results.sizeHintForRow, range(results.count())))))
            left = self._below.mapFromGlobal(self.mapToGlobal(QPoint())).x()
            card.show()
            if layout := card.layout():
                layout.activate()
            card.setGeometry(left, 0, self.width(), card.sizeHint().height())
            card.raise_()
