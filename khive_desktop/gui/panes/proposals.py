"""The proposals tab: what agents have suggested, and the owner's decision on each."""

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QListView, QSplitter, QStackedWidget, QWidget

from khive_desktop.gui.proposal_words import Account, Line, account_of, status_of
from khive_desktop.gui.rows import ASIDE, ASIDE_COLOUR, DETAIL, Index, TwoLines
from khive_desktop.gui.session import Session
from khive_desktop.gui.theme import GAP_L, GAP_M, GAP_S, GAP_XL
from khive_desktop.gui.widgets import (
    STRETCH,
    Segments,
    button,
    centred,
    column,
    configured,
    empty_out,
    holder,
    label,
    refusal_label,
    row,
    scrolling,
    sentence,
    set_role,
    show_text,
    without_mnemonics,
)
from khive_desktop.gui.words import when
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.records import Proposal, shortened
from khive_desktop.store import browsing

_LONGEST_VALUE, _MOST_LINES = 20_000, 200


class ProposalList(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.proposals: list[Proposal] = []

    def replace(self, proposals: list[Proposal]) -> None:
        self.beginResetModel()
        self.proposals = proposals
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.proposals)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        proposal = self.proposals[index.row()]
        if role == DETAIL:
            return f"{proposal.proposer} · {when(proposal.created_at)}"
        if role in (ASIDE, ASIDE_COLOUR) and proposal.status != "open":
            return status_of(proposal)[role == ASIDE_COLOUR]
        return proposal.title if role == Qt.ItemDataRole.DisplayRole else None


class ProposalsPane(QWidget):
    """`chosen` gives the seq of a record that the user wants to see on the canvas."""

    chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._is_stale = session, True
        self.shown: Proposal | None = None
        self.scope = Segments("Proposals", ["To decide", "Decided"], self._reload)
        self.model, self.list = (
            ProposalList(self),
            configured(QListView(), uniformItemSizes=True, accessibleName="Proposals"),
        )
        self.list.setModel(self.model)
        self.list.setItemDelegate(TwoLines(self.list))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.selectionModel().currentChanged.connect(self._show_current)
        self.approve = button("Approve", partial(self._decide, "approve"), "primary")
        self.reject = button("Reject", partial(self._decide, "reject"))
        for keys, decide in (("A", self.approve), ("R", self.reject)):
            decide.setToolTip(f"{decide.text()} ({keys})")
            QShortcut(QKeySequence(keys), self, decide.click, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.title, self.byline = label(role="subtitle", wrap=True), label(role="muted", wrap=True)
        self.why, self.headline = label(wrap=True, selectable=True), label(role="heading")
        self.outcome, self.refusal, self._nothing = label(wrap=True, selectable=True), refusal_label(), label(wrap=True)
        self._lay_out()
        self.setFocusProxy(self.list)
        session.changed.subscribe(self._reload)

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self._reload()

    def _lay_out(self) -> None:
        self.card = QFrame()
        self.card.setProperty("role", "card")
        self._lines = QGridLayout(self.card)
        self._lines.setContentsMargins(GAP_L, GAP_L, GAP_L, GAP_L)
        self._lines.setHorizontalSpacing(GAP_L)
        self._lines.setColumnStretch(1, 1)
        heading = column(self.title, self.byline, gap=GAP_S)
        change = column(self.headline, self.card)
        decisions = row(self.approve, self.reject, STRETCH)
        page = column(
            heading, self.why, change, self.outcome, self.refusal, decisions, STRETCH, gap=GAP_L, margin=GAP_XL
        )
        set_role(self._nothing, "muted")
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._detail = QStackedWidget()
        self._detail.addWidget(centred(self._nothing, 280))
        self._detail.addWidget(scrolling(holder(page)))
        halves = QSplitter(handleWidth=1, childrenCollapsible=False)
        halves.addWidget(holder(column(row(self.scope, STRETCH), self.list, margin=GAP_M)))
        halves.addWidget(self._detail)
        halves.setSizes([360, 540])
        self.setLayout(column(halves))

    def _reload(self) -> None:
        self._is_stale = not self.isVisible()
        if not self._is_stale:
            self._session.tasks.latest(self.model, self._load(undecided=self.scope.current == 0))

    async def _load(self, *, undecided: bool) -> None:
        proposals = await self._session.read(partial(browsing.proposals, undecided=undecided))
        # The same proposal if it is still listed, else the one that has taken its place.
        place, seqs = self.list.currentIndex().row(), [proposal.seq for proposal in proposals]
        if 0 <= place < len(self.model.proposals) and self.model.proposals[place].seq in seqs:
            place = seqs.index(self.model.proposals[place].seq)
        self.model.replace(proposals)
        self.list.setCurrentIndex(self.model.index(min(max(place, 0), len(proposals) - 1)))
        if not proposals:
            self._session.tasks.cancel(self)
            self.shown = None
            waiting = (
                "Nothing is waiting. When an agent proposes a change, it stays here until you approve or reject it."
            )
            self._nothing.setText(waiting if undecided else "You have not decided on any proposal yet.")
            self._detail.setCurrentIndex(0)

    def _show_current(self, index: QModelIndex) -> None:
        if index.isValid():
            self._session.tasks.latest(self, self._show(self.model.proposals[index.row()]))

    async def _show(self, proposal: Proposal) -> None:
        self._fill(await self._session.read(partial(account_of, proposal=proposal)))
        self.shown, has_failed = proposal, proposal.status == "approved"
        self.title.setText(shortened(proposal.title, 300))
        self.byline.setText(f"Proposed by {proposal.proposer}, {when(proposal.created_at)}")
        self.why.setText(proposal.description[:_LONGEST_VALUE])
        word, colour = status_of(proposal)
        cause = f"Approved, but it failed and changed nothing. {sentence(proposal.apply_error or '')}"
        show_text(self.outcome, cause if has_failed else "" if proposal.status == "open" else word)
        set_role(self.outcome, "error" if has_failed else colour)
        show_text(self.refusal, "")
        self.approve.setVisible(proposal.is_waiting)
        self.approve.setEnabled(proposal.is_waiting)
        self.reject.setVisible(proposal.is_waiting or has_failed)
        self.reject.setEnabled(proposal.is_waiting or has_failed)
        self._detail.setCurrentIndex(1)

    def _fill(self, account: Account) -> None:
        self.headline.setText(account.headline)
        empty_out(self._lines)
        lines, unseen = account.lines[:_MOST_LINES], len(account.lines) - _MOST_LINES
        for place, line in enumerate([*lines, *([Line("", f"… and {unseen:,} more")] if unseen > 0 else [])]):
            self._lines.addWidget(label(shortened(line.field, 24), "muted"), place, 0, Qt.AlignmentFlag.AlignTop)
            self._lines.addWidget(self._value(line), place, 1)
        self.card.setVisible(bool(lines))

    def _value(self, line: Line) -> QWidget:
        def text(value: str, role: str = "") -> QLabel:
            return label(value[:_LONGEST_VALUE] + "…" * (len(value) > _LONGEST_VALUE), role, wrap=True, selectable=True)

        if line.seq is not None:
            link = button(without_mnemonics(shortened(line.value, 60)), partial(self.chosen.emit, line.seq), "inline")
            link.setToolTip("Show on the canvas")
            return holder(row(link, STRETCH))
        if line.before is None:
            return text(line.value)
        if line.before == line.value:
            return text(f"{line.value} (as it is now)")
        return holder(column(text(line.before, "removed"), text(line.value, "success"), gap=2))

    def _decide(self, decision: str) -> None:
        if self.shown:
            self.list.setFocus()
            # Until the next proposal is shown, a second press has nothing to act on.
            proposal, self.shown = self.shown, None
            self._session.tasks.spawn(self._review(proposal, decision))

    async def _review(self, proposal: Proposal, decision: str) -> None:
        try:
            reply = await self._session.do("review", id=proposal.id, decision=decision, namespace=proposal.namespace)
        except KhiveError as error:
            self.shown = self.shown or proposal
            show_text(self.refusal, sentence(error.reason))
        else:
            if reply["status"] == "approved":
                self._session.refuse(KhiveError(f"“{shortened(proposal.title)}” failed, and changed nothing"))
