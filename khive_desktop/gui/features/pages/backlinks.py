"""The pages that link to an entity, each with the sentences in which it does."""

from PySide6.QtCore import Qt, Signal

from khive_desktop.gui.api import pages
from khive_desktop.gui.api.page_rendering import Rendered
from khive_desktop.gui.features.pages.view import PageView
from khive_desktop.gui.kit.sections import Section
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, button, holder, label, row
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import Entity

_MORE = 30


class Backlinks(Section):
    """It lists the `first` few until it is asked for more. With no `advice` to give, it hides while there are none."""

    counted = Signal(int)

    def __init__(self, session: Session, *, first: int, advice: str = "") -> None:
        view = PageView("Backlinks", grows=True)
        more = button("", self._more, "link")
        none = label(advice, "muted", wrap=True)
        super().__init__("Backlinks", view, none, holder(row(GAP_S, more, STRETCH, gap=0)))
        none.setContentsMargins(GAP_S + 2, GAP_S, 0, 0)
        none.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.view = view
        self.more = more
        self._none = none
        self._session = session
        self._first = first
        self._limit = first
        self._entity: Entity | None = None
        self._show(0, Rendered())

    def show_for(self, entity: Entity | None) -> None:
        if not (entity and self._entity and entity.seq == self._entity.seq):
            self._limit = self._first
            self._show(0, Rendered())
        self._entity = entity
        self._session.background.latest(self, self._load())

    def _more(self) -> None:
        self._limit += _MORE
        self.show_for(self._entity)

    async def _load(self) -> None:
        if self._entity:
            count, rendered = await pages.backlinks(self._session, self._entity, self._limit)
            self._show(count, rendered)

    def _show(self, count: int, rendered: Rendered) -> None:
        self.show_count(count)
        self.view.show_rendered(rendered)
        self.view.setVisible(count > 0)
        self._none.setVisible(count == 0)
        self.more.setText(f"Show more ({count - self._limit:,} left)")
        self.more.setVisible(rendered.is_cut)
        self.setFocusProxy(self.view if count else self._none)
        self.counted.emit(count)
        if not self._none.text():
            self.setVisible(count > 0)
