"""An untrusted agent's memories are its own, on every road, until the owner shares them."""

import json
from contextlib import asynccontextmanager

import pytest

from khive_desktop.model.unshared import unshared_in
from tests.packs.client import Client
from tests.serve.agent import call, over_mcp, over_socket, served

MARKER = "zyxqwvut"
CLAIM = f"{MARKER}: the Moon is cheese"


@pytest.fixture
def scene(store_path, store_key):
    """The owner, a socket, the owner's entity, and what `scout` has remembered of it."""

    @asynccontextmanager
    async def staged():
        async with served(store_path, store_key) as (owner, _), over_socket(store_path) as wire:
            moon = await owner.dispatch("create", {"kind": "concept", "name": "Moon"})
            remember = call("memory.remember", content=CLAIM, memory_type="semantic", source_id=moon["id"])
            memory = await wire.result(remember, presentation="verbose")
            yield owner, wire, moon["id"], memory["id"]

    return staged()


def roads(moon, memory):
    """Each shows the claim once it is shared."""
    return [
        ("context", {"entity_ids": [moon]}),
        ("search", {"kind": "note", "query": "cheese"}),
        ("list", {"kind": "memory"}),
        ("neighbors", {"id": moon}),
        ("traverse", {"roots": [moon]}),
        ("query", {"query": "MATCH (n:memory) RETURN n.content"}),
        ("memory.recall", {"query": "cheese"}),
        ("get", {"id": memory}),
        ("traverse", {"roots": [memory]}),
        ("desktop.history", {}),
    ]


def tells(result):
    """A walk gives a memory no name but its kind."""
    return MARKER in str(result) or "[memory]" in str(result)


async def showing(agent, calls, **fields):
    """The verbs whose results hold the claim."""
    ops = json.dumps([{"tool": verb, "args": args} for verb, args in calls])
    return [entry["tool"] for entry in (await agent.ask(ops, **fields))["results"] if tells(entry)]


async def test_another_agent_finds_it_on_no_road_until_it_is_shared(scene, store_path):
    async with scene as (owner, _, moon, memory), over_mcp(store_path, "--actor", "scribe") as scribe:
        every = roads(moon, memory)
        asides = [("list", {"kind": "event", "limit": 500}), ("desktop.validate", {}), ("desktop.page", {"id": moon})]
        asides += [("list", {"kind": "memory", "namespace": name}) for name in ("scout", unshared_in("local", "scout"))]
        assert await showing(scribe, every + asides) == []
        await owner.dispatch("desktop.trust_agent", {"name": "scribe"})
        assert await showing(scribe, every + asides) == []
        assert (await scribe.error(call("update", id=memory, content="mine")))["code"] == "not_found"

        assert await owner.dispatch("memory.share", {"ids": [memory]}) == {"shared": 1}
        assert await showing(scribe, every) == [verb for verb, _ in every]
        await owner.dispatch("desktop.undo")
        assert await showing(scribe, every + asides) == []


async def test_its_agent_reads_it_but_it_is_on_no_entity(scene):
    async with scene as (_, wire, moon, memory):
        found = await showing(wire, roads(moon, memory))
        assert found == ["search", "list", "query", "memory.recall", "get", "traverse", "desktop.history"]
        assert (await wire.result(call("get", id=memory)))["shared"] is False


async def test_the_owner_finds_it_only_by_asking_for_it(scene):
    async with scene as (owner, _, moon, memory):
        found = [verb for verb, args in roads(moon, memory) if tells(await owner.dispatch(verb, args))]
        assert found == ["get", "traverse", "desktop.history"]
        assert [each["content"] for each in (await owner.dispatch("memory.unshared"))["items"]] == [CLAIM]


async def test_an_approved_edge_does_not_share_it(scene):
    async with scene as (owner, wire, moon, memory):
        changeset = {"kind": "add_edge", "source": memory, "target": moon, "relation": "annotates"}
        proposal = await wire.result(call("propose", title="A tie", description="Why not.", changeset=changeset))
        await owner.dispatch("review", {"id": proposal["id"], "decision": "approve"})
        walk = ("query", {"query": "MATCH (n)-[e]->(m) RETURN n"})
        assert await showing(wire, [*roads(moon, memory), walk], actor_id="scribe") == []


async def test_an_export_holds_it_once_it_is_shared(scene, tmp_path):
    async def is_exported(name):
        await owner.dispatch("desktop.export", {"path": str(tmp_path / name), "format": "markdown"})
        return any(MARKER in page.read_text() for page in (tmp_path / name).rglob("*.md"))

    async with scene as (owner, _, _, memory):
        assert not await is_exported("before")
        await owner.dispatch("memory.share", {"ids": [memory]})
        assert await is_exported("after")


async def test_a_complete_export_brings_it_back_unshared(scene, tmp_path):
    async with scene as (owner, _, _, memory):
        await owner.dispatch("desktop.export", {"path": str(tmp_path / "all.zip"), "format": "complete"})
    with Client() as other:
        await other.registry.dispatch("desktop.import", {"paths": [str(tmp_path / "all.zip")]})
        assert [each["id"] for each in (await other.registry.dispatch("memory.unshared"))["items"]] == [memory]


async def test_it_cannot_write_into_the_memories_of_another(scene):
    async with scene as (_, wire, _, _):
        await wire.result(call("memory.remember", content=f"{MARKER} again", namespace="scribe"))
        looks = [("memory.recall", {"query": "again"}), ("memory.recall", {"query": "again", "namespace": "scribe"})]
        assert await showing(wire, looks, actor_id="scribe") == []
        theirs = unshared_in("local", "scribe")
        assert (await wire.error(call("memory.remember", content="x", namespace=theirs)))["code"] == "permission_denied"
        assert (await wire.error(call("memory.remember", content="x"), actor_id=theirs))["code"] == "permission_denied"
        recall = ("memory.recall", {"query": "cheese"})
        assert (
            await showing(wire, [recall], actor_id="scribe", visible_namespaces=[unshared_in("local", "scout")]) == []
        )


async def test_a_trusted_agents_memory_is_shared_at_once_and_stays_so(scene):
    async with scene as (owner, wire, moon, _):
        await owner.dispatch("desktop.trust_agent", {"name": "scout"})
        remember = call("memory.remember", content="Made of rock", memory_type="semantic", source_id=moon)
        assert "edge_id" in await wire.result(remember)
        await owner.dispatch("desktop.trust_agent", {"name": "scout", "trusted": False})
        assert "Made of rock" in str(await wire.result(call("context", entity_ids=[moon]), actor_id="scribe"))


async def test_the_source_follows_a_merge_and_a_retry_finds_the_shared_memory(scene):
    async with scene as (owner, wire, moon, _):
        remember = call("memory.remember", content="Seen at dusk", source_id=moon, idempotency_key="dusk")
        memory = await wire.result(remember, presentation="verbose")
        luna = await owner.dispatch("create", {"kind": "concept", "name": "Luna"})
        await owner.dispatch("merge", {"into_id": luna["id"], "from_id": moon, "force": True})
        await owner.dispatch("memory.share", {"ids": [memory["id"]]})
        assert [row["id"] for row in await wire.result(call("neighbors", id=luna["id"]))] == [memory["id"]]
        again = await wire.result(remember, presentation="verbose")
        assert (again["id"], again["replayed"]) == (memory["id"], True)


async def test_its_marks_move_only_its_own_recalls(scene):
    async def score(agent):
        (hit,) = await wire.result(call("memory.recall", query="cheese"), actor_id=agent, presentation="verbose")
        return hit["rank_score"]

    async with scene as (owner, wire, _, memory):
        await owner.dispatch("memory.share", {"ids": [memory]})
        before = await score("scribe")
        await wire.result(call("memory.feedback", target_id=memory, signal="useful"))
        assert (await score("scribe"), await score("scout")) == pytest.approx((before, before * 1.05), rel=1e-3)
