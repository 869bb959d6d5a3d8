import asyncio
import threading

from khive_desktop.gui.kit.rows import ASIDE, DETAIL
from tests.waiting import until


def rows(user):
    results = user.bench.search.results
    assert results.isVisible()
    return [results.item(row).text() for row in range(results.count())]


async def search(user, text):
    await user.press("Ctrl+K")
    await user.type(text)
    return rows(user)


async def test_a_mistyped_name_is_found_and_marked(sample):
    async with sample as user:
        assert (await search(user, "ada lovleace"))[0] == "Ada Lovelace"
        results = user.bench.search.results
        marked = results.viewport().grab(results.visualItemRect(results.item(0))).toImage()
        await user.press("Down", "Return")
        assert user.view.selection == (user.seq("Ada Lovelace"),)
        assert (await search(user, "lovleace"))[0] == "Ada Lovelace"
        assert results.viewport().grab(results.visualItemRect(results.item(0))).toImage() != marked


async def test_filters_are_completed_and_narrow_the_results(opened):
    async with opened() as user:
        await user.do("create", kind="person", name="Tide watcher", tags=["open sea"])
        await user.do("create", kind="concept", name="Tide", tags=["open sea", "moon"])
        await user.do("create", kind="question", content="When is the tide?", tags=["moon"])
        assert len(await search(user, "tide")) == 3
        await user.push("kind:")
        await user.type("pe")
        assert rows(user) == ["person"]
        await user.press("Return")
        assert (user.bench.search.text(), rows(user)) == ("tide kind:person ", ["Tide watcher"])
        await search(user, "tag:o")
        await user.click_row(user.bench.search.results, 0)
        assert (user.bench.search.text(), rows(user)) == ('tag:"open sea" ', ["Tide", "Tide watcher"])
        assert await search(user, "tag:MOON tide") == ["Tide", "When is the tide?"]
        assert await search(user, 'tag:moon tag:"open sea"') == ["Tide"]
        assert await search(user, "kind:note tide") == ["When is the tide?"]
        assert await search(user, "kind:nope tide") == ["No kind is called “nope”."]


async def test_a_hit_in_a_pages_text_leads_to_the_page(opened):
    async with opened() as user:
        await user.do("desktop.save_page", name="Harbour log", text="---\ntags: [sea]\n---\nThe <b>ferry</b> was late.")
        for query in ("ferry", "harbour ferry", "kind:document tag:sea ferry"):
            assert await search(user, query) == ["Harbour log"]
            item = user.bench.search.results.item(0)
            assert item.data(ASIDE) == "document"
            assert item.data(DETAIL) == "The ferry was late."
        await user.press("Down", "Return")
        assert user.view.selection == (user.seq("Harbour log"),)
        assert (await search(user, "kind:person ferry"))[0].startswith("Nothing matches")


async def test_words_are_answered_while_meaning_is_slow_and_the_steering_is_kept(with_model, opened):
    async with opened() as user:
        await user.do("create", kind="concept", items=[{"name": name} for name in ("Lava", "Lava lamp", "Volcano")])
        runtime, released = user.bench.session.registry.runtime, threading.Event()
        await runtime.reindex()
        embedder = runtime.meaning.embedder()
        embed, embedder.embed = embedder.embed, lambda texts: released.wait(60) and embed(texts)
        palette = user.bench.search
        await user.press("Ctrl+K")
        try:
            for text in ("lav", "lava"):
                palette.setText(text)
                await asyncio.sleep(0)
                await until(lambda: not palette.results.is_stale)
            assert rows(user) == ["Lava", "Lava lamp"]
            palette.results.setCurrentRow(1)
        finally:
            released.set()
        await user.rest()
        assert (rows(user), palette.results.currentRow()) == (["Lava", "Lava lamp", "Volcano"], 1)
        assert palette.results.item(2).data(ASIDE) == "similar · concept"


async def test_what_programs_log_stays_off_the_canvas_until_it_is_sought(opened):
    async with opened() as user:
        await user.do("create", kind="concept", name="Engine")
        await user.do("stream.append", stream="runs", record={"outcome": "jammed"})
        assert (user.names(user.view.shown), user.view.shows_everything) == (["Engine"], True)
        await user.find("jammed")
        assert user.view.shown.all()


async def test_a_path_is_found_to_a_name_and_its_remark_goes_with_the_selection(sample):
    async with sample as user:
        await user.find("Ada Lovelace")
        await user.press("T")
        await user.type("Unix")
        await user.press("Return")
        assert (user.view.selection[0], user.view.selection[-1]) == (user.seq("Ada Lovelace"), user.seq("Unix"))
        assert user.sees("The shortest path has")
        await user.press("Esc")
        assert not user.sees("The shortest path has")
