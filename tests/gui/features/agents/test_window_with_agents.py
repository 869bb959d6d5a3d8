import asyncio

from khive_desktop.serve import channel
from tests.serve.agent import call, outcomes, over_mcp, over_socket, proposal_of, served
from tests.waiting import until


async def test_an_agent_proposes_the_owner_approves_and_the_agent_reads_it_back(opened, store_path):
    async with opened() as user, over_mcp(store_path, "--actor", "scout") as agent:
        assert await agent.result('search(kind="entity", query="tides")') == []
        proposal = await agent.result(proposal_of("Tides"))
        await until(lambda: user.tab("Proposals").count == 1)
        await user.open_tab("Proposals")
        assert user.sees("Add Tides")
        assert user.sees("scout")
        await user.press("A")
        assert user.names() == ["Tides"]
        assert (await agent.result(call("get", id=proposal["id"])))["status"] == "applied"
        assert (await agent.result('get(id="Tides")'))["kind"] == "concept"


async def test_a_direct_write_and_an_approval_are_denied_under_any_name(opened, store_path):
    async def try_as(*options):
        async with over_mcp(store_path, *options) as agent:
            own = await agent.result(proposal_of("Tides"))
            for ops in (
                call("create", kind="concept", name="Tides"),
                *(call("review", id=each["id"], decision="approve") for each in (own, others)),
                call("desktop.trust_agent", name="scout"),
            ):
                error = await agent.error(ops)
                assert (error["code"], error["domain_disposition"]) == ("permission_denied", "not_committed")
                assert "propose" in error["message"]
            assert (await agent.result(call("withdraw", id=own["id"])))["status"] == "withdrawn"
            assert (await agent.result(call("get", id=error["audit_event_id"])))["outcome"] == "denied"

    async with opened() as user:
        async with over_socket(store_path) as wire:
            others = await wire.result(proposal_of("Waves"), actor_id="other")
        await asyncio.gather(try_as(), *(try_as("--actor", name) for name in ("scout", "local", "owner")))
        assert await user.contents() == {}


async def test_a_locked_store_answers_locked_until_it_is_unlocked(opened, store_path, store_key):
    async with opened() as user, over_mcp(store_path) as agent:
        assert (await agent.result("stats()"))["entities"] == 0
        address = channel.find(store_path)
        await user.push("Lock")
        assert not address.exists()
        assert outcomes(await agent.ask("[stats(), whoami()]")) == ["locked", "locked"]
        reply = await agent.client.call_tool("request", {"ops": "stats()"})
        assert reply.is_error
        assert "the store is locked" in reply.content[0].text
        await user.unlock(store_key.recovery_key)
        assert (await agent.result("stats()"))["entities"] == 0


async def test_four_clients_and_the_window_write_2000_changes_at_once_and_lose_none(opened, store_path, store_key):
    """Three go through the window and one opens the store itself. Every other change is to the one shared record."""
    pairs, everyone_ready = dict.fromkeys("abcd", 245) | {"window": 20}, asyncio.Barrier(5)

    def changes(writer, numbers):
        for number in numbers:
            yield "create", {"kind": "concept", "name": f"{writer}{number}", "skip_dedup_check": True}
            yield "update", {"id": "Shared", "properties": {f"{writer}{number}": number}}

    async def as_client(name, **variables):
        async with over_mcp(store_path, "--actor", name, **variables) as agent:
            await everyone_ready.wait()
            for first in range(0, pairs[name], 7):
                chains = (changes(name, [number]) for number in range(first, first + 7))
                await asyncio.gather(*(agent.result(" | ".join(call(v, **a) for v, a in each)) for each in chains))

    async def as_window():
        await everyone_ready.wait()
        for verb, args in changes("window", range(pairs["window"])):
            await user.bench.session.do(verb, **args)

    async with opened() as user:
        await user.do("create", kind="concept", name="Shared")
        for name in "abcd":
            await user.do("desktop.trust_agent", name=name)
        alone = {"KHIVE_NO_DAEMON": "1", "KHIVE_PASSPHRASE": store_key.recovery_key}
        await asyncio.gather(*map(as_client, "abc"), as_client("d", **alone), as_window())
        expected = {f"{writer}{number}": number for writer, count in pairs.items() for number in range(count)}
        await until(lambda: len(user.view.graph.nodes) == 1001)
        assert user.names() == sorted([*expected, "Shared"])
        shared = await user.record("Shared")
        assert (shared.properties, shared.version) == (expected, 1001)
        steps = (await user.do("desktop.history", limit=3000))["steps"]
        assert [sum(step["origin"] == origin for step in steps) for origin in ("agent", "owner")] == [1960, 41]
        for name in "abcd":
            audit = await user.do("list", kind="event", event_kind="audit", actor=name, limit=1000)
            assert len(audit["items"]) == 2 * pairs[name]


async def test_the_window_takes_over_when_another_server_ends(opened, store_path, store_key):
    async with served(store_path, store_key) as (_, other), opened() as user:
        await user.menu("File", "Connect an agent")
        await until(lambda: user.sees("Another window or a daemon"))
        await other.close(60)
        await until(lambda: user.sees("Ready for agents"))
        async with over_socket(store_path) as wire:
            assert (await wire.result("stats()"))["entities"] == 0
