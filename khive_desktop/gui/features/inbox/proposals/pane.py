"""The list of proposals, and the decisions on those that are selected in it."""

from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from typing import Any

from PySide6.QtCore import QPoint, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QListView, QStackedWidget, QWidget

from khive_desktop.gui.api import proposals as api
from khive_desktop.gui.features.inbox.decisions import Decision, DecisionBar
from khive_desktop.gui.features.inbox.proposals.batches import SCOPES, Batch, in_batches, is_undecided
from khive_desktop.gui.features.inbox.proposals.dialogs import CommentDialog
from khive_desktop.gui.features.inbox.proposals.draft import Draft
from khive_desktop.gui.features.inbox.proposals.edit_dialog import EditDialog
from khive_desktop.gui.features.inbox.proposals.forecasts import Forecasts
from khive_desktop.gui.features.inbox.proposals.page import ProposalPage
from khive_desktop.gui.features.inbox.proposals.selection import SelectionPage
from khive_desktop.gui.features.inbox.proposals.wording import flag_of, headline_of, place_names, status_of
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.widgets import STRETCH, column, configured, holder, row, scrolling
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import when
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.records import Proposal, counted, shortened

_ADVICE = (
    "Nothing is waiting. When an agent proposes a change, it stays here until you decide on it. "
    "To let one in, choose File > Connect an agent."
)
#: For each decision that comes with words: the dialog's title, its button and its prompt.
_ASKING = {
    "reject": ("Reject {}", "Reject", "Why, for the agent to read"),
    "request_changes": ("Request changes to {}", "Send", "What should change"),
    "comment": ("Comment on {}", "Send", "Comment"),
}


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
        self._is_selecting_for_user = False
        self.scope = configured(QComboBox(), accessibleName="Show")
        self.scope.addItems(list(SCOPES))
        self.page = ProposalPage(session)
        self.forecasts = Forecasts(session, self.page.draft_of)
        self.several = SelectionPage(session, self.forecasts, self.page.draft_of)
        self.decisions = self._decision_bar()
        self._area = scrolling(self.page)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._area)
        self._pages.addWidget(self.several)
        detail = holder(column(self._pages, self.decisions, gap=0))
        self.listing: Listing[Batch | Proposal] = Listing("Proposals", self._row, row(self.scope, STRETCH), detail)
        self.listing.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setLayout(column(self.listing))
        self.setFocusProxy(self.listing)
        self.decisions.deciding.connect(self.listing.setFocus)
        self.listing.moved.connect(self._show_current)
        self.listing.heading_clicked.connect(self._select_batch)
        self.listing.list.selectionModel().selectionChanged.connect(self._show_selection)
        self.listing.list.verticalScrollBar().valueChanged.connect(self._look_ahead)
        self.forecasts.changed.connect(self.listing.model.reword)
        self.listing.list.clicked.connect(self._note_opened)
        self.several.tried.connect(self._offer_decisions)
        self.several.leaving_out.connect(self._leave_out_troubled)
        self.several.opened.connect(self._open)
        self.several.chosen.connect(self.chosen)
        self.page.edited.connect(self._edited)
        self.page.chosen.connect(self.chosen)
        self.scope.currentIndexChanged.connect(self._reload)
        session.changed.connect(self._reload)

    def showEvent(self, event: QShowEvent) -> None:
        self.forecasts.outdate()
        self._reload()

    def _decision_bar(self) -> DecisionBar:
        return DecisionBar(
            self,
            accept=Decision("Approve", self._approve),
            dismiss=Decision("Reject", self._reject),
            skip=Decision("Skip", self._skip),
            edit=Decision("Edit…", self._edit),
            rare=[
                Decision("Reject with a reason…", partial(self._ask_for_words, "reject"), keys=("Shift+R",)),
                Decision("Request changes…", partial(self._ask_for_words, "request_changes"), keys=("X",)),
                Decision("Comment…", partial(self._ask_for_words, "comment"), keys=("C",)),
            ],
        )

    def _row(self, item: Batch | Proposal) -> Row:
        if isinstance(item, Batch):
            return Row(item.proposer, f"{counted(item.size, 'proposal')}, from {when(item.began)}", is_heading=True)
        if item.status != "open":
            return Row(item.title, headline_of(item.changeset), *status_of(item))
        trouble = self.forecasts.alone.get(item.seq)
        return Row(item.title, headline_of(item.changeset), *(flag_of(trouble) if trouble else ("", "muted")))

    def _look_ahead(self) -> None:
        self.forecasts.look_around(self.listing.model.items, max(self.listing.list.indexAt(QPoint(1, 1)).row(), 0))

    def _reload(self) -> None:
        if self.isVisible():
            self._session.background.again(self.listing, self._load)

    async def _load(self) -> None:
        statuses = SCOPES[self.scope.currentText()]
        proposals = await api.with_status(self._session, statuses)
        is_inbox = set(statuses) <= set(SCOPES["To decide"])
        advice = (
            _ADVICE if self.scope.currentIndex() == 0 else "No proposal has that status. Choose another above the list."
        )
        with self._selecting_for_user():
            self.listing.show_items(in_batches(proposals, newest_first=not is_inbox), _key, advice)
        self._look_ahead()

    @contextmanager
    def _selecting_for_user(self) -> Iterator[None]:
        """A proposal that comes up by itself has not been opened."""
        self._is_selecting_for_user = True
        try:
            yield
        finally:
            self._is_selecting_for_user = False

    def _note_opened(self) -> None:
        selected = self.listing.selected
        if len(selected) == 1 and isinstance(selected[0], Proposal) and not self._is_selecting_for_user:
            self.forecasts.opened.add(selected[0].id)

    def _open(self, proposal: Proposal) -> None:
        keys = list(map(_key, self.listing.model.items))
        if proposal.seq in keys:
            self.listing.go_to(keys.index(proposal.seq))
            self.listing.setFocus()

    def _select_batch(self, line: int) -> None:
        batch = self.listing.model.items[line]
        if isinstance(batch, Batch):
            with self._selecting_for_user():
                self.listing.go_to(line + 1)
                self.listing.select(list(range(line + 1, line + 1 + batch.size)))

    def _edited(self) -> None:
        # The button that was clicked is about to go, and would take the keys with it.
        if not self.page.parts.hasFocus():
            self.listing.setFocus()
        self._show_current()
        self.forecasts.outdate()
        self._look_ahead()

    def _show_current(self) -> None:
        current = self.listing.current
        if self.shown is None or not isinstance(current, Proposal) or current.seq != self.shown.seq:
            self.shown = None
            self._area.verticalScrollBar().setValue(0)
        self._session.background.latest(self, self._show(current))

    async def _show(self, item: Batch | Proposal | None) -> None:
        if isinstance(item, Proposal):
            await self.page.show_proposal(item)
            self.shown = item
            self._offer_decisions()

    def _targets(self, decision: str) -> list[Proposal]:
        """The selected proposals that are open to it. A failed one can only be rejected, or edited."""
        selected = (item for item in self.listing.selected if isinstance(item, Proposal))
        return [each for each in selected if each.is_waiting or (is_undecided(each) and decision in ("reject", "edit"))]

    @property
    def _is_batch(self) -> bool:
        return self._pages.currentWidget() is self.several

    def _show_selection(self) -> None:
        selected = [item for item in self.listing.selected if isinstance(item, Proposal)]
        self._pages.setCurrentIndex(int(len(selected) > 1))
        self._note_opened()
        if len(selected) > 1:
            self.several.sum_up(selected, self._targets("approve"))
        elif selected and selected != [self.listing.current]:
            # Ctrl and a click have taken the current row out of the selection.
            self.listing.go_to(self.listing.model.items.index(selected[0]))
        self._offer_decisions()

    def _leave_out_troubled(self) -> None:
        wanted = set(map(_key, self.listing.selected)) - self.several.troubles.keys()
        lines = [line for line, item in enumerate(self.listing.model.items) if _key(item) in wanted]
        with self._selecting_for_user():
            self.listing.go_to(lines[0])
            self.listing.select(lines)
        self.listing.setFocus()

    def _offer_decisions(self) -> None:
        waiting = self._targets("approve")
        undecided = self._targets("reject")
        is_one = undecided == [self.shown]
        is_edited = any(self.page.draft_of(each).is_edited for each in undecided)
        held = self.several.held if self._is_batch else set()
        approvable = sum(each.seq not in held for each in waiting)
        count = f" {approvable:,}" if len(waiting) > 1 else ""
        decisions = self.decisions
        decisions.accept.setText(f"Approve{count} as edited" if is_edited else f"Approve{count}")
        decisions.accept.setEnabled(bool(approvable) or is_edited)
        decisions.accept.setVisible(bool(waiting) or is_edited)
        decisions.skip.setVisible(not self._is_batch)
        decisions.edit.setVisible(is_one and bool(self.page.draft.fields()))
        _explain, request, comment = decisions.rare
        request.setVisible(bool(waiting))
        comment.setVisible(bool(waiting))
        decisions.fit()
        decisions.setVisible(bool(undecided))

    def _approve(self) -> None:
        self._decide(self._approve_all(self._targets("edit")))

    def _skip(self) -> None:
        self.listing.skip()

    def _reject(self) -> None:
        self._decide(self._review(self._targets("reject"), "reject"))

    async def _approve_all(self, proposals: list[Proposal]) -> None:
        """In order. Each edited one is a step of its own, and each run of the others is one."""
        # Before the first step, which changes both.
        opened = list(self.forecasts.opened) if self._is_batch else None
        for is_edited, run in groupby(proposals, lambda each: self.page.draft_of(each).is_edited):
            members = list(run)
            if is_edited:
                for each in members:
                    await self._approve_edited(each, self.page.draft_of(each))
            elif waiting := [each for each in members if each.is_waiting]:
                await self._review(waiting, "approve", opened=opened)

    def _edit(self) -> None:
        if self.shown:
            self._session.background.latest(self.decisions, self._open_editor(self.shown, self.page.draft))

    async def _open_editor(self, proposal: Proposal, draft: Draft) -> None:
        named = await api.named_in(self._session, [proposal])
        EditDialog(
            self,
            self._session,
            draft=draft,
            stored=named,
            names=place_names(named, draft),
            approve=partial(self._approve_edited, proposal),
        ).open()

    def _ask_for_words(self, decision: api.Decision) -> None:
        targets = self._targets(decision)
        what = f"“{shortened(targets[0].title)}”" if len(targets) == 1 else counted(len(targets), "proposal")
        title, action, prompt = _ASKING[decision]
        CommentDialog(self, title.format(what), action, prompt, partial(self._review, targets, decision)).open()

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
        self._session.background.spawn(decide())

    async def _review(
        self,
        proposals: list[Proposal],
        decision: api.Decision,
        comment: str | None = None,
        opened: list[str] | None = None,
    ) -> None:
        done = await api.review(self._session, proposals, decision, comment=comment, opened=opened)
        if done.held:
            self._session.say(f"Approved {done.decided:,}, and left {counted(done.held, 'proposal')} for you to open")
        if done.failed:
            is_one = len(proposals) == 1
            what = f"“{shortened(proposals[0].title)}”" if is_one else f"{done.failed:,} of {len(proposals):,}"
            self._session.refuse(KhiveError(f"{what} failed, and changed nothing"))

    async def _approve_edited(self, proposal: Proposal, draft: Draft) -> None:
        if draft.is_edited or not proposal.is_waiting:
            await api.approve_edited(self._session, proposal, draft.changeset())
        else:
            await self._review([proposal], "approve")
