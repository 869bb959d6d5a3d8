"""The inbox of proposals, and the decisions on those that are selected in it."""

from collections.abc import Coroutine
from functools import partial
from itertools import groupby
from typing import Any

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QListView, QWidget

from khive_desktop.gui.panes.listing import Listing, Row
from khive_desktop.gui.review.dialogs import CommentDialog, EditDialog
from khive_desktop.gui.review.draft import Draft
from khive_desktop.gui.review.inbox import SCOPES, Batch, in_batches
from khive_desktop.gui.review.page import ProposalPage
from khive_desktop.gui.review.wording import headline_of, status_of
from khive_desktop.gui.session import Session
from khive_desktop.gui.theme import GAP_L, GAP_M
from khive_desktop.gui.widgets import STRETCH, button, column, configured, holder, label, row, scrolling
from khive_desktop.gui.words import when
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.records import Proposal, counted, shortened
from khive_desktop.store import browsing

_ADVICE = (
    "Nothing is waiting. When an agent proposes a change, it stays here until you decide on it. "
    "To let one in, run “Connect an agent” from the search line."
)


def _row(item: Batch | Proposal) -> Row:
    if isinstance(item, Batch):
        return Row(item.proposer, f"{counted(item.size, 'proposal')}, from {when(item.began)}", is_heading=True)
    status = ("", "muted") if item.status == "open" else status_of(item)
    return Row(item.title, headline_of(item.changeset), *status)


def _key(item: Batch | Proposal) -> object:
    return item[:2] if isinstance(item, Batch) else item.seq


class ProposalsPane(QWidget):
    """`shown` is the proposal on the page, once it is there. `chosen` gives the seq of a record to show."""

    chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.shown: Proposal | None = None
        self._is_deciding = False
        self.scope, self.page = configured(QComboBox(), accessibleName="Show"), ProposalPage(session)
        self.scope.addItems(list(SCOPES))
        self.approve = button("Approve", self._approve, "primary")
        self.reject = button("Reject", lambda: self._decide(self._review(self._targets("reject"), "reject")))
        self.request = button("Request changes…", partial(self._ask_for_words, "request_changes"))
        self.comment = button("Comment…", partial(self._ask_for_words, "comment"))
        self.edit = button("Edit…", self._edit)
        self.several = label(role="strong")
        buttons = {"A": self.approve, "R": self.reject, "X": self.request, "C": self.comment, "E": self.edit}
        self._bar = configured(holder(row(*buttons.values(), STRETCH, self.several, margin=GAP_M)), role="bottom")
        self._bar.setContentsMargins(GAP_L - GAP_M, 0, GAP_M, 0)
        self._area = scrolling(self.page)
        self.listing: Listing[Batch | Proposal] = Listing(
            "Proposals", _row, row(self.scope, STRETCH), holder(column(self._area, self._bar, gap=0))
        )
        self.listing.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        for key, decision in buttons.items():
            self.listing.add_key(key, decision)
        self.setLayout(column(self.listing))
        self.setFocusProxy(self.listing)
        self.listing.moved.connect(self._show_current)
        self.listing.heading_clicked.connect(self._select_batch)
        self.listing.list.selectionModel().selectionChanged.connect(self._offer_decisions)
        self.page.edited.connect(self._edited)
        self.page.chosen.connect(self.chosen)
        self.scope.currentIndexChanged.connect(self._reload)
        session.changed.subscribe(self._reload)

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def _reload(self) -> None:
        if self.isVisible():
            self._session.tasks.again(self.listing, self._load)

    async def _load(self) -> None:
        statuses = SCOPES[self.scope.currentText()]
        proposals = await self._session.read(partial(browsing.proposals, statuses=statuses))
        is_inbox = set(statuses) <= set(SCOPES["To decide"])
        advice = _ADVICE if self.scope.currentIndex() == 0 else "No proposal has that status."
        self.listing.show_items(in_batches(proposals, newest_first=not is_inbox), _key, advice)

    def _select_batch(self, line: int) -> None:
        model, batch = self.listing.model, self.listing.model.items[line]
        if isinstance(batch, Batch):
            self.listing.go_to(line + 1)
            whole = QItemSelection(
                model.index(line + 1, 0, QModelIndex()), model.index(line + batch.size, 0, QModelIndex())
            )
            self.listing.list.selectionModel().select(whole, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _edited(self) -> None:
        # The button that was clicked is about to go, and would take the keys with it.
        if not self.page.parts.hasFocus():
            self.listing.setFocus()
        self._show_current()

    def _show_current(self) -> None:
        current = self.listing.current
        if self.shown is None or not isinstance(current, Proposal) or current.seq != self.shown.seq:
            self.shown = None
            self._area.verticalScrollBar().setValue(0)
        self._session.tasks.latest(self, self._show(current))

    async def _show(self, item: Batch | Proposal | None) -> None:
        if isinstance(item, Proposal):
            await self.page.show_proposal(item)
            self.shown = item
            self._offer_decisions()

    def _targets(self, decision: str) -> list[Proposal]:
        """The selected proposals that are open to it. A failed one can only be rejected, or edited."""
        selected = (item for item in self.listing.selected if isinstance(item, Proposal))
        return [
            each
            for each in selected
            if each.is_waiting or (each.status == "approved" and decision in ("reject", "edit"))
        ]

    def _offer_decisions(self) -> None:
        waiting, undecided = self._targets("approve"), self._targets("reject")
        is_one = undecided == [self.shown]
        is_edited = any(self.page.draft_of(each).is_edited for each in undecided)
        self.approve.setText("Approve as edited" if is_edited else "Approve")
        self.approve.setVisible(bool(waiting) or is_edited)
        self.reject.setVisible(bool(undecided))
        self.request.setVisible(bool(waiting))
        self.comment.setVisible(bool(waiting))
        self.edit.setVisible(is_one and bool(self.page.draft.fields()))
        self.several.setText(f"{len(undecided):,} selected" if len(undecided) > 1 else "")
        self._bar.setVisible(bool(undecided))

    def _approve(self) -> None:
        self._decide(self._approve_all(self._targets("edit")))

    async def _approve_all(self, proposals: list[Proposal]) -> None:
        """In order. Each edited one is a step of its own, and each run of the others is one."""
        for is_edited, run in groupby(proposals, lambda each: self.page.draft_of(each).is_edited):
            members = list(run)
            if is_edited:
                for each in members:
                    await self._approve_edited(each, self.page.draft_of(each))
            elif waiting := [each for each in members if each.is_waiting]:
                await self._review(waiting, "approve")

    def _edit(self) -> None:
        if self.shown:
            EditDialog(self, self.page.draft, partial(self._approve_edited, self.shown)).open()

    def _ask_for_words(self, decision: str) -> None:
        targets = self._targets(decision)
        what = f"“{shortened(targets[0].title)}”" if len(targets) == 1 else counted(len(targets), "proposal")
        title, prompt = (
            (f"Comment on {what}", "Comment")
            if decision == "comment"
            else (f"Request changes to {what}", "What should change")
        )
        CommentDialog(self, title, prompt, partial(self._review, targets, decision)).open()

    def _decide(self, work: Coroutine[Any, Any, None]) -> None:
        """A key acts only on what the user has been shown, and not while the last decision is being written."""

        async def decide() -> None:
            try:
                await work
            finally:
                self._is_deciding = False

        if self.shown is None or self._is_deciding:
            work.close()
            return
        self._is_deciding = True
        self.listing.setFocus()
        self._session.tasks.spawn(decide())

    async def _review(self, proposals: list[Proposal], decision: str, comment: str | None = None) -> None:
        reply = await self._session.do(
            "desktop.review", ids=[each.id for each in proposals], decision=decision, comment=comment
        )
        if troubles := reply["failed"] + reply["refused"]:
            what = (
                f"“{shortened(proposals[0].title)}”"
                if len(proposals) == 1
                else f"{len(troubles):,} of {len(proposals):,}"
            )
            self._session.refuse(KhiveError(f"{what} failed, and changed nothing"))

    async def _approve_edited(self, proposal: Proposal, draft: Draft) -> None:
        if draft.is_edited or not proposal.is_waiting:
            await self._session.do("desktop.approve_edited", id=proposal.id, changeset=draft.changeset())
        else:
            await self._review([proposal], "approve")
