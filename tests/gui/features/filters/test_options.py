"""What passes the filters, and how much of it each value would leave."""

import random

import pytest

from khive_desktop.formats.complete_views import imported_state
from khive_desktop.gui.features.filters.chips import conditions_of
from khive_desktop.gui.features.filters.options import options_of
from khive_desktop.gui.state.filters import FACETS, KINDS, RELATIONS, TAGS, Filters
from khive_desktop.model.graph import Graph
from tests.gui.features.map.graphs import engines


@pytest.fixture
def sketch():
    sketch = engines()
    sketch.node("Sketch", "document", ["machine", "machine"], subtype="paper")
    sketch.node("Passages", "document", ["victorian"], subtype="book")
    sketch.node("Letter", "document")
    return sketch


@pytest.mark.parametrize(
    ("saved", "passing"),
    [
        ({"kinds": ["document/paper"]}, {"Sketch"}),
        ({"kinds": ["document/paper", "person"]}, {"Sketch", "Ada", "Babbage"}),
        ({"kinds": ["document"], "hidden_kinds": ["document/paper"]}, {"Passages", "Letter"}),
        ({"tags": ["victorian"], "hidden_tags": ["machine"]}, {"Ada", "Babbage", "Passages"}),
        ({"loose_ends": ["unlinked"], "hidden_kinds": ["document"]}, {"Alone"}),
        ({"tags": ["machine"], "hidden_kinds": ["project"], "hidden_loose_ends": ["unlinked"]}, {"Loom"}),
    ],
)
def test_a_node_needs_one_kept_value_of_each_facet_and_no_hidden_one(sketch, saved, passing):
    graph = sketch.graph()
    assert set(sketch.names(graph.nodes.seq[Filters.from_json(saved).nodes(graph)])) == passing


def test_every_filter_is_saved_and_can_be_imported_again():
    filters = Filters(min_weight=0.5)
    for facet in FACETS:
        filters = filters.toggled(facet, "a", hide=False).toggled(facet, "b", hide=True)
    state = imported_state({"nodes": [], "filters": filters.to_json()}, {})
    assert Filters.from_json(state.settings["filters"]) == filters


def test_a_kind_and_its_subtype_take_each_others_place():
    papers = Filters(kinds={"document", "person"}).toggled(KINDS, "document/paper", hide=False)
    assert papers.kinds == {"document/paper", "person"}
    assert papers.toggled(KINDS, "document", hide=False).kinds == {"document", "person"}


def test_subtypes_are_listed_under_their_kind(sketch):
    kinds = options_of(sketch.graph(), Filters())[KINDS].counts
    assert list(kinds.items())[:4] == [("document", 3), ("document/book", 1), ("document/paper", 1), ("concept", 2)]


def test_a_count_is_what_keeping_only_that_value_would_leave(sketch):
    graph = sketch.graph()
    values = [(facet, value) for facet, options in options_of(graph, Filters()).items() for value in options.counts]
    chance = random.Random(0)
    for _ in range(60):
        filters = Filters(min_weight=chance.choice([0, 0.5]))
        for facet, value in chance.sample(values, 3):
            filters = filters.toggled(facet, value, hide=chance.random() < 0.5)
        options = options_of(graph, filters)
        for facet, value in values:
            if value not in filters.hidden(facet):
                only = filters.with_facet(facet, kept=frozenset([value]), hidden=filters.hidden(facet))
                left = only.nodes(graph)
                if facet is RELATIONS:
                    left = only.edges(graph) & left[graph.source] & left[graph.target]
                assert options[facet].counts.get(value, 0) == left.sum()


def test_what_is_chosen_is_listed_even_when_nothing_has_it():
    options = options_of(Graph.empty(), Filters.from_json({"tags": ["gone"], "hidden_tags": ["lost"]}))
    assert options[TAGS].counts == {"gone": 0, "lost": 0}


def test_a_rare_value_is_listed_when_it_is_chosen_or_typed_in_full(sketch):
    for number, tag in enumerate(["art", "arts", "arts", "smart", "smart", "smart"]):
        sketch.node(f"Work {number}", tags=[tag])
    tags = options_of(sketch.graph(), Filters())[TAGS]
    assert tags.narrowed("art", limit=1, chosen=frozenset()) == (["smart", "art"], 1)
    assert tags.narrowed("ar", limit=1, chosen=frozenset(["arts"])) == (["smart", "arts"], 1)


def test_many_values_of_one_facet_share_a_chip():
    filters = Filters.from_json({"hidden_kinds": list("edcba"), "tags": ["moss", "fern"], "min_weight": 0.25})
    many, *others = conditions_of(filters)
    assert (many.text, many.whole_text) == ("not a or 4 more", "not a or b or c or d or e")
    assert [condition.text for condition in others] == ["tag fern", "tag moss", "weight at least 0.25"]
    assert many.removed_from(filters) == filters.changed(hidden_kinds=[])
