"""Columns, DISTINCT, aggregates and ORDER BY."""

from random import Random

import pytest

from khive_desktop import Identity
from khive_desktop.store.query import shaping
from tests.packs.client import AGENT
from tests.packs.kg.query.naive import Question, fill, n_of


def rows(kg, query, **params):
    return kg.query(query=query, **params)["rows"]


def values(kg, query, **params):
    return [tuple(row.values()) for row in rows(kg, query, **params)]


def place(value, is_descending=False):
    """Of `n`, or of a count or sum."""
    if value in (None, "n/a"):
        return (2 if value is None else 1), 0
    return 0, -float(value) if is_descending else float(value)


def numbers(found):
    return [float(value) for value in found if value not in (None, "n/a")]


AGGREGATES = {
    "count(*)": len,
    "count({})": lambda found: sum(value is not None for value in found),
    "count(DISTINCT {})": lambda found: len({str(value) for value in found if value is not None}),
    "sum({})": lambda found: sum(numbers(found)),
    "avg({})": lambda found: sum(numbers(found)) / len(numbers(found)) if numbers(found) else None,
    "min({})": lambda found: min(found, key=place, default=None),
    "max({})": lambda found: min(found, key=lambda value: place(value, True), default=None),
}


@pytest.mark.parametrize("seed", range(3))
def test_rows_are_those_of_plain_python_whatever_the_batches_and_pages(kg, seed, monkeypatch):
    monkeypatch.setattr(shaping, "_BATCH", 7)
    random = Random(seed)
    records = {record["id"]: record for listed in fill(kg, random) for record in listed}
    answered = 0
    for _ in range(60):
        question = Question.any(random)
        # The matches themselves are checked in test_matching, and their order settles ties.
        found = values(kg, question.gql(), page_size=10_000)
        matches = [dict(zip(question.slots, map(n_of, map(records.get, row[: len(question.slots)])))) for row in found]  # noqa: B905
        is_distinct = random.random() < 0.3
        plain = random.choices(question.slots, k=random.randrange(3))
        count = random.randint(0 if plain else 1, 2)
        totals = [(random.choice(list(AGGREGATES)), random.choice(question.slots)) for _ in range(count)]
        groups = {} if plain else {(): []}
        for number, match in enumerate(matches):
            group = tuple(str(match[slot]) for slot in plain) if totals or is_distinct else number
            groups.setdefault(group, []).append(match)
        expected = [
            (
                *(group[0][slot] for slot in plain),
                *(AGGREGATES[f]([each[slot] for each in group]) for f, slot in totals),
            )
            for group in groups.values()
        ]
        columns = [f"v{slot}.properties.n" for slot in plain] + [f.format(f"v{s}.properties.n") for f, s in totals]
        order = [(random.randrange(len(columns)), random.random() < 0.5) for _ in range(random.randrange(3))]
        expected.sort(key=lambda row: [place(row[at], is_descending) for at, is_descending in order])
        text = "DISTINCT " * is_distinct + ", ".join(f"{column} AS c{at}" for at, column in enumerate(columns))
        named = (random.choice((f"c{at}", columns[at])) + " DESC" * is_descending for at, is_descending in order)
        text = question.gql(text + " ORDER BY " * bool(order) + ", ".join(named))
        skip, limit, size = random.choice((0, 0, 1, 4)), random.choice((1, 3, 1000)), random.choice((2, 500))
        result = kg.query(query=f"{text} SKIP {skip} LIMIT {limit}", page_size=size)
        wanted = expected[skip : skip + limit]
        assert [tuple(row.values())[: len(columns)] for row in result["rows"]] == wanted[:size], text
        assert result["has_more"] == (len(wanted) > size)
        answered += len(expected) > 1
    assert answered > 10


@pytest.fixture
def papers(kg):
    given = {
        "A": {"year": "2018", "journal": "Ecology", "cost": "0.1", "read": "Yes", "on": "4 March 2018"},
        "B": {"year": 2018, "journal": "Ecology", "cost": 0.2, "read": True, "on": "2017-12"},
        "C": {"year": "in press", "journal": "Oikos", "cost": "free", "read": "no", "on": "2018-12-31T10:00:00Z"},
        "D": {"year": "999", "topics": "fish; birds", "on": "2019"},
        "E": {"year": 2020, "journal": "Oikos", "topics": ["birds of prey"]},
    }
    return {name: kg.entity(name, "paper", properties=each, tags=[f"#{name}"]) for name, each in given.items()}


def test_the_keys_of_rows(kg, papers):
    start = "MATCH (p {name: 'A'}) RETURN"
    assert rows(kg, f"{start} p.properties.year, p.name AS `the name`, p.properties.none, p.tags") == [
        {"p_properties_year": "2018", "the name": "A", "p_properties_none": None, "p_tags": ["#A"]}
    ]
    assert rows(kg, f"{start} count(*), count(DISTINCT p), max(p.name)") == [
        {"count": 1, "count_distinct_p": 1, "max_p_name": "A"}
    ]
    (spread,), (named,) = rows(kg, f"{start} p"), rows(kg, f"{start} p AS paper")
    assert named == {"paper": {key.removeprefix("p_"): value for key, value in spread.items()}}


def test_counting_and_adding(kg, papers):
    query = "MATCH (p:paper) RETURN p.properties.journal AS journal, count(*) AS n ORDER BY n DESC, journal DESC"
    assert values(kg, query) == [("Oikos", 2), ("Ecology", 2), (None, 1)]
    assert values(kg, "MATCH (p) RETURN p.properties.year, count(*) ORDER BY count(*) DESC LIMIT 1") == [("2018", 2)]
    totals = "sum(p.properties.cost), avg(p.properties.cost), min(p.properties.year), max(p.properties.year), count(*)"
    assert values(kg, f"MATCH (p) RETURN {totals}") == [(0.3, 0.15, "999", 2020, 5)]
    assert values(kg, f"MATCH (p:person) RETURN {totals}") == [(0, None, None, None, 0)]
    assert values(kg, "MATCH (p:person) RETURN p.name, count(*)") == []


def test_the_order_goes_by_the_type(kg, papers):
    def names(order):
        return "".join(name for (name,) in values(kg, f"MATCH (p) RETURN p.name ORDER BY p.properties.{order}"))

    assert (names("on"), names("on DESC"), names("year DESC")) == ("BACDE", "DCABE", "EABDC")
    kg("desktop.set_property_type", name="on", type="text")
    assert names("on") == "ABCDE"


def test_the_literal_says_how_a_value_is_read(kg, papers):
    expected = {
        "p.properties.year >= 2018": "ABE",
        "p.properties.year >= '2018'": "ACD",
        "NOT p.properties.cost > 0.1": "AC",
        "p.properties.read = true": "AB",
        "p.properties.on = DATE '2018'": "AC",
        "p.properties.on <= DATE '2018'": "ABC",
        "p.properties.on > DATE '2018-03'": "CD",
        "p.properties.on IN [DATE '2017', DATE '2018-03-04']": "AB",
        "'birds' IN p.properties.topics OR '#A' IN p.tags": "AD",
        "p.properties.year == ['2018', '0999']": "AB",
        "NOT p.properties.journal == 'Oikos' AND NOT p.properties.journal == 'ecology'": "ABD",
        "p.properties.topics IS EMPTY AND p.tags IS NOT EMPTY": "ABC",
        "NOT 'birds' IN p.properties.topics": "ABCE",
    }
    found = {test: values(kg, f"MATCH (p) WHERE {test} RETURN p.name") for test in expected}
    assert {test: "".join(name for (name,) in names) for test, names in found.items()} == expected
    kg.entity("007")
    assert values(kg, "MATCH (p {name: 7}) RETURN p.name") == [("007",)]


def test_own_words_and_an_edges_properties(kg, papers):
    kg("desktop.define_kind", name="Field site")
    kg("desktop.define_relation", name="done at", inverse="site of")
    kg.edge(papers["A"], "done at", kg.entity("Lake", "field site"), metadata={"days": "12"})
    (row,) = rows(kg, "MATCH (s:field_site)-[e:`site of` {days: 12}]->(p) RETURN s, e, p, e.metadata.days AS days")
    assert (row["s_own_kind"], row["e_own_relation"], row["p_name"], row["days"]) == (
        "Field site",
        "done at",
        "A",
        "12",
    )
    assert "p_own_kind" not in row
    assert values(kg, "MATCH (s) WHERE s.kind = 'field site' RETURN s.kind, s.own_kind") == [("concept", "Field site")]


def test_words_of_the_language_are_still_free_as_variables(kg, papers):
    assert values(kg, "MATCH (not) WHERE not.name = 'A' AND NOT not.name = 'B' RETURN not.name") == [("A",)]
    assert len(rows(kg, "MATCH (distinct) RETURN distinct LIMIT 2")) == 2
    assert values(kg, "MATCH (count) RETURN count.kind AS desc, count(count) ORDER BY desc DESC") == [("document", 5)]


def test_paths_are_ordered_and_counted(kg):
    a, b, c = kg.entities(*"ABC")
    kg.edge(a, "extends", b), kg.edge(b, "extends", c)
    assert values(kg, "MATCH ({name: 'A'})-[*]->(x) RETURN x.name ORDER BY _depth DESC") == [("C", 2, 2), ("B", 1, 1)]
    assert rows(kg, "MATCH (x)-[*]->() RETURN x.name, count(*) LIMIT 1") == [{"x_name": "A", "count": 2}]


def test_what_a_caller_cannot_see_is_in_no_aggregate_and_decides_no_type(kg):
    for name, size in (("A", "1.5"), ("B", "1.25")):
        kg.entity(name, properties={"size": size})
    for name in "CD":
        kg.entity(name, properties={"size": "large"}, namespace="lab")
    kg("memory.remember", content="Only mine", by=Identity(actor_id="other", origin=AGENT.origin))
    query = "MATCH (a) RETURN count(*), max(a.properties.size)"
    assert values(kg, query, by=AGENT) == [(2, "1.5")]
