"""Several selected proposals, each as the difference that it would make. Those that need a look come first."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.api import proposals as api
from khive_desktop.gui.api.proposals import Caution
from khive_desktop.gui.features.inbox.proposals.draft import Draft
from khive_desktop.gui.features.inbox.proposals.forecasts import Forecasts
from khive_desktop.gui.features.inbox.proposals.wording import flag_of, headline_of, lines_in_a_batch
from khive_desktop.gui.kit.differences import Differences
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, button, column, empty_out, holder, label, row, scrolling, sentence
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import Line
from khive_desktop.model.records import Proposal, shortened

# Each is a dozen widgets.
_CARDS_AT_ONCE = 25
_LINES_A_CARD = 10
_LONGEST_VALUE = 600


def _abridged(lines: list[Line]) -> list[Line]:
    def cut(text: str) -> str:
        return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}… (open it for the rest)"

    # Two texts that are cut might look the same.
    shown = [line if line.before else line._replace(value=cut(line.value)) for line in lines[:_LINES_A_CARD]]
    if len(lines) > _LINES_A_CARD:
        shown.append(Line("", f"… and {len(lines) - _LINES_A_CARD:,} more; open it for the rest"))
    return shown


class SelectionPage(QWidget):
    """`tried` fires when `troubles`, by seq, are known. `opened` gives a proposal to show alone, `chosen` a record."""

    tried = Signal()
    opened = Signal(object)
    chosen = Signal(object)
    leaving_out = Signal()

    def __init__(self, session: Session, forecasts: Forecasts, draft_of: Callable[[Proposal], Draft]) -> None:
        super().__init__()
        self._session = session
        self._forecasts = forecasts
        self._draft_of = draft_of
        self.troubles: dict[int, Caution] = {}
        self._unshown: list[Proposal] = []
        self.title = label(role="subtitle")
        self.summary = label(role="muted", wrap=True)
        self._leave_out = button("", self.leaving_out.emit, "link")
        self._more = button("", lambda: session.background.latest(self, self._show_more()))
        self._cards = column(gap=GAP_L)
        self._area = scrolling(holder(column(self._cards, row(self._more, STRETCH), STRETCH, margin=GAP_L)))
        heading = column(row(self.title, STRETCH, self._leave_out), self.summary, gap=GAP_S)
        heading.setContentsMargins(GAP_L, GAP_L, GAP_L, 0)
        self.setLayout(column(heading, self._area, gap=0))

    @property
    def held(self) -> set[int]:
        """The seqs of those that an approval leaves out."""
        return {seq for seq, trouble in self.troubles.items() if trouble.holds}

    def sum_up(self, selected: list[Proposal], waiting: list[Proposal]) -> None:
        self.troubles = {}
        self.title.setText(f"{len(selected):,} selected")
        self.summary.setText("Trying them in order…" if waiting else "")
        self._leave_out.hide()
        self._more.hide()
        empty_out(self._cards)
        self._session.background.latest(self, self._try(selected, waiting))

    async def _try(self, selected: list[Proposal], waiting: list[Proposal]) -> None:
        self.troubles, tried = await self._forecasts.together(waiting)
        if waiting:
            self.summary.setText(self._verdict(tried, len(waiting)) if tried else "These were not tried ahead.")
        flagged = len(self.troubles)
        held = self.held
        self._leave_out.setText("Leave out that one" if flagged == 1 else f"Leave out those {flagged:,}")
        self._leave_out.setVisible(len(held) < flagged < len(selected))
        self.tried.emit()
        self._unshown = sorted(selected, key=lambda each: (each.seq not in held, each.seq not in self.troubles))
        await self._show_more()

    def _verdict(self, tried: int, waiting: int) -> str:
        which = "Tried in this order" if tried == waiting else f"Of the first {tried:,}, tried in this order"
        if not self.troubles:
            return f"{which}, none fails, removes, clashes or repeats."
        verdict = f"{which}, {len(self.troubles):,} of them should be looked at."
        if len(self.held) == 1:
            return f"{verdict} One is left out until you open it."
        return f"{verdict} {len(self.held):,} are left out until you open them." if self.held else verdict

    async def _show_more(self) -> None:
        drafts = [(each, self._draft_of(each)) for each in self._unshown[:_CARDS_AT_ONCE]]
        named = await api.named_in(self._session, [proposal for proposal, _ in drafts])

        def put_into_words() -> list[list[Line]]:
            return [_abridged(lines_in_a_batch(named, proposal, draft)) for proposal, draft in drafts]

        for (proposal, _), lines in zip(drafts, await asyncio.to_thread(put_into_words), strict=True):
            self._cards.addWidget(self._card(proposal, lines))
        del self._unshown[:_CARDS_AT_ONCE]
        self._more.setText(f"Show more ({len(self._unshown):,} left)")
        self._more.setVisible(bool(self._unshown))

    def _card(self, proposal: Proposal, lines: list[Line]) -> QWidget:
        open_it = button("Open", partial(self.opened.emit, proposal), "link")
        open_it.setAccessibleName(f"Open {shortened(proposal.title)}")
        title = label(shortened(proposal.title, 200), "strong", wrap=True)
        top = row(column(title, label(headline_of(proposal.changeset), "muted", wrap=True), gap=0), open_it, gap=GAP_M)
        top.setStretch(0, 1)
        card = column(top, gap=GAP_S)
        if trouble := self.troubles.get(proposal.seq):
            flag, colour = flag_of(trouble)
            text = f"{'Left out' if trouble.holds else flag}. {sentence(trouble.text)}"
            card.addWidget(label(text, "error" if colour == "danger" else colour, wrap=True))
        card.addWidget(differences := Differences())
        differences.chosen.connect(self.chosen)
        shown = holder(card)
        differences.show_lines(lines)
        return shown
