"""The best suggestions of the whole graph, and what speaks for the chosen one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from khive_desktop.gui.api import suggestions as api
from khive_desktop.gui.api.suggestions import Offer
from khive_desktop.gui.features.inbox.decisions import Decision, DecisionBar
from khive_desktop.gui.features.inbox.suggested.quotation import quotation, quote
from khive_desktop.gui.features.inbox.waiting import Waiting
from khive_desktop.gui.kit import marks
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.sections import Related, RelatedList
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, button, column, configured, holder, label, row, scrolling
from khive_desktop.gui.state.session import Session

_NONE_LEFT = "Nothing is suggested. Links are learnt from those in your pages, and citations are read from your PDFs."
_QUOTED = 200


class SuggestedPane(QWidget):
    """`open_source` shows the page or the PDF on which a suggestion rests."""

    def __init__(self, session: Session, offers: Waiting[Offer], open_source: Callable[[Offer], object]) -> None:
        super().__init__()
        self._session = session
        self._offers = offers
        self._open_source = open_source
        self._shown: Offer | None = None
        about = label("Links that seem to be missing, best first", "muted", wrap=True)
        self._accept_all = button("", partial(offers.decide, partial(api.accept_citations, session)))
        self._accept_all.hide()
        above = column(row(GAP_M, about, gap=0), self._accept_all)
        self.listing = Listing("Suggested links", self._row, above, self._page(), list_width=300)
        self.setLayout(column(self.listing))
        self.setFocusProxy(self.listing)
        self.listing.moved.connect(self._moved)
        self.ends.chosen.connect(self._inspect)
        self.decisions.deciding.connect(self.listing.setFocus)
        offers.changed.connect(self._list)
        self._list()

    def showEvent(self, event: QShowEvent) -> None:
        self._offers.watch(True)
        self._list()

    def hideEvent(self, event: QHideEvent) -> None:
        self._offers.watch(False)

    def _page(self) -> QWidget:
        self.title = label(role="subtitle")
        self.ends = RelatedList("Its ends")
        self.sentence = quotation()
        self._card = configured(QFrame(), role="card")
        self._card.setLayout(column(self.sentence, margin=GAP_L - GAP_S))
        self.reason = label(wrap=True)
        self.consequence = label(role="muted", wrap=True)
        self.decisions = DecisionBar(
            self,
            accept=Decision("Accept", self._accept),
            dismiss=Decision("Reject", self._reject),
            skip=Decision("Skip", self._skip),
            edit=Decision("Open", self._open),
        )
        for decision in (self.decisions.accept, self.decisions.dismiss, self._accept_all):
            decision.setEnabled(not self._session.is_read_only)
        detail = column(self.title, self.ends, self._card, self.reason, self.consequence, STRETCH)
        detail.setContentsMargins(GAP_L, GAP_L - GAP_S, GAP_L, GAP_M)
        return holder(column(scrolling(holder(detail)), self.decisions, gap=0))

    def _row(self, offer: Offer) -> Row:
        mark = marks.node_mark(offer.target, self._session.graph.vocabulary)
        return Row(offer.target.name, f"{'cited by' if offer.is_citation else 'from'} {offer.source.name}", icon=mark)

    def _show_ends(self, offer: Offer, origins: list[str]) -> None:
        words = self._session.graph.vocabulary
        roles = ("citing", "cited") if offer.is_citation else ("from", "to")
        ends = [
            Related(entity.seq, entity.name, marks.node_mark(entity, words), role, origin)
            for entity, role, origin in zip((offer.source, offer.target), roles, origins, strict=True)
        ]
        self.ends.show_rows(offer.source.seq, len(ends), ends.__getitem__)

    def _list(self) -> None:
        listed = self._offers.listed
        if self.isVisible() or listed is None:
            advice = "Learning from your links…" if listed is None else _NONE_LEFT
            self.listing.show_items(listed or [], lambda offer: offer.suggestion.triple, advice)
            if any(offer.is_citation for offer in listed or ()):
                self._session.background.again(self._accept_all, self._count_citations)
            else:
                self._accept_all.hide()

    async def _count_citations(self) -> None:
        count = len(await api.citations(self._session))
        self._accept_all.setText(f"Accept all {count:,} citations")
        self._accept_all.setVisible(count > 1)

    def _moved(self) -> None:
        offer = self.listing.current
        was, self._shown = self._shown, offer
        if offer and offer != was:
            self.title.setText("Add this citation?" if offer.is_citation else "Add this link?")
            self._show_ends(offer, [" ", " "])
            quote(self.sentence, offer, _QUOTED)
            self._card.setVisible(bool(offer.suggestion.sentence))
            self.reason.setText(f"{offer.suggestion.reason}.")
        if offer:
            self._session.background.latest(self, self._foretell(offer))

    async def _foretell(self, offer: Offer) -> None:
        consequence, origins = await api.context(self._session, offer)
        self.consequence.setText(consequence)
        self._show_ends(offer, origins)

    def _inspect(self, seq: int) -> None:
        self._session.view.select([seq])

    def _accept(self) -> None:
        if self._shown:
            self._offers.decide(partial(api.accept, self._session, self._shown))

    def _reject(self) -> None:
        if self._shown:
            self._offers.decide(partial(api.reject, self._session, self._shown))

    def _skip(self) -> None:
        self.listing.skip()

    def _open(self) -> None:
        if self._shown:
            self._open_source(self._shown)
