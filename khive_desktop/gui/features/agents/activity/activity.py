"""The audit log: each call of a verb, who made it, and whether it was allowed."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.features.agents.activity.polling import Poll
from khive_desktop.gui.features.agents.activity.wording import OUTCOMES, caller, details
from khive_desktop.gui.kit.differences import Differences
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.theme import GAP_L, GAP_S, GAP_XL
from khive_desktop.gui.kit.widgets import STRETCH, Segments, button, column, holder, label, row, scrolling, show_text
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import when
from khive_desktop.model.records import Event, shortened
from khive_desktop.store.agents import Scope, audited, latest_event
from khive_desktop.store.reader import Reader

PAGE = 500
_SCOPES: dict[Scope, tuple[str, str]] = {
    "agents": ("Agents", "No agent has called yet. Once you connect one, all that it asks for is listed here."),
    "denied": ("Denied", "Nothing has been denied. If an agent tries what it may not do, it is listed here."),
    "everyone": ("Everyone", "Nothing has been done yet. Your own edits and commands are listed here too."),
}


def _row(event: Event) -> Row:
    return Row(event.verb, f"{caller(event)} · {when(event.created_at)}", *OUTCOMES[event.outcome])


class ActivityPane(QWidget):
    def __init__(self, session: Session, connect: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._wanted = session, PAGE
        self._purposes = {handler.name: handler.description for handler in session.registry.all_verbs()}
        #: What the list holds: its scope, the latest event that was looked at, and the rows that were asked for.
        self._loaded: tuple[Scope | None, int, int] = (None, 0, 0)
        self._shown: Event | None = None
        self.scope = Segments("Whose activity", [title for title, _ in _SCOPES.values()], self._turn)
        self.title, self.purpose, self.fields = label(role="subtitle"), label(role="muted", wrap=True), Differences()
        page = column(column(self.title, self.purpose, gap=GAP_S), self.fields, STRETCH, gap=GAP_L, margin=GAP_XL)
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
        """Reads only what is newer or older than the rows held, since denials may be few in a long log."""
        scope, wanted = list(_SCOPES)[self.scope.current], self._wanted
        shown, looked_at, asked_for = self._loaded if self._loaded[0] == scope else (None, 0, 0)
        held = list(self.listing.model.items) if shown else []

        def read(reader: Reader) -> tuple[int, list[Event]]:
            events = [*audited(reader, scope, wanted, after=looked_at), *held][:wanted]
            if held and asked_for < wanted:
                events += audited(reader, scope, wanted - len(events), before=events[-1].seq)
            return latest_event(reader), events

        latest, events = await self._session.read(read)
        self._loaded = (scope, latest, wanted)
        if shown and events == held:
            return
        view = self.listing.list
        follows_the_latest = not shown or view.currentIndex().row() <= view.verticalScrollBar().value() == 0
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
