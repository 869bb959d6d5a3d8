from khive_desktop.gui.features.agents.activity.activity import PAGE
from tests.serve.agent import call, over_socket, proposal_of
from tests.waiting import until


def listed(pane):
    return [(event.verb, event.outcome) for event in pane.listing.model.items]


async def test_an_agents_calls_appear_as_they_are_made_denials_too(opened, store_path):
    async with opened() as user, over_socket(store_path) as wire:
        await user.do("create", kind="concept", name="Moon")
        pane = await user.open_tab("Activity")
        assert user.sees("No agent has called yet")
        await wire.ask(f'[{proposal_of("Tides")}, get(id="Sun"), {call("delete", id="Moon")}]', actor_id=None)
        by_agents = [("delete", "denied"), ("get", "error"), ("propose", "success")]
        await until(lambda: listed(pane) == by_agents)
        assert user.sees("Unnamed agent")
        assert user.sees("call propose")
        await user.click_row(pane.listing.list, 1)
        assert user.sees("Allowed, but it failed")
        await user.push("Denied")
        assert listed(pane) == by_agents[:1]
        await user.push("Everyone")
        assert listed(pane) == [*by_agents, ("create", "success")]
        await user.click_row(pane.listing.list, 3)
        assert user.sees("You")
        await user.push("Connect an agent…")
        assert user.sees("Agents seen")


async def test_agents_join_the_sidebar_with_the_first_call_even_if_it_only_reads(opened, store_path):
    async with opened() as user, over_socket(store_path) as wire:
        await user.do("create", kind="concept", name="Moon")
        entry = user.bench.sidebar.buttons["Agents"]
        assert not entry.isVisible()
        await wire.result("stats()")
        await until(entry.isVisible)
    async with opened() as user:
        assert user.bench.sidebar.buttons["Agents"].isVisible()


async def test_older_calls_load_on_scrolling_and_new_ones_leave_the_reader_in_place(opened, store_path):
    async with opened() as user, over_socket(store_path) as wire:
        await user.do("desktop.trust_agent", name="scout")
        await wire.result(call("create", kind="concept", name="Tides"))
        for _ in range(PAGE // 100):
            await wire.ask(f"[{', '.join(['whoami()'] * 100)}]")
        await user.bench.session.store.flush_events()
        pane = await user.open_tab("Activity")
        assert len(listed(pane)) == PAGE
        await user.press("End")
        await until(lambda: len(listed(pane)) == PAGE + 1)
        await user.press("End")
        await wire.result("stats()")
        await until(lambda: listed(pane)[0] == ("stats", "success"))
        assert pane.listing.current.verb == "create"
        assert user.sees("Allowed, as the agent is trusted")
