"""One memory: its text and facts, why it ranks where it does, and what can be done with it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from khive_desktop.gui.api import memories as api
from khive_desktop.gui.api.memories import Entry, Recalled
from khive_desktop.gui.features.agents.memories.dialogs import EditDialog
from khive_desktop.gui.features.agents.memories.wording import UNNAMED, facts, reasons
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    button,
    column,
    empty_out,
    holder,
    label,
    row,
    scrolling,
    show_text,
    without_mnemonics,
)
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import when
from khive_desktop.model.estimates import Signal as Rating
from khive_desktop.model.memories import author_of
from khive_desktop.model.records import shortened
from khive_desktop.model.scoring import strength
from khive_desktop.model.time import now_micros
from khive_desktop.model.unshared import is_unshared

_SHOWN_CHARACTERS = 2000


class _Pairs(QGridLayout):
    """Names with their values, a line each."""

    def __init__(self) -> None:
        super().__init__()
        self.setHorizontalSpacing(GAP_L)
        self.setVerticalSpacing(GAP_S)

    def show_facts(self, lines: Sequence[tuple[str, str]]) -> None:
        empty_out(self)
        self.setColumnStretch(1, 1)
        for line, (name, value) in enumerate(lines):
            self.addWidget(label(name, "muted"), line, 0, Qt.AlignmentFlag.AlignTop)
            self.addWidget(label(shortened(value, 300), wrap=True), line, 1)

    def show_sum(self, lines: Sequence[tuple[str, str]]) -> None:
        empty_out(self)
        self.setColumnStretch(0, 1)
        for line, (name, value) in enumerate(lines):
            role = "strong" if line == len(lines) - 1 else ""
            self.addWidget(label(name, role, wrap=True), line, 0)
            self.addWidget(label(value, role), line, 1, Qt.AlignmentFlag.AlignRight)


class MemoryPage(QWidget):
    """`chosen` gives the seq of its source."""

    chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._entry: Entry | None = None
        self._byline = label(role="heading", wrap=True)
        self.content = label(wrap=True, selectable=True)
        self._facts = _Pairs()
        self._reasons = _Pairs()
        self._why = label(role="heading", wrap=True)
        self.source = button("", self._go_to_source, "inline")
        self.share_button = button("Share", self._share, "primary")
        only_its_own = label("Only its agent sees this memory so far.", "muted", wrap=True)
        sharing = row(only_its_own, self.share_button)
        sharing.setStretch(0, 1)
        self._sharing = holder(sharing)
        self._sharing.hide()
        self.edit_button = button("Edit…", self._edit)
        self.forget_button = button("Forget", self._forget)
        useful = button("Useful", lambda: self._rate("useful"), icon="thumb-up-outline")
        useless = button("Not useful", lambda: self._rate("not_useful"), icon="thumb-down-outline")
        about = column(column(self._byline, self.content), column(self._why, self._reasons), gap=GAP_L, margin=GAP_L)
        about.addLayout(column(self._facts, row(self.source, STRETCH)))
        about.addStretch(1)
        acts = column(self._sharing, row(useful, useless), row(self.edit_button, self.forget_button), margin=GAP_L)
        acts.setContentsMargins(GAP_L, GAP_M, GAP_L, GAP_L)
        self.setLayout(column(scrolling(holder(about)), acts, gap=0))

    async def load(self, seq: int, hit: Recalled | None) -> None:
        entry = (await api.entries(self._session, [seq])).get(seq)
        if entry is None:
            return
        memory = entry.memory
        usefulness = await api.usefulness(self._session, memory)
        self._sharing.setVisible(is_unshared(memory.namespace))
        self._entry = entry
        self._byline.setText(f"{author_of(memory) or UNNAMED} · {when(memory.created_at)}")
        is_long = len(memory.content) > _SHOWN_CHARACTERS
        self.content.setText(f"{memory.content[:_SHOWN_CHARACTERS]}…" if is_long else memory.content)
        self._facts.show_facts(facts(memory, strength(memory, now_micros()), usefulness))
        show_text(self._why, "Why it ranks here" if hit else "")
        self._reasons.show_sum(reasons(hit) if hit else [])
        self.source.setText(without_mnemonics(f"Source: {shortened(entry.source, 32)}"))
        self.source.setVisible(bool(entry.source))

    def _go_to_source(self) -> None:
        if self._entry:
            self.chosen.emit(self._entry.source_seq)

    def _edit(self) -> None:
        if self._entry:
            EditDialog(self, self._session, self._entry.memory).open()

    def _share(self) -> None:
        if self._entry:
            self._session.background.spawn(api.share(self._session, [self._entry.memory.seq]))

    def _forget(self) -> None:
        if self._entry:
            self._session.background.spawn(api.forget(self._session, self._entry.memory))

    def _rate(self, signal: Rating) -> None:
        if self._entry:
            self._session.background.spawn(api.rate(self._session, self._entry.memory, signal))
