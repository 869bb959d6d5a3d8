import random

import pytest

from khive_desktop.model.errors import Conflict, InvalidInput, NotFound
from tests.packs.client import AGENT, pick


def kind(kg, name, **fields):
    return kg("desktop.define_kind", name=name, **fields)


def relation(kg, name, **fields):
    return kg("desktop.define_relation", name=name, **fields)


def said(kg, **filters):
    name = {entity["id"]: entity["name"] for entity in kg.items("entity")}
    edges = [edge for edge in kg.items("edge", **filters) if edge["relation"] != "annotates"]
    return sorted(
        f"{name[e['source_id']]} {e.get('own_relation', e['relation'])} {name[e['target_id']]}" for e in edges
    )


def around(kg, record, **params):
    return sorted(row["name"] for row in kg.neighbors(node_id=record, **params))


def test_an_own_kind_works_wherever_its_base_does(kg):
    assert pick(kind(kg, " Lab  method "), "name", "base") == ("Lab method", "concept")
    made = kg.create(kind="lab_method", name="Staining cells")
    plain = kg.create(kind="concept", name="Staining glass")
    assert (pick(made, "kind", "own_kind"), "own_kind" in plain) == (("concept", "Lab method"), False)
    assert (kg.ids("lab method"), len(kg.ids("concept"))) == ([made["id"]], 2)
    assert kg.names(entity_kind="Lab method") == kg.found("staining", "lab method") == ["Staining cells"]
    assert kg.search(kind="entity", query="lab")[0]["own_kind"] == "Lab method"
    assert kg.resolve(refs=["Staining"], kind="lab method")["results"][0]["status"] != "not_found"
    kg.edge(plain["id"], "extends", made["id"])
    assert kg.neighbors(node_id=plain["id"])[0]["own_kind"] == "Lab method"
    assert kg.traverse(roots=[plain["id"]])[0]["nodes"][1]["own_kind"] == "Lab method"
    assert "is no lab method" in kg.refused("update", id=plain["id"], kind="lab method", name="X").reason
    assert kg("desktop.reclassify", id=plain["id"], kind="lab method")["own_kind"] == "Lab method"
    assert "own_kind" not in kg("desktop.reclassify", id=made["id"], kind="concept")
    assert [pick(each, "name", "count") for each in kg("desktop.vocabulary")["kinds"]] == [("Lab method", 1)]


def test_a_word_of_khive_keeps_its_meaning(kg):
    before = kg.create(kind="company", name="Old")
    assert [kind(kg, word)["base"] for word in ("company", "method", "thesis")] == ["org", "concept", "document"]
    after = kg.create(kind="company", name="New")
    assert pick(after, "kind", "entity_type", "own_kind") == (*pick(before, "kind", "entity_type"), "company")
    assert len(kg.ids("company")) == 2
    assert kg.create(kind="concept", entity_type="method", name="f")["entity_type"] == "function"
    for word in ("Person", "question", "edge"):
        assert "built-in" in kg.refused("desktop.define_kind", name=word).reason
    assert "stays its base" in kg.refused("desktop.define_kind", name="lab", base="concept").reason
    assert "built-in" in kg.refused("desktop.define_relation", name="Part of").reason


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"name": " _ "}, "blank"),
        ({"name": "x" * 65}, "at most 64"),
        ({"name": "a\0b"}, "control"),
        ({"name": "likes", "base": "cites"}, "unknown base"),
        ({"name": "likes", "inverse": "liked by", "symmetric": True}, "no inverse"),
        ({"name": "likes", "colour": "red"}, "#3b82f6"),
        ({"name": "cited_by"}, "inverse of “cites”"),
        ({"name": "quotes", "inverse": "Cites"}, "a relation already"),
        ({"name": "cites", "base": "extends"}, "defined otherwise"),
    ],
)
def test_a_bad_word_is_refused(kg, params, cause):
    relation(kg, "cites", inverse="cited by")
    assert cause in kg.refused("desktop.define_relation", **params).reason


def test_each_word_is_an_edge_of_its_own(kg):
    a, b = kg.entities("A", "B", kind="document")
    assert relation(kg, "cites", inverse="cited by") == relation(kg, "Cites")
    relation(kg, "contradicts")
    cites = kg.edge(a, "cites", b, metadata={"page": 3})
    kg.edge(a, "contradicts", b), kg.edge(a, "links_to", b), kg.edge(b, "cites", b)
    assert kg.edge(b, "cited by", a, metadata={"page": 4}) == cites
    assert said(kg, relations=["links_to"]) == ["A cites B", "A contradicts B", "A links_to B", "B cites B"]
    assert said(kg, relations=["cited by"], source_id=b) == ["A cites B", "B cites B"]
    assert around(kg, b, relations=["cited by"], direction="out") == ["A", "B"]
    assert around(kg, b, relations=["cited by", "contradicts"], direction="in") == ["A", "B"]
    assert around(kg, a, relations=["cites"], direction="in") == []
    assert "itself" in kg.refused("link", source_id=a, target_id=a, relation="links_to").reason
    assert "already have" in kg.refused("update", id=cites, relation="contradicts").reason
    assert pick(kg.update(id=cites, relation="cited by"), "source_id", "metadata") == (b, {"page": 4})
    relation(kg, "builds on", base="extends")
    assert "not allowed" in kg.refused("link", source_id=a, target_id=b, relation="builds on").reason


def test_a_symmetric_word_is_one_edge_from_either_end(kg):
    a, b = kg.entities("A", "B")
    relation(kg, "knows")
    kg.edge(a, "knows", b, metadata={"since": 1990}), kg.edge(b, "knows", a, metadata={"since": 1991, "at": "work"})
    before = kg.contents()
    assert kg("desktop.change_word", name="knows", symmetric=True)["edges_folded"] == 1
    (edge,) = kg.items("edge")
    assert edge["metadata"] == {"since": 1990, "at": "work", "_other_values": {"since": [1991]}}
    assert [around(kg, end, direction="out") for end in (a, b)] == [["B"], ["A"]]
    kg.undo()
    assert kg.contents() == before
    kg.redo()
    assert kg.edge(b, "knows", a) == edge["id"]


def test_a_merge_keeps_words_apart_and_keeps_self_edges(kg):
    kind(kg, "assay"), relation(kg, "cites"), relation(kg, "contradicts")
    a, other = kg.entities("Tide", "Other")
    b = kg.entity("Tides", "assay")
    kg.edge(a, "cites", other), kg.edge(b, "cites", other), kg.edge(b, "contradicts", other), kg.edge(b, "cites", b)
    kg.edge(a, "links_to", b)
    assert kg("desktop.merge", into_id=a, from_ids=[b])["record"]["own_kind"] == "assay"
    assert said(kg) == ["Tide cites Other", "Tide cites Tide", "Tide contradicts Other"]


def test_renaming_merging_and_removing_reach_the_records_and_undo(kg):
    kind(kg, "jornal", base="org"), kind(kg, "venue")
    relation(kg, "cites", inverse="cited by"), relation(kg, "quoted in")
    a, b = kg.entity("A", "jornal"), kg.entity("B", "venue")
    kg.edge(a, "cites", b), kg.edge(a, "cites", a)
    kg.note("Why", kg.edge(b, "quoted in", a))
    before = kg.contents()
    assert kg("desktop.change_word", name="jornal", new_name="journal")["records"] == 1
    assert kg.ids("jornal") == kg.ids("journal") == [a]
    kg("desktop.merge_words", name="venue", into="journal")
    assert pick(kg.get(id=b), "kind", "own_kind") == ("org", "journal")
    assert kg("desktop.merge_words", name="quoted in", into="cited by")["edges_folded"] == 1
    assert len(kg.get(id=kg.edge(b, "quoted in", a))["annotations"]) == 1
    assert "itself" in kg.refused("desktop.merge_words", name="cites", into="links_to").reason
    assert "in the way" in kg.refused("desktop.change_word", name="cites", base="extends").reason
    assert kg("desktop.remove_word", name="cites")["self_edges_removed"] == 1
    assert (said(kg), kg.items("edge", relations=["links_to"])[0]["metadata"]) == (
        ["A links_to B"],
        {"labels": ["cites"]},
    )
    kg("desktop.remove_word", name="journal")
    assert (len(kg.ids("org")), pick(kg("desktop.vocabulary"), "kinds", "relations")) == (2, ([], []))
    for _ in range(5):
        kg.undo()
    assert kg.contents() == before


def test_taking_back_an_older_step_leaves_no_record_without_its_word(kg):
    kind(kg, "jornal")
    defined = kg.last_step()
    kg("desktop.change_word", name="jornal", new_name="journal")
    renamed = kg.last_step()
    later = kg.entity("Oikos", "journal")
    kg.undo(step=renamed)
    assert kg.get(id=later)["own_kind"] == "jornal"
    assert "has used the kind “jornal”" in kg.refused("desktop.undo", step=defined).reason


@pytest.mark.parametrize("seed", range(3))
def test_random_work_keeps_records_and_words_in_step(kg, seed):
    choose = random.Random(seed).choice
    kinds, relations = ["k1", "k2", "k3"], ["r1", "r2", "r3", "r4"]
    ids = kg.entities("Name A", "Name B", "Name C", "Name D")
    start = kg.last_step()
    acts = [
        lambda: kind(kg, choose(kinds), base=choose(["concept", "org"])),
        lambda: relation(kg, choose(relations), base=choose(["links_to", "links_to", "competes_with"])),
        *[lambda: kg.edge(choose(ids), choose(relations), choose(ids))] * 4,
        lambda: kg("desktop.reclassify", id=choose(ids), kind=choose(kinds)),
        lambda: kg("desktop.change_word", name=choose(relations), symmetric=choose([True, False])),
        lambda: kg("desktop.change_word", name=choose(words := choose([kinds, relations])), new_name=choose(words)),
        lambda: kg("desktop.merge_words", name=choose(words := choose([kinds, relations])), into=choose(words)),
        lambda: kg("desktop.remove_word", name=choose(kinds + relations)),
        *[lambda: kg.undo(step=choose(range(start, kg.last_step() + 1)) + 1)] * 3,
    ]
    for _ in range(150):
        try:
            choose(acts)()
        except (InvalidInput, Conflict, NotFound):
            continue
        rows = kg.contents().values()
        words = {(row["name"], row["base"]) for row in rows if "base" in row}
        for sort in ("kind", "relation"):
            assert {(row[f"own_{sort}"], row[sort]) for row in rows if row.get(f"own_{sort}")} <= words


def test_validation_knows_own_words(kg):
    kind(kg, "journal"), relation(kg, "published in"), relation(kg, "cites")
    journal, paper = kg.entity("Oikos", "journal"), kg.entity("Moss", "document")
    backward = kg.edge(journal, "published in", paper)
    kg.edge(journal, "cites", paper), kg.edge(paper, "cites", paper)
    rules = """
        [edge_endpoint_types]
        [[edge_direction_conventions.relations]]
        relation = "published in"
        forward_source_kinds = ["document"]
        forward_target_kinds = ["journal"]
        [[rules]]
        id = "issn"
        kind = "entity"
        condition = "kind=journal"
        require_field = "properties.issn"
    """
    found = {rule["id"]: len(rule["violations"]) for rule in kg("desktop.validate", rules=rules)["rules"]}
    assert {name: count for name, count in found.items() if count} == {"issn": 1, "edge-direction-conventions": 1}
    kg("desktop.fix", rules=rules, only=["edge-direction-conventions"])
    assert kg.get(id=backward)["source_id"] == paper


def test_an_agent_proposes_a_word_and_one_undo_takes_it_all_back(kg):
    paper = kg.entity("Moss", "document")
    changeset = {
        "kind": "add_subgraph",
        "new_kinds": [{"name": "habitat"}],
        "new_relations": [{"name": "studies", "inverse": "studied in"}],
        "entities": [{"ref": "wall", "kind": "habitat", "name": "North wall"}],
        "edges": [{"source": "wall", "relation": "studied in", "target": paper}],
    }
    proposal = kg.proposal(changeset, by=AGENT)
    alone = kg.proposal({"kind": "define_kind", "name": "site"}, by=AGENT)
    assert kg("desktop.vocabulary", by=AGENT)["kinds"] == []
    kg.review(id=proposal, decision="approve")
    assert (said(kg), len(kg.ids("habitat"))) == (["Moss studies North wall"], 1)
    kg.undo()
    kg.review(id=alone, decision="approve")
    assert [word["name"] for word in kg("desktop.vocabulary")["kinds"]] == ["site"]
