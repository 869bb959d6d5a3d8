"""The values of one column, counted within the other filters. It knows no Qt."""

from typing import NamedTuple

import numpy as np

from khive_desktop.gui.features.filters.wording import value_words
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.conditions import EMPTY, MISFIT
from khive_desktop.gui.state.columns.histogram import Bin, bins_of
from khive_desktop.gui.state.filters import ColumnFacet, Filters, Ready
from khive_desktop.model.graph import Graph, Mask
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.text import folded

_MOST_LISTED = 200


class ColumnOptions(NamedTuple):
    """`counts` is in the order of the list, and `rest` says how many more values match."""

    counts: dict[str, int]
    rest: int
    bins: list[Bin]


def column_options(
    graph: Graph,
    filters: Filters,
    ready: Ready,
    key: str,
    sheet: Substrate,
    *,
    sought: str = "",
    by_value: bool = False,
) -> ColumnOptions:
    """The empty cells and the misfits come first, and then what is chosen, or sought in full, however rare."""
    cells, own = ready[key], filters.on_column(key)
    passing = _within_the_others(graph, filters, ready, key, sheet)
    counts = cells.counts(passing)
    sought = folded(sought).strip()
    chosen = own.kept | own.hidden

    special = {EMPTY: ~cells.is_filled, MISFIT: cells.rows_with(np.isnan(cells.scale))}
    listed = {value: int(np.count_nonzero(rows & passing)) for value, rows in special.items()}
    listed = {value: count for value, count in listed.items() if count or value in chosen}

    is_chosen = cells.values.among(chosen)
    is_matching = (counts > 0) | is_chosen
    codes = np.flatnonzero(is_matching & cells.values.holding(sought) if sought else is_matching)
    ranks = cells.value_ranks()[codes]
    codes = codes[np.argsort(ranks if by_value else ranks - counts[codes] * (2 * len(cells.values)), kind="stable")]
    later = codes[_MOST_LISTED:]
    is_wanted = (is_chosen | cells.values.being(sought) if sought else is_chosen)[later]
    for code in [*later[is_wanted].tolist(), *codes[:_MOST_LISTED].tolist()]:
        listed[cells.values.texts[code]] = int(counts[code])
    listed |= {value: 0 for value in sorted(chosen) if value not in listed}
    if sought:
        facet = ColumnFacet(key)
        listed = {value: count for value, count in listed.items() if sought in folded(value_words(facet, value))}

    numbers = cells.scale[cells.codes[passing[cells.rows]]] if cells.has_scale else np.empty(0)
    bins = bins_of(numbers[~np.isnan(numbers)], of_dates=cells.prop.type == "date")
    return ColumnOptions(listed, int(np.count_nonzero(~is_wanted)), bins)


def _within_the_others(graph: Graph, filters: Filters, ready: Ready, key: str, sheet: Substrate) -> Mask:
    """Of nodes, only the table's sort: the notes would all count as empty cells of the entities' columns."""
    others = filters.changed(columns=[each for each in filters.columns if each.key != key])
    if keys.is_of_edges(key):
        return others.passing(graph, ready, of_edges=True)
    passing: Mask = others.nodes(graph, ready) & (graph.nodes.is_note == (sheet == Substrate.NOTE))
    return passing
