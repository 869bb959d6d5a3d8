"""The pages that link to an entity, each with the sentences in which it does."""

from functools import partial

from khive_desktop.gui.features.pages.rendering import Rendered, rendered_backlinks
from khive_desktop.gui.features.pages.view import PageView
from khive_desktop.gui.kit.sections import Section
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, button, holder, label, row
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import Entity

_FIRST, _MORE = 6, 30


class Backlinks(Section):
    """With no `advice` to give, it hides while there are none."""

    def __init__(self, session: Session, advice: str = "") -> None:
        view, more, none = (
            PageView("Backlinks", grows=True),
            button("", self._more, "link"),
            label(advice, "muted", wrap=True),
        )
        super().__init__("Backlinks", view, none, holder(row(GAP_S, more, STRETCH, gap=0)))
        none.setContentsMargins(GAP_S + 2, GAP_S, 0, 0)
        self.view, self.more, self._none = view, more, none
        self._session, self._limit = session, _FIRST
        self._entity: Entity | None = None
        self._show(0, Rendered())

    def show_for(self, entity: Entity | None) -> None:
        if not (entity and self._entity and entity.seq == self._entity.seq):
            self._limit = _FIRST
            self._show(0, Rendered())
        self._entity = entity
        self._session.background.latest(self, self._load())

    def _more(self) -> None:
        self._limit += _MORE
        self.show_for(self._entity)

    async def _load(self) -> None:
        if self._entity:
            self._show(*await self._session.read(partial(rendered_backlinks, entity=self._entity, limit=self._limit)))

    def _show(self, count: int, rendered: Rendered) -> None:
        self.show_count(count)
        self.view.show_rendered(rendered)
        self.view.setVisible(count > 0)
        self._none.setVisible(count == 0)
        self.more.setText(f"Show more ({count - self._limit:,} left)")
        self.more.setVisible(rendered.is_cut)
        if not self._none.text():
            self.setVisible(count > 0)
