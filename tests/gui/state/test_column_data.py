"""Columns as arrays: patched like a fresh read, ordered like their type, and filtered like their facet counts."""

import random

import numpy as np
import pytest

from khive_desktop.formats.complete_views import imported_state
from khive_desktop.gui.features.filters.column_options import column_options
from khive_desktop.gui.state.columns.conditions import ColumnFilter
from khive_desktop.gui.state.columns.histogram import bins_of
from khive_desktop.gui.state.columns.layout import Sort, Table
from khive_desktop.gui.state.columns.snapshot import Columns
from khive_desktop.gui.state.contents import Contents
from khive_desktop.gui.state.filters import Filters
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.property_types import ranks
from khive_desktop.model.readings import as_date, as_number
from khive_desktop.model.substrate import Substrate

ODD_NAME = 'a "b".c[0]\\ é'
POOLS = {
    "n": [1, 2.5, "007", "10", "1,000", -3, "n/a", "", None],
    "when": [2018, "2018-03", "4 March 2018", "1999-12-31", "soon", None],
    "topics": [["a", "b"], ["Bell, Bo"], "c; a", [], None],
    ODD_NAME: ["Émile", "ada", "item 10", "item 9", "zoe", {"x": 1}, None],
}
TYPES = {"n": "number", "when": "date", "topics": "list", ODD_NAME: "text"}
KEYS = [f"properties.{name}" for name in POOLS]


def contents_of(cells):
    return [cells.items(row) for row in range(cells.count)], np.argsort(cells.ranks(), kind="stable").tolist()


async def test_patched_columns_equal_fresh_ones_and_filters_never_lag(registry):
    chance = random.Random(0)
    session = Session(registry)
    await session.load()
    for name, type_ in TYPES.items():
        await session.do("desktop.set_property_type", name=name, type=type_)
    await session.columns.load(KEYS)
    session.view.set_filters(Filters().with_column("properties.n", least="2"))
    held = {}
    for step in range(40):
        given = {name: value for name, pool in POOLS.items() if (value := chance.choice(pool)) is not None}
        if step % 7 == 6:
            await session.do("desktop.delete", ids=[gone := chance.choice(list(held))])
            del held[gone]
        elif step % 3 == 2:
            await session.do("update", id=(edited := chance.choice(list(held))), properties=given)
            held[edited] |= given
        else:
            held[(await session.do("create", kind="concept", name=f"e{-step}", properties=given))["id"]] = given
        assert session.view.passing_nodes().tolist() == [(as_number(each.get("n")) or 0) >= 2 for each in held.values()]
        fresh = Columns(session, session.background, session.graph, session.columns.sources, session.columns.types)
        for key in chance.sample([*KEYS, "name"], 2):
            assert contents_of(await session.columns.cells(key)) == contents_of(await fresh.cells(key)), key

    ready = dict(zip(KEYS, await session.columns.load(KEYS), strict=True))
    assert set(ready["properties.topics"].values.texts) >= {"a", "b", "c", "Bell, Bo"}
    for name in ("n", "when", ODD_NAME):
        for descending in (False, True):
            expected = ranks([each.get(name) for each in held.values()], TYPES[name], descending=descending)
            found = ready[f"properties.{name}"].ranks(descending=descending)
            assert np.take(expected, np.argsort(found)).tolist() == sorted(expected), name
    filters = session.view.filters
    for key in KEYS[1:]:
        for value, count in column_options(session.graph, filters, ready, key, Substrate.ENTITY).counts.items():
            assert filters.with_column(key, kept=frozenset([value])).nodes(session.graph, ready).sum() == count


@pytest.mark.parametrize(
    ("texts", "of_dates"),
    [
        (["1896", "2010", "2016"], True),
        (["2018-01-31", "2018-02-28", "2018-03-01"], True),
        (["2017-12-31", "2018", "2019-06-04"], True),
        (["-50", "0", "999", "1000"], False),
        (["0.3", "0.7", "4.1"], False),
        (["7"], False),
        (["-1e300", "1e300"], False),
    ],
)
def test_a_bar_s_range_takes_in_what_the_bar_counts(texts, of_dates):
    numbers = np.array([as_date(text).start if of_dates else as_number(text) for text in texts], float)
    bins = bins_of(numbers, of_dates=of_dates)
    assert (sum(each.size for each in bins), len(bins) < 100) == (len(texts), True)
    for each in (each for each in bins if each.size):
        least, most = ColumnFilter("", least=each.least, most=each.most, of_dates=of_dates).bounds
        assert ((least <= numbers) & (numbers <= most)).sum() == each.size, each


def test_a_view_s_table_can_be_imported_and_an_older_view_has_none():
    table = Table(Substrate.EDGE).laid_out(columns=("edge.to",), widths={"edge.to": 90}, sorts=(Sort("edge.to", True),))
    filters = Filters().with_column("properties.year", hidden=frozenset([""]), most="2018", of_dates=True)
    contents = Contents(0, imported_state({"nodes": [], "table": table.to_json(), "filters": filters.to_json()}, {}))
    assert (contents.table, contents.filters) == (table, filters)
    assert Contents(0, imported_state({"nodes": [], "filters": {"tags": ["a"]}}, {})).table == Table()
    with pytest.raises(InvalidInput):
        imported_state({"nodes": [], "table": {"sheet": "view"}}, {})
