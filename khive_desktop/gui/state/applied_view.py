"""What a view shows of the graph: what passes its filters, and the scene of that. It knows no Qt."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np
from psygnal import Signal

from khive_desktop.gui.api.views import OVERVIEW
from khive_desktop.gui.state.arrangement import (
    GUEST,
    LEFT_OUT,
    REVEALED,
    Arrangement,
    Places,
)
from khive_desktop.gui.state.camera import Camera, Pair, Points
from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.columns.keys import is_of_edges
from khive_desktop.gui.state.columns.layout import Table
from khive_desktop.gui.state.contents import Contents, Sizing
from khive_desktop.gui.state.filters import Filters, Ready
from khive_desktop.gui.state.links import Links
from khive_desktop.gui.state.newcomers import welcome
from khive_desktop.gui.state.scene import Colouring, Scene
from khive_desktop.gui.state.scenes import Scenes
from khive_desktop.gui.state.staging import Staging
from khive_desktop.gui.state.stylist import Stylist
from khive_desktop.gui.state.timeline import Timekeeper
from khive_desktop.gui.state.two_kinds import Projected, Ties
from khive_desktop.model.graph import Graph, Mask, Seqs


class AppliedView:
    """The `contents` of the open view, applied to the graph. `GraphView` changes them.

    `epoch` grows when most nodes have moved.
    `mapped` is the graph whose edges the map lays out, draws and follows: `graph`, unless the view is a projection.
    """

    scene_changed = Signal()
    #: Something has changed that is saved with the view.
    state_changed = Signal()

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        #: The graph's columns, as far as they have been made. The session sees to those that the filters need.
        self.columns: Ready = {}
        self.stylist = Stylist(self.cells)
        self.timekeeper = Timekeeper(self.cells)
        #: What a projection rests on, which the session sees to as well; and those of its ties that pass the filters.
        self.ties: Ties | None = None
        self.projected: Projected | None = None
        self.contents = Contents(OVERVIEW, None)
        self.epoch = 0
        self.scenes = Scenes(self._plan_scene)
        self.scenes.caught_up.connect(self.scene_changed.emit)
        self._filtered: tuple[tuple[object, ...], tuple[Mask, Mask]] | None = None

    @property
    def arrangement(self) -> Arrangement:
        return self.contents.arrangement

    @property
    def filters(self) -> Filters:
        return self.contents.filters

    @property
    def table(self) -> Table:
        return self.contents.table

    @property
    def camera(self) -> Camera | None:
        return self.contents.camera

    @property
    def colouring(self) -> Colouring | None:
        return self.contents.colouring

    @property
    def sizing(self) -> Sizing:
        return self.contents.sizing

    def passing_nodes(self) -> Mask:
        return self._passing()[0].copy()

    def passing_edges(self) -> Mask:
        """An edge passes if it and both its ends do. In a projection, those pass that its nodes and ties rest on."""
        graph = self.graph
        nodes = self.passing_nodes()
        if self.projected:
            return self.projected.edges.copy()
        return self._passing()[1] & nodes.take(graph.source) & nodes.take(graph.target)

    def _passing(self) -> tuple[Mask, Mask]:
        """The nodes and edges that pass by their own fields. Browsing changes neither, so they are kept."""
        graph = self.graph
        filters = self.filters
        kinds = self.contents.two_kinds
        given = (graph, filters, kinds, self.ties, *map(self.columns.get, filters.column_keys))
        if self._filtered is None or self._filtered[0] != given:
            if kinds:
                ties = self.ties if self.ties and not self.awaits_ties else Ties.none(graph, kinds)
                self.projected = ties.passing(filters, self.columns)
                self._filtered = given, (self.projected.nodes, np.ones(len(self.projected.graph.edges), bool))
            else:
                self.projected = None
                self._filtered = given, (filters.nodes(graph, self.columns), filters.edges(graph, self.columns))
        return self._filtered[1]

    @property
    def awaits_ties(self) -> bool:
        kinds, ties = self.contents.two_kinds, self.ties
        return kinds is not None and not (ties and ties.graph is self.graph and ties.kinds == kinds)

    @property
    def places(self) -> Places:
        return self.arrangement.places

    @property
    def awaits_layout(self) -> bool:
        return bool((self.shown & ~self.places.placed).any())

    @property
    def shows_everything(self) -> bool:
        return self.arrangement.whole and not (self.places.has(LEFT_OUT) & ~self.graph.nodes.is_logged).any()

    @property
    def scene(self) -> Scene:
        return self.scenes.current

    @property
    def drawn(self) -> Scene:
        """What the map shows, which for a large graph is a moment behind `scene`."""
        return self.scenes.drawn

    def _plan_scene(self) -> tuple[int, Callable[[], Scene]]:
        passing = self.shown | self._passing()[0]
        staging = Staging(self.mapped, self.contents, self.shown, passing, self.open_edges, self.stylist, self.epoch)
        return len(self.mapped.nodes) + len(self.mapped.edges), staging.held_still().scene

    def cells(self, key: str) -> Cells | None:
        """None until they have been read for this graph."""
        cells = self.columns.get(key)
        table = self.graph.edges if is_of_edges(key) else self.graph.nodes
        return cells if cells and cells.count == len(table) else None

    @property
    def extent(self) -> Points:
        """What a picture of everything must take in."""
        markings = self.arrangement.markings
        corners = [(each.x + side * each.width, each.y + side * each.height) for each in markings for side in (0, 1)]
        return np.vstack([self.drawn.xy, np.array(corners, np.float32)]) if corners else self.drawn.xy

    def nodes_named(self, seqs: Iterable[int] | Seqs) -> Mask:
        """The nodes among `seqs`, and the ends of the edges among them."""
        graph = self.graph
        wanted = as_seqs(seqs)
        nodes = graph.nodes.locate(wanted)
        edges = graph.edges.locate(wanted)
        edges = edges[edges >= 0]
        named = np.zeros(len(graph.nodes), bool)
        for rows in (nodes[nodes >= 0], graph.source[edges], graph.target[edges]):
            named[rows] = True
        return named

    def _changed(self, invited: Mask | None = None, near: Pair | None = None) -> None:
        self._derive(invited, near)
        self.scene_changed.emit()
        self.state_changed.emit()

    def _derive(self, invited: Mask | None = None, near: Pair | None = None) -> None:
        """Works out `shown`, and `open_edges`: those that the filters let the user see or follow."""
        allowed = self.passing_nodes() | self.places.has(REVEALED | GUEST)
        if (time_key := self.contents.time_key) and not self.projected:
            allowed |= self.timekeeper.companions(self.graph, self.filters, self.columns, time_key, *self._passing())
        graph = self.projected.graph if self.projected else self.graph
        self.mapped: Graph = graph
        edges = self._passing()[1].copy()
        revealed = graph.edges.locate([*self.contents.revealed_edges, *self.contents.guest_edges])
        edges[revealed[revealed >= 0]] = True
        self.shown: Mask = allowed & ~self.places.has(LEFT_OUT) | self.places.has(GUEST)
        self.open_edges: Mask = (
            edges if allowed.all() else edges & allowed.take(graph.source) & allowed.take(graph.target)
        )
        welcome(self.places, self.shown, lambda: Links.of(graph, self.open_edges), invited, near)
        self.timekeeper.keep_to_axis(self.graph, self.arrangement, self.shown)
        self.scenes.outdate()


def as_seqs(seqs: Iterable[int] | Seqs) -> Seqs:
    return seqs.astype(np.int64) if isinstance(seqs, np.ndarray) else np.fromiter(seqs, np.int64)
