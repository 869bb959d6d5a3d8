import asyncio
from dataclasses import replace

import pytest

from khive_desktop import Conflict, Identity
from tests.packs.client import AGENT, NO_SUCH_ID, Client, pick

ADD = {"kind": "add_entity", "entity": {"kind": "person", "name": "Ada"}}
FAILING = {"kind": "add_entity", "entity": {"kind": "planet", "name": "Mars"}}
EDGE = {"kind": "add_edge", "source": NO_SUCH_ID, "target": NO_SUCH_ID[:-1] + "1", "relation": "extends"}


def compound(*steps):
    return {"kind": "compound", "steps": list(steps)}


def approve(kg, changeset, **review):
    """The result that the apply recorded."""
    reply = kg.review(id=kg.proposal(changeset, by=AGENT), decision="approve", **review)
    assert pick(reply, "reviewer", "status") == ("local", "approved")
    return kg.events("proposal_applied")[-1]["payload"]["result"]


def test_a_proposal_is_a_chain_of_events_and_changes_nothing_until_approved(kg):
    submitted = {"title": "Add Ada", "description": "Why", "changeset": ADD, "reviewers": ["x"], "expiry": 5}
    reply = kg.propose(**submitted, by=AGENT)
    proposal = reply.pop("id")
    assert reply == {"full_id": proposal, "parent_id": None, "status": "open", "proposer": "scout", "title": "Add Ada"}
    assert kg.get(id=proposal[:8]).items() >= submitted.items()
    assert kg.names() == []
    kg.review(id=proposal[:8], decision=" Approve ", comment="Good")
    chain = [event for event in kg.items("event")[::-1] if event["aggregate_id"] == proposal]
    assert {pick(event, "aggregate_kind", "substrate") for event in chain} == {("proposal", "entity")}
    created, reviewed, applied = chain
    assert created["payload"] == submitted | {"proposal_id": proposal, "proposer": "scout", "parent_id": None}
    assert pick(reviewed["payload"], "reviewer", "decision", "comment") == ("local", "approve", "Good")
    assert applied["actor"] == applied["payload"]["applied_by"] == "system:propose-apply"
    assert applied["payload"]["result"] == {"success": {"created_records": [kg.get(id="Ada")["id"]]}}
    (row,) = kg.items("proposal", actor="*")
    assert pick(row, "status", "last_decision", "review_count", "approve_count") == ("applied", "approve", 1, 1)


def test_each_changeset_is_applied(kg):
    a, b, c = kg.entity("A", description="d", properties={"x": 1}), *kg.entities("B", "C")
    note = {"kind": "add_note", "note": {"kind": "question", "content": "Why?"}}
    assert approve(kg, compound(compound(note)))["success"]["created_records"] == kg.ids("question")
    assert approve(kg, EDGE | {"source": b, "target": c})["success"]["created_records"] == kg.ids("edge")
    for changeset in [
        {"kind": "update_entity", "id": a, "patch": {"description": None, "properties": {"y": 2}}},
        {"kind": "supersede_entity", "old": b, "new": c},
        {"kind": "merge_entities", "into": a, "from": b},
        compound(),
    ]:
        assert approve(kg, changeset) == {"success": {"created_records": []}}
    assert kg.triples() == [("A", "extends", "C"), ("C", "supersedes", "A")]
    assert pick(kg.get(id=a), "description", "properties") == (None, {"x": 1, "y": 2})


def test_a_change_lands_in_the_proposals_namespace(kg):
    kg.review(id=kg.proposal(ADD, namespace="lab"), decision="approve")
    assert kg.get(id="Ada")["namespace"] == "lab"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"title": " "}, "title"),
        ({"description": ""}, "description"),
        ({"changeset": {"kind": "drop_all"}}, "add_entity, update_entity"),
        ({"changeset": {"kind": "add_entity", "entity": {"kind": "person"}}}, "entity.name is required"),
        ({"changeset": EDGE | {"source": NO_SUCH_ID[:8]}}, "not a full UUID"),
        ({"changeset": EDGE | {"relation": "likes"}}, "unknown relation"),
        ({"changeset": EDGE | {"weight": 2}}, "weight"),
        ({"changeset": compound(ADD, ADD)}, "one step"),
        ({"changeset": compound(compound(ADD, ADD))}, "one step"),
        ({"changeset": {"kind": "supersede_entity", "old": NO_SUCH_ID, "new": NO_SUCH_ID}}, "no record"),
        ({"changeset": {"kind": "add_note", "note": {"kind": "obs", "content": "x"}}}, "unknown note kind"),
        ({"parent_id": NO_SUCH_ID}, "no record"),
    ],
)
def test_what_propose_refuses(kg, given, cause):
    assert cause in kg.refused("propose", **{"title": "t", "description": "d", "changeset": ADD} | given).reason


def test_a_parent_is_a_proposal_of_the_same_namespace(kg):
    parent = kg.proposal(ADD)
    assert kg.get(id=kg.proposal(ADD, parent_id=parent))["parent_id"] == parent
    kg.refused("propose", title="t", description="d", changeset=ADD, parent_id=parent, namespace="other")


@pytest.mark.parametrize(
    ("changeset", "review", "cause"),
    [(FAILING, {}, "unknown entity kind"), (EDGE, {}, "no record"), (ADD, {"max_new_entries": 0}, "max_new_entries")],
)
def test_a_failed_apply_writes_nothing_and_stays_approved_with_its_error(kg, changeset, review, cause):
    failed = approve(kg, changeset, **review)["failed"]
    assert (cause in failed["error"], failed["applied_step_count"]) == (True, 0)
    (row,) = kg.contents().values()
    assert pick(row, "status", "changeset", "review_count") == ("approved", changeset, 1)
    assert cause in kg.get(id=row["id"])["apply_error"]


ACTIONS = ("approve", "reject", "request_changes", "comment", "withdraw")


@pytest.mark.parametrize(
    ("changeset", "first", "outcomes"),
    [
        (ADD, "comment", ["applied", "rejected", "changes_requested", "open", "withdrawn"]),
        (ADD, "request_changes", ["applied", "rejected", "changes_requested", "changes_requested", "withdrawn"]),
        (FAILING, "approve", [None, "rejected", None, None, "withdrawn"]),
        (ADD, "approve", [None] * 5),
        (ADD, "reject", [None] * 5),
        (ADD, "withdraw", [None] * 5),
    ],
)
def test_where_each_action_leads_from_each_status(kg, changeset, first, outcomes):
    def status_after(proposal, action):
        try:
            kg.withdraw(id=proposal) if action == "withdraw" else kg.review(id=proposal, decision=action)
        except Conflict:
            return None
        return kg.get(id=proposal)["status"]

    proposals = [kg.proposal(changeset) for _ in ACTIONS]
    assert all(status_after(proposal, first) for proposal in proposals)
    assert list(map(status_after, proposals, ACTIONS)) == outcomes


def test_who_may_approve_withdraw_and_dismiss(kg):
    proposal = kg.proposal(FAILING, by=AGENT)
    assert kg.refused("review", id=proposal, decision="approve", by=AGENT).details["reason"] == "self_approval"
    assert kg.refused("withdraw", id=proposal).details["reason"] == "not_proposer"
    assert kg.events("proposal_reviewed") == []
    kg.review(id=proposal, decision="comment", by=AGENT)
    kg.review(id=proposal, decision="approve", by=Identity(actor_id="ada"))
    kg.refused("review", id=proposal, decision="reject", by=AGENT)
    assert kg.withdraw(id=proposal, rationale="Oops", by=AGENT) == {
        "id": proposal,
        "status": "withdrawn",
        "by": "scout",
    }
    assert kg.events("proposal_withdrawn")[0]["payload"] == {"proposal_id": proposal, "by": "scout", "reason": "Oops"}


@pytest.mark.parametrize("name", [None, "ada"])
def test_an_agent_that_goes_by_the_owners_name_withdraws_only_its_own(kg, name):
    owner, agent = Identity(actor_id=name), replace(AGENT, actor_id=name)
    ours, theirs = kg.proposal(ADD, by=owner), kg.proposal(ADD, by=agent)
    kg.review(id=theirs, decision="request_changes", by=owner)
    assert kg.refused("withdraw", id=ours, by=agent).details["reason"] == "not_proposer"
    assert kg.withdraw(id=theirs, by=agent)["status"] == kg.withdraw(id=ours, by=owner)["status"] == "withdrawn"


def test_an_agent_withdraws_its_proposal_from_a_store_that_it_was_imported_into(kg, tmp_path):
    proposal = kg.proposal(ADD, by=AGENT)
    path = kg("desktop.export", path=str(tmp_path / "all.zip"), format="complete")["path"]
    with Client() as other:
        other.take(path)
        assert other.withdraw(id=proposal, by=AGENT)["status"] == "withdrawn"


def test_a_proposer_may_reject_their_own_and_a_row_sums_the_reviews_up(kg):
    proposal = kg.proposal(ADD, by=AGENT, expiry=5)
    assert "valid: approve" in kg.refused("review", id=proposal, decision="accept").reason
    assert kg.review(id=proposal, decision="comment")["status"] == "open"
    reply = kg.review(id=proposal, decision="reject", by=AGENT)
    assert reply == {"id": proposal, "reviewer": "scout", "decision": "reject", "status": "rejected"}
    (row,) = kg.items("proposal", actor="scout")
    assert row["updated_at"] > row["created_at"]
    assert pick(row, "id", "proposer", "title", "expiry") == (proposal, "scout", "A change", 5)
    assert pick(row, "last_decision", "review_count", "approve_count", "reject_count") == ("reject", 2, 0, 1)
    assert kg.items("proposal", actor="*", namespace="other") == []


def test_the_apply_holds_a_change_to_the_graph_as_it_is_by_then(kg):
    a, b = kg.entities("A", "B")
    assert "not allowed" in approve(kg, EDGE | {"source": a, "target": b, "relation": "owns"})["failed"]["error"]
    assert (
        "one kind"
        in approve(kg, {"kind": "merge_entities", "into": a, "from": kg.entity("A", "org")})["failed"]["error"]
    )
    approve(kg, EDGE | {"source": a, "target": b, "weight": 0.5}, max_new_entries=0)
    assert [edge["weight"] for edge in kg.items("edge")] == [0.5]
    proposal = kg.proposal({"kind": "update_entity", "id": a, "patch": {"name": "Proposed"}})
    kg.update(id=a, name="Later")
    kg.review(id=proposal, decision="approve")
    assert kg.get(id=a)["name"] == "Proposed"


def test_a_list_holds_the_callers_own_with_the_latest_update_first(kg):
    first, second, theirs = kg.proposal(ADD), kg.proposal(ADD), kg.proposal(ADD, by=AGENT)
    kg.review(id=first, decision="reject")
    assert kg.ids("proposal") == [first, second]
    assert kg.ids("proposal", proposer="scout") == kg.ids("proposal", by=AGENT) == [theirs]
    assert kg.ids("proposal", actor="*", status="open") == [theirs, second]


async def test_of_racing_reviewers_one_wins_and_the_change_runs_once(registry):
    proposal = await registry.dispatch("propose", {"title": "t", "description": "d", "changeset": ADD})
    reviews = [registry.dispatch("review", {"id": proposal["id"], "decision": "approve"}) for _ in range(3)]
    outcomes = await asyncio.gather(*reviews, return_exceptions=True)
    assert [type(outcome) for outcome in outcomes] == [dict, Conflict, Conflict]
    assert (await registry.dispatch("stats"))["entities"] == 1


def test_taking_an_approval_back_reopens_the_proposal_and_says_so(kg):
    approve(kg, ADD)
    kg.undo()
    assert (kg.names(), len(kg.ids("proposal", actor="*", status="open"))) == ([], 1)
    kg.redo()
    kg.undo(step=2)
    kg.undo()
    kinds = ["proposal_reverted", "proposal_reinstated"]
    assert [event["kind"] for event in kg.items("event", event_kinds=kinds)[::-1]] == kinds * 2
    assert kg.names() == ["Ada"]
