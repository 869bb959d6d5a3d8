"""The inspector's list of what is nearest in meaning."""

from collections.abc import Callable

from khive_desktop.gui.api import meaning
from khive_desktop.gui.api.meaning import Alike
from khive_desktop.gui.kit import marks
from khive_desktop.gui.kit.sections import Related, RelatedList, Section
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, button, holder, label, row, sentence, show_text
from khive_desktop.gui.state.session import Session
from khive_desktop.model.own_words import Vocabulary
from khive_desktop.model.records import GraphRecord, Node

_MOST = 8
_FIRST = 4


def _row(alike: Alike, words: Vocabulary) -> Related:
    icon = marks.node_mark(alike.node, words)
    return Related(alike.node.seq, alike.title, icon, f"{alike.similarity:.0%}")


class SimilarSection(Section):
    def __init__(self, session: Session, offer_model: Callable[[], object]) -> None:
        rows = RelatedList("Similar", first_rows=_FIRST)
        advice = label(role="muted", wrap=True)
        offer = holder(row(2, button("Set up search by meaning…", offer_model, "link"), STRETCH, gap=0))
        super().__init__("Similar", rows, advice, offer)
        advice.setContentsMargins(GAP_S + 2, 0, 0, 0)
        self.rows = rows
        self._advice = advice
        self._offer = offer
        self._session = session
        self._node: Node | None = None
        self._is_answered = False

    def show_for(self, record: GraphRecord) -> None:
        if self._node is None or self._node.seq != record.seq:
            self._show([])
        self._node = record if isinstance(record, Node) and meaning.is_turned_on(self._session) else None
        self.setVisible(self._node is not None)
        self._refresh()

    def indexing_moved_on(self) -> None:
        """A list that is there stays still until the work ends."""
        if self.isVisible() and not (self._is_answered and meaning.status(self._session).is_working):
            self._refresh()

    def _refresh(self) -> None:
        self._session.background.cancel(self)
        has_model = meaning.has_model(self._session)
        self.heading.setVisible(has_model)
        self._offer.setVisible(not has_model)
        if self._node and has_model:
            self._session.background.latest(self, self._look_up(self._node))

    async def _look_up(self, node: Node) -> None:
        found = await meaning.alike(self._session, node, _MOST)
        failure = meaning.status(self._session).failure
        if found is not None:
            self._show(found, "" if found else "Nothing else is close in meaning.")
        elif failure or meaning.is_paused(self._session) or not self._is_answered:
            self._show([], sentence(failure.reason) if failure else "Not indexed yet.")
        self._is_answered = found is not None or self.rows.list.count() > 0

    def _show(self, found: list[Alike], advice: str = "") -> None:
        self._is_answered = bool(found)
        words = self._session.graph.vocabulary
        self.rows.show_rows(self._node.seq if self._node else 0, len(found), lambda at: _row(found[at], words))
        show_text(self._advice, advice)
