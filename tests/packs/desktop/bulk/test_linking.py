from tests.packs.client import pick

TURN = "desktop.column_to_entities"


def test_a_column_becomes_entities_of_a_new_kind_once(kg):
    values = ("oikos ", "Oikos", ["Evolution", "[[Oikos]]"], "Ecology; Oikos", None)
    ids = [kg.entity(f"P{n}", "document", properties={"journal": value}) for n, value in enumerate(values)]
    kg.entity("Evolution")
    before = kg.contents()
    arguments = {"ids": ids, "column": "journal", "kind": "journal", "relation": "appears in", "separator": ";"}
    assert kg.refused(TURN, **arguments).details["field"] == "relation"
    preview = kg(TURN, define=True, dry_run=True, **arguments)
    assert kg.contents() == before
    assert kg(TURN, define=True, **arguments) == preview
    assert pick(preview, "changed", "unchanged", "created", "reused", "linked") == (4, 1, 3, 0, 6)
    assert sorted(e["name"] for e in kg.items("entity") if e.get("own_kind")) == ["Ecology", "Evolution", "Oikos"]
    assert {edge["own_relation"] for edge in kg.items("edge")} == {"appears in"}
    kg.update(id="Oikos", name="Oikos (Lund)")
    assert pick(kg(TURN, **arguments), "changed", "created", "reused", "linked") == (0, 0, 3, 0)
    kg.undo(), kg.undo()
    assert kg.contents() == before


def test_existing_entities_are_used_and_namesakes_are_not_guessed_at(kg):
    kg.entities("Ada", "Li", "Li", kind="person")
    ids = [kg.entity(name, "document", properties={"by": by}) for name, by in (("A", "ada, Bo"), ("B", "Cy, Li"))]
    report = kg(TURN, ids=ids, column="by", kind="person", relation="introduced_by", separator=",", clear=True)
    assert pick(report, "created", "reused", "refused") == (1, 1, 1)
    assert "2 entities are named “Li”" in report["refusals"][0]["reason"]
    assert kg.triples() == [("A", "introduced_by", "Ada"), ("A", "introduced_by", "Bo")]
    assert [kg.get(id=each)["properties"] for each in ids] == [None, {"by": "Cy, Li"}]
    assert "Cy" not in kg.names()


def test_linking_all_to_one(kg):
    a, b, c, hub = kg.entities("A", "B", "C", "Hub")
    person = kg.entity("Ada", "person")
    kept = kg.edge(a, "extends", hub, weight=0.5)
    kg.delete(id=kg.edge(b, "extends", hub))
    report = kg("desktop.link_all", ids=[a, b, c, hub, person], target="Hub", relation="extends")
    assert pick(report, "changed", "unchanged", "refused") == (2, 1, 2)
    assert kg.triples() == [(name, "extends", "Hub") for name in "ABC"]
    assert kg.get(id=kept)["weight"] == 0.5
    kg("desktop.link_all", ids=[a], target=hub, reverse=True)
    assert ("Hub", "links_to", "A") in kg.triples()


def test_an_edge_between_two_changed_entities_is_judged_by_both_new_kinds(kg):
    a, b, c = kg.entities("A", "B", "C", kind="project")
    kg.edge(a, "contains", b), kg.edge(a, "depends_on", c)
    before = kg.contents()
    report = kg("desktop.change_kinds", ids=[a, b, kg.note("text", a)], kind="concept")
    assert pick(report, "changed", "refused", "edges_converted") == (2, 1, 1)
    assert {("A", "contains", "B"), ("A", "links_to", "C")} <= {*kg.triples()}
    kg.undo(), kg.undo()
    assert kg.contents() == before


def test_a_new_kind_refines_the_one_that_the_entities_share(kg):
    paper = kg.entity("A", "paper")
    kg.edge(paper, "introduced_by", kg.entity("Ada", "person"))
    assert kg("desktop.change_kinds", ids=[paper], kind="field report", define=True)["edges_converted"] == 0
    assert pick(kg.get(id=paper), "kind", "entity_type", "own_kind") == ("document", "paper", "field report")
