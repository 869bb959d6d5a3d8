"""The Memory tab: what agents remember, newest first, or in the order of a trial recall."""

import asyncio
from typing import NamedTuple

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QStackedWidget, QWidget

from khive_desktop.gui.api import memories as api
from khive_desktop.gui.api.memories import Recalled
from khive_desktop.gui.features.agents.memories.dialogs import PruneDialog
from khive_desktop.gui.features.agents.memories.page import MemoryPage
from khive_desktop.gui.features.agents.memories.profiles import ProfilesDialog
from khive_desktop.gui.features.agents.memories.table import MemoryModel, MemoryTable, around
from khive_desktop.gui.features.agents.memories.wording import UNNAMED
from khive_desktop.gui.kit.listing import ListAndDetail
from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    ElidedLabel,
    Notice,
    bind_key,
    button,
    column,
    configured,
    holder,
    row,
)
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.memories import MEMORY_TYPES, counted_memories
from khive_desktop.model.records import shortened
from khive_desktop.model.steps import Changed, Origin
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.unshared import is_unshared

_PAGE_WIDTH = 330
# An agent may remember hundreds of things a second.
_GATHERING_SECONDS = 0.5
_NOTHING_YET = (
    "Nothing is remembered yet",
    "Connect an agent on the Activity tab. Whatever it stores with memory.remember is listed here, "
    "for you to read, share, correct or forget.",
)
_NONE_PASS = ("No memory is of this agent and type", "Choose All agents, or Both types.")
_NONE_RECALLED = ("Nothing is recalled", "Try other words, or choose All agents and Both types.")
_TOO_SHORT = ("Keep typing", "A recall needs at least two different letters.")


class _Found(NamedTuple):
    """The memories to list. `hits` are a recall's, and `if_empty` is a headline with advice."""

    seqs: list[int]
    hits: dict[int, Recalled]
    summary: str
    if_empty: tuple[str, str]


class MemoryPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._total = 0
        self._needs_count = True
        self._is_stale = True
        self._from_the_top = True
        self._sought: int | None = None
        self.model = MemoryModel(session, self)
        self.page = MemoryPage(session)
        self.table = MemoryTable(self.model)
        self.query = QLineEdit(placeholderText="Try a recall, as an agent would ask it", clearButtonEnabled=True)
        self.query.setAccessibleName("Try a recall")
        self.agent = configured(QComboBox(), accessibleName="Agent", minimumWidth=120)
        self.type = configured(QComboBox(), accessibleName="Type", minimumWidth=110)
        self.agent.addItem("All agents")
        self.type.addItem("Both types")
        for memory_type in MEMORY_TYPES:
            self.type.addItem(memory_type.capitalize(), memory_type)
        self.summary = ElidedLabel("muted")
        self.prune_button = button("Prune…", self.prune)
        self.only_unshared = QCheckBox()
        self.only_unshared.hide()
        share_all = button("Share all listed", self._share_all)
        forget_all = button("Forget all listed", self._forget_all)
        self._for_all = holder(row(share_all, forget_all, STRETCH))
        self._for_all.hide()
        self._notice = Notice()
        self._lay_out()
        self.setFocusProxy(self.table)
        for changed in (self.query.textChanged, self.agent.currentIndexChanged, self.type.currentIndexChanged):
            changed.connect(self._ask_anew)
        self.query.returnPressed.connect(self.table.setFocus)
        self.table.selectionModel().currentRowChanged.connect(self._show_current)
        self.table.activated.connect(self.page.edit_button.click)
        bind_key(self.table, "Delete", self.page.forget_button.click, "Forget the memory")
        self.only_unshared.toggled.connect(self._ask_anew)

    def _lay_out(self) -> None:
        asking = row(self.query, self.prune_button)
        asking.setStretch(0, 1)
        if self._session.has_pack("brain"):
            asking.addWidget(button("Profiles…", self.edit_profiles))
        narrowing = row(self.agent, self.type, self.summary)
        narrowing.setStretch(2, 1)
        top = column(asking, narrowing, self.only_unshared, self._for_all, margin=GAP_M)
        self.page.setMinimumWidth(_PAGE_WIDTH)
        halves = ListAndDetail(self.table, self.page, list_width=3 * _PAGE_WIDTH)
        self._body = QStackedWidget()
        self._body.addWidget(halves)
        self._body.addWidget(self._notice)
        self.setLayout(column(top, self._body, gap=0))

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self._refresh()

    def heard(self, changed: Changed) -> None:
        if changed.touches(Substrate.NOTE):
            self._needs_count = True
        if changed.step.origin == Origin.OWNER:
            self._refresh()
        else:
            self._session.background.again((self, "gathering"), self._gather)

    def go_to(self, seq: int) -> None:
        self._sought = seq
        self.query.clear()
        self.only_unshared.setChecked(False)
        self.agent.setCurrentIndex(0)
        self.type.setCurrentIndex(0)
        self._refresh()

    def prune(self) -> None:
        self._session.background.spawn(self._prune())

    def edit_profiles(self) -> None:
        ProfilesDialog(self, self._session).open()

    async def _prune(self) -> None:
        if counts := await api.counts_to_prune(self._session):
            PruneDialog(self, self._session, counts, self.agent.currentData()).open()
        else:
            self._session.say("There are no memories to prune")

    def _share_all(self) -> None:
        self._session.background.spawn(api.share(self._session, self.model.seqs))

    def _forget_all(self) -> None:
        self._session.background.spawn(api.forget_all(self._session, self.model.seqs))

    async def _gather(self) -> None:
        if self.isVisible():
            await asyncio.sleep(_GATHERING_SECONDS)
        self._refresh()

    def _ask_anew(self) -> None:
        self._from_the_top = True
        self._refresh()

    def _refresh(self) -> None:
        self._is_stale = not self.isVisible()
        if not self._is_stale:
            self._session.background.again(self, self._load)

    async def _count(self) -> None:
        self._needs_count = False
        authors, unshared = await api.counts(self._session)
        self._total = sum(authors.values())
        self.only_unshared.setText(f"Show only those that are not shared yet ({unshared:,})")
        self.only_unshared.setVisible(bool(unshared))
        if not unshared:
            self.only_unshared.setChecked(False)
        # Only ever added to: an open list stays as it is, and so does the choice of an agent with nothing left.
        for name in authors:
            if self.agent.findData(name) < 0:
                self.agent.addItem(shortened(name, 24) or UNNAMED, name)

    async def _load(self) -> None:
        if self._needs_count:
            await self._count()
        from_the_top = self._from_the_top
        self._from_the_top = False
        self.prune_button.setEnabled(bool(self._total))
        only_unshared = self.only_unshared.isChecked()
        if query := self.query.text().strip():
            found = await self._recall(query, only_unshared=only_unshared)
        else:
            found = await self._newest(only_unshared=only_unshared)
        await self._show(found.seqs, found.hits, from_the_top)
        self._for_all.setVisible(only_unshared and bool(found.seqs))
        self.summary.set_whole(found.summary if self._total else "")
        headline, advice = found.if_empty if self._total else _NOTHING_YET
        self._notice.say(headline, advice)
        self._body.setCurrentIndex(0 if found.seqs else 1)

    async def _newest(self, *, only_unshared: bool) -> _Found:
        author = self.agent.currentData()
        seqs = await api.newest_first(self._session, author, self.type.currentData(), only_unshared=only_unshared)
        of_all = counted_memories(self._total)
        summary = of_all if len(seqs) == self._total else f"{len(seqs):,} of {of_all}"
        return _Found(seqs, hits={}, summary=summary, if_empty=_NONE_PASS)

    async def _recall(self, query: str, *, only_unshared: bool) -> _Found:
        author = self.agent.currentData()
        try:
            trial = await api.try_recall(self._session, query, author, self.type.currentData())
        except InvalidInput:
            return _Found([], hits={}, summary="", if_empty=_TOO_SHORT)
        hits = {hit.memory.seq: hit for hit in trial.hits if not only_unshared or is_unshared(hit.memory.namespace)}
        summary = f"{len(hits)} recalled"
        if author is not None:
            summary += f" as {author or 'an unnamed agent'}"
        if trial.profile_id:
            summary += f", by {trial.profile_id}"
        return _Found(list(hits), hits=hits, summary=summary, if_empty=_NONE_RECALLED)

    async def _show(self, seqs: list[int], hits: dict[int, Recalled], from_the_top: bool) -> None:
        """Stays on the same memory if it is still listed, else on the one that has taken its place."""
        table = self.table
        bar = self.table.verticalScrollBar()
        in_sight = await api.entries(self._session, around(seqs, 0 if from_the_top else bar.value()))
        line = 0 if from_the_top else table.currentIndex().row()
        scrolled = 0 if from_the_top else bar.value()
        sought = self._sought
        if not hits:
            self._sought = None
        kept = sought or (self.model.seqs[line] if line >= 0 and not from_the_top else None)
        if kept and kept in seqs:
            # Rows that came in above must not push the list along, unless it is at the top.
            moved = seqs.index(kept) - line
            line = seqs.index(kept)
            scrolled += moved if scrolled or sought else 0
        self.model.replace(seqs, hits, in_sight)
        table.selectRow(max(0, min(line, len(seqs) - 1)))
        table.updateGeometries()
        bar.setValue(scrolled)

    def _show_current(self) -> None:
        if (line := self.table.currentIndex().row()) >= 0:
            seq = self.model.seqs[line]
            self._session.background.latest(self.page, self.page.load(seq, self.model.hits.get(seq)))
