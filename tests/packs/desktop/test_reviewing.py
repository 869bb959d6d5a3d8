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
