"""The links that are suggested for one record."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea

from khive_desktop.gui.api import suggestions as api
from khive_desktop.gui.api.suggestions import Offer
from khive_desktop.gui.features.inbox.suggested.quotation import quotation, quote
from khive_desktop.gui.kit.sections import INDENT, RecordSection
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    as_tooltip,
    bind_key,
    button,
    column,
    icon_button,
    label,
    row,
    without_mnemonics,
)
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import Entity, GraphRecord

_QUOTED = 50
_BESIDE_THE_NAME = 84


class Card(QFrame):
    """A and R decide while the keyboard is in it."""

    accepted = Signal()
    rejected = Signal()
    followed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._name = ""
        self.name = button("", self.followed.emit, "inline")
        self.name.setMinimumWidth(1)
        self.accept = icon_button("Accept (A)", "check", self.accepted.emit)
        self.reject = icon_button("Reject (R)", "close", self.rejected.emit)
        self.sentence = quotation()
        self.reason = label(role="muted", wrap=True)
        self.setLayout(
            column(row(self.name, STRETCH, self.accept, self.reject, gap=0), self.sentence, self.reason, gap=2)
        )
        self.setContentsMargins(INDENT, 0, 0, GAP_S)
        self.setFocusProxy(self.name)
        for keys, title, decide in (("A", "Accept", self.accept), ("R", "Reject", self.reject)):
            bind_key(self, keys, decide.click, f"{title} the suggested link", within=True).setAutoRepeat(False)
        self.hide()

    def show_offer(self, offer: Offer, *, may_decide: bool) -> None:
        self._name = " ".join(offer.target.name.split())
        self.name.setAccessibleName(self._name)
        self.name.setToolTip(as_tooltip(self._name))
        self._fit_name()
        quote(self.sentence, offer, _QUOTED)
        self.reason.setText(offer.suggestion.reason)
        self.accept.setEnabled(may_decide)
        self.reject.setEnabled(may_decide)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_name()

    def _fit_name(self) -> None:
        fitted = self.name.fontMetrics().elidedText(
            self._name, Qt.TextElideMode.ElideRight, self.width() - _BESIDE_THE_NAME
        )
        self.name.setText(without_mnemonics(fitted))


class SuggestedSection(RecordSection):
    """It hides while there are none, and unless it is asked to `learn`, waits until that has been done."""

    #: A seq.
    chosen = Signal(object)
    listed = Signal()

    def __init__(self, session: Session) -> None:
        cards = [Card() for _ in range(api.MOST_FOR_A_RECORD)]
        super().__init__("Suggested links", *cards)
        self.cards = cards
        self.offers: list[Offer] = []
        self.entity: Entity | None = None
        self._session = session
        self._is_deciding = False
        for place, card in enumerate(cards):
            card.accepted.connect(partial(self._decide, api.accept, place))
            card.rejected.connect(partial(self._decide, api.reject, place))
            card.followed.connect(partial(self._follow, place))
        self.setFocusProxy(cards[0])
        session.changed.connect(self.refresh)
        self.hide()

    def show_for(self, record: GraphRecord | None) -> None:
        entity = record if isinstance(record, Entity) else None
        if not (entity and self.entity and entity.seq == self.entity.seq):
            self._show([])
        self.entity = entity
        self.refresh()

    @property
    def is_in_sight(self) -> bool:
        """Or would be, if it had something to show."""
        parent = self.parentWidget()
        return parent is not None and parent.isVisible()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ParentChange and (parent := self.parentWidget()):
            parent.installEventFilter(self)
        return super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and watched is self.parentWidget():
            self.refresh()
        return False

    def refresh(self) -> None:
        if self.entity and self.is_in_sight and api.has_learnt(self._session, self.entity):
            self._session.background.again(self, self.learn)

    async def learn(self) -> None:
        entity = self.entity
        offers = await api.for_record(self._session, entity) if entity else []
        if entity and self.entity and entity.seq == self.entity.seq:
            self._show(offers)

    def take_keyboard(self) -> None:
        self.setFocus()
        # Once it has been laid out.
        QTimer.singleShot(0, self, self._scroll_into_sight)

    def _scroll_into_sight(self) -> None:
        around = self.parentWidget()
        while around and not isinstance(around, QScrollArea):
            around = around.parentWidget()
        if isinstance(around, QScrollArea) and (content := around.widget()):
            around.verticalScrollBar().setValue(self.mapTo(content, QPoint()).y())

    def _show(self, offers: list[Offer]) -> None:
        if offers == self.offers:
            return
        self.offers = offers
        # Or the keyboard would pass to a text field, where the next A or R would be typed.
        if any(card.isAncestorOf(self.window().focusWidget() or self) for card in self.cards[len(offers) :]):
            self._hand_over_keyboard()
        for place, card in enumerate(self.cards):
            if place < len(offers):
                card.show_offer(offers[place], may_decide=not self._session.is_read_only)
            card.setVisible(place < len(offers))
        self.show_count(len(offers))
        self.setVisible(bool(offers))
        self.listed.emit()

    def _hand_over_keyboard(self) -> None:
        if heir := self.cards[len(self.offers) - 1] if self.offers else self.parentWidget():
            heir.setFocus()

    def _follow(self, place: int) -> None:
        self.chosen.emit(self.offers[place].target.seq)

    def _decide(self, write: Callable[[Session, Offer], Awaitable[None]], place: int) -> None:
        """Until the next is shown, a second press has nothing to act on."""

        async def decide(offer: Offer) -> None:
            try:
                await write(self._session, offer)
                await self._session.background.wait(self)
            finally:
                self._is_deciding = False

        if not self._is_deciding:
            self._is_deciding = True
            self._session.background.spawn(decide(self.offers[place]))
