"""Builds the scene of a view from what it holds, on any thread."""

from copy import copy
from functools import partial
from typing import NamedTuple

import numpy as np

from khive_desktop.gui.state import communities
from khive_desktop.gui.state.arrangement import LEFT_OUT
from khive_desktop.gui.state.contents import Contents
from khive_desktop.gui.state.scene import Scene, telling_colouring
from khive_desktop.gui.state.styling import Styling
from khive_desktop.gui.state.stylist import Stylist
from khive_desktop.model.graph import Graph, Mask


class Staging(NamedTuple):
    graph: Graph
    contents: Contents
    shown: Mask
    passing: Mask
    open_edges: Mask
    stylist: Stylist
    epoch: int

    def held_still(self) -> "Staging":
        """So that the next graph does not change the sizes of its arrays under a thread."""
        contents = copy(self.contents)
        contents.arrangement = copy(contents.arrangement)
        return self._replace(contents=contents)

    def scene(self) -> Scene:
        graph, contents, stylist = self.graph, self.contents, self.stylist
        arrangement = contents.arrangement
        places = arrangement.places
        sizes = stylist.sizes(contents, graph)
        importance = sizes.bulk
        colouring = contents.colouring or telling_colouring(graph, self._colouring_count())
        drawn = self.shown & places.placed
        edges = self.open_edges
        titles = partial(communities.present_titles, graph, arrangement, self.passing)
        members: dict[int, int] = {}
        if arrangement.folded:
            graph, drawn, edges, members = communities.folded(graph, arrangement, titles(), drawn, edges)
            standing = list(members)
            importance = importance.copy()
            importance[standing] = np.interp(list(members.values()), (0, max(members.values(), default=1)), (0.9, 1))
        styling = Styling(
            stylist.shades(colouring, len(graph.nodes)),
            None if contents.sizing == "equal" else sizes,
            stylist.captions(contents.caption, members),
        )
        scene = Scene(graph, places, drawn, edges, importance, colouring, styling=styling, titles=titles)
        scene.era = (self.epoch, contents.filters)
        scene.named_communities = frozenset(arrangement.names)
        if members:
            scene.stand_for(members)
        return scene

    def _colouring_count(self) -> int:
        """The default colours must not change as a timeline plays."""
        contents, places = self.contents, self.contents.arrangement.places
        is_timed = contents.time_key and contents.filters.on_column(contents.time_key).has_range
        return int((places.placed & ~places.has(LEFT_OUT) if is_timed else self.shown).sum())
