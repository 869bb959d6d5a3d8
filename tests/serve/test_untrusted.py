"""What an untrusted agent may not read, withdraw or pile up."""

import base64
import json

from khive_desktop.store import quotas
from tests.serve.agent import call, outcomes, over_mcp, over_socket, proposal_of, served

MARKER = "zyxqwvut"


async def test_it_does_not_read_the_trash(store_path, store_key):
    async with served(store_path, store_key) as (owner, _), over_mcp(store_path, "--actor", "scout") as agent:
        kept = await owner.dispatch("create", {"kind": "concept", "name": "Moon"})
        gone = await owner.dispatch("create", {"kind": "concept", "name": "Secret"})
        await owner.dispatch("update", {"id": gone["id"], "name": MARKER})
        ends = {"source_id": kept["id"], "target_id": gone["id"]}
        edge = await owner.dispatch("link", ends | {"relation": "links_to", "metadata": {"labels": [MARKER]}})
        note = await owner.dispatch("create", {"kind": "observation", "content": MARKER, "annotates": [kept["id"]]})
        plans = {"bytes": base64.b64encode(b"plans").decode()}
        blob = await owner.dispatch("blob.put", plans)
        await owner.dispatch("attach", {"id": gone["id"], "role": "content"} | plans)
        changeset = {"kind": "add_entity", "entity": {"kind": "concept", "name": f"{MARKER} too"}}
        proposal = await owner.dispatch("propose", {"title": MARKER, "description": MARKER, "changeset": changeset})
        await owner.dispatch("review", {"id": proposal["id"], "decision": "approve"})
        made = await owner.dispatch("get", {"id": f"{MARKER} too"})
        await owner.dispatch("desktop.delete", {"ids": [gone["id"], note["id"], made["id"]]})

        telling = [
            *(call("get", id=each["id"], include_deleted=True) for each in (gone, note, proposal, edge)),
            call("list", kind="edge"),
            call("list", kind="event", limit=500),
            call("list", kind="proposal", actor="*"),
            call("desktop.history"),
            call("desktop.history", id=gone["id"]),
        ]
        silent = [
            call("context", entity_ids=[kept["id"]]),
            call("desktop.validate"),
            call("resolve", refs=[gone["id"]]),
            call("query", query="MATCH (a)-[e]->(b) RETURN a, b"),
        ]

        async def told(calls):
            return [MARKER in json.dumps(entry) for entry in (await agent.ask(f"[{', '.join(calls)}]"))["results"]]

        assert not any(await told(telling + silent))
        assert (await agent.result(call("desktop.history", query=MARKER))).get("steps", []) == []
        assert (await agent.error(call("blob.get", content_ref=blob["content_ref"])))["code"] == "not_found"
        assert "Moon" in json.dumps(await agent.result("desktop.history()"))
        await owner.dispatch("desktop.trust_agent", {"name": "scout"})
        assert all(await told(telling))


async def test_memories_stop_at_the_quota_until_the_owner_makes_room(store_path, store_key):
    large = call("memory.remember", content="word " * 150_000)
    async with served(store_path, store_key) as (owner, _), over_mcp(store_path, "--actor", "scout") as agent:
        first, _ = await agent.result(large), await agent.result(large)
        error = await agent.error(large)
        assert "2 MiB" in error["message"].replace("2.0", "2").replace("MB", "MiB")
        assert "sharing or forgetting" in error["message"]
        assert (await owner.dispatch("memory.unshared", {"limit": 0}))["total"] == 2
        await owner.dispatch("memory.share", {"ids": [first["id"]]})
        await agent.result(large)


async def test_new_names_do_not_get_round_the_quota(store_path, store_key, monkeypatch):
    monkeypatch.setattr(quotas, "MEMORIES", quotas.MEMORIES._replace(most=1))
    async with served(store_path, store_key), over_socket(store_path) as wire:
        replies = [await wire.ask(call("memory.remember", content="x"), actor_id=f"agent{n}") for n in range(5)]
        assert [outcomes(reply) for reply in replies] == [[True]] * 4 + [["conflict"]]


async def test_proposals_stop_at_the_quota_and_withdrawing_frees_no_bytes(store_path, store_key, monkeypatch):
    monkeypatch.setattr(quotas, "PROPOSALS", quotas.PROPOSALS._replace(most=2, most_bytes=3 * 1024))
    async with served(store_path, store_key) as (owner, _), over_socket(store_path) as wire:
        first, second = await wire.result(proposal_of("A")), await wire.result(proposal_of("B"))
        assert "2 waiting proposals" in (await wire.error(proposal_of("C")))["message"]
        await wire.result(call("withdraw", id=first["id"]))
        third = await wire.result(proposal_of("C"))
        await wire.result(call("withdraw", id=third["id"]))
        assert "quota" in (await wire.error(proposal_of("D")))["message"]
        await owner.dispatch("review", {"id": second["id"], "decision": "reject"})
        await wire.result(proposal_of("D"))
        await owner.dispatch("desktop.trust_agent", {"name": "scout"})
        await wire.result(f"[{proposal_of('E')}, {proposal_of('F')}]")


async def test_a_proposal_that_was_undone_leaves_no_charge_in_the_way(store_path, store_key):
    async with served(store_path, store_key) as (owner, _), over_socket(store_path) as wire:
        await wire.result(proposal_of("A"))
        (step,) = (await owner.dispatch("desktop.history"))["steps"]
        await owner.dispatch("desktop.undo", {"step": step["id"]})
        assert (await wire.result(proposal_of("A")))["status"] == "open"


async def test_an_agent_without_a_name_withdraws_only_its_own(store_path, store_key):
    changeset = {"kind": "add_entity", "entity": {"kind": "concept", "name": "Mine"}}
    async with (
        served(store_path, store_key) as (owner, _),
        over_socket(store_path) as wire,
        over_mcp(store_path) as nameless,
        over_mcp(store_path) as another,
    ):
        owners = await owner.dispatch("propose", {"title": "Mine", "description": "Mine.", "changeset": changeset})
        scouts, anothers = await wire.result(proposal_of("A")), await another.result(proposal_of("B"))
        own = await nameless.result(proposal_of("C"))
        withdrawals = ", ".join(call("withdraw", id=each["id"]) for each in (owners, scouts, anothers, own))
        assert outcomes(await nameless.ask(f"[{withdrawals}]")) == ["invalid_input"] * 3 + [True]
