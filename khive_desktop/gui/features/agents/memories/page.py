"""One memory: its text and facts, why it ranks where it does, and what can be done with it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from khive_desktop.gui.features.agents.memories.dialogs import EditDialog
from khive_desktop.gui.features.agents.memories.reading import UNNAMED, Entry, entries, facts, reasons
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
from khive_desktop.model.records import Note, shortened
from khive_desktop.model.scoring import strength
from khive_desktop.model.time import now_micros
from khive_desktop.model.unshared import is_unshared
from khive_desktop.model.values import DEFAULT_NAMESPACE
from khive_desktop.packs.memory.feedback import serving_profile, tuning_for
from khive_desktop.packs.memory.ranking import Recalled
from khive_desktop.runtime.identity import UNATTRIBUTED

_SHOWN_CHARACTERS = 2000


class _Pairs(QGridLayout):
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
        self._byline, self.content = label(role="heading", wrap=True), label(wrap=True, selectable=True)
        self._facts, self._reasons, self._why = _Pairs(), _Pairs(), label(role="heading", wrap=True)
        self.source = button("", self._go_to_source, "inline")
        self.share_button = button("Share", self._share, "primary")
        only_its_own = label("Only its agent sees this memory so far.", "muted", wrap=True)
        self._sharing = holder(column(only_its_own, self.share_button))
        self._sharing.hide()
        self.edit_button, self.forget_button = button("Edit…", self._edit), button("Forget", self._forget)
        useful = button("Useful", lambda: self._rate("useful"), icon="thumb-up-outline")
        useless = button("Not useful", lambda: self._rate("not_useful"), icon="thumb-down-outline")
        about = column(column(self._byline, self.content), column(self._why, self._reasons), gap=GAP_L, margin=GAP_L)
        about.addLayout(column(self._facts, row(self.source, STRETCH)))
        about.addStretch(1)
        acts = column(self._sharing, row(useful, useless), row(self.edit_button, self.forget_button), margin=GAP_L)
        acts.setContentsMargins(GAP_L, GAP_M, GAP_L, GAP_L)
        self.setLayout(column(scrolling(holder(about)), acts, gap=0))

    async def load(self, seq: int, hit: Recalled | None) -> None:
        registry = self._session.registry
        entry = (await registry.runtime_of("memory").store.read(lambda reader: entries(reader, [seq]))).get(seq)
        if entry is None:
            return
        memory = entry.memory
        tuning = await tuning_for(registry, await self._profile_for(memory), [memory.id], must_exist=False)
        self._sharing.setVisible(is_unshared(memory.namespace))
        self._entry = entry
        self._byline.setText(f"{author_of(memory) or UNNAMED} · {when(memory.created_at)}")
        self.content.setText(memory.content[:_SHOWN_CHARACTERS] + "…" * (len(memory.content) > _SHOWN_CHARACTERS))
        self._facts.show_facts(facts(memory, strength(memory, now_micros()), tuning.means.get(memory.id)))
        show_text(self._why, "Why it ranks here" if hit else "")
        self._reasons.show_sum(reasons(hit) if hit else [])
        self.source.setText(without_mnemonics(f"Source: {shortened(entry.source, 32)}"))
        self.source.setVisible(bool(entry.source))

    async def _profile_for(self, memory: Note) -> str | None:
        """The one that serves the agent whose memory it is."""
        return await serving_profile(self._session.registry, author_of(memory) or UNATTRIBUTED, DEFAULT_NAMESPACE)

    def _go_to_source(self) -> None:
        if self._entry:
            self.chosen.emit(self._entry.source_seq)

    def _edit(self) -> None:
        if self._entry:
            EditDialog(self, self._session, self._entry.memory).open()

    def _share(self) -> None:
        if self._entry:
            self._session.background.spawn(self._session.do("memory.share", ids=[self._entry.memory.id]))

    def _forget(self) -> None:
        if self._entry:
            memory = self._entry.memory
            self._session.background.spawn(self._session.do("delete", id=memory.id, namespace=memory.namespace))

    def _rate(self, signal: Rating) -> None:
        if self._entry:
            self._session.background.spawn(self._give(self._entry.memory, signal))

    async def _give(self, memory: Note, signal: Rating) -> None:
        if profile_id := await self._profile_for(memory):
            await self._session.do(
                "brain.feedback", target_id=memory.id, signal=signal, served_by_profile_id=profile_id
            )
        else:
            await self._session.do("memory.feedback", target_id=memory.id, signal=signal)
