"""Makes what the table shows of one snapshot: its columns, and the choice and order of its rows. It knows no Qt."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from khive_desktop.gui.api import listing
from khive_desktop.gui.api.search import Hit
from khive_desktop.gui.features.library.table.defaults import Sample, default_columns, sampled
from khive_desktop.gui.features.library.table.lines import HEADING, Folding, GroupedLines, Lines, Rows, in_order
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.found import Found, found_in
from khive_desktop.gui.state.columns.layout import Layout, Sort, Table
from khive_desktop.gui.state.columns.snapshot import Columns, Field
from khive_desktop.gui.state.filters import ColumnFacet, facet_of
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import first_line
from khive_desktop.model.graph import Edges, Graph, Mask, Nodes, Seqs
from khive_desktop.model.records import GraphRecord
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.text import folded

_MOST_WORDS = 8


@dataclass(frozen=True)
class Sheet:
    """The entities, the notes or the edges. The derived ones among its `fields` are ready in `columns`."""

    columns: Columns
    substrate: Substrate
    layout: Layout
    fields: Sequence[Field]
    lines: Lines
    sample: Sample
    #: The results of the search, if the filters have one.
    found: Found | None = None

    @classmethod
    def blank(cls, columns: Columns) -> "Sheet":
        none = np.empty(0, np.intp)
        return cls(columns, Substrate.ENTITY, Layout(), [], Lines(none), Sample(none, []))

    @property
    def graph(self) -> Graph:
        return self.columns.graph

    @property
    def arrays(self) -> Nodes | Edges:
        return self.graph.edges if self.substrate == Substrate.EDGE else self.graph.nodes

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(field.key for field in self.fields)

    @property
    def sorts(self) -> tuple[Sort, ...]:
        return self.layout.sorts or (_last_sort(self.substrate),)

    @cached_property
    def seqs(self) -> Seqs:
        """For each line. A heading's is no record's."""
        return np.where(self.lines.rows == HEADING, HEADING, self.arrays.seq[self.lines.rows])

    def node_shown(self, row: int, key: str) -> int | None:
        """The node whose name and icon go in this cell."""
        if key in ("edge.from", "edge.to"):
            return int((self.graph.source if key == "edge.from" else self.graph.target)[row])
        return row if key == keys.NAME else None

    def hit_of(self, seq: int) -> Hit | None:
        return self.found.hits.get(seq) if self.found else None

    def name_of(self, node: int) -> str:
        return first_line(self.graph.nodes.label[node])

    def whole_value(self, field: Field, row: int, record: GraphRecord) -> Any:
        """To copy or edit: neither shortened nor worded."""
        if field.key == keys.PASSAGE:
            return hit.snippet.text if (hit := self.hit_of(record.seq)) else None
        if field.of_record:
            value = field.of_record(record)
            return self.name_of(row) if value is None and field.key == keys.NAME else value
        cells = self.columns.ready[field.key]
        items = cells.items(row)
        if cells.prop.type == "number" and items:
            number = float(cells.numbers[row])
            return int(number) if number.is_integer() else number
        return (items if cells.prop.type == "list" else "; ".join(items)) or None


class SheetMaker:
    """It keeps the sample and what Find found while they hold, so that sorting reads nothing."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._sample = Sample(np.empty(0, np.intp), [])
        self._sampled: tuple[object, ...] = ()
        self._found: dict[tuple[object, ...], Mask] = {}

    async def make(self, sought: str, folding: Folding) -> Sheet:
        view, columns = self._session.view, self._session.columns
        found = None
        while view.filters.search and view.table.sheet != Substrate.EDGE and not found:
            await found_in(columns)
            # The graph or the search may have changed meanwhile.
            columns = self._session.columns
            found = ready if isinstance(ready := columns.ready.get(keys.SEARCH), Found) else None
        table = view.table if found else _without_passages(view.table)
        filtered = [key for key in view.filters.column_keys if isinstance(facet_of(key), ColumnFacet)]
        if table.sheet == Substrate.EDGE:
            wanted = view.passing_edges()
        else:
            wanted = view.passing_nodes() & (columns.graph.nodes.is_note == (table.sheet == Substrate.NOTE))
        sample = await self._sample_of(columns, table.sheet, wanted)
        fields = list(map(columns.field, _shown_keys(columns, table, sample, filtered, found)))
        lines, _ = await asyncio.gather(
            self._lines(columns, table, fields, wanted, sought, folding),
            columns.load([field.key for field in fields if field.derive]),
        )
        return Sheet(columns, table.sheet, table.layout, fields, lines, sample, found)

    async def records(self, sheet: Sheet, rows: Rows) -> dict[int, GraphRecord]:
        seqs = sheet.arrays.seq[rows[rows != HEADING]].tolist()
        if sheet.found:
            await sheet.found.read_hits(self._session, seqs)
        return await listing.records_by_seq(self._session, sheet.substrate, seqs)

    async def _sample_of(self, columns: Columns, substrate: Substrate, wanted: Mask) -> Sample:
        """Where nothing passes the filters, the columns stay as they were."""
        rows = sampled(np.flatnonzero(wanted))
        given = (substrate, columns, rows.tobytes())
        if given != self._sampled and (len(rows) or self._sampled[:2] != given[:2]):
            arrays = columns.graph.edges if substrate == Substrate.EDGE else columns.graph.nodes
            records = await listing.records_by_seq(self._session, substrate, arrays.seq[rows].tolist())
            self._sample, self._sampled = Sample(rows, list(records.values())), given
        return self._sample

    async def _lines(
        self, columns: Columns, table: Table, fields: list[Field], wanted: Mask, sought: str, folding: Folding
    ) -> Lines:
        layout = table.layout
        wanted = wanted & await self._finding(columns, table.sheet, fields, sought, len(wanted))
        sorts = [*layout.sorts, _last_sort(table.sheet)]
        cells = await columns.load([keys.SEARCH if sort.key == keys.PASSAGE else sort.key for sort in sorts])
        by = [(each, sort.descending) for each, sort in zip(cells, sorts, strict=True)]
        rows = await asyncio.to_thread(in_order, wanted, by)
        if not layout.group:
            return Lines(rows)
        group = await columns.cells(layout.group)
        return await asyncio.to_thread(GroupedLines, rows, group, folding, descending=Sort(layout.group, True) in sorts)

    async def _finding(
        self, columns: Columns, substrate: Substrate, fields: list[Field], sought: str, count: int
    ) -> Mask:
        """Each word must be in one of the row's columns. All properties count, shown or not."""
        words = folded(sought).split(maxsplit=_MOST_WORDS - 1)
        earlier, self._found = self._found, {}
        found = np.ones(count, bool)
        for word in words:
            has_digit = any(map(str.isdigit, word))
            others = tuple(field.key for field in fields if field.derive or (field.type == "date" and has_digit))
            given = (columns, substrate, others, word)
            holding = earlier[given] if given in earlier else await self._holding(columns, substrate, others, word)
            self._found[given] = holding
            found &= holding
        return found

    async def _holding(self, columns: Columns, substrate: Substrate, others: Sequence[str], word: str) -> Mask:
        """The store looks in what it holds, and the `others` are columns that it does not."""
        of_edges = substrate == Substrate.EDGE
        seqs = await listing.seqs_holding(self._session, word, of_edges)
        in_arrays = await columns.load(others)

        def gather() -> Mask:
            found = np.isin((columns.graph.edges if of_edges else columns.graph.nodes).seq, seqs)
            for cells in in_arrays:
                found |= cells.rows_with(cells.values.holding(word))
            return found

        return await asyncio.to_thread(gather)


def _last_sort(substrate: Substrate) -> Sort:
    return Sort("edge.from" if substrate == Substrate.EDGE else keys.NAME)


def _without_passages(table: Table) -> Table:
    layout = table.layout
    sorts = tuple(sort for sort in layout.sorts if sort.key != keys.PASSAGE)
    shown = tuple(key for key in layout.columns if key != keys.PASSAGE)
    return table.laid_out(sorts=sorts, columns=shown, group="" if layout.group == keys.PASSAGE else layout.group)


def _shown_keys(columns: Columns, table: Table, sample: Sample, filtered: list[str], found: Found | None) -> list[str]:
    """Until the user chooses, what is sorted or filtered by is among them."""
    layout = table.layout
    in_use = [*(sort.key for sort in layout.sorts), *filtered]
    wanted = layout.columns or [*default_columns(columns.graph, table.sheet, sample), *in_use]
    if found and found.results.words and keys.PASSAGE not in layout.columns:
        wanted = [wanted[0], keys.PASSAGE, *wanted[1:]]
    fitting = [key for key in dict.fromkeys(wanted) if key != keys.SEARCH and table.sheet in columns.field(key).sheets]
    return fitting or [_last_sort(table.sheet).key]
