import asyncio
from random import Random

from khive_desktop.gui.api import queries
from khive_desktop.gui.features.library.query.from_filters import query_of_filters
from khive_desktop.gui.state.columns.conditions import EMPTY, MISFIT, ColumnFilter
from khive_desktop.gui.state.filters import Filters
from khive_desktop.model.query.parsing import parse

VALUES = {
    "year": [2018, "2018", "2019", 1999, "2020-03", "in press", " ", None],
    "the journal": ["Oikos", "oikos", 'The "Auk"', "Oikos, again", 7, True],
    "topics": [["fish", "a, b"], ["birds"], "fish; birds", [], ["Fish"]],
}
FACETS = {
    "kinds": ["concept", "document", "document/paper", "concept/field site", "insight"],
    "tags": ["a", "A", "b, c", EMPTY],
    "relations": ["links_to", "links_to/cites", "links_to/near", "annotates"],
}
CELLS = {
    "properties.year": ["2018", "in press", EMPTY],
    "properties.the journal": ["Oikos", 'The "Auk"', "7", "true", EMPTY],
    "properties.topics": ["fish", "a, b", "birds", EMPTY],
    "edge.properties.year": ["2018", EMPTY],
}
#: No condition says these.
BY_IDS = [
    Filters(loose_ends=frozenset({"unlinked"})),
    Filters(kinds=frozenset({"concept"}), columns=(ColumnFilter("edges", least="2"),)),
    Filters(columns=(ColumnFilter("properties.year", kept=frozenset({MISFIT})),)),
    Filters(columns=(ColumnFilter("out.cites", hidden=frozenset({"E1", EMPTY})),)),
    Filters(columns=(ColumnFilter("properties.topics", kept=frozenset({"fish", *map(str, range(200))})),)),
]


def fill(kg, random):
    def properties():
        return {name: random.choice(values) for name, values in VALUES.items() if random.random() < 0.8}

    kg("desktop.define_kind", name="field site")
    kg("desktop.define_relation", name="cites"), kg("desktop.define_relation", name="near", symmetric=True)
    ids = [
        kg.entity(
            f"E{number}",
            random.choice(["concept", "paper", "document", "field site"]),
            properties=properties(),
            tags=random.sample(FACETS["tags"][:3], random.randrange(2)),
            skip_dedup_check=True,
        )
        for number in range(30)
    ]
    for _ in range(50):
        (source, target), relation = random.sample(ids[:25], 2), random.choice(["links_to", "cites", "cites", "near"])
        edge = kg.edge(source, relation, target, weight=random.choice([0.1, 0.3, 1]), metadata=properties())
    kg("create", kind="insight", content="Seen", annotates=[ids[0], edge], properties={"year": 2018, "tags": ["a"]})
    kg("desktop.save_page", name="Diary", text="A page")
    kg("memory.remember", content="No node")


def any_filters(random):
    def some(values):
        return frozenset(random.sample(values, random.randint(1, 2)) if random.random() < 0.13 else ())

    facets = {start + name: some(values) for name, values in FACETS.items() for start in ("", "hidden_")}
    filters = Filters(**facets, min_weight=0.3 * (random.random() < 0.1))
    for key, values in CELLS.items():
        filters = filters.with_column(key, kept=some(values), hidden=some(values))
    if random.random() < 0.3:
        bounds = {"least": random.choice(["", "2018"]), "most": random.choice(["", "2018", "2020"])}
        filters = filters.with_column("properties.year", **bounds, of_dates=random.random() < 0.5)
    for key in () if filters.narrows_edges else random.sample(["out.cites", "in.cites", "out.near"], 2):
        filters = filters.with_column(key, kept=frozenset(f"E{n}" for n in range(12) if random.random() < 0.015))
    return filters


async def test_the_query_finds_exactly_what_the_filters_pass(kg, opened):
    random = Random(3)
    await asyncio.to_thread(fill, kg, random)
    async with opened() as user:
        session = user.bench.session
        pane = await user.open_tab("Query")
        found_some = 0
        for filters in [*BY_IDS, *(any_filters(random) for _ in range(120))]:
            user.view.set_filters(filters)
            made = await query_of_filters(session)
            query = parse(made.text)
            page = await queries.answer_page(session, query, 10_000)
            of_edges = filters.narrows_edges
            passing = filters.passing(session.graph, session.columns.ready, of_edges=of_edges)
            expected = (session.graph.edges if of_edges else session.graph.nodes).seq[passing].tolist()
            slot = 1 if of_edges else query.returned[0].column.slot
            assert {match.at(slot) for match in page.matches} == set(expected), made.text
            assert made.lists_ids == (filters in BY_IDS), made.text
            found_some += bool(expected)
        assert found_some > 50

        user.view.set_filters(Filters(kinds=frozenset({"document/paper"})).with_column("properties.year", least="2010"))
        await user.open_tab("Map")
        await user.menu("Graph", "Query", "Open the filters as a query")
        assert pane.isVisible()
        assert pane.editor.text().splitlines()[:3] == [
            "MATCH (n:entity)",
            'WHERE n.entity_type == "paper"',
            "  AND n.properties.year >= 2010",
        ]
        assert len(pane.inquiry.page.rows) == user.view.passing_nodes().sum() > 0
