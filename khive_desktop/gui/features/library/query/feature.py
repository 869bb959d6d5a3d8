"""Gives the Library its queries."""

from functools import partial

from khive_desktop.gui.api import queries
from khive_desktop.gui.api.views import OVERVIEW
from khive_desktop.gui.features.library.query.from_filters import query_of_filters
from khive_desktop.gui.features.library.query.pane import QueryPane
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.model.query.syntax import Query
from khive_desktop.model.records import counted

_MOST_DRAWN = 10_000


class QueryFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.tab = shell.places.place("Library", "table").add_tab("Query", self._build, keys="Ctrl+9")

    def commands(self) -> list[Command]:
        def has_matches() -> bool:
            return self.tab.built is not None and self.tab.built.has_matches

        declare = partial(Command, menu="Graph/Query", section="query", enabled=has_matches)
        return [
            declare("filters.as_query", "Open the filters as a query", self._open_filters, enabled=self._is_filtered),
            declare("query.show", "Show the query's matches on the map", self._show),
            declare("query.export", "Export the query's matches…", self._export),
        ]

    async def shut_down(self) -> None:
        if self.tab.built:
            self.tab.built.inquiry.watch(False)

    def _build(self) -> QueryPane:
        pane = QueryPane(self.session, self._show_matches)
        pane.grid.chosen.connect(self._show_record)
        return pane

    def _is_filtered(self) -> bool:
        return bool(self.session.view.filters)

    async def _open_filters(self) -> None:
        made = await query_of_filters(self.session)
        self.tab.open().take(made.text)
        if made.lists_ids:
            self.session.say("No condition says all of these filters, so the query lists the ids that pass them now.")

    def _show(self) -> None:
        self.tab.pane.show_on_map()

    def _export(self) -> None:
        self.tab.pane.ask_to_export()

    def _show_record(self, seq: int) -> None:
        if self.session.view.nodes_named([seq]).any():
            self.shell.requests.show_record.emit(seq)
        else:
            self.session.say("The map does not draw this sort of record.")

    async def _show_matches(self, query: Query) -> None:
        """Every record on a matched path, whether or not the query returns it."""
        seqs, has_more = await queries.records_behind(self.session, query, _MOST_DRAWN)
        count = int(self.session.view.nodes_named(seqs).sum())
        if not count:
            self.session.say("The map does not draw the sort of record that matched.")
            return
        # A named view would keep the matches in place of its own members.
        await self.shell.views.open(OVERVIEW)
        self.shell.requests.show_only.emit(seqs)
        which = f"the first {_MOST_DRAWN:,} matches" if has_more else "the query's matches"
        self.session.say(f"{counted(count, 'node')} in {which}. Alt+Left goes back.")
