"""The Library's queries: the editor above, and what the query matched below."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSplitter, QStackedWidget, QWidget

from khive_desktop.gui.api import queries
from khive_desktop.gui.api.queries import Page
from khive_desktop.gui.features.library.query.editor import QueryEditor
from khive_desktop.gui.features.library.query.examples import examples_of
from khive_desktop.gui.features.library.query.grid import MatchGrid
from khive_desktop.gui.features.library.query.inquiry import Inquiry
from khive_desktop.gui.features.library.query.sheet import flat
from khive_desktop.gui.kit.drafts import Fields
from khive_desktop.gui.kit.file_dialogs import ask_to_save
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    ElidedLabel,
    Notice,
    bind_key,
    button,
    column,
    configured,
    holder,
    icon_button,
    popup_menu,
    refusal_label,
    row,
    sentence,
    show_text,
    without_mnemonics,
)
from khive_desktop.gui.state.known_properties import KnownProperties
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import Cancelled, QueryError
from khive_desktop.model.query.syntax import Query
from khive_desktop.model.records import counted, shortened

_HEIGHTS = [150, 600]
_MENU_LETTERS = 90
_MOST_EXPORTED = 200_000
_FILE_SORTS = "CSV table (*.csv);;Excel workbook (*.xlsx)"
_START = (
    "Ask the graph a question",
    "Write a pattern in GQL or SPARQL and press Ctrl+Enter, or start from an example.",
)
_NO_MATCH = ("Nothing matches", "Try it with fewer conditions, or with edges that point either way: -[]-")


def _write_matches(path: Path, query: Query, page: Page) -> None:
    # Their libraries are slow to load.
    from khive_desktop.formats import csv_writer, workbook_writer

    writer = workbook_writer if path.suffix.lower() == ".xlsx" else csv_writer
    writer.write_table(path, flat(query, page))


class QueryPane(QWidget):
    def __init__(self, session: Session, draw: Callable[[Query], Awaitable[None]]) -> None:
        """`draw` shows matches on the map."""
        super().__init__()
        self._session = session
        self._draw = draw
        self.inquiry = Inquiry(session)
        self.known = KnownProperties(session)
        self.editor = QueryEditor(session, self.known)
        self.grid = MatchGrid()
        self.refusal = refusal_label()
        self.summary = ElidedLabel("muted")
        self._stop = configured(button("Stop", self.inquiry.stop), toolTip="Esc")
        self._examples = button("Examples", lambda: self._ask_for_examples(self._examples), "link")
        self._recent = button("Recent", lambda: session.background.latest(self, self._offer_recent()), "link")
        self._earlier = icon_button("Previous page", "chevron-left", partial(self.inquiry.turn, -1))
        self._later = icon_button("Next page", "chevron-right", partial(self.inquiry.turn, 1))
        self._to_map = button("Show on map", self.show_on_map, "link")
        self._export = button("Export…", self.ask_to_export, "link")
        self._lay_out()
        self.setFocusProxy(self.editor)
        bind_key(self, "Ctrl+Return", self.run, "Run the query", within=True)
        bind_key(self, "Esc", self.inquiry.stop, "Stop the query", within=True)
        self.editor.run_requested.connect(self.run)
        self.grid.picked.connect(lambda seq: session.view.select([seq]))
        self.grid.sort_requested.connect(self.inquiry.sort)
        self.grid.copied.connect(lambda count: session.say(f"Copied {counted(count, 'row')}."))
        self.inquiry.changed.connect(self._show)
        self._show()

    @property
    def has_matches(self) -> bool:
        return bool(self.inquiry.page and self.inquiry.page.rows)

    def draft_fields(self) -> Fields:
        return {"Query": self.editor}

    def showEvent(self, event: QShowEvent) -> None:
        self.inquiry.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.inquiry.watch(False)

    def run(self) -> None:
        self.inquiry.run(self.editor.text())

    def show_on_map(self) -> None:
        if query := self.inquiry.query:
            self._session.background.latest(self, self._draw(query))

    def ask_to_export(self) -> None:
        def save(query: Query, path: Path) -> None:
            self._session.background.spawn(self._save_matches(query, path))

        if query := self.inquiry.query:
            title = "Export matches (they will not be encrypted)"
            ask_to_save(self, title, "matches.csv", _FILE_SORTS, partial(save, query))

    async def _save_matches(self, query: Query, path: Path) -> None:
        page = await queries.answer_page(self._session, query, _MOST_EXPORTED, sorted_by=self.inquiry.sorted_by)
        await asyncio.to_thread(_write_matches, path, query, page)
        message = f"Saved {counted(len(page.rows), 'row')} to {path.name}, not encrypted."
        if page.has_more:
            message += " There are more: SKIP reaches them."
        self._session.say(message)

    def _lay_out(self) -> None:
        run = configured(button("Run", self.run, "primary"), toolTip="Ctrl+Enter")
        buttons = row(run, self._stop, STRETCH, self._examples, self._recent)
        asking = column(self.editor, self.refusal, buttons, margin=GAP_M)
        example: QPushButton = button("Try an example", lambda: self._ask_for_examples(example), "link")
        self._notice = Notice(row(STRETCH, example, STRETCH))
        footer = row(self._earlier, self._later, self.summary, self._to_map, self._export, gap=GAP_S)
        footer.setContentsMargins(GAP_M, GAP_S, GAP_M, GAP_S)
        footer.setStretchFactor(self.summary, 1)
        self._table = holder(column(self.grid, configured(holder(footer), role="bottom"), gap=0))
        self._answer = QStackedWidget()
        self._answer.addWidget(self._notice)
        self._answer.addWidget(self._table)
        halves = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        halves.addWidget(holder(asking))
        halves.addWidget(self._answer)
        halves.setStretchFactor(1, 1)
        halves.setSizes(_HEIGHTS)
        self.setLayout(column(halves))

    def _show(self) -> None:
        inquiry = self.inquiry
        query = inquiry.query
        page = inquiry.page
        failure = inquiry.failure
        self._stop.setVisible(inquiry.is_running)
        self._show_failure()
        if query and page and (page.rows or inquiry.skipped):
            self.grid.show_page(query, page, inquiry.sorted_by)
            self._show_footer(page)
            self._answer.setCurrentWidget(self._table)
        elif inquiry.is_running:
            self._say("Running…", "Esc stops it.")
        elif isinstance(failure, Cancelled):
            self._say("Stopped", "A name, a relation or fewer hops make a query quicker.")
        elif failure:
            self._say("No answer", "The message above says why. Change the query and press Ctrl+Enter.")
        else:
            self._say(*(_NO_MATCH if page else _START))

    def _show_footer(self, page: Page) -> None:
        skipped = self.inquiry.skipped
        is_paged = page.has_more or skipped > 0
        self._earlier.setVisible(is_paged)
        self._earlier.setEnabled(skipped > 0)
        self._later.setVisible(is_paged)
        self._later.setEnabled(page.has_more)
        if self.inquiry.is_running:
            summary = "Running…"
        elif is_paged and page.rows:
            summary = f"Rows {skipped + 1:,} to {skipped + len(page.rows):,}"
            if page.has_more:
                summary += ", and more"
        else:
            summary = counted(len(page.rows), "row")
        self.summary.set_whole(summary)

    def _show_failure(self) -> None:
        failure = self.inquiry.failure
        message = ""
        if isinstance(failure, QueryError):
            place = failure.details
            self.editor.underline(place["offset"], place["length"])
            self.editor.setFocus()
            message = f"Line {place['line']}, column {place['column']}: {place['cause']}."
        elif failure and not isinstance(failure, Cancelled):
            message = sentence(failure.reason)
        show_text(self.refusal, message)

    def _say(self, headline: str, advice: str) -> None:
        self._notice.say(headline, advice)
        self._answer.setCurrentWidget(self._notice)

    def take(self, text: str) -> None:
        self.editor.replace(text)
        self.editor.setFocus()
        self.run()

    def _menu_of(self, texts: Iterable[tuple[str, str]]) -> QMenu:
        """`texts` pairs a title with a query."""
        menu = popup_menu(self)
        for title, text in texts:
            menu.addAction(without_mnemonics(shortened(title, _MENU_LETTERS)), partial(self.take, text))
        return menu

    def _ask_for_examples(self, under: QPushButton) -> None:
        self._session.background.latest(self, self._offer_examples(under))

    async def _offer_examples(self, under: QPushButton) -> None:
        session = self._session
        listed = await self.known.current()
        self._drop_down(under, self._menu_of(examples_of(session.graph, session.ontology, listed)))

    async def _offer_recent(self) -> None:
        session = self._session
        texts = await queries.recent_queries(session)
        menu = self._menu_of([(text, text) for text in texts])
        menu.addSeparator()
        title = "Forget these" if texts else "The queries that you run will be here"
        forget = menu.addAction(title, lambda: session.background.spawn(queries.forget_queries(session)))
        forget.setEnabled(bool(texts))
        self._drop_down(self._recent, menu)

    def _drop_down(self, under: QPushButton, menu: QMenu) -> None:
        menu.popup(under.mapToGlobal(under.rect().bottomLeft()))
