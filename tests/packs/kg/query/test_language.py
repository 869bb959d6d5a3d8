import re
from itertools import pairwise
from pathlib import Path

import pytest

from khive_desktop import Identity
from khive_desktop.runtime.presentation import present
from tests.packs.client import AGENT, pick


def rows(kg, query, **params):
    return kg.query(query=query, **params)["rows"]


def found(kg, query, **params):
    """The values of each row, run together."""
    return sorted(" ".join(map(str, row.values())) for row in rows(kg, query, **params))


@pytest.fixture
def filters(kg):
    bayes, kalman, extended, particle = kg.entities(
        "Bayes filter", "Kalman filter", "Kalman, extended", "Particle filter"
    )
    kg.edge(kalman, "extends", bayes, weight=0.5)
    kg.edge(extended, "extends", kalman, weight=0.25)
    kg.edge(particle, "variant_of", bayes)
    kg.edge(kg.entity("FilterPy", "project"), "implements", kalman)
    paper = kg.entity("A survey", "paper", properties={"year": 2021})
    kg.entity("An essay", "document", properties={"year": 1999})
    return {"note": kg.note("Read twice", paper), "paper": paper, "kalman": kalman, "bayes": bayes}


def test_the_examples_of_both_languages(kg, filters):
    query = 'MATCH (p:project)-[:implements]->(c:concept) WHERE c.name STARTS WITH "Kalman" RETURN p.name, c.name'
    assert rows(kg, query) == [{"p_name": "FilterPy", "c_name": "Kalman filter"}]
    query = 'MATCH (x:concept {name: "Particle filter"})-[:extends|variant_of*1..4]->(root) RETURN root.name'
    assert rows(kg, query) == [{"root_name": "Bayes filter", "_depth": 1, "_total_weight": 1.0}]
    query = "MATCH (n:note)-[e:annotates]->(d:document) WHERE e.weight > 0.5 AND d.properties.year >= 2020 "
    assert rows(kg, query + "RETURN n.id, d.name LIMIT 20") == [{"n_id": filters["note"], "d_name": "A survey"}]
    assert rows(kg, query + "RETURN n.id, d.name SKIP 40 LIMIT 20") == []
    (row,) = rows(kg, "SELECT ?tool ?idea WHERE { ?tool a :project . ?tool :implements ?idea . } LIMIT 25")
    assert pick(row, "tool_name", "idea_name", "idea_id") == ("FilterPy", "Kalman filter", filters["kalman"])
    later = rows(kg, 'SELECT ?later WHERE { ?later :extends+ ?base . ?base :name "Bayes filter" . }')
    assert [pick(row, "later_name", "_depth", "_total_weight") for row in later] == [
        ("Kalman filter", 1, 0.5),
        ("Kalman, extended", 2, 0.75),
    ]


def test_keywords_ignore_case_and_variables_do_not(kg, filters):
    assert found(kg, "match (a:Project)-[:IMPLEMENTS]->(A) where A.name starts With 'k' return A.name skip 0 limit 1")
    assert len(rows(kg, " \n select ?x where { ?x A :project } limit 1")) == 1


def test_whole_records_have_the_fields_that_get_shows(kg, filters):
    (row,) = rows(kg, "MATCH (n)-[e]->(d:paper) RETURN d, e")
    paper, (edge,) = kg.get(id=filters["paper"]), kg.items("edge", source_id=filters["note"])
    fields = ("id", "namespace", "kind", "entity_type", "name", "properties", "created_at", "updated_at")
    assert row == {f"d_{field}": paper[field] for field in fields} | {
        "e_id": edge["id"],
        "e_source": filters["note"],
        "e_target": filters["paper"],
        "e_relation": "annotates",
        "e_weight": edge["weight"],
    }
    kg.update(id=filters["note"], properties={"status": "done"})
    (row,) = rows(kg, "MATCH (n:observation {status: 'done'}) RETURN n")
    assert pick(row, "n_content", "n_status", "n_name") == ("Read twice", "done", None)


def test_a_label_is_a_kind_a_subtype_or_a_substrate(kg, filters):
    counts = {"": 8, ":entity": 7, ":note": 1, ":edge": 5, ":concept": 4, ":document": 2, ":paper": 1, ":insight": 0}
    assert {label: len(rows(kg, f"MATCH (n{label}) RETURN n.id")) for label in counts} == counts


def test_a_note_leads_to_the_edge_or_event_that_it_annotates(kg):
    edge = kg.edge(kg.entity("A"), "extends", kg.entity("B"))
    event = kg.events("entity_created")[0]["id"]
    kg.note("Why?", edge, event)
    assert found(kg, "MATCH (:note)-[]->(x) RETURN x.id") == sorted([edge, event])
    assert found(kg, "MATCH (x)<-[*]-(n) WHERE x.relation = 'extends' RETURN n.content") == ["Why? 1 1.0"]
    assert found(kg, "MATCH (x:event)<-[]-() RETURN x.kind") == ["entity_created"]


def test_directions_alternatives_and_symmetric_relations(kg):
    a, b, c, d = kg.entities(*"ABCD")
    kg.edge(a, "extends", b), kg.edge(c, "enables", a), kg.edge(a, "competes_with", d)
    expected = {"-[]->": "BD", "<-[]-": "CD", "-[]-": "BCD", "<-[]->": "BCD", "-[:extends|enables]-": "BC"}
    assert {e: "".join(found(kg, f"MATCH ({{name: 'A'}}){e}(x) RETURN x.name")) for e in expected} == expected
    assert found(kg, "MATCH (x)-[:competes_with]->(y) RETURN x.name, y.name") == ["A D", "D A"]


def test_hops(kg):
    chain = kg.entities(*"abcdefghijkl")
    for source, target in pairwise(chain):
        kg.edge(source, "extends", target, weight=0.1)
    for hops, expected in {"*": "bcdef", "*1": "b", "*3": "d", "*2..4": "cde", "*9..10": "jk"}.items():
        reached = rows(kg, f"MATCH ({{name: 'a'}})-[{hops}]->(x) RETURN x.name")
        assert "".join(row["x_name"] for row in reached) == expected
    for hops, expected in {"+": [1, 2, 3, 4, 5], "{6,7}": [6, 7]}.items():
        reached = rows(kg, f"SELECT ?x WHERE {{ ?x :extends{hops} ?z . ?z :name 'l' }}")
        assert [pick(row, "_depth", "_total_weight") for row in reached] == [(n, n / 10) for n in expected]
    for query in ("({name: 'a'})-[e*3]->()", "()-[e*3]->({name: 'd'})"):
        assert rows(kg, f"MATCH {query} RETURN e.source")[0]["e_source"] == chain[2]


def test_conditions(kg):
    values = {
        "a": "50% of_it",
        "b": "50x ofzit",
        "c": "C:\\dir\\",
        "d": 7,
        "e": 7.5,
        "f": True,
        "g": 1,
        "h": None,
        "i": "7",
        "j": "École",
        "k": 'it\'s "so"',
        "l": 2**63 - 1,
        "m": ["red", "green"],
    }
    for name, value in values.items():
        kg.entity(name, properties={"in": {"v": value}}, skip_dedup_check=True)
    expected = {
        "= 7": "di",
        "= 7.0": "di",
        "= '7'": "i",
        "= true": "f",
        "= 1": "g",
        "= FALSE": "",
        "= 9223372036854775807": "l",
        "!= 7": "abcefgjklm",
        "< 7": "g",
        "<= 7": "dgi",
        "> 7": "el",
        ">= -9223372036854775808": "degil",
        "<-0.5": "",
        "> 'd'": "jk",
        "= 'ÉCOLE'": "j",
        "= 'école'": "",
        "LIKE 'école'": "j",
        "LIKE 'é_OLE'": "j",
        "CONTAINS 'éCO'": "j",
        "STARTS WITH 'é'": "j",
        "= 'it''s \"so\"'": "k",
        '= "it\'s ""so"""': "k",
        "LIKE '50% OF_it'": "ab",
        "CONTAINS '% of_'": "a",
        "CONTAINS '\\'": "c",
        "CONTAINS 'green'": "m",
        "STARTS WITH '50%'": "a",
        "STARTS WITH '50_'": "",
        "STARTS WITH 'c:\\d'": "c",
        "STARTS WITH 'of'": "",
        "IN [7, 7.5, '50X OFZIT', true]": "bdefi",
        "IN []": "",
        "<> 7": "abcefgjklm",
        "NOT IN [7, true]": "abcegjklm",
        "IS NULL": "h",
        "IS NOT NULL": "abcdefgijklm",
    }
    query = "MATCH (n) WHERE n.properties.in.v {} RETURN n.name"
    assert {test: "".join(found(kg, query.format(test))) for test in expected} == expected


def test_and_binds_tighter_than_or(kg):
    kg.entities(*"ABC")
    query = "MATCH (n) WHERE n.name = 'a' OR n.name = 'b' AND n.kind = 'org' OR n.kind = 'concept' AND n.name = 'c'"
    assert found(kg, query + " RETURN n.name") == ["A", "C"]


def test_names_ids_times_and_odd_keys(kg):
    zoe = kg.entity("Zoë", properties={'first "name".x': "Z", "born": 1990})
    other = kg.entity("Zoe", skip_dedup_check=True)
    kg.update(id=other, add_aliases=["Z"])
    kg.note("Text", name="ZOE")
    born = kg.get(id=zoe)["created_at"]
    expected = {
        "n.name = 'zoe'": ["ZOE", "Zoe"],
        "n.name = 'Z'": [],
        "n.name STARTS WITH 'ZOë'": ["Zoë"],
        f"n.id = '{zoe.upper()}'": ["Zoë"],
        f"n.id = '{zoe}' OR n.name STARTS WITH 'zoe'": ["ZOE", "Zoe", "Zoë"],
        f"n.created_at > '{born}'": ["ZOE", "Zoe"],
        "n.updated_at < '2001-01-01'": [],
        "n.properties.`first \"name\".x` = 'z'": ["Zoë"],
        "n.name = 'x'') OR 1=1; DROP TABLE entities; --'": [],
    }
    assert {test: found(kg, f"MATCH (n) WHERE {test} RETURN n.name") for test in expected} == expected
    assert found(kg, "MATCH (set:concept {born: 1990, name: 'zoë'}) RETURN set.name") == ["Zoë"]
    assert rows(kg, "SELECT ?n WHERE { ?n :properties.born 1990. }")[0]["n_id"] == zoe


def test_only_live_records_in_visible_namespaces_match(kg):
    a, b, c, d, twin = kg.entities(*"ABCDE")
    hidden = kg.entity("H", namespace="lab")
    kg.edge(a, "extends", b), kg.edge(b, "extends", c), kg.edge(a, "extends", hidden), kg.edge(hidden, "extends", d)
    kg.edge(a, "enables", c, namespace="lab")
    kg.delete(id=kg.edge(a, "extends", d))
    kg.delete(id=b)
    kg.merge(into_id=d, from_id=twin, force=True)
    assert found(kg, "MATCH (n) RETURN n.name") == ["A", "C", "D"]
    assert found(kg, "MATCH (n) RETURN n.name", namespace="lab") == ["H"]
    assert found(kg, "MATCH (x)-[]->(y) RETURN y.name") == found(kg, "MATCH (x)-[*]->(y) RETURN y.name") == []
    wider = Identity(visible_namespaces=("lab",))
    assert found(kg, "MATCH ({name: 'A'})-[*]->(y) RETURN y.name", by=wider) == ["C 1 1.0", "D 2 2.0", "H 1 1.0"]


def test_paging(kg):
    kg.create(items=[{"kind": "concept", "name": f"N{number}"} for number in range(502)])

    def page(tail="", **params):
        result = kg.query(query=f"MATCH (n) RETURN n.name {tail}", **params)
        assert result.pop("truncated") == result["has_more"]
        return result | {"rows": len(result["rows"])}

    assert page() == {"rows": 500, "offset": 0, "page_size": 500, "has_more": True, "next_offset": 500}
    assert page("SKIP 500") == {"rows": 2, "offset": 500, "page_size": 500, "has_more": False}
    assert page("SKIP 3", limit=2) == page("SKIP 3 LIMIT 3", page_size=2)
    assert page("SKIP 3", limit=2) == {"rows": 2, "offset": 3, "page_size": 2, "has_more": True, "next_offset": 5}
    assert page("LIMIT 2", page_size=2) == {"rows": 2, "offset": 0, "page_size": 2, "has_more": False}
    assert pick(page("SKIP 500", page_size=2), "rows", "has_more") == (2, False)
    assert pick(page(page_size=10**9), "rows", "page_size") == (502, 10_000)
    assert page("LIMIT 0")["rows"] == page(f"SKIP {2**63 - 1} LIMIT {2**63 - 1}")["rows"] == 0
    sparql = kg.query(query="SELECT ?n WHERE { ?n a :concept }", page_size=1)
    assert (set(sparql), sparql["has_more"]) == ({"rows", "offset", "page_size", "has_more", "truncated"}, True)
    for bad in ({"page_size": 0}, {"limit": -1}, {"page_size": 5, "limit": 5}, {"page_size": "5"}, {"sort": "name"}):
        assert kg.refused("query", query="MATCH (n) RETURN n", **bad).code == "invalid_input"


def test_an_agent_gets_whole_ids_and_is_told_the_language(kg):
    whole = kg.entity("A")
    result = kg.query(query="MATCH (n) RETURN n.id, n.entity_type", by=AGENT)
    assert present("query", result, "agent", 0)["rows"] == [{"n_id": whole, "n_entity_type": None}]
    examples = [text for text in kg.query(help=True)["description"].split("`") if "'X'" in text]
    assert [rows(kg, example) for example in examples] == [[], []]


def test_each_example_in_the_manual_finds_something_in_the_sample(kg):
    kg("desktop.add_sample")
    manual = (Path(__file__).parents[4] / "docs" / "reference" / "query.md").read_text("utf-8")
    examples = re.findall("^(?:MATCH|SELECT) .*", manual, re.MULTILINE)
    assert examples
    assert [example for example in examples if not rows(kg, example)] == []
