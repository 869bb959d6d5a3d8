"""Writes the query that finds what the filters pass. It knows no Qt."""

from typing import NamedTuple

import numpy as np

from khive_desktop.gui.api import queries, records
from khive_desktop.gui.features.library.query import filter_conditions
from khive_desktop.gui.features.library.query.filter_conditions import Conditions, number_text, one_of, value_of
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.conditions import EMPTY, MISFIT, ColumnFilter
from khive_desktop.gui.state.filters import NODE_FACETS, RELATIONS, Filters
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput, QueryError
from khive_desktop.model.graph import Mask
from khive_desktop.model.memories import MEMORY
from khive_desktop.model.pages import PAGE_PROPERTY
from khive_desktop.model.query.parsing import parse
from khive_desktop.model.query.syntax import MAX_LENGTH
from khive_desktop.model.query.tokens import as_name, as_string

_MOST_IDS = MAX_LENGTH // 42
_ENDS = {"edge.from": "a.name", "edge.to": "b.name"}


class Made(NamedTuple):
    """A query that `lists_ids` does not follow the store as the filters do."""

    text: str
    lists_ids: bool


async def query_of_filters(session: Session) -> Made:
    """For the edges if any filter is on edges, and else for the nodes."""
    writer = _Writer(session)
    await writer.columns.load(writer.filters.column_keys)
    return await (writer.of_edges() if writer.filters.narrows_edges else writer.of_nodes())


class _Writer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.columns = session.columns
        self.filters = session.view.filters
        self._graph = self.columns.graph
        self._lists_ids = False

    async def of_nodes(self) -> Made:
        passing = self.filters.nodes(self._graph, self.columns.ready)
        label, is_node = self._being_a_node("n", passing)
        on_columns = self.filters.columns
        walked = {each: step for each in on_columns if (step := _step_along(each))}
        walked = dict(list(walked.items())[:2])
        path, conditions = f"(n{label})", []
        for (wanted, (arrow, label_of_end)), end in zip(walked.items(), "xy", strict=False):
            far = f"({end}{label_of_end})"
            path = f"{path}{arrow}{far}" if end == "x" else f"{far}{_turned(arrow)}{path}"
            conditions += one_of(f"{end}.name", wanted.kept)
        rest = self.filters.changed(columns=[each for each in on_columns if each not in walked])
        conditions = [*await self._of_nodes("n", rest), *conditions, *is_node]
        shown = ["n.name", *filter(None, (value_of("n", each.key) for each in on_columns)), "n.kind", "n.id"]
        returned = "DISTINCT " * bool(walked) + ", ".join(dict.fromkeys(shown))
        if not await self._finds(path, conditions, "n", passing):
            path, conditions = f"(n{label})", [await self._by_ids("n", passing), *is_node]
        return Made(_text(path, conditions, returned), self._lists_ids)

    async def of_edges(self) -> Made:
        graph, filters = self._graph, self.filters
        passing = filters.passing(graph, self.columns.ready, of_edges=True)
        conditions = filter_conditions.of_facet("e", filters, RELATIONS, graph) or []
        if filters.min_weight:
            conditions.append(f"e.weight >= {number_text(filters.min_weight)}")
        shown = ["a.name", "e.relation", *["e.own_relation"] * bool(graph.vocabulary.relations), "b.name"]
        for wanted in filters.columns:
            if keys.is_of_edges(wanted.key):
                value = _ENDS.get(wanted.key) or value_of("e", wanted.key)
                said = filter_conditions.of_column(value, wanted, self.columns.ready[wanted.key]) if value else None
                if not value or said is None:
                    title = self.columns.field(wanted.key).title
                    raise InvalidInput(f"no query can say this filter on the edges' column “{title}”")
                conditions += said
                shown.append(value)
        labels = []
        for variable, rows in (("a", graph.source), ("b", graph.target)):
            label, is_node = self._being_a_node(variable, np.isin(np.arange(len(graph.nodes)), rows[passing]))
            labels.append(label)
            conditions += await self._of_nodes(variable, filters) + is_node
            if not label:
                conditions.append(f"({variable}.name IS NOT NULL OR {variable}.content IS NOT NULL)")
        path = f"(a{labels[0]})-[e]->(b{labels[1]})"
        if not await self._finds(path, conditions, "e", passing):
            raise InvalidInput("no query finds just the edges that these filters pass; try it with fewer of them")
        return Made(_text(path, conditions, ", ".join(dict.fromkeys(shown))), self._lists_ids)

    def _being_a_node(self, variable: str, passing: Mask) -> tuple[str, Conditions]:
        """A label, and conditions against the notes that queries find but no filter is shown."""
        is_note = self._graph.nodes.is_note[passing]
        if not is_note.any():
            return ":entity", []
        is_no_page = f"{variable}.properties.{as_name(PAGE_PROPERTY)} IS NULL"
        return ":note" if is_note.all() else "", [f"{variable}.kind != {as_string(MEMORY)}", is_no_page]

    async def _of_nodes(self, variable: str, filters: Filters) -> Conditions:
        graph, ready = self._graph, self.columns.ready
        conditions, unsaid = [], Filters()
        for facet in NODE_FACETS:
            kept, hidden = filters.kept(facet), filters.hidden(facet)
            if (said := filter_conditions.of_facet(variable, filters, facet, graph)) is None:
                unsaid = unsaid.with_facet(facet, kept=kept, hidden=hidden)
            conditions += said or []
        for wanted in filters.columns:
            if not keys.is_of_edges(wanted.key):
                value = value_of(variable, wanted.key)
                if (said := filter_conditions.of_column(value, wanted, ready[wanted.key]) if value else None) is None:
                    unsaid = unsaid.changed(columns=[*unsaid.columns, wanted])
                conditions += said or []
        if unsaid:
            among = filters.changed(columns=[each for each in filters.columns if each not in unsaid.columns])
            for facet in NODE_FACETS:
                among = among.without(facet, unsaid.kept(facet) | unsaid.hidden(facet))
            conditions.append(await self._by_ids(variable, unsaid.nodes(graph, ready), among.nodes(graph, ready)))
        return conditions

    async def _by_ids(self, variable: str, passing: Mask, among: Mask | bool = True) -> str:
        """Lists those that pass, or those that do not if they are fewer. Only the nodes `among` these matter."""
        ways = {"IN": passing & among, "NOT IN": ~passing & among}
        operator = min(ways, key=lambda each: int(ways[each].sum()))
        if ways[operator].sum() > _MOST_IDS:
            raise InvalidInput(
                f"no condition says all of these filters, and a query cannot list more than {_MOST_IDS:,} ids"
            )
        self._lists_ids = True
        ids = await records.ids_of(self._session, self._graph.nodes.seq[ways[operator]].tolist())
        return f"{variable}.id {operator} [{', '.join(map(as_string, ids))}]"

    async def _finds(self, path: str, conditions: Conditions, variable: str, passing: Mask) -> bool:
        """Conditions may be past a query's limits, or read an odd cell, such as a list among numbers, otherwise."""
        try:
            query = parse(_text(path, conditions, f"count(DISTINCT {variable}) AS found"))
            (row,) = (await queries.answer_page(self._session, query, 1)).rows
        except QueryError:
            return False
        return bool(row["found"] == passing.sum())


def _text(path: str, conditions: Conditions, returned: str) -> str:
    where = "\nWHERE " + "\n  AND ".join(conditions) if conditions else ""
    return f"MATCH {path}{where}\nRETURN {returned}"


def _step_along(wanted: ColumnFilter) -> tuple[str, str] | None:
    """The edge, and the label of its far end, if the filter only keeps some names in a relation's column."""
    if wanted.hidden or wanted.has_range or wanted.kept & {EMPTY, MISFIT}:
        return None
    if wanted.key == keys.AUTHORS:
        return "-[:introduced_by]->", ":entity"
    way, _, word = wanted.key.partition(".")
    arrow = f"-[:{as_name(word)}]->"
    return {"out": (arrow, ""), "in": (_turned(arrow), "")}.get(way)


def _turned(arrow: str) -> str:
    return f"{arrow[1:]}>" if arrow.startswith("<") else f"<{arrow[:-1]}"
