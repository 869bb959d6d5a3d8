import asyncio
from itertools import permutations
from random import Random

import pytest

from khive_desktop.store.query import answer
from tests.packs.client import Client
from tests.packs.kg.query.naive import Question, fill
from tests.waiting import until

ENDLESS = f"MATCH (a){'-[]-()' * 9}-[]-(z) WHERE a.name = 'none' OR z.name = 'none' RETURN a"


def values(result):
    return [tuple(row.values()) for row in result["rows"]]


@pytest.mark.parametrize("seed", range(6))
def test_matches_are_those_of_a_naive_search_and_pages_add_up(kg, seed):
    random = Random(seed)
    nodes, edges = fill(kg, random)
    answered = 0
    for _ in range(50):
        question = Question.any(random)
        whole = values(kg.query(query=question.gql(), page_size=10_000))
        assert sorted(whole) == question.answer(nodes, edges), question.gql()
        skip, size = random.randint(0, len(whole)), random.randint(1, 9)
        assert values(kg.query(query=f"{question.gql()} SKIP {skip}", page_size=size)) == whole[skip : skip + size]
        answered += bool(whole)
    assert answered > 15


def test_triples_in_any_order_match_what_the_path_does(kg):
    random = Random(0)
    ids = [kg.entity(f"N{number}", properties={"n": number % 2}) for number in range(6)]
    for source, target in random.sample(list(permutations(ids, 2)), 20):
        kg.edge(source, random.choice(("extends", "enables")), target)
    expected = values(
        kg.query(query="MATCH (a:concept)-[:extends]->(b)<-[:enables]-(c {n: 1})-[:extends]->(d) RETURN a, d")
    )
    assert expected
    for triples in permutations(["?a :extends ?b", "?c :enables ?b", "?c :extends ?d", "?c :properties.n 1"]):
        rows = values(kg.query(query=f"SELECT ?a ?d WHERE {{ {' . '.join(triples)} . ?a a :concept }}"))
        assert sorted(rows, key=str) == sorted(expected, key=str)


def test_a_ring_is_not_walked_twice_and_a_shortcut_hides_no_longer_path(kg):
    a, b, c = kg.entities(*"ABC")
    for source, target in ((a, b), (b, c), (c, a), (a, c)):
        kg.edge(source, "extends", target)
    query = "MATCH ({{name: 'A'}})-[{}]->(x) RETURN x.name"
    assert values(kg.query(query=query.format("*1..10"))) == [("B", 1, 1.0), ("C", 1, 1.0)]
    assert values(kg.query(query=query.format("*2"))) == [("C", 2, 2.0)]
    assert values(kg.query(query=query.format("*3..10"))) == []


def link_all(kg, count):
    ids = kg.entities(*(f"N{number}" for number in range(count)))
    kg.link(links=[{"source_id": a, "relation": "extends", "target_id": b} for a, b in permutations(ids, 2)])


def test_a_graph_with_trillions_of_paths_gives_a_row_for_each_end(kg, monkeypatch):
    monkeypatch.setattr(answer, "MAX_SECONDS", 60)
    link_all(kg, 30)
    assert len(kg.query(query="MATCH (a)-[*1..10]-(b) RETURN b.id", page_size=1000)["rows"]) == 30 * 29
    rows = kg.query(query="MATCH ({name: 'N0'})-[*3..10]->(b) RETURN b.id")["rows"]
    assert [row["_depth"] for row in rows] == [3] * 29
    assert kg.query(query=f"MATCH (a){'-[]-()' * 10} RETURN a.id")["has_more"]


@pytest.mark.parametrize("query", [ENDLESS, "MATCH (a)-[*10]-(b) RETURN a"])
def test_a_query_past_its_deadline_stops_and_spares_the_next_write(monkeypatch, query):
    with Client() as in_memory:
        link_all(in_memory, 25)
        monkeypatch.setattr(answer, "MAX_SECONDS", 0.05)
        assert in_memory.refused("query", query=query).code == "deadline_exceeded"
        in_memory.entity("Later")
        assert "Later" in in_memory.names()


def test_cancelled_queries_free_their_readers(kg, monkeypatch):
    link_all(kg, 12)
    monkeypatch.setattr(answer, "MAX_SECONDS", 90)
    started, matches = [], answer.Matcher.matches
    monkeypatch.setattr(answer.Matcher, "matches", lambda *args: started.append(args) or matches(*args))

    async def overtake():
        running = [asyncio.ensure_future(kg.registry.dispatch("query", {"query": ENDLESS})) for _ in range(5)]
        await until(lambda: len(started) == 3)
        for task in running:
            task.cancel()
        async with asyncio.timeout(60):
            return await kg.registry.dispatch("query", {"query": "MATCH (a) RETURN a.id"})

    assert len(asyncio.run(overtake())["rows"]) == 12


def test_a_page_left_half_read_does_not_hide_later_writes(kg):
    link_all(kg, 4)
    for number, pattern in enumerate(("(a)-[]-()", "(a)-[*]-()")):
        assert kg.query(query=f"MATCH {pattern} RETURN a", page_size=1)["has_more"]
        kg.entity(f"Late {number}")
        assert kg.query(query=f"MATCH (a {{name: 'Late {number}'}}) RETURN a")["rows"]
