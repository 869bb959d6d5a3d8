"""The tags and labels that could be own words, and what promoting the chosen one would do."""

from collections.abc import Awaitable
from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QWidget

from khive_desktop.gui.api import promotions as api
from khive_desktop.gui.api.core import Job
from khive_desktop.gui.api.promotions import Offer, Outcome
from khive_desktop.gui.features.inbox.decisions import Decision, DecisionBar
from khive_desktop.gui.features.inbox.waiting import Waiting
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.choice_box import ChoiceBox
from khive_desktop.gui.kit.drafts import Fields
from khive_desktop.gui.kit.lazy_list import LazyList
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import column, configured, holder, label, row, sentence, show_text
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import REFUSALS
from khive_desktop.model.records import counted, relation_words, shortened
from khive_desktop.model.relations import RELATIONS

_NONE_LEFT = "No tag or label looks like a kind or a relation. Type a new word wherever you choose one of those."


def _offer_row(offer: Offer) -> Row:
    is_tag = offer.sort == "kind"
    detail = (
        f"A tag of {counted(offer.records, 'entity')}" if is_tag else f"A label of {counted(offer.records, 'edge')}"
    )
    return Row(offer.text, detail, icon=theme.icon("tag-outline" if is_tag else "arrow-right-thin"))


def _outlook(offer: Offer, outcome: Outcome) -> str:
    noun, was = ("entity", "tag") if offer.sort == "kind" else ("edge", "label")
    word = f"the {'new ' * outcome['is_new']}{offer.sort} “{outcome['name']}”"
    said = [f"{counted(outcome['changed'], noun)} will get {word} for the {was}, in one step that Undo takes back."]
    if outcome.get("is_inverse"):
        said.append("The label is its inverse, so the edges are turned round.")
    if split := outcome.get("split"):
        said.append(f"{counted(split, 'edge')} that also said something else will become two.")
    if converted := outcome.get("edges_converted"):
        said.append(f"{counted(converted, 'edge')} that a {outcome['base']} cannot have will become a plain link.")
    if left := outcome["left"]:
        cause = "of another kind" if offer.sort == "kind" else "whose ends do not fit"
        said.append(f"{counted(left, noun)} {cause} will keep the {was}.")
    return " ".join(said)


class PromotionsPane(QWidget):
    """`outcome` is the preview of the chosen offer, once it is there."""

    def __init__(self, session: Session, offers: Waiting[Offer]) -> None:
        super().__init__()
        self._session = session
        self._offers = offers
        self.outcome: Outcome | None = None
        self._shown: Offer | None = None
        self._base: str | None = None
        self._job = Job()
        about = label("Tags and labels that could be your own kinds and relations", "muted", wrap=True)
        self.listing = Listing("Tags and labels", _offer_row, row(GAP_M, about, gap=0), self._page(), list_width=260)
        self.setLayout(column(self.listing))
        self.setFocusProxy(self.listing)
        self.listing.moved.connect(self._moved)
        self.name.textChanged.connect(self._preview)
        self.name.returnPressed.connect(self.listing.setFocus)
        self.decisions.deciding.connect(self.listing.setFocus)
        offers.changed.connect(self._list)
        self._list()

    def showEvent(self, event: QShowEvent) -> None:
        self._offers.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._offers.watch(False)

    def draft_fields(self) -> Fields:
        return {"Word": self.name}

    def _page(self) -> QWidget:
        self.title = label(role="subtitle", wrap=True)
        self.name = configured(QLineEdit(), accessibleName="Word")
        self.base = configured(ChoiceBox(self._choose_base), accessibleName="A sort of")
        self.outlook = label(role="muted", wrap=True)
        self.refusal = label(role="error", wrap=True)
        self.records: LazyList[str] = LazyList("What changes", lambda text: Row(text, ""))
        self.records.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.records.setProperty("role", "boxed")
        self.decisions = DecisionBar(
            self,
            accept=Decision("Promote", self._promote),
            dismiss=Decision("Dismiss", self._dismiss),
            skip=Decision("Skip", self._skip),
            edit=Decision("Edit", self._edit),
        )
        word = row(self.name, label("a sort of", "muted"), self.base)
        detail = column(self.title, word, self.refusal, self.outlook, self.records)
        detail.setStretchFactor(self.records, 1)
        detail.setContentsMargins(GAP_L, GAP_L - GAP_S, GAP_L, GAP_M)
        return holder(column(detail, self.decisions, gap=0))

    def _list(self) -> None:
        listed = self._offers.listed
        if self.isVisible() or listed is None:
            advice = "Looking through the tags and labels…" if listed is None else _NONE_LEFT
            self.listing.show_items(listed or [], lambda offer: (offer.sort, offer.text), advice)

    def _moved(self) -> None:
        offer = self.listing.current
        was, self._shown = self._shown, offer
        # An unrelated change must not wipe the choices made so far.
        if offer and (was is None or was[:2] != offer[:2]):
            self._base = None
            self.title.setText(f"Make a {offer.sort} of “{shortened(offer.text)}”")
            self.name.setPlaceholderText(offer.name)
            if was:
                self.name.clear()
            self.records.replace([])
            self._offer_bases(offer, offer.base, is_open=offer.is_new)
        self._preview()

    def _offer_bases(self, offer: Offer, base: str, *, is_open: bool) -> None:
        names = self._session.ontology.entity_kinds if offer.sort == "kind" else sorted({*RELATIONS} - {"annotates"})
        self.base.offer({name: relation_words(name) for name in names}, base).setEnabled(is_open)

    def _choose_base(self, base: str) -> None:
        self._base = base
        self._preview()

    def _preview(self) -> None:
        self.outcome = None
        self._job.cancel()
        self._job = Job()
        # A preview is the real write, rolled back.
        if self._shown and not self._session.is_read_only:
            self._session.background.latest(self, self._look(self._shown))

    def _run(self, offer: Offer, job: Job, *, dry_run: bool) -> Awaitable[Outcome]:
        name = self.name.text().strip() or offer.name
        base = None if self._session.graph.vocabulary.find(offer.sort, name) else self._base
        return api.promote(self._session, offer, name, base, job, dry_run=dry_run)

    async def _look(self, offer: Offer) -> None:
        show_text(self.refusal, "")
        show_text(self.outlook, "Working out what would change…")
        try:
            outcome = self.outcome = await self._run(offer, self._job, dry_run=True)
        except REFUSALS as refusal:
            show_text(self.outlook, "")
            show_text(self.refusal, sentence(refusal.reason))
        else:
            more = outcome["changed"] - len(outcome["listed"])
            self.records.replace([*outcome["listed"], *([f"… and {more:,} more"] if more else [])])
            show_text(self.outlook, _outlook(offer, outcome))
            self._offer_bases(offer, outcome["base"], is_open=outcome["is_new"])
        self.decisions.accept.setEnabled(bool(self.outcome and self.outcome["changed"]))

    def _edit(self) -> None:
        self.name.setText(self.name.text() or self.name.placeholderText())
        self.name.setFocus()
        self.name.selectAll()

    def _skip(self) -> None:
        self.listing.skip()

    def _promote(self) -> None:
        if self._shown and self.outcome:
            self._offers.decide(partial(self._run, self._shown, Job(), dry_run=False))

    def _dismiss(self) -> None:
        if self._shown:
            self._offers.decide(partial(api.dismiss, self._session, self._shown))
