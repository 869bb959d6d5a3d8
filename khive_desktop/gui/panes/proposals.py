"""The proposals tab: what agents have suggested, and the owner's decision on each."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.panes.differences import Differences
from khive_desktop.gui.panes.listing import Listing, Row
from khive_desktop.gui.proposal_words import account_of, status_of
from khive_desktop.gui.session import Session
from khive_desktop.gui.theme import GAP_L, GAP_S, GAP_XL
from khive_desktop.gui.widgets import (
    STRETCH,
    Segments,
    button,
    column,
    holder,
    label,
    refusal_label,
    row,
    scrolling,
    sentence,
    set_role,
    show_text,
)
from khive_desktop.gui.words import when
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.records import Proposal, shortened
from khive_desktop.store import browsing

_LONGEST_REASON = 20_000


def _row(proposal: Proposal) -> Row:
    status = ("", "muted") if proposal.status == "open" else status_of(proposal)
    return Row(proposal.title, f"{proposal.proposer} · {when(proposal.created_at)}", *status)


class ProposalsPane(QWidget):
    """`chosen` gives the seq of a record that the user wants to see on the canvas."""

    chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.shown: Proposal | None = None
        self.scope = Segments("Proposals", ["To decide", "Decided"], self._reload)
        self.approve = button("Approve", partial(self._decide, "approve"), "primary")
        self.reject = button("Reject", partial(self._decide, "reject"))
        self.title, self.byline = label(role="subtitle", wrap=True), label(role="muted", wrap=True)
        self.why, self.headline, self.card = label(wrap=True, selectable=True), label(role="heading"), Differences()
        self.outcome, self.refusal = label(wrap=True, selectable=True), refusal_label()
        heading, change = column(self.title, self.byline, gap=GAP_S), column(self.headline, self.card)
        decisions = row(self.approve, self.reject, STRETCH)
        page = column(
            heading, self.why, change, self.outcome, self.refusal, decisions, STRETCH, gap=GAP_L, margin=GAP_XL
        )
        self.listing = Listing("Proposals", _row, row(self.scope, STRETCH), scrolling(holder(page)))
        self.listing.add_key("A", self.approve)
        self.listing.add_key("R", self.reject)
        self.listing.moved.connect(lambda: session.tasks.latest(self, self._show(self.listing.current)))
        self.card.chosen.connect(self.chosen)
        self.setLayout(column(self.listing))
        self.setFocusProxy(self.listing)
        session.changed.subscribe(self._reload)

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def _reload(self) -> None:
        if self.isVisible():
            self._session.tasks.latest(self.listing, self._load(undecided=self.scope.current == 0))

    async def _load(self, *, undecided: bool) -> None:
        proposals = await self._session.read(partial(browsing.proposals, undecided=undecided))
        waiting = "Nothing is waiting. When an agent proposes a change, it stays here until you approve or reject it."
        advice = waiting if undecided else "You have not decided on any proposal yet."
        self.listing.show_items(proposals, lambda proposal: proposal.seq, advice)

    async def _show(self, proposal: Proposal | None) -> None:
        self.shown = None
        if proposal is None:
            return
        account = await self._session.read(partial(account_of, proposal=proposal))
        self.shown, has_failed = proposal, proposal.status == "approved"
        self.headline.setText(account.headline)
        self.card.show_lines(account.lines)
        self.title.setText(shortened(proposal.title, 300))
        self.byline.setText(f"Proposed by {proposal.proposer}, {when(proposal.created_at)}")
        self.why.setText(proposal.description[:_LONGEST_REASON])
        word, colour = status_of(proposal)
        cause = f"Approved, but it failed and changed nothing. {sentence(proposal.apply_error or '')}"
        show_text(self.outcome, cause if has_failed else "" if proposal.status == "open" else word)
        set_role(self.outcome, "error" if has_failed else colour)
        show_text(self.refusal, "")
        self.approve.setVisible(proposal.is_waiting)
        self.reject.setVisible(proposal.is_waiting or has_failed)

    def _decide(self, decision: str) -> None:
        if self.shown:
            self.listing.setFocus()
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
