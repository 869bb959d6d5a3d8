"""An open store as the window sees it: the open view, the work under way, and what the user was last told."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from functools import partial

from psygnal import Signal

from khive_desktop.gui.api.core import Core, Registry, Standing
from khive_desktop.gui.state.background import Background
from khive_desktop.gui.state.columns.fields import plain_fields
from khive_desktop.gui.state.columns.found import search_fields
from khive_desktop.gui.state.columns.relations import relation_fields
from khive_desktop.gui.state.columns.snapshot import Columns, Source
from khive_desktop.gui.state.measures import Measures
from khive_desktop.gui.state.two_kinds import Ties
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.errors import Cancelled, KhiveError
from khive_desktop.model.graph import Graph
from khive_desktop.model.steps import Changed, Origin, Step, seqs_to_patch
from khive_desktop.model.substrate import Substrate

# An agent may write hundreds of steps a second, and the window shows them together.
_GATHERING_SECONDS = 0.25
_KEPT_FROM_RECORDS = 50_000
_QUIET_SECONDS = 2


class Session(Core):
    """What features share of one store. It is also what they pass to the functions of `api`."""

    #: There is a new `message`.
    spoke = Signal()

    def __init__(self, registry: Registry) -> None:
        super().__init__(registry)
        self.view = GraphView()
        self.message = ""
        self.message_is_refusal = False
        self.background = Background(self.refuse)
        #: Work that nothing on the screen waits for.
        self.unhurried = Background(self.refuse)
        self.measures = Measures(self, self.view, self.background, self.renew_columns)
        sources: list[Source] = [plain_fields, relation_fields, partial(search_fields, self), self.measures.fields]
        self.columns = Columns(self, self.background, self.graph, sources, {})
        self.graph_replaced.connect(self.view.set_graph)
        self.graph_replaced.connect(self._keep_blocks_soon)
        self.changed.connect(self._read_filtered_columns)
        self.view.filters_changed.connect(self._read_filtered_columns)
        self.view.style_changed.connect(self._read_filtered_columns)
        self.view.stylist.title_of = lambda key: self.columns.field(key).title
        self.view.filters_changed.connect(self._project_soon)
        self.changed.connect(self._project_soon)
        self.fell_behind.connect(self._catch_up_soon)

    def say(self, message: str) -> None:
        self.message = message
        self.message_is_refusal = False
        self.spoke.emit()

    def refuse(self, error: KhiveError) -> None:
        self.message = error.reason
        self.message_is_refusal = not isinstance(error, Cancelled)
        self.spoke.emit()

    async def close(self, *last_writes: Awaitable[object]) -> None:
        self.background.cancel_all()
        self.unhurried.cancel_all()
        await super().close(*last_writes)

    async def prepare_for(self, graph: Graph, standing: Standing, changes: list[Changed]) -> None:
        """The columns that the view needs are patched first, so that no step shows a wrong set of rows."""
        if graph is not self.graph or standing.property_types != self.columns.types:
            await self._follow_with_columns(graph, standing, changes)

    async def _follow_with_columns(self, graph: Graph, standing: Standing, changes: list[Changed]) -> None:
        changed = seqs_to_patch(changes, Substrate.ENTITY, Substrate.NOTE, Substrate.EDGE)
        columns = self.columns.following(graph, changed, standing.property_types)
        columns.seek(self.view.filters.search)
        await columns.load(self.view.contents.column_keys)
        self.view.ties = await self._ties_of(graph)
        self.columns = columns
        self.view.columns = columns.ready
        if graph is self.graph and self.view.contents.column_keys:
            self.view.filter_again()

    async def renew_columns(self, outdated: list[str] | None) -> None:
        """For derived columns that have changed with no step, as measures do. None drops all till next asked for."""
        async with self._catching_up:
            if outdated is None:
                await self._follow_with_columns(self.graph, self.standing, [])
            if outdated is None or await self.columns.remake(outdated):
                self.view.filter_again()

    async def _ties_of(self, graph: Graph) -> Ties | None:
        """A projection that has outgrown its limit must not keep the window from following the store."""
        if (kinds := self.view.contents.two_kinds) is None:
            return None
        try:
            return await Ties.of(graph, kinds, self.view.ties)
        except KhiveError as error:
            self.refuse(error)
            return Ties.none(graph, kinds)

    def _project_soon(self) -> None:
        async def project() -> None:
            async with self._catching_up:
                if self.view.awaits_ties:
                    self.view.ties = await self._ties_of(self.graph)
                    self.view.filter_again()

        if self.view.awaits_ties:
            self.background.again("projection", project)

    def _read_filtered_columns(self) -> None:
        async def read() -> None:
            await self.columns.load(self.view.contents.column_keys)
            self.view.filter_again()

        self.columns.seek(self.view.filters.search)
        if not self.columns.ready.keys() >= set(self.view.contents.column_keys):
            self.background.again("filtered columns", read)

    def _keep_blocks_soon(self) -> None:
        async def keep() -> None:
            await asyncio.sleep(_QUIET_SECONDS)
            # It only saves time, and the next edit meets a full disk by itself.
            with suppress(KhiveError):
                await self.keep_blocks()

        if len(self.graph.nodes) + len(self.graph.edges) >= _KEPT_FROM_RECORDS:
            self.unhurried.latest("blocks", keep())

    def _catch_up_soon(self, step: Step) -> None:
        if step.origin == Origin.AGENT:
            self.background.again("gathering", self._gather)
        else:
            self.background.again("catching up", self.catch_up)

    async def _gather(self) -> None:
        await asyncio.sleep(_GATHERING_SECONDS)
        await self.catch_up()
