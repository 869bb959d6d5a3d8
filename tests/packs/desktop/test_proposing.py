"""What an agent is told of its proposal, and proposals that take something away."""

from tests.packs.client import AGENT, NO_SUCH_ID, pick
from tests.packs.desktop.test_reviewing import adding, held_from_a_batch


def warnings(kg, changeset, **params):
    reply = kg.propose(by=AGENT, title="A change", description="A reason", changeset=changeset, **params)
    assert reply["status"] == "open"
    return [(each["code"], each.get("full_id")) for each in reply.get("warnings", ())]


def test_what_would_fail_is_said_at_once_and_the_trial_leaves_nothing(kg):
    ada, heat = kg.entity("Ada", "person"), kg.entity("Heat")
    assert warnings(kg, adding("Entropy")) == []
    assert warnings(kg, adding("Work", "wizard")) == [("would_fail", None)]
    assert (
        warnings(kg, {"kind": "add_edge", "source": ada, "target": heat, "relation": "extends"})[0][0] == "would_fail"
    )
    assert warnings(kg, {"kind": "update_entity", "id": NO_SUCH_ID, "patch": {"name": "X"}}) == [("would_fail", None)]
    assert (sorted(kg.names()), kg.events("proposal_applied")) == (["Ada", "Heat"], [])


def test_what_is_there_already_is_named_by_its_id(kg):
    entropy, heat = kg.entities("Entropy", "Heat")
    edge = kg.edge(entropy, "extends", heat)
    subgraph = {
        "kind": "add_subgraph",
        "entities": [{"kind": "concept", "name": "Entorpy"}],
        "edges": [{"source": entropy, "target": heat, "relation": "extends"}],
    }
    assert warnings(kg, subgraph) == [("look_alike", entropy), ("edge_exists", edge)]
    first = kg.proposal(adding("Work"), by=AGENT)
    assert warnings(kg, adding("Work")) == [("already_proposed", first)]


def test_no_warning_tells_of_the_trash_or_another_namespace(kg):
    kg.delete(id=kg.entity("Entropy"))
    kg.entity("Entropy", namespace="diary")
    assert warnings(kg, adding("Entropy")) == []


def test_a_deletion_is_held_in_a_batch_and_can_be_undone(kg):
    entropy, heat = kg.entities("Entropy", "Heat")
    edge, note = kg.edge(entropy, "extends", heat), kg.note("Wrong", heat)
    deletions = [kg.proposal({"kind": "delete_record", "id": each}, by=AGENT) for each in (edge, note, entropy)]
    before = kg.contents()
    held = kg("desktop.review", ids=deletions, decision="approve")["held"]
    assert ([each["flag"] for each in held], kg.contents()) == (["Removes"] * 3, before)
    assert held[2]["reason"] == "This sends “Entropy” to the trash, with its 1 edge."
    assert kg("desktop.review", ids=deletions, decision="approve", opened=deletions)["decided"] == 3
    assert kg.names() == ["Heat"]
    kg.undo()
    assert kg.contents() == before


def test_the_deletion_of_a_duplicate_does_not_befall_its_survivor(kg):
    kept, duplicate = kg.entities("Entropy", "entropy")
    proposal = kg.proposal({"kind": "delete_record", "id": duplicate}, by=AGENT)
    kg.merge(into_id=kept, from_id=duplicate)
    kg.review(id=proposal, decision="approve")
    assert (kg.names(), "was merged" in kg.get(id=proposal)["apply_error"]) == (["Entropy"], True)


def test_a_change_of_kind_is_held_in_a_batch_and_keeps_the_edges(kg):
    ada, engine = kg.entities("Ada", "Engine")
    edge = kg.edge(ada, "extends", engine)
    change = {"kind": "change_kind", "id": ada, "to": "person"}
    assert held_from_a_batch(kg, change) == ["Removes"]
    kg.review(id=kg.proposal(change, by=AGENT), decision="approve")
    assert (kg.get(id=ada)["kind"], kg.get(id=edge)["relation"]) == ("person", "links_to")


def test_a_removal_that_names_nothing_is_refused(kg):
    ada = kg.entity("Ada")
    for changeset in ({"kind": "delete_record", "id": NO_SUCH_ID}, {"kind": "change_kind", "id": ada, "to": "wizard"}):
        kg.refused("propose", by=AGENT, title="A change", description="A reason", changeset=changeset)


def test_the_agent_learns_that_it_was_accepted_with_edits_and_what_they_were(kg):
    proposal = kg.proposal(adding("Entrpy"), by=AGENT)
    kg("desktop.approve_edited", id=proposal, changeset=adding("Entropy"))
    (row,) = kg.list(by=AGENT, kind="proposal")["items"]
    assert pick(row, "last_decision", "reject_count") == ("accepted_with_edits", 0)
    assert kg.get(by=AGENT, id=row["accepted_as_id"])["changeset"] == adding("Entropy")
    kg.undo()
    assert "accepted_as_id" not in kg.get(by=AGENT, id=proposal)
