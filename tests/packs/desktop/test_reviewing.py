import pytest

from tests.packs.client import AGENT


def adding(name, kind="concept"):
    return {"kind": "add_entity", "entity": {"kind": kind, "name": name}}


def test_many_are_decided_in_one_step_and_each_trouble_is_listed(kg):
    good, bad, closed, other = (kg.proposal(adding(*each), by=AGENT) for each in (["A"], ["B", "wizard"], ["C"], ["D"]))
    kg.review(id=closed, decision="reject")
    before = kg.contents()
    reply = kg("desktop.review", ids=[good, bad, closed, other], decision="approve")
    assert [reply["decided"], reply["failed"][0]["id"], reply["refused"][0]["id"]] == [3, bad, closed]
    assert (kg.names(), kg.history()["steps"][0]["name"]) == (["A", "D"], "Approve 3 proposals")
    kg.undo()
    assert kg.contents() == before
    assert len(kg.events("proposal_reverted")) == 3


def test_an_edit_is_applied_as_a_child_or_changes_nothing(kg):
    parent = kg.proposal(adding("Entrpy"), by=AGENT)
    before = kg.contents()
    kg.refused("desktop.approve_edited", id=parent, changeset=adding("Entropy", "wizard"))
    kg.refused("desktop.approve_edited", by=AGENT, id=parent, changeset=adding("Entropy"))
    child = kg("desktop.approve_edited", id=parent, changeset=adding("Entropy"))["id"]
    assert kg.names() == ["Entropy"]
    assert (kg.get(id=child)["parent_id"], kg.get(id=child)["status"], kg.get(id=parent)["status"]) == (
        parent,
        "applied",
        "rejected",
    )
    assert child in kg.events("proposal_reviewed")[0]["payload"]["comment"]
    kg.undo()
    assert kg.contents() == before


def patching(entity, **patch):
    return {"kind": "update_entity", "id": entity, "patch": patch}


def merging(into, duplicate):
    return {"kind": "merge_entities", "into": into, "from": duplicate}


def held_from_a_batch(kg, changeset):
    ids = [kg.proposal(each, by=AGENT) for each in (adding("Sound"), changeset)]
    reply = kg("desktop.review", ids=ids, decision="approve")
    assert [kg.get(id=each)["status"] for each in ids] == ["applied", "open" if reply["held"] else "applied"]
    return [each["flag"] for each in reply["held"]]


@pytest.mark.parametrize(
    ("patch", "removes"),
    [
        ({"tags": ["new"]}, True),
        ({"tags": []}, True),
        ({"description": "Theirs."}, True),
        ({"description": None}, True),
        ({"properties": {"year": 1999}}, True),
        ({"properties": {"year": None}}, True),
        ({"properties": {"seen": True}}, True),
        ({"properties": {"groups": ["b"]}}, True),
        ({"tags": ["new", "mine"]}, False),
        ({"description": "Mine. And more."}, False),
        ({"properties": {"year": 2001, "pages": 12, "groups": ["a", "b"]}}, False),
        ({"name": "Ocean tides"}, False),
    ],
)
def test_a_batch_holds_a_patch_only_if_it_removes_something(kg, patch, removes):
    tides = kg.entity(
        "Tides", description="Mine.", tags=["mine"], properties={"year": 2001, "groups": ["a"], "seen": 0}
    )
    assert held_from_a_batch(kg, patching(tides, **patch)) == (["Removes"] if removes else [])


def test_a_batch_holds_what_is_wrapped_or_reaches_the_value_by_a_merge(kg):
    old, new = kg.entity("Tide"), kg.entity("Tides", tags=["mine"])
    kg("desktop.merge", into_id=new, from_ids=[old])
    assert held_from_a_batch(kg, {"kind": "compound", "steps": [patching(old, tags=[])]}) == ["Removes"]


def test_a_batch_holds_an_edge_that_would_strip_the_owners(kg):
    one, other = kg.entities("A", "B")
    kg.edge(one, "links_to", other, metadata={"labels": ["cites"]})
    assert held_from_a_batch(kg, {"kind": "add_edge", "source": one, "target": other, "relation": "links_to"}) == [
        "Removes"
    ]


@pytest.mark.parametrize(
    ("kind", "names", "flags"),
    [
        ("person", ["Mark Smith", "Mary Smith"], ["Doubtful"]),
        ("person", ["John Smith", "J. Smith", "Jane Smith"], ["Doubtful"]),
        ("concept", ["GPT-3", "GPT-4"], ["Doubtful"]),
        ("document", ["A history of tides, volume 1", "A history of tides, volume 2"], ["Doubtful"]),
        ("concept", ["Spring tide", "spring tide"], []),
    ],
)
def test_a_batch_holds_a_merge_that_the_matcher_doubts(kg, kind, names, flags):
    assert held_from_a_batch(kg, merging(*kg.entities(*names, kind=kind)[:2])) == flags


@pytest.mark.parametrize(("second_with", "flags"), [((0, 1), []), ((2, 3), ["Doubtful"])])
def test_co_authors_decide_on_an_initial(kg, second_with, flags):
    full, short = kg.entities("Mira Okafor", "M. Okafor", kind="person")
    others = kg.entities("Jonas Lindqvist", "Ada Byron", "Chen Wu", "Omar Haddad", kind="person")
    for title, author, co_authors in (("Tides", full, (0, 1)), ("Glaciers", short, second_with)):
        paper = kg.entity(title, "document")
        for person in (author, *(others[at] for at in co_authors)):
            kg.edge(paper, "introduced_by", person)
    assert held_from_a_batch(kg, merging(full, short)) == flags


def test_what_is_held_is_shown_as_a_difference_and_passes_once_opened(kg):
    tides = kg.entity("Tides", tags=["mine"])
    ids = [
        kg.proposal(each, by=AGENT) for each in (patching(tides, properties={"year": 2001}), patching(tides, tags=[]))
    ]
    before = kg.contents()
    preview = kg("desktop.review", ids=[*ids, kg.proposal(adding("Moon"))], decision="approve", dry_run=True)
    kg.undo()
    assert kg.contents() == before
    where = {"id": tides, "record": "“Tides”"}
    assert preview["changes"][0]["differences"] == [where | {"field": "properties.year", "before": None, "after": 2001}]
    assert preview["changes"][1]["differences"][0]["added"]["name"] == "Moon"
    (held,) = preview["held"]
    assert held["differences"] == [where | {"field": "tags", "before": ["mine"], "after": []}]
    assert held["reason"] == "This removes the tag “mine” from “Tides”."

    assert kg("desktop.review", ids=ids[1:], decision="approve", opened=[])["decided"] == 0
    assert kg("desktop.review", ids=ids, decision="approve", opened=ids[1:])["decided"] == 2
    assert kg.get(id=tides)["tags"] == []
