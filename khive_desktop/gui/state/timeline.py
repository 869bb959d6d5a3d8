"""The dates of a view's nodes. A node that has none of its own, such as an author, goes by its neighbours'."""

from __future__ import annotations

import numpy as np

from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.columns.values import Numbers
from khive_desktop.gui.state.filters import Filters, Ready
from khive_desktop.model.graph import Graph, Mask


def dates_of(cells: Cells) -> Numbers:
    """For each row its earliest date, or NaN."""
    dates = np.full(cells.count, np.nan)
    np.fmin.at(dates, cells.rows, cells.values.numbers("date")[cells.codes])
    return dates


def without_range(filters: Filters, key: str) -> Filters:
    return filters.with_column(key, least="", most="")


def companions(graph: Graph, filters: Filters, ready: Ready, key: str, nodes: Mask, edges: Mask) -> Mask:
    """The undated nodes that only the range keeps out, and that one of `edges` joins to one of the passing `nodes`."""
    found = np.zeros(len(graph.nodes), bool)
    if key in ready and not keys.is_of_edges(key) and filters.on_column(key).has_range:
        found[graph.source[edges & nodes.take(graph.target)]] = True
        found[graph.target[edges & nodes.take(graph.source)]] = True
        found &= ~ready[key].is_filled & without_range(filters, key).nodes(graph, ready)
    return found


def first_dates(graph: Graph, key: str, cells: Cells, edges: Mask) -> Numbers:
    """For each node its own date, or else the earliest of its `edges` or of the nodes that they lead to."""
    dates = dates_of(cells)
    source, target = graph.source[edges], graph.target[edges]
    earliest = np.full(len(graph.nodes), np.nan)
    for near, far in ((source, target), (target, source)):
        np.fmin.at(earliest, near, dates[edges] if keys.is_of_edges(key) else dates[far])
    return earliest if keys.is_of_edges(key) else np.where(np.isnan(dates), earliest, dates)
