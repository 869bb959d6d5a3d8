from PySide6.QtCore import QPoint, Qt

from khive_desktop import Identity
from khive_desktop.model.query.parsing import parse as parse_query
from khive_desktop.model.steps import Author, Origin
from khive_desktop.packs.memory.remember import RememberParams, add_memory
from khive_desktop.store.query.answer import answer
from tests.serve.agent import call, over_socket


async def remember(user, agent, content, **params):
    identity = Identity(actor_id=agent, origin=Origin.AGENT)
    registry = user.bench.session.registry
    return (await registry.dispatch_with_identity("memory.remember", {"content": content} | params, identity))["id"]


def cells(pane, column=1):
    return [pane.model.index(line, column).data() for line in range(pane.model.rowCount())]


async def pick(user, box, text):
    box.setFocus()
    await user.press("Home", *["Down"] * box.findText(text, Qt.MatchFlag.MatchStartsWith))


async def test_reading_recalling_correcting_and_forgetting(opened):
    async with opened() as user:
        pane = await user.open_tab("Memory")
        assert user.sees("Nothing is remembered yet")
        moon = await user.do("create", kind="concept", name="Moon")
        await remember(user, "scout", "<b>Tides</b> follow the Moon", source_id=moon["id"], salience=0.8)
        fact = await remember(user, "scribe", "Tides come twice a day", memory_type="semantic", decay_factor=0.0123)
        await user.rest()
        assert [cells(pane, column) for column in (2, 4, 5, 6)] == [
            ["scribe", "scout"],
            ["Semantic", "Episodic"],
            ["50%", "80%"],
            ["", "Moon"],
        ]
        assert user.names() == ["Moon"]

        await user.fill(pane.query, "t")
        assert user.sees("Keep typing")
        await user.type("ides moon")
        assert cells(pane)[0] == "<b>Tides</b> follow the Moon"
        assert user.sees("Names an entity in the query")
        await user.push("Not useful")
        assert user.sees("× 0.95")
        await pick(user, pane.agent, "scribe")
        assert cells(pane) == ["Tides come twice a day"]
        await user.fill(pane.query, "")
        await pick(user, pane.type, "Episodic")
        assert user.sees("No memory is of this agent and type")
        await pick(user, pane.type, "Both")

        await user.push("Edit…")
        await user.fill(user.front.content, " ")
        await user.push("Save")
        assert user.sees("Content must not be blank")
        await user.type("Twice daily")
        await user.push("Save")
        stored = await user.do("get", id=fact)
        assert (stored["content"], stored["decay_factor"]) == (" Twice daily", 0.0123)

        await user.click_row(pane.table, 0, 1)
        await user.press("Delete")
        assert cells(pane) == []
        await user.press("Ctrl+Z")
        assert cells(pane) == ["Twice daily"]

        await user.find("kind:memory follow")
        assert pane.isVisible()
        assert user.sees("<b>Tides</b> follow the Moon")
        await user.push("Source: Moon")
        assert list(user.view.selection) == [user.seq("Moon")]


async def test_agents_join_the_sidebar_with_the_first_memory(opened):
    async with opened() as user:
        await user.do("create", kind="observation", content="No memory")
        assert not user.bench.sidebar.buttons["Agents"].isVisible()
        await user.do("memory.remember", content="Tides come twice a day")
        assert user.bench.sidebar.buttons["Agents"].isVisible()
    async with opened() as user:
        assert user.bench.sidebar.buttons["Agents"].isVisible()


async def test_scrolling_pruning_and_profiles(opened):
    async with opened() as user:

        def fill(tx):
            for n in range(600):
                add_memory(tx, RememberParams(content=f"memory {n}", salience=0.01 if n % 2 else 0.5), "scout")

        await user.bench.session.store.write(Author("test"), fill)
        pane = await user.open_tab("Memory")
        await user.press("Ctrl+End")
        pane.table.viewport().repaint()
        await user.rest()
        assert pane.model.index(599, 1).data() == "memory 0"
        await remember(user, "scout", "the newest")
        await user.rest()
        assert pane.table.currentIndex().row() == 600

        await user.push("Prune…")
        assert user.sees("300 memories would go")
        await user.push("Prune")
        assert user.sees("301 memories")

        await user.push("Profiles…")
        dialog = user.front
        await user.push("New profile…")
        await user.type("keen")
        await user.press("Return")
        await user.fill(dialog.actor.lineEdit(), "scout")
        await user.push("Bind")
        await user.fill(dialog.namespace, "no good")
        await user.push("Bind")
        assert user.sees("A namespace is")
        await user.fill(dialog.namespace, "work")
        await user.push("Bind")
        await user.push("Remove")
        assert [each["namespace"] for each in await user.do("brain.bindings", actor="scout")] == ["work"]
        await user.fill(dialog.namespace, "")
        await user.push("Bind")
        await user.push("Close")
        await user.push("Useful")
        assert (await user.do("brain.profile", profile_id="keen"))["total_events"] == 1
        assert user.sees("67%")


async def test_the_note_dialog_offers_no_memory(sample):
    async with sample as user:
        user.view.select([user.seq("Ada Lovelace")])
        await user.menu("Edit", "Add a note")
        assert user.front.kind.findText("memory") < 0 <= user.front.kind.findText("observation")


async def test_sharing_one_memory_and_all_that_are_listed(opened, store_path):
    async with opened() as user, over_socket(store_path) as scout:
        moon = await user.do("create", kind="concept", name="Moon")
        for content in ("Made of cheese", "Has phases", "Pulls the tides"):
            await scout.result(call("memory.remember", content=content, memory_type="semantic", source_id=moon["id"]))
        pane = await user.open_tab("Memory")
        assert (cells(pane, 7), user.names()) == (["Not yet"] * 3, ["Moon"])
        session = user.bench.session
        memories = parse_query("MATCH (n:memory) RETURN n")
        assert (await answer(session.store, session.ontology, memories, None, 10)).rows == []

        await user.click_row(pane.table, 0, 1)
        assert user.sees("Only its agent sees this memory")
        await user.push("Share")
        assert cells(pane, 7) == ["Yes", "Not yet", "Not yet"]
        assert "Pulls the tides" in str(await user.do("context", entity_ids=[moon["id"]]))

        await user.click(pane.only_unshared, QPoint(8, pane.only_unshared.height() // 2))
        assert cells(pane) == ["Has phases", "Made of cheese"]
        await user.push("Share all listed")
        assert cells(pane, 7) == ["Yes"] * 3
        await user.press("Ctrl+Z")
        assert cells(pane, 7) == ["Yes", "Not yet", "Not yet"]
