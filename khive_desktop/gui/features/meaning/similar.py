"""The inspector's list of what is nearest in meaning."""

from collections.abc import Callable
from functools import partial

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.sections import Related, RelatedList, Section
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, button, holder, label, row, sentence, show_text
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import GraphRecord, Node, Note, shortened
from khive_desktop.search.similar import Similar, similar_to
from khive_desktop.store.vector_queue import body_of

_MOST = 8


def _row(similar: Similar) -> Related:
    node = similar.node
    icon = theme.kind_icon(node.kind, is_note=isinstance(node, Note))
    return Related(node.seq, node.name or shortened(body_of(node), 120), icon, f"{similar.similarity:.0%}")


class SimilarSection(Section):
    def __init__(self, session: Session, offer_model: Callable[[], object]) -> None:
        rows, advice = RelatedList("Similar"), label(role="muted", wrap=True)
        offer = holder(row(2, button("Set up search by meaning…", offer_model, "link"), STRETCH, gap=0))
        super().__init__("Similar", rows, advice, offer)
        advice.setContentsMargins(GAP_S + 2, 0, 0, 0)
        self.rows, self._advice, self._offer = rows, advice, offer
        self._session, self._meaning = session, session.registry.runtime.meaning
        self._node: Node | None = None
        self._is_answered = False

    def show_for(self, record: GraphRecord) -> None:
        if self._node is None or self._node.seq != record.seq:
            self._show([])
        self._node = record if isinstance(record, Node) and self._meaning.model else None
        self.setVisible(self._node is not None)
        self._refresh()

    def indexing_moved_on(self) -> None:
        """A list that is there stays still until the work ends."""
        if self.isVisible() and not (self._is_answered and self._meaning.status.is_working):
            self._refresh()

    def _refresh(self) -> None:
        self._session.background.cancel(self)
        self._offer.setVisible(lacks_model := self._meaning.embedder() is None)
        if self._node and not lacks_model:
            self._session.background.latest(self, self._look_up(self._node))

    async def _look_up(self, node: Node) -> None:
        found = await self._session.read(partial(similar_to, meaning=self._meaning, node=node, limit=_MOST))
        failure = self._meaning.status.failure
        if found is not None:
            self._show(found, "" if found else "Nothing else is close in meaning.")
        elif failure or self._meaning.is_paused or not self._is_answered:
            self._show([], sentence(failure.reason) if failure else "Not indexed yet.")
        self._is_answered = found is not None or self.rows.list.count() > 0

    def _show(self, found: list[Similar], advice: str = "") -> None:
        self._is_answered = bool(found)
        self.rows.show_rows(0, len(found), lambda at: _row(found[at]))
        show_text(self._advice, advice)
