from khive_desktop.gui.state.columns import keys
from khive_desktop.store.erasing.history import ERASED
from tests.gui.features.filters.hands import chips
from tests.waiting import until


def shown(user, key):
    model = user.table.model
    return [model.text(line, model.sheet.keys.index(key)) for line in range(model.rowCount())]


async def seek(user, line):
    await user.press("Ctrl+K")
    await user.type(line)
    await user.press("Return")


async def test_enter_lists_every_result_and_the_map_shows_them(opened):
    async with opened() as user:
        seas = [{"name": f"Sea {number}", "description": "It has a tide."} for number in range(70)]
        await user.do("create", kind="concept", items=[*seas, {"name": "Moon"}, {"name": "Spring tide"}])
        await user.do("create", kind="question", content="When is the tide?")
        await user.do("desktop.save_page", name="Log", text="We left early.\n\nBy then the **tide** had turned.")
        await seek(user, "tide")
        assert (user.sees("72 results"), chips(user)) == (True, ["Search: tide"])
        assert [each.text() for each in user.table.sheets.buttons] == ["Entities 72", "Edges", "Notes 1"]
        names = shown(user, keys.NAME)
        assert names[0] == "Spring tide"
        passage = user.table.model.matches(names.index("Log"), 1)
        assert (passage.text, passage.longest_match) == ("By then the tide had turned.", "tide")

        await user.do("create", kind="concept", name="Neap tide")
        assert user.sees("73 results")
        await user.click_row(user.table.grid, shown(user, keys.NAME).index("Log"))
        await user.press("Return")
        assert [each.cursor.selectedText() for each in user.tab("Pages").pane.editor.extraSelections()] == ["tide"]

        await user.push("Split")
        await user.choose("Library alone")
        await seek(user, "tide -sea")
        await user.push("Show on the map")
        assert user.view.shown.sum() == 4
        await seek(user, '"is the tide"')
        assert shown(user, keys.NAME) == ["When is the tide?"]
        await user.click(user.filters.chips[0].body)
        assert user.bench.search.text() == '"is the tide"'
        await user.press("Esc")
        await user.click(user.filters.chips[0].cross)
        assert (bool(user.view.filters), keys.PASSAGE in user.table.model.sheet.keys) == (False, False)


async def test_a_whole_name_is_gone_to_and_up_lists_the_rest(opened):
    async with opened() as user:
        await user.do("create", kind="concept", items=[{"name": "Tide"}, {"name": "Tide table"}])
        await seek(user, "tide")
        assert (user.view.selection, user.view.filters.search) == ((user.seq("Tide"),), "")
        await user.press("Ctrl+K")
        await user.type("tide")
        await user.press("Up", "Return")
        assert shown(user, keys.NAME) == ["Tide", "Tide table"]


async def test_a_kept_search_forgets_an_erased_name(opened):
    async with opened() as user:
        await user.do("create", kind="person", items=[{"name": name} for name in ("Ann Quill", "Ann Roe", "Bo Lee")])
        await seek(user, "quill kind:person")
        for name, line in (("Bo Lee", "quill kind:person"), ("Ann Quill", ERASED)):
            record = await user.record(name)
            await user.do("delete", id=record.id)
            await user.do("desktop.erase", ids=[record.id])
            await until(lambda line=line: user.view.filters.search == line)
