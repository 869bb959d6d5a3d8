"""The query that was last run, and the page of its answer that is in sight, kept current. It knows no Qt."""

from contextlib import suppress

from psygnal import Signal

from khive_desktop.gui.api import queries
from khive_desktop.gui.api.queries import Page
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import Cancelled, KhiveError
from khive_desktop.model.query.parsing import parse
from khive_desktop.model.query.pattern import pattern_of
from khive_desktop.model.query.syntax import Order, Query

PAGE_SIZE = 500


class Inquiry:
    """`page` belongs to `query`, and `skipped` rows of its answer come before it. It looks in every namespace.

    `sorted_by` is the column whose heading was clicked, and orders the whole answer.
    """

    changed = Signal()

    def __init__(self, session: Session) -> None:
        self.query: Query | None = None
        self.page: Page | None = None
        self.skipped = 0
        self.sorted_by: Order | None = None
        self.failure: KhiveError | None = None
        self.is_running = False
        self._session = session
        self._is_watched = False
        self._is_stale = False
        self._is_reading = False
        session.changed.connect(self._store_changed)

    def run(self, text: str) -> None:
        session = self._session
        try:
            query = parse(text)
            pattern_of(query, session.ontology, session.graph.vocabulary)
        except KhiveError as error:
            self._give_up(error)
            return
        session.background.spawn(self._remember(text))
        self.sorted_by = None
        self._start(query, 0)

    def sort(self, order: Order | None) -> None:
        if self.query:
            self.sorted_by = order
            self._start(self.query, 0)

    def turn(self, pages: int) -> None:
        if self.query:
            self._start(self.query, max(self.skipped + pages * PAGE_SIZE, 0))

    def stop(self) -> None:
        if self.is_running:
            self._give_up(Cancelled("stopped"))

    def watch(self, is_watched: bool) -> None:
        """While nobody looks, a change in the store only makes the page stale."""
        self._is_watched = is_watched
        self._catch_up()

    async def _remember(self, text: str) -> None:
        # A store that cannot be written to can still be asked.
        with suppress(KhiveError):
            await queries.remember_query(self._session, text)

    def _store_changed(self) -> None:
        self._is_stale = True
        self._catch_up()

    def _catch_up(self) -> None:
        if self._is_stale and self._is_watched and self.query and not self._is_reading:
            self._read(self.query, self.skipped)

    def _start(self, query: Query, skipped: int) -> None:
        self.is_running = True
        self.failure = None
        self._read(query, skipped)
        self.changed.emit()

    def _read(self, query: Query, skipped: int) -> None:
        self._is_reading = True
        self._session.background.latest(self, self._load(query, skipped))

    async def _load(self, query: Query, skipped: int) -> None:
        # A stream of changes must not keep each read from finishing, so they wait for the next one.
        while True:
            self._is_stale = False
            try:
                self.page = await queries.answer_page(
                    self._session, query, PAGE_SIZE, skipped=skipped, sorted_by=self.sorted_by
                )
            except KhiveError as error:
                self._give_up(error)
                return
            self.query = query
            self.skipped = skipped
            self.is_running = False
            self.changed.emit()
            if not (self._is_stale and self._is_watched):
                self._is_reading = False
                return

    def _give_up(self, failure: KhiveError) -> None:
        self._session.background.cancel(self)
        self.query = None
        self.page = None
        self.failure = failure
        self.is_running = False
        self._is_reading = False
        self.changed.emit()
