"""What to compute for a view, as jobs that can be sent to another process."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from khive_desktop.analysis.arrays import Floats
from khive_desktop.analysis.communities import communities
from khive_desktop.analysis.elbow_room import with_elbow_room
from khive_desktop.analysis.force import force_layout
from khive_desktop.analysis.layered import layered_layout
from khive_desktop.analysis.measures import degree, pagerank
from khive_desktop.analysis.radial import radial_layout
from khive_desktop.analysis.timeline import time_axis, time_layout
from khive_desktop.gui.state.arrangement import COMMUNITY_UNKNOWN, PINNED
from khive_desktop.gui.state.camera import LARGEST_FIT, Pair, usable
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.communities import divided
from khive_desktop.gui.state.filters import rows_where
from khive_desktop.gui.state.links import Links
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.graph import Indices, Mask, Nodes, Seqs
from khive_desktop.model.time_axis import TimeAxis

Layout = Literal["force", "layered", "radial", "time"]
Positions = NDArray[np.float32]

_ORDERING_RELATIONS = ("depends_on", "precedes", "extends")
_MOST_SPREAD = 400
# In pixels: a letter of a name, its longest line, a line, a node under its name, and a note's short card.
_LETTER = 6.0
_LONGEST_LINE = 120
_LINE = 13
_NODE = 20
_CARD = (84, 30)


@dataclass(frozen=True)
class Subgraph:
    """The shown nodes and their links, numbered from 0."""

    seq: Seqs
    links: Links

    @classmethod
    def of(cls, view: GraphView, edges: Mask | None = None) -> Subgraph:
        links = Links.of(view.mapped, view.open_edges if edges is None else edges)
        return cls(view.graph.nodes.seq[view.shown], links.renumbered(view.shown))

    def communities(self) -> Indices:
        return communities(len(self.seq), self.links.source, self.links.target)


@dataclass(frozen=True)
class LayoutJob:
    layout: Layout
    part: Subgraph
    start: Positions
    fixed: Mask
    centre: int
    screen: Pair
    boxes: Floats | None
    #: For a layout by time.
    dates: Floats | None = None
    axis: TimeAxis | None = None

    @classmethod
    def of(cls, view: GraphView, layout: Layout, *, keep_placed: bool = False) -> LayoutJob:
        """Pinned nodes stay, and with `keep_placed` so do all that have a place."""
        graph = view.mapped
        places = view.places
        shown = view.shown
        part = Subgraph.of(view)
        if layout == "layered":
            ordering = view.open_edges & rows_where(graph.edges.relation, _ORDERING_RELATIONS.__contains__)
            part = _with_layers_first(part, Subgraph.of(view, ordering))
        centre = _centre(view, part) if layout == "radial" else 0
        fixed = places.placed & (places.has(PINNED) | keep_placed)
        boxes = _boxes(graph.nodes.take(shown), part.links) if len(part.seq) <= _MOST_SPREAD else None
        job = cls(layout, part, places.xy.compress(shown, axis=0), fixed[shown], centre, usable(view.viewport), boxes)
        if layout == "time" and (dates := shown_dates(view)) is not None:
            return replace(job, dates=dates, axis=time_axis(view.contents.time_key, dates))
        return job

    def run(self, on_frame: Callable[[Positions], None] | None = None) -> Positions:
        shape = len(self.part.seq), self.part.links.source, self.part.links.target
        if self.layout == "force":
            xy = force_layout(*shape, start=self.start, fixed=self.fixed, on_frame=on_frame)
            assert xy is not None
            if self.fixed.any() or self.boxes is None:
                return xy
            return with_elbow_room(xy, *shape[1:], self.boxes, self.screen, LARGEST_FIT)
        if self.dates is not None and self.axis:
            # A pin holds only the height, or the axis would give its node a wrong date.
            xy = time_layout(*shape[1:], self.dates, self.axis, self.start[:, 1].astype(np.float64))
            xy[self.fixed, 1] = self.start[self.fixed, 1]
            return xy
        xy = layered_layout(*shape) if self.layout == "layered" else radial_layout(*shape, self.centre)
        return np.where(self.fixed[:, None], self.start, xy)


def shown_dates(view: GraphView) -> Floats | None:
    """By the timeline's column. None if no node that is shown has one."""
    dates = view.timekeeper.dates(view.graph, view.contents.time_key)
    return None if dates is None or np.isnan(dates[view.shown]).all() else dates[view.shown]


def _boxes(nodes: Nodes, links: Links) -> Floats:
    """About how much of the screen each node takes with its name. The well linked get more, to be sure of theirs."""
    length = _LETTER * np.array([len(name) for name in nodes.label], float)
    boxes = np.stack([np.clip(length + 8, 36, _LONGEST_LINE), _NODE + _LINE * (1 + (length > _LONGEST_LINE))], axis=1)
    boxes *= np.interp(degree(len(nodes), links.source, links.target), (1, 10), (0.9, 1.35))[:, None]
    boxes[nodes.is_note] = _CARD
    return boxes


def _centre(view: GraphView, part: Subgraph) -> int:
    picked = np.flatnonzero(view.nodes_named(view.selection[:1])[view.shown])
    return int(picked[0] if len(picked) else degree(len(part.seq), part.links.source, part.links.target).argmax())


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


def may_divide_afresh(view: GraphView) -> bool:
    """Not once the user has named, folded or listed a community."""
    return not (view.arrangement.names or view.arrangement.folded or view.filters.narrows(keys.COMMUNITY))


def ranks(count: int, source: Indices, target: Indices) -> Positions:
    """PageRank, scaled to be about as large as degree: the least is 1."""
    rank = pagerank(count, source, target)
    return np.asarray(rank / rank.min(initial=1), np.float32)


def lay_out_now(view: GraphView, layout: Layout | None = None) -> None:
    """Computes, on this thread, whatever the view still lacks. With `layout` it also rearranges what has a place."""
    if view.shown.any() and (layout or view.awaits_layout):
        job = LayoutJob.of(view, layout or "force", keep_placed=layout is None)
        if layout:
            view.arrangement.by_force = layout == "force"
            view.arrangement.axis = job.axis
        view.move(job.part.seq, job.run())
    if view.shown.any() and (layout or lacks_communities(view)):
        part = Subgraph.of(view)
        view.set_communities(divided(view.mapped, view.arrangement, part.seq, part.communities(), afresh=bool(layout)))
    if view.sizing == "pagerank":
        view.set_ranks(view.graph.nodes.seq, ranks(len(view.graph.nodes), view.mapped.source, view.mapped.target))
