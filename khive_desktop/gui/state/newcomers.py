"""Lets new neighbours into a focused view. Gives newcomers a place and a community, and moves no other node."""

from collections.abc import Callable
from itertools import permutations

import numpy as np

from khive_desktop.analysis.paths import within_hops
from khive_desktop.analysis.placement import place_new
from khive_desktop.gui.state.arrangement import COMMUNITY_UNKNOWN, FOCUSED, REACHED, Arrangement, Places
from khive_desktop.gui.state.camera import Pair, Points
from khive_desktop.gui.state.links import Links
from khive_desktop.model.graph import Graph, Indices, Mask

_A_FEW = 8
_MANY = 500
_MOST_INVITED = 8000
# In a larger drawing, room is sought only within reach of where newcomers may go.
_WHOLE_UP_TO = 100_000
_REACH = 100


def newly_reached(arrangement: Arrangement, graph: Graph, open_edges: Mask) -> Mask:
    """The nodes that have come within reach of the focus. Each does so once, so one that is hidden stays away."""
    places = arrangement.places
    roots = np.flatnonzero(places.has(FOCUSED))

    def reach(edges: Mask) -> Mask:
        links = Links.of(graph, edges)
        return within_hops(len(graph.nodes), links.source, links.target, roots, arrangement.hops)

    new = reach(np.ones_like(open_edges)) & ~places.has(REACHED)
    places.flags[new] |= REACHED
    return new & ~graph.nodes.is_logged & reach(open_edges) if new.any() else new


def welcome(
    places: Places, shown: Mask, all_links: Callable[[], Links], invited: Mask | None, near: Pair | None
) -> None:
    """A crowd is left unplaced, for a layout, unless the user `invited` it by expanding a node."""
    placed = places.placed
    new = shown & ~placed
    count = int(new.sum())
    settled = int((shown & placed).sum())
    is_invited = invited is not None and settled > 0 and not (new & ~invited).any()
    if not 0 < count <= (_MOST_INVITED if is_invited else min(max(_A_FEW, settled // 4), _MANY)):
        return
    links = all_links().among(shown)
    at_new = np.flatnonzero(new.take(links.source) | new.take(links.target))
    for end, other in permutations((links.source[at_new], links.target[at_new])):
        inherits = new[end] & (places.community[end] == COMMUNITY_UNKNOWN)
        places.community[end[inherits]] = places.community[other[inherits]]

    # Hidden nodes keep their ground, so that they have it when they return.
    involved = placed | new
    if settled > _WHOLE_UP_TO and near is None:
        ends = np.concatenate([links.source[at_new], links.target[at_new]])
        involved &= new | _around(places.xy, ends[placed[ends]], count)
    xy = places.xy.compress(involved, axis=0)
    links = links.renumbered(involved)
    source = links.source
    target = links.target
    if near is not None:
        guests = np.flatnonzero(new[involved]).astype(np.int32)
        source = guests
        target = np.full(count, len(xy), np.int32)
        xy = np.vstack([xy, np.array([near], np.float32)])
    places.xy[new] = place_new(xy, source, target).take(np.flatnonzero(new[involved]), axis=0)


def _around(xy: Points, neighbours: Indices, count: int) -> Mask:
    """The nodes near these, and those at the right edge of the drawing, where nodes without neighbours go."""
    reach = _REACH + 3 * count**0.5
    x, y = xy[:, 0], xy[:, 1]
    around: Mask = x > np.nanmax(x) - reach
    if len(neighbours):
        (left, top), (right, bottom) = xy[neighbours].min(axis=0) - reach, xy[neighbours].max(axis=0) + reach
        around |= (x > left) & (x < right) & (y > top) & (y < bottom)
    return around
