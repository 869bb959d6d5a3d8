"""The audit log: each call of a verb, who made it, and whether it was allowed."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.api import agents as api
from khive_desktop.gui.api.agents import Activity, Scope
from khive_desktop.gui.features.agents.activity.polling import Poll
from khive_desktop.gui.features.agents.activity.wording import OUTCOMES, caller, details
from khive_desktop.gui.kit.differences import Differences
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.theme import GAP_L, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, Segments, button, column, holder, label, row, scrolling, show_text
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import when
from khive_desktop.model.records import Event, shortened

PAGE = 500
_SCOPES: dict[Scope, tuple[str, str]] = {
    "agents": ("Agents", "No agent has called yet. Once you connect one, all that it asks for is listed here."),
    "denied": ("Denied", "Nothing has been denied. If an agent tries what it may not do, it is listed here."),
    "everyone": ("Everyone", "Nothing has been done yet. Your own edits and commands are listed here too."),
}


def _row(event: Event) -> Row:
    outcome, colour = OUTCOMES[event.outcome]
    return Row(event.verb, f"{caller(event)} · {when(event.created_at)}", aside=outcome, colour=colour)


class ActivityPane(QWidget):
    def __init__(self, session: Session, connect: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._wanted = PAGE
        self._purposes = api.verb_descriptions(session)
        self._listed: Activity | None = None
        self._shown: Event | None = None
        self.scope = Segments("Whose activity", [title for title, _ in _SCOPES.values()], self._turn)
        self.title = label(role="subtitle")
        self.purpose = label(role="muted", wrap=True)
        self.fields = Differences()
        page = column(column(self.title, self.purpose, gap=GAP_S), self.fields, STRETCH, gap=GAP_L, margin=GAP_L)
        self.listing = Listing("Activity", _row, row(self.scope, STRETCH), scrolling(holder(page)))
        self.listing.side.addWidget(button("Connect an agent…", connect))
        self.setLayout(column(self.listing))
        self.setFocusProxy(self.listing)
        self.listing.moved.connect(self._show)
        self.listing.list.verticalScrollBar().valueChanged.connect(self._scrolled)
        self.poll = Poll(self, session.background, self._load)

    def _turn(self) -> None:
        self._wanted = PAGE
        self.poll.now()

    def _scrolled(self, value: int) -> None:
        bar = self.listing.list.verticalScrollBar()
        if len(self.listing.model.items) >= self._wanted and value > bar.maximum() - PAGE // 4 > 0:
            self._wanted += PAGE
            self.poll.now()

    async def _load(self) -> None:
        scope = list(_SCOPES)[self.scope.current]
        held = self._listed if self._listed and self._listed.scope == scope else None
        self._listed = await api.activity(self._session, held or Activity(scope, []), self._wanted)
        events = self._listed.events
        if held and events == held.events:
            return
        view = self.listing.list
        is_at_the_top = view.currentIndex().row() <= 0 and view.verticalScrollBar().value() == 0
        follows_the_latest = held is None or is_at_the_top
        # Keeping the current row must not pull the list back to it.
        view.setAutoScroll(False)
        self.listing.show_items(events, lambda event: event.seq, _SCOPES[scope][1])
        view.setAutoScroll(True)
        if follows_the_latest:
            self.listing.go_to(0)

    def _show(self) -> None:
        if (event := self.listing.current) and event is not self._shown:
            self._shown = event
            self.title.setText(shortened(event.verb))
            purpose = self._purposes.get(event.verb, "There is no such verb.")
            show_text(self.purpose, purpose.partition("\n")[0].replace("`", ""))
            self.fields.show_lines(details(event))
