"""The inbox of proposals, and the decisions on those that are selected in it."""

from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from typing import Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QListView, QStackedWidget, QWidget

from khive_desktop.gui.features.inbox.proposals.dialogs import CommentDialog
from khive_desktop.gui.features.inbox.proposals.draft import Draft, Path
from khive_desktop.gui.features.inbox.proposals.edit_dialog import EditDialog
from khive_desktop.gui.features.inbox.proposals.forecasts import Forecasts
from khive_desktop.gui.features.inbox.proposals.inbox import SCOPES, Batch, in_batches, is_undecided
from khive_desktop.gui.features.inbox.proposals.page import ProposalPage
from khive_desktop.gui.features.inbox.proposals.selection import SelectionPage
from khive_desktop.gui.features.inbox.proposals.wording import flag_of, headline_of, place_names, status_of
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.theme import GAP_L, GAP_M
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    configured,
    holder,
    row,
    scrolling,
)
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import when
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.records import Endpoint, Proposal, counted, shortened
from khive_desktop.packs.desktop.review.naming import stored_in
from khive_desktop.store import browsing
from khive_desktop.store.reader import Reader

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
        self.scope, self.page = configured(QComboBox(), accessibleName="Show"), ProposalPage(session)
        self.scope.addItems(list(SCOPES))
        self.approve = button("Approve", self._approve, "primary")
        self.reject = button("Reject", lambda: self._decide(self._review(self._targets("reject"), "reject")))
        self.explain = button("Reject with a reason…", partial(self._ask_for_words, "reject"))
        self.request = button("Request changes…", partial(self._ask_for_words, "request_changes"))
        self.comment = button("Comment…", partial(self._ask_for_words, "comment"))
        self.edit = button("Edit…", self._edit)
        self.forecasts, keys = Forecasts(session, self.page.draft_of), ElidedLabel("muted")
        self.several = SelectionPage(session, self.forecasts, self.page.draft_of)
        keys.set_whole("A approves, R rejects")
        keys.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        buttons = {"A": self.approve, "R": self.reject, "Shift+R": self.explain}
        buttons |= {"X": self.request, "C": self.comment, "E": self.edit}
        self._bar = configured(holder(bar := row(*buttons.values(), keys, margin=GAP_M)), role="bottom")
        bar.setStretchFactor(keys, 1)
        self._bar.setContentsMargins(GAP_L - GAP_M, 0, GAP_M, 0)
        self._area, self._pages = scrolling(self.page), QStackedWidget()
        self._pages.addWidget(self._area)
        self._pages.addWidget(self.several)
        self.listing: Listing[Batch | Proposal] = Listing(
            "Proposals", self._row, row(self.scope, STRETCH), holder(column(self._pages, self._bar, gap=0))
        )
        self.listing.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        for key, decision in buttons.items():
            self.listing.add_key(key, decision)
        self.setLayout(column(self.listing))
        self.setFocusProxy(self.listing)
        self.listing.moved.connect(self._show_current)
        self.listing.heading_clicked.connect(self._select_batch)
        self.listing.list.selectionModel().selectionChanged.connect(self._show_selection)
        self.listing.list.verticalScrollBar().valueChanged.connect(self._look_ahead)
        self.forecasts.changed.subscribe(self.listing.model.reword)
        self.listing.list.clicked.connect(self._note_opened)
        self.several.tried.connect(self._offer_decisions)
        self.several.leaving_out.connect(self._leave_out_troubled)
        self.several.opened.connect(self._open)
        self.several.chosen.connect(self.chosen)
        self.page.edited.connect(self._edited)
        self.page.chosen.connect(self.chosen)
        self.scope.currentIndexChanged.connect(self._reload)
        session.changed.subscribe(self._reload)

    def showEvent(self, event: QShowEvent) -> None:
        self.forecasts.outdate()
        self._reload()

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
        proposals = await self._session.read(partial(browsing.proposals, statuses=statuses))
        is_inbox = set(statuses) <= set(SCOPES["To decide"])
        advice = _ADVICE if self.scope.currentIndex() == 0 else "No proposal has that status."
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
        waiting, undecided = self._targets("approve"), self._targets("reject")
        is_one = undecided == [self.shown]
        is_edited = any(self.page.draft_of(each).is_edited for each in undecided)
        held = self.several.held if self._is_batch else set()
        approvable = sum(each.seq not in held for each in waiting)
        count = f" {approvable:,}" if len(waiting) > 1 else ""
        self.approve.setText(f"Approve{count} as edited" if is_edited else f"Approve{count}")
        self.approve.setEnabled(bool(approvable) or is_edited)
        self.approve.setVisible(bool(waiting) or is_edited)
        self.reject.setVisible(bool(undecided))
        self.explain.setVisible(bool(undecided))
        self.request.setVisible(bool(waiting))
        self.comment.setVisible(bool(waiting))
        self.edit.setVisible(is_one and bool(self.page.draft.fields()))
        self._bar.setVisible(bool(undecided))

    def _approve(self) -> None:
        self._decide(self._approve_all(self._targets("edit")))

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
            self._session.background.latest(self.edit, self._open_editor(self.shown, self.page.draft))

    async def _open_editor(self, proposal: Proposal, draft: Draft) -> None:
        def read(reader: Reader) -> tuple[dict[str, Endpoint], dict[Path, str]]:
            return stored_in(reader, draft.original), place_names(reader, draft)

        stored, names = await self._session.read(read)
        EditDialog(self, self._session.ontology, draft, stored, names, partial(self._approve_edited, proposal)).open()

    def _ask_for_words(self, decision: str) -> None:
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
        self.listing.setFocus()
        self._session.background.spawn(decide())

    async def _review(
        self, proposals: list[Proposal], decision: str, comment: str | None = None, opened: list[str] | None = None
    ) -> None:
        ids = [each.id for each in proposals]
        reply = await self._session.do("desktop.review", ids=ids, decision=decision, comment=comment, opened=opened)
        if held := len(reply["held"]):
            self._session.say(f"Approved {reply['decided']:,}, and left {counted(held, 'proposal')} for you to open")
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
