"""A search as columns, so that it is a filter like any other: it has a chip, and the Map and saved views follow it."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from khive_desktop.gui.api import search as api
from khive_desktop.gui.api.core import Core
from khive_desktop.gui.api.search import Results, Typed
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.columns.snapshot import Columns, Field
from khive_desktop.gui.state.columns.values import Values
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.graph import Graph, Indices

_MATCHES = ("All the words", "Some of the words", "Similar in meaning")


class Found(Cells):
    """Each result holds the search's line, which is what the filter keeps. `best_first` has their rows."""

    def __init__(self, graph: Graph, line: str, results: Results, refusal: str = "") -> None:
        located = graph.nodes.locate(results.seqs)
        self.best_first: Indices = located[located >= 0].astype(np.int32)
        rows = np.sort(self.best_first)
        super().__init__(len(graph.nodes), rows, np.zeros_like(rows), Values([line]))
        self.results = results
        self.refusal = refusal
        #: By seq, as far as they have been read.
        self.hits = dict(results.best)

    def ranks(self, *, descending: bool = False) -> Indices:
        ranks = np.zeros(self.count, np.int32)
        ranks[self.best_first] = np.arange(len(self.best_first))
        return -ranks if descending else ranks

    async def read_hits(self, core: Core, seqs: Sequence[int]) -> None:
        if missing := [seq for seq in seqs if seq not in self.hits]:
            self.hits |= await api.hits_of(core, self.results, missing)


def search_fields(core: Core, _graph: Graph) -> Iterator[Field]:
    yield Field(keys.SEARCH, "Search", "magnify", heading="", derive=partial(_found, core))
    yield Field(keys.PASSAGE, "Passage", "magnify", 340, heading="", derive=_matches)


async def found_in(columns: Columns) -> Found:
    found = await columns.cells(keys.SEARCH)
    assert isinstance(found, Found)
    return found


async def _found(core: Core, columns: Columns) -> Found:
    """A saved search may name a kind that has gone, which must not keep the next graph from being shown."""
    line = columns.sought
    results, refusal = Results(Typed("")), ""
    try:
        if line:
            results = await api.find_all(core, line)
    except InvalidInput as error:
        refusal = error.reason
    return await asyncio.to_thread(Found, columns.graph, line, results, refusal)


async def _matches(columns: Columns) -> Cells:
    """The table shows passages in this column, but filters and groups it by how well each row matches."""
    found = await found_in(columns)
    results = found.results

    def derive() -> Cells:
        seqs = columns.graph.nodes.seq[found.rows].tolist()
        grades = (0 if seq in results.with_all_words else 1 if seq in results.with_words else 2 for seq in seqs)
        return Cells.of_texts(found.count, found.rows, map(_MATCHES.__getitem__, grades))

    return await asyncio.to_thread(derive)
