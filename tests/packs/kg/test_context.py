import asyncio
import json

import pytest

from tests.packs.client import NO_SUCH_ID, pick


@pytest.fixture
def sky(kg):
    ids = dict(zip("ABCDE", kg.entities("Moon", "Tide", "Orbit", "Harbour", "Sun"), strict=True))
    kg.edge(ids["A"], "enables", ids["B"], weight=0.5)
    kg.edge(ids["C"], "contains", ids["A"], weight=0.9)
    kg.edge(ids["B"], "enables", ids["D"])
    kg.edge(ids["E"], "competes_with", ids["A"], weight=0.1)
    return ids


def around(result, *fields):
    return [pick(each, *fields) for each in result["anchors"][0]["neighbors"]]


def size(result):
    return len(json.dumps(result, separators=(",", ":"), ensure_ascii=False))


def test_neighbours_come_by_hop_and_then_weight(kg, sky):
    result = kg.context(entity_ids=[sky["A"][:8]], hops=2)
    entity = {"id": sky["A"], "name": "Moon", "kind": "concept", "description": None, "properties": None}
    assert result["anchors"][0]["entity"] == entity
    assert around(result, "name", "relation", "direction", "weight", "hop", "via") == [
        ("Orbit", "contains", "incoming", 0.9, 1, None),
        ("Tide", "enables", "outgoing", 0.5, 1, None),
        ("Sun", "competes_with", "both", 0.1, 1, None),
        ("Harbour", "enables", "outgoing", 1.0, 2, sky["B"]),
    ]
    assert pick(result, "truncated", "dropped") == (False, {"anchors": 0, "neighbors": 0})


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"hops": -3}, []),
        ({"hops": 9, "fanout": 0}, ["Orbit"]),
        ({"direction": "out"}, ["Tide", "Sun"]),
        ({"relations": ["enables"], "hops": 2}, ["Tide", "Harbour"]),
    ],
)
def test_the_walk_is_narrowed_and_clamped(kg, sky, options, names):
    assert around(kg.context(entity_ids=[sky["A"]], **options), "name") == [(name,) for name in names]


def test_given_entities_come_before_the_hits_and_each_comes_once(kg, sky):
    kg.entities("Moon rock", "Moon dust")
    kg.merge(into_id=sky["E"], from_id=(old := kg.entity("Sol")), force=True)
    result = kg.context(entity_ids=[old, sky["A"]], query="moon", limit=2)
    assert [each["entity"]["name"] for each in result["anchors"]] == ["Sun", "Moon", "Moon rock"]


def test_a_note_is_a_neighbour_and_a_deleted_record_is_none(kg, sky):
    kg.note("Ships wait here.", sky["D"])
    kg.delete(id=sky["B"])
    assert around(kg.context(entity_ids=[sky["D"]]), "name", "description") == [("[observation]", "Ships wait here.")]


@pytest.mark.parametrize("budget", [0, 700, 1500, 4096])
def test_the_answer_fits_the_budget_and_counts_what_it_drops(kg, sky, budget):
    hub = kg.entity("Hub")
    spokes = kg.create(kind="concept", items=[{"name": f"Spoke é{number}"} for number in range(200)])["results"]
    kg.link(links=[{"source_id": hub, "target_id": each["result"]["id"], "relation": "contains"} for each in spokes])
    result = kg.context(entity_ids=[hub, sky["A"]], fanout=500, budget=budget)
    listed = [len(each["neighbors"]) for each in result["anchors"]]
    assert max(budget, 256) - 200 < size(result) <= max(budget, 256)
    assert result["truncated"]
    assert result["dropped"] == {"anchors": 2 - len(listed), "neighbors": 53 - sum(listed)}
    assert budget < 1500 or min(listed) >= 3


def test_a_query_finds_a_page_by_the_meaning_of_its_text(with_model, kg):
    kg("desktop.save_page", name="Tuesday", text="Lava and ash poured from the erupting mountain.")
    kg.entity("Mortgage")
    asyncio.run(kg.registry.runtime.reindex())
    assert [each["entity"]["name"] for each in kg.context(query="volcano")["anchors"]] == ["Tuesday"]


@pytest.mark.parametrize(
    ("params", "code"),
    [
        ({}, "invalid_input"),
        ({"query": " ", "entity_ids": []}, "invalid_input"),
        ({"query": "x", "relations": ["nope"]}, "invalid_input"),
        ({"entity_ids": [NO_SUCH_ID]}, "not_found"),
    ],
)
def test_what_is_refused(kg, params, code):
    assert kg.refused("context", **params).code == code


def test_how_much_is_given_by_default(kg):
    tides = [each["result"]["id"] for each in kg.create(kind="concept", items=[{"name": "Tide"}] * 25)["results"]]
    kg.link(links=[{"source_id": tides[0], "target_id": each, "relation": "extends"} for each in tides[1:]])
    assert [len(kg.context(query="tide", hops=0, **more)["anchors"]) for more in ({}, {"limit": 99})] == [5, 20]
    assert [len(around(kg.context(entity_ids=[each]), "id")) for each in tides[:2]] == [10, 1]
    assert 4096 - 200 < size(kg.context(entity_ids=tides)) <= 4096
    assert (len(kg.found("tide")), len(kg.resolve(refs=["Tide"])["results"][0]["candidates"])) == (10, 5)
