"""Works out a view's `Styling` from its columns, and keeps each part for as long as its column stays the same."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from khive_desktop.analysis.measures import degree
from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.contents import SIZINGS, Contents
from khive_desktop.gui.state.scene import COLOURINGS, Colouring
from khive_desktop.gui.state.styling import Shades, Sizes, caption_of, round_samples, shades_of, sizes_of
from khive_desktop.model.graph import Graph

T = TypeVar("T")


class Stylist:
    """`cells_of` gives a column by its key, or None until it has been read."""

    def __init__(self, cells_of: Callable[[str], Cells | None]) -> None:
        self.title_of: Callable[[str], str] = str
        self._cells_of = cells_of
        self._by_degree: tuple[Graph, Sizes] | None = None
        self._made: dict[object, tuple[Cells, str, Any]] = {}

    def shades(self, colouring: Colouring, count: int) -> Shades | None:
        if colouring in COLOURINGS:
            return None
        blank = Shades(self.title_of(colouring), np.full(count, -1, np.int16), [], False)
        return self._of_column(shades_of, colouring) or blank

    def sizes(self, contents: Contents, graph: Graph) -> Sizes:
        """By degree, until what they should go by is known."""
        rank = contents.arrangement.places.rank
        if contents.sizing == "pagerank" and rank.any():
            bulk = _evened(rank)
            return Sizes("PageRank", bulk, [("low", float(bulk.min())), ("high", float(bulk.max()))])
        if contents.sizing not in SIZINGS and (sizes := self._of_column(sizes_of, contents.sizing)) and sizes.samples:
            return sizes
        # A thread that builds a scene may be here too, so what is kept is read only once.
        kept = self._by_degree
        if kept is None or kept[0] is not graph:
            kept = self._by_degree = graph, _by_degree(graph)
        return kept[1]

    def captions(self, key: str, but_for: Collection[int]) -> Callable[[int], str]:
        cells = self._cells_of(key) if key else None
        return lambda row: caption_of(cells, row) if cells and row not in but_for else ""

    def _of_column(self, make: Callable[[Cells, str], T], key: str) -> T | None:
        if (cells := self._cells_of(key)) is None:
            return None
        given = cells, self.title_of(key)
        kept = self._made.get(make)
        if kept is None or kept[:2] != given:
            kept = self._made[make] = (*given, make(*given))
        made: T = kept[2]
        return made


def _by_degree(graph: Graph) -> Sizes:
    degrees = degree(len(graph.nodes), graph.source, graph.target)
    most = int(degrees.max(initial=0))
    values = round_samples(1, most) if most else []
    bulks = _evened(np.array([*values, most])).tolist()
    return Sizes("Degree", _evened(degrees), [(f"{n:,.0f}", bulk) for n, bulk in zip(values, bulks, strict=False)])


def _evened(measure: NDArray[Any]) -> NDArray[np.float32]:
    """From 0 to 1, and so that one great hub doesn't make all other nodes look alike."""
    return np.asarray((np.log1p(measure) / np.log1p(measure.max(initial=8))) ** 2, np.float32)
