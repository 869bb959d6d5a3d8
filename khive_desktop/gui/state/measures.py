"""Measures as columns. One is taken, in the worker, when its column is first asked for; until then that is empty."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Awaitable, Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from psygnal import Signal

from khive_desktop.analysis.arrays import Floats
from khive_desktop.analysis.measures import measure
from khive_desktop.analysis.network import Network
from khive_desktop.analysis.worker import run_in_worker
from khive_desktop.gui.api import measures as api
from khive_desktop.gui.api.core import Core
from khive_desktop.gui.state.arrangement import COMMUNITY_UNKNOWN, HEAD, Arrangement
from khive_desktop.gui.state.background import Background
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.columns.snapshot import Columns, Field
from khive_desktop.gui.state.columns.values import Values
from khive_desktop.gui.state.communities import heads_of, titles_of
from khive_desktop.gui.state.filters import Filters
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.errors import Conflict
from khive_desktop.model.graph import Graph, Seqs
from khive_desktop.model.measures import MEASURES, PATH_MEASURES, is_sampled
from khive_desktop.model.property_types import Property
from khive_desktop.model.substrate import Substrate

_KEYS = [keys.measure_key(name) for name in MEASURES]
_SHARES = ("pagerank", "betweenness")


class Measured(NamedTuple):
    """`digest` is that of the network which was measured."""

    seq: Seqs
    values: Floats
    digest: bytes


@dataclass
class _Taken:
    """What one method has found of one graph or projection. What the user has `stopped` is not begun again unasked."""

    results: dict[str, Measured] = field(default_factory=dict)
    stale: set[str] = field(default_factory=set)
    wanted: set[str] = field(default_factory=set)
    stopped: set[str] = field(default_factory=set)


class Measures:
    """They keep their values when the graph changes, and are then `stale`. `renew` makes columns anew, by their keys.

    The column of communities shows those of the map, which are kept with the view. Measuring them finds them afresh.
    """

    #: `progress`, `stale` or `stopped` has changed.
    changed = Signal()

    def __init__(
        self, core: Core, view: GraphView, background: Background, renew: Callable[[list[str] | None], Awaitable[None]]
    ) -> None:
        #: The stage under way, and how far it is.
        self.progress: tuple[str, float] | None = None
        self._core = core
        self._view = view
        self._background = background
        self._renew = renew
        self._all_taken: dict[object, _Taken] = {}
        self._taken = _Taken()
        #: What the column of communities was last made from, once it is in use.
        self._titled: tuple[Arrangement | None, dict[int, str]] = (None, {})
        self._take_up_method()
        view.entered.connect(self._take_up_method)
        view.filters_changed.connect(self._keep_up)
        core.changed.connect(self._keep_up)
        for signal in (view.communities_changed, view.switched, core.changed):
            signal.connect(self._renew_communities)

    @property
    def results(self) -> dict[str, Measured]:
        return self._taken.results

    @property
    def stale(self) -> set[str]:
        return self._taken.stale

    @property
    def stopped(self) -> set[str]:
        return self._taken.stopped

    def fields(self, _graph: Graph) -> Iterator[Field]:
        for name, title in MEASURES.items():
            remarks = ", ".join(self.remarks(name))
            yield Field(
                keys.measure_key(name),
                f"{title} ({remarks})" if remarks else title,
                "chart-bubble",
                (190 if name == "community" else 56 + 7 * len(title)) + 7 * len(remarks) + 14 * bool(remarks),
                (Substrate.ENTITY,),
                "Measures",
                self._communities if name == "community" else partial(self._cells, name),
            )

    def take(self, names: Collection[str]) -> None:
        """By the view's method, unless they are up to date."""
        self._take_up_method()
        taken = self._taken
        taken.stopped -= set(names)
        taken.wanted |= {name for name in names if name in taken.stale or name not in taken.results}
        self._keep_up()

    def take_again(self) -> None:
        self.take(self.stale | self.stopped)

    def find_missing_communities(self) -> None:
        """A graph that has grown a node at a time was never laid out, and so has none."""
        view = self._view
        if not view.awaits_layout and not (view.places.community != COMMUNITY_UNKNOWN).any():
            self.take(["community"])

    async def up_to_date(self, names: list[str]) -> tuple[list[int], dict[str, list[Any]]]:
        """The seqs of the graph's nodes, and each one's measures, unrounded, or None. Communities are the map's."""
        await self.finished()
        self.take([name for name in names if name != "community"])
        await self.finished()
        if any(name in self.stale or name not in self.results for name in names if name != "community"):
            raise Conflict("measuring was stopped, or the graph changed meanwhile; try again")
        titles = await self.community_titles()
        graph, results = self._view.graph, dict(self.results)
        numbers = by_row(graph, self._view.places.seq, self._view.places.community)

        def column(name: str) -> list[Any]:
            if name == "community":
                return list(map(titles.get, numbers.tolist()))
            values = by_row(graph, results[name].seq, results[name].values)
            is_whole = (name == "component" or name.endswith("degree")) and not (results[name].values % 1).any()
            return [None if math.isnan(each) else int(each) if is_whole else each for each in values.tolist()]

        return await asyncio.to_thread(lambda: (graph.nodes.seq.tolist(), {name: column(name) for name in names}))

    def stop(self) -> None:
        self._background.cancel(self)
        self._taken.stopped |= self._taken.wanted - self.results.keys()
        self._taken.wanted = set()
        self._report(None)

    async def finished(self) -> None:
        await self._background.wait(self)

    async def community_titles(self) -> dict[int, str]:
        view = self._view
        graph, names = view.mapped, dict(view.arrangement.names)
        heads = await asyncio.to_thread(heads_of, graph, view.places.community.copy(), view.places.has(HEAD))
        return titles_of(graph, heads, names)

    def remarks(self, name: str) -> list[str]:
        """What a reader of its values must know."""
        contents = self._view.contents
        is_number = name not in ("component", "community")
        applying = {
            "filtered": contents.method.only_passing and name != "community",
            "directed": contents.method.directed and is_number and not name.endswith("_degree"),
            "weighted": contents.method.weighted and is_number,
            "sampled": name in self.results and is_sampled(name, len(self.results[name].seq)),
            "stale": name in self.stale,
        }
        return [remark for remark, applies in applying.items() if applies]

    def _take_up_method(self) -> None:
        contents = self._view.contents
        method = contents.method
        taken = self._all_taken.setdefault((method, contents.two_kinds, method.only_passing and contents.seq), _Taken())
        if taken is not self._taken:
            self._background.cancel(self)
            self._taken.wanted = set()
            self._taken = taken
            self._report(None)
            if len(self._all_taken) > 1:
                # Not just these anew, which would measure whatever had ever been shown.
                self._background.spawn(self._renew(None))
            self._keep_up()

    def _keep_up(self) -> None:
        if self._taken.wanted or self.results:
            self._background.again(self, self._measure)

    def _renew_communities(self) -> None:
        if self._titled[0]:
            self._background.again(keys.COMMUNITY, self._retitle)

    async def _retitle(self) -> None:
        """A filter knows a community by its title, and follows it to another."""
        view = self._view
        arrangement, earlier = self._titled
        await self._renew([keys.COMMUNITY])
        later = {title: self._titled[1].get(number, title) for number, title in earlier.items()}

        def retitled(filters: Filters) -> Filters:
            if not filters.narrows(keys.COMMUNITY):
                return filters
            chosen = filters.on_column(keys.COMMUNITY)
            kept, hidden = (frozenset(later.get(each, each) for each in held) for held in (chosen.kept, chosen.hidden))
            return filters.with_column(keys.COMMUNITY, kept=kept, hidden=hidden)

        if arrangement is view.arrangement is self._titled[0]:
            view.rewrite_filters(retitled)

    def _report(self, progress: tuple[str, float] | None) -> None:
        self.progress = progress
        self.changed.emit()

    async def _network(self) -> Network | None:
        """None until the view has what its filters need. Filters on measures don't count, or they would chase them."""
        view = self._view
        graph, ties, ready, method = view.graph, view.ties, dict(view.columns), view.contents.method
        filters = view.filters if method.only_passing else Filters()
        filters = filters.changed(columns=[each for each in filters.columns if each.key not in _KEYS])
        if view.awaits_ties or not ready.keys() >= set(filters.column_keys):
            return None
        if ties and view.projected:
            projected = await asyncio.to_thread(ties.passing, filters, ready)
            counts = projected.counts.astype(np.float64) if method.weighted else None
            every_tie = np.ones(len(projected.counts), bool)
            return await asyncio.to_thread(Network.of, projected.graph, projected.nodes, every_tie, counts)
        weights = await api.given_weights(self._core, graph.edges) if method.weighted else None

        def of_what_passes() -> Network:
            passing = filters.nodes(graph, ready), filters.edges(graph, ready)
            return Network.of(graph, *passing, weights, is_directed=method.directed)

        return await asyncio.to_thread(of_what_passes)

    async def _measure(self) -> None:
        taken, arrangement = self._taken, self._view.arrangement
        if (network := await self._network()) is None:
            return
        digest = await asyncio.to_thread(network.digest)
        found = {}
        # The quick ones are shown while the others are under way.
        if wanted := taken.wanted.difference(PATH_MEASURES) or set(taken.wanted):
            self._report(("Measuring", 0.0))
            try:
                found = await run_in_worker(measure, network, wanted, on_frame=self._report)
            except Exception:
                self.stop()
                raise
            taken.results |= {name: Measured(network.seq, values, digest) for name, values in found.items()}
            taken.wanted -= found.keys()
        if "community" in found and self._view.arrangement is arrangement:
            await self._view.adopt_communities(network.seq, found["community"].astype(np.int32) - 1, afresh=True)
        stale = {name for name, result in taken.results.items() if result.digest != digest}
        outdated, taken.stale = found.keys() | (stale ^ taken.stale), stale
        if outdated:
            await asyncio.shield(self._renew(list(map(keys.measure_key, outdated))))
            self._report(None)
        if found and taken.wanted:
            self._keep_up()

    async def _cells(self, name: str, columns: Columns) -> Cells:
        if (result := self.results.get(name)) is None:
            if name not in self.stopped:
                self.take([name])
            return Cells.of_numbers(np.full(len(columns.graph.nodes), np.nan))
        return await asyncio.to_thread(_cells_of, name, result, columns.graph)

    async def _communities(self, columns: Columns) -> Cells:
        self.find_missing_communities()
        arrangement = self._view.arrangement
        self._titled = arrangement, self._titled[1]
        seq, numbers = arrangement.places.seq, arrangement.places.community.copy()
        titles = await self.community_titles()
        self._titled = arrangement, titles
        return await asyncio.to_thread(_named, by_row(columns.graph, seq, numbers), titles)


def by_row(graph: Graph, seq: Seqs, values: NDArray[Any]) -> Floats:
    """For each node of the graph; NaN for the notes, and for those that have no value."""
    spread = np.full(len(graph.nodes), np.nan)
    rows = graph.nodes.locate(seq)
    spread[rows[rows >= 0]] = values[rows >= 0]
    spread[graph.nodes.is_note] = np.nan
    return spread


def _cells_of(name: str, result: Measured, graph: Graph) -> Cells:
    numbers = by_row(graph, result.seq, result.values)
    if name == "component":
        return _named(numbers, {number: str(number) for number in range(1, int(result.values.max(initial=0)) + 1)})
    if name.endswith("degree"):
        return Cells.of_numbers(numbers, "{:.9g}".format)
    # A share of the whole is the smaller, the more nodes there are.
    decimals = len(str(len(result.seq))) + 3 if name in _SHARES else 4
    return Cells.of_numbers(numbers.round(decimals), f"{{:.{decimals}f}}".format)


def _named(numbers: Floats, titles: dict[int, str]) -> Cells:
    known = sorted(titles)
    rows = np.flatnonzero(np.isin(numbers, known)).astype(np.int32)
    codes = np.searchsorted(known, numbers[rows]).astype(np.int32)
    return Cells(len(numbers), rows, codes, Values([titles[number] for number in known]), Property("", "choice"))
