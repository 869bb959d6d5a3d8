"""What to compute for a view, as jobs that can be sent to another process."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from khive_desktop.analysis.communities import communities
from khive_desktop.analysis.force import force_layout
from khive_desktop.analysis.layered import layered_layout
from khive_desktop.analysis.measures import degree, pagerank
from khive_desktop.analysis.radial import radial_layout
from khive_desktop.gui.canvas.arrangement import COMMUNITY_UNKNOWN, NO_COMMUNITY, PINNED
from khive_desktop.gui.canvas.filters import rows_where
from khive_desktop.gui.canvas.links import Links
from khive_desktop.gui.canvas.view_model import GraphView
from khive_desktop.model.graph import Graph, Mask, Seqs

Layout = Literal["force", "layered", "radial"]
Positions = NDArray[np.float32]

_ORDERING_RELATIONS = ("depends_on", "precedes", "extends")
_SMALLEST_COMMUNITY = 3
_MOST_STRETCHED, _LONGEST_STRETCH = 400, 1.35


@dataclass(frozen=True)
class Subgraph:
    """The shown nodes and their links, numbered from 0."""

    seq: Seqs
    links: Links

    @classmethod
    def of(cls, view: GraphView, edges: Mask | None = None) -> Subgraph:
        links = Links.of(view.graph, view.open_edges if edges is None else edges)
        return cls(view.graph.nodes.seq[view.shown], links.renumbered(view.shown))

    def communities(self) -> NDArray[np.int16]:
        numbers = communities(len(self.seq), self.links.source, self.links.target)
        counts = (np.bincount(numbers)[numbers] >= _SMALLEST_COMMUNITY) & (numbers <= np.iinfo(np.int16).max)
        return np.where(counts, numbers, NO_COMMUNITY).astype(np.int16)


@dataclass(frozen=True)
class LayoutJob:
    layout: Layout
    part: Subgraph
    start: Positions
    fixed: Mask
    centre: int
    aspect: float

    @classmethod
    def of(cls, view: GraphView, layout: Layout, *, keep_placed: bool = False) -> LayoutJob:
        """Pinned nodes stay, and with `keep_placed` so do all that have a place."""
        graph, places, shown = view.graph, view.places, view.shown
        part = Subgraph.of(view)
        if layout == "layered":
            ordering = view.open_edges & rows_where(graph.edges.relation, _ORDERING_RELATIONS.__contains__)
            part = _with_layers_first(part, Subgraph.of(view, ordering))
        picked = np.flatnonzero(view.nodes_named(view.selection[:1])[shown])
        centre = picked[0] if len(picked) else degree(len(part.seq), part.links.source, part.links.target).argmax()
        fixed = places.placed & (places.has(PINNED) | keep_placed)
        return cls(layout, part, places.xy[shown], fixed[shown], int(centre), view.viewport[0] / view.viewport[1])

    def run(self, on_frame: Callable[[Positions], None] | None = None) -> Positions:
        shape = len(self.part.seq), self.part.links.source, self.part.links.target
        if self.layout == "force":
            xy = force_layout(*shape, start=self.start, fixed=self.fixed, on_frame=on_frame)
            assert xy is not None
            return xy if self.fixed.any() or len(xy) > _MOST_STRETCHED else _stretched(xy, self.aspect)
        xy = layered_layout(*shape) if self.layout == "layered" else radial_layout(*shape, self.centre)
        return np.where(self.fixed[:, None], self.start, xy)


def _stretched(xy: Positions, aspect: float) -> Positions:
    """Spreads a small drawing a little into the part of the screen that it would leave bare, to make room for names."""
    width, height = np.maximum(np.ptp(xy, axis=0), 1)
    factors = np.clip([aspect * height / width, width / aspect / height], 1, _LONGEST_STRETCH)
    middle = xy.mean(axis=0)
    return np.asarray(middle + (xy - middle) * factors, np.float32)


def _with_layers_first(whole: Subgraph, ordered: Subgraph) -> Subgraph:
    """The ordering edges, and of the others only those that they leave a node hanging by."""
    in_order = np.zeros(len(whole.seq), bool)
    in_order[ordered.links.source] = in_order[ordered.links.target] = True
    hanging = ~in_order[whole.links.source] | ~in_order[whole.links.target]
    source = np.concatenate([ordered.links.source, whole.links.source[hanging]])
    return Subgraph(whole.seq, Links(source, np.concatenate([ordered.links.target, whole.links.target[hanging]])))


def lacks_communities(view: GraphView) -> bool:
    unknown = int((view.places.community[view.shown] == COMMUNITY_UNKNOWN).sum())
    return 5 * unknown > view.shown.sum() and (unknown >= 30 or view.colouring == "community")


def ranks(count: int, links: Links) -> Positions:
    """PageRank, scaled to be about as large as degree: the least is 1."""
    rank = pagerank(count, links.source, links.target)
    return np.asarray(rank / rank.min(initial=1), np.float32)


def whole_links(graph: Graph) -> Links:
    return Links(graph.source, graph.target)


def lay_out_now(view: GraphView, layout: Layout | None = None) -> None:
    """Computes, on this thread, whatever the view still lacks. With `layout` it also rearranges what has a place."""
    if view.shown.any() and (layout or view.awaits_layout):
        job = LayoutJob.of(view, layout or "force", keep_placed=layout is None)
        view.move(job.part.seq, job.run())
    if view.shown.any() and (layout or lacks_communities(view)):
        part = Subgraph.of(view)
        view.set_communities(part.seq, part.communities())
    if view.sizing == "pagerank":
        view.set_ranks(view.graph.nodes.seq, ranks(len(view.graph.nodes), whole_links(view.graph)))
