"""The dates of a view's nodes. A node that has none of its own, such as an author, goes by its neighbours'."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from khive_desktop.gui.state.arrangement import Arrangement
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.columns.values import Numbers
from khive_desktop.gui.state.filters import Filters, Ready
from khive_desktop.model.graph import Graph, Mask

# In world units. Positions are 32-bit, so one that is right may be this far out.
_SLACK = 0.01


def dates_of(cells: Cells) -> Numbers:
    """For each row its earliest date, or NaN."""
    dates = np.full(cells.count, np.nan)
    np.fmin.at(dates, cells.rows, cells.read_as("date")[cells.codes])
    return dates


def without_range(filters: Filters, key: str) -> Filters:
    return filters.with_column(key, least="", most="", of_dates=False)


class Timekeeper:
    """It keeps what it has worked out for as long as that holds. `cells_of` gives None until a column has been read."""

    def __init__(self, cells_of: Callable[[str], Cells | None]) -> None:
        self._cells_of = cells_of
        self._dates: tuple[object, Numbers] | None = None
        self._companions: tuple[Mask, str, Mask] | None = None

    def dates(self, graph: Graph, key: str) -> Numbers | None:
        """For each node its own date, or else the earliest of its edges, or of the nodes that they lead to."""
        if (cells := self._cells_of(key)) is None:
            return None
        if self._dates is None or self._dates[0] != (graph, cells):
            own = dates_of(cells)
            earliest = np.full(len(graph.nodes), np.nan)
            for near, far in ((graph.source, graph.target), (graph.target, graph.source)):
                np.fmin.at(earliest, near, own if keys.is_of_edges(key) else own[far])
            self._dates = (graph, cells), earliest if keys.is_of_edges(key) else np.where(np.isnan(own), earliest, own)
        return self._dates[1]

    def companions(self, graph: Graph, filters: Filters, ready: Ready, key: str, nodes: Mask, edges: Mask) -> Mask:
        """The undated nodes that only the range keeps out, and that one of `edges` joins to one of `nodes`."""
        if not (self._companions and self._companions[0] is nodes and self._companions[1] == key):
            found = np.zeros(len(graph.nodes), bool)
            if key in ready and not keys.is_of_edges(key) and filters.on_column(key).has_range:
                found[graph.source[edges & nodes.take(graph.target)]] = True
                found[graph.target[edges & nodes.take(graph.source)]] = True
                found &= ~ready[key].is_filled & without_range(filters, key).nodes(graph, ready)
            self._companions = nodes, key, found
        return self._companions[2]

    def keep_to_axis(self, graph: Graph, arrangement: Arrangement, shown: Mask) -> None:
        """Moves a newcomer, or a node whose date has been changed, sideways to where the axis has its date."""
        axis, places = arrangement.axis, arrangement.places
        if axis is None or (dates := self.dates(graph, axis.key)) is None:
            return
        rows = np.flatnonzero(shown & places.placed & ~np.isnan(dates))
        if len(rows):
            arrangement.axis = axis.reaching(float(dates[rows].min()), float(dates[rows].max()))
            left, width = arrangement.axis.slots_of(dates[rows])
            astray = np.abs(places.xy[rows, 0] - left - width / 2) > width / 2 + _SLACK
            places.xy[rows[astray], 0] = (left + width / 2)[astray]
