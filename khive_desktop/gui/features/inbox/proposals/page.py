"""One proposal: who and why, what to beware of, its picture, its fields or parts, and what has been said of it."""

import asyncio
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from khive_desktop.gui.api import proposals as api
from khive_desktop.gui.api.proposals import Caution, Named
from khive_desktop.gui.features.inbox.proposals.batches import is_undecided
from khive_desktop.gui.features.inbox.proposals.dialogs import SwapDialog
from khive_desktop.gui.features.inbox.proposals.draft import Draft, Part
from khive_desktop.gui.features.inbox.proposals.picture import SketchPicture
from khive_desktop.gui.features.inbox.proposals.sketch import Arrow, Dot, Sketch, sketch_of
from khive_desktop.gui.features.inbox.proposals.wording import Account, account_of, part_words, reviews_of, status_of
from khive_desktop.gui.kit import marks
from khive_desktop.gui.kit.differences import Differences
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    as_tooltip,
    button,
    column,
    configured,
    empty_out,
    holder,
    label,
    popup_menu,
    row,
    sentence,
    set_role,
    show_text,
)
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import when
from khive_desktop.model.graph import Graph
from khive_desktop.model.records import Entity, Proposal, shortened

_LONGEST_REASON = 20_000
_PARTS_SHOWN = 24


class _Description(NamedTuple):
    """It is worked out on another thread, since a subgraph may have thousands of parts."""

    account: Account
    sketch: Sketch
    parts: dict[Part, tuple[str, str]]
    new_entities: list[Part]


def _describe(named: Named, graph: Graph, proposal: Proposal, draft: Draft) -> _Description:
    return _Description(
        account=account_of(named, proposal),
        sketch=sketch_of(named, graph, draft) if proposal.status != "applied" else Sketch(),
        parts=part_words(named, draft),
        new_entities=draft.new_entities,
    )


class ProposalPage(QWidget):
    """`edited` fires when the `draft` changes; `chosen` gives the seq of a record to show on the map."""

    chosen = Signal(object)
    edited = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.proposal: Proposal | None = None
        self.draft = Draft({"kind": "compound"})
        self._edits: dict[int, Draft] = {}
        self.title = label(role="subtitle", wrap=True)
        self.byline = label(role="muted", wrap=True)
        self.why = label(wrap=True, selectable=True)
        self.outcome = label(wrap=True, selectable=True)
        self.headline = label(role="heading", wrap=True)
        self.card = Differences()
        self.picture = SketchPicture()
        self.parts = configured(QTreeWidget(columnCount=2), headerHidden=True, rootIsDecorated=False, role="boxed")
        self.parts.setAccessibleName("Parts")
        self.parts.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.swap = button("Use an entity that I have…", lambda: self._ask_to_swap(self._current_part()), "link")
        self.swap.setToolTip("In place of the new entity that is selected in the list of parts")
        self.reviews = label(role="muted", wrap=True, selectable=True)
        self._cautions = column(gap=GAP_S)
        heading = column(self.title, self.byline, gap=GAP_S)
        above_the_change = row(self.headline, self.swap)
        above_the_change.setStretchFactor(self.headline, 1)
        self._change = column(above_the_change, self.picture, self.parts, self.card)
        warnings = column(self.outcome, self._cautions, gap=GAP_S)
        self.setLayout(
            column(heading, self.why, warnings, self._change, self.reviews, STRETCH, gap=GAP_M + GAP_S, margin=GAP_L)
        )
        self.card.chosen.connect(self.chosen)
        self.picture.clicked.connect(self._clicked)
        self.picture.asked.connect(self._offer)
        self.parts.itemChanged.connect(self._ticked)
        self.parts.currentItemChanged.connect(self._offer_swap)

    def draft_of(self, proposal: Proposal) -> Draft:
        """The reviewer's edits stay for as long as the proposal is undecided."""
        if not is_undecided(proposal):
            return Draft(proposal.changeset)
        return self._edits.get(proposal.seq) or Draft(proposal.changeset)

    def _keep_edit(self) -> None:
        if self.proposal:
            self._edits[self.proposal.seq] = self.draft
        self.edited.emit()

    async def show_proposal(self, proposal: Proposal) -> None:
        is_same = self.proposal is not None and self.proposal.seq == proposal.seq
        draft = self.draft_of(proposal)
        dossier = await api.dossier(self._session, proposal, draft.changeset() if is_undecided(proposal) else None)
        described = await asyncio.to_thread(_describe, dossier.named, self._session.graph, proposal, draft)
        self.proposal = proposal
        self.draft = draft
        self.title.setText(shortened(proposal.title, 300))
        revises = ", revising an earlier proposal" if proposal.parent_id else ""
        self.byline.setText(f"Proposed by {proposal.proposer}, {when(proposal.created_at)}{revises}")
        self.why.setText(proposal.description[:_LONGEST_REASON])
        word, colour = status_of(proposal)
        if proposal.status == "approved":
            word = f"Approved, but it failed and changed nothing. {sentence(dossier.failure)}"
            colour = "error"
        self._show_outcome("" if proposal.status == "open" else word, colour)
        self.headline.setText(described.account.headline)
        # The words come first, but a subgraph's picture is its summary.
        self._change.insertWidget(-1 if draft.parts else 1, self.card)
        self.card.show_lines(described.account.lines)
        self.picture.show_sketch(described.sketch)
        self._show_cautions(dossier.cautions, described.new_entities)
        self._show_parts(described.parts, keep_place=is_same)
        show_text(self.reviews, "\n".join(reviews_of(dossier.events)))
        self._session.background.latest(self.outcome, self._rehearse(proposal, draft))

    async def _rehearse(self, proposal: Proposal, draft: Draft) -> None:
        if not proposal.is_waiting or self._session.is_read_only:
            return
        if cause := await api.why_it_would_fail(self._session, proposal, draft.changeset()):
            self._show_outcome(f"This would fail. {sentence(cause)}", "error")

    def _show_outcome(self, text: str, role: str) -> None:
        show_text(self.outcome, text)
        set_role(self.outcome, role)

    def _show_cautions(self, cautions: list[Caution], new_entities: list[Part]) -> None:
        empty_out(self._cautions)
        for caution in cautions:
            alike = caution.look_alike
            position = caution.position
            line = row(label(caution.text, "caution", wrap=True))
            line.setStretch(0, 1)
            if alike and position is not None:
                line.addWidget(button("Use mine", partial(self._swap, new_entities[position], alike), "link"))
            elif alike:
                line.addWidget(button("Show it", partial(self.chosen.emit, alike.seq), "link"))
            self._cautions.addWidget(holder(line))

    def _show_parts(self, words: dict[Part, tuple[str, str]], *, keep_place: bool) -> None:
        parts = self.parts
        out = self.draft.left_out
        fields = self.draft.parts
        own = self._session.graph.vocabulary
        place = parts.currentIndex().row()
        scrolled = parts.verticalScrollBar().value()
        parts.blockSignals(True)
        parts.clear()
        for part, (name, detail) in words.items():
            item = QTreeWidgetItem(parts, [shortened(name, 200), shortened(detail, 200)])
            item.setData(0, Qt.ItemDataRole.UserRole, f"{part[0]} {part[1]}")
            if part[0] == "edges":
                item.setIcon(0, marks.relation_mark(fields[part]["relation"], own))
            else:
                item.setIcon(0, marks.kind_mark(fields[part]["kind"], own, is_note=part[0] == "notes"))
            item.setForeground(1, self.palette().placeholderText())
            item.setToolTip(0, as_tooltip(name))
            item.setToolTip(1, as_tooltip(detail))
            if self._is_editable:
                item.setCheckState(0, Qt.CheckState.Unchecked if part in out else Qt.CheckState.Checked)
                item.setDisabled(part in out - self.draft.unticked)
        parts.setFixedHeight(min(len(words), _PARTS_SHOWN) * max(parts.sizeHintForRow(0), 0) + GAP_S)
        parts.setVisible(bool(words))
        if keep_place and place >= 0:
            parts.setCurrentIndex(parts.model().index(place, 0))
            parts.verticalScrollBar().setValue(scrolled)
        parts.blockSignals(False)
        self._offer_swap()

    @property
    def _is_editable(self) -> bool:
        return self.proposal is not None and is_undecided(self.proposal)

    def _current_part(self, item: QTreeWidgetItem | None = None) -> Part | None:
        item = item or self.parts.currentItem()
        name, _, place = (item.data(0, Qt.ItemDataRole.UserRole) if item else "").partition(" ")
        return (name, int(place)) if place else None

    def _offer_swap(self) -> None:
        part = self._current_part()
        self.swap.setVisible(self._is_editable and ("entities", 0) in self.draft.parts)
        self.swap.setEnabled(part is not None and part[0] == "entities")

    def _ticked(self, item: QTreeWidgetItem) -> None:
        if part := self._current_part(item):
            self._tick(part, item.checkState(0) == Qt.CheckState.Checked)

    def _tick(self, part: Part, ticked: bool) -> None:
        self.draft.tick(part, ticked)
        self._keep_edit()

    def _clicked(self, hit: Dot | Arrow) -> None:
        if hit.part and self._is_editable:
            self._tick(hit.part, hit.part in self.draft.unticked)
        elif isinstance(hit, Dot) and hit.seq is not None:
            self.chosen.emit(hit.seq)

    def _offer(self, dot: Dot, at: QPoint) -> None:
        if (part := dot.part) and self._is_editable:
            menu = popup_menu(self)
            is_out = part in self.draft.unticked
            menu.addAction("Put it back" if is_out else "Leave it out", partial(self._tick, part, is_out))
            if part in self.draft.swaps:
                menu.addAction("Add the new entity after all", partial(self._swap, part, None))
            if part[0] == "entities":
                menu.addAction(self.swap.text(), partial(self._ask_to_swap, part))
            menu.popup(at)

    def _ask_to_swap(self, part: Part | None) -> None:
        if part:
            SwapDialog(self, self._session, self.draft.parts[part]["name"], partial(self._swap, part)).open()

    def _swap(self, part: Part, entity: Entity | None) -> None:
        others = {other: each for other, each in self.draft.swaps.items() if other != part}
        self.draft.swaps = others | ({part: entity} if entity else {})
        self._keep_edit()
