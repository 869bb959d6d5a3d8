from khive_desktop.gui.kit.value_editors import BooleanEditor, DateEditor
from khive_desktop.gui.state.filters import KINDS
from tests.gui.features.filters.hands import chips, keep_only
from tests.gui.features.library.hands import add_column, cells, click_cell, column_menu, sort_by, titles
from tests.gui.features.words.test_own_words_in_the_window import words_of


async def with_sites(user):
    await user.do("desktop.define_kind", name="site", properties=["seen", "wet"])
    await user.do("create", kind="person", name="Ada")
    sites = (("Bog", 2012), ("Fen", 2011), ("Moor", 1990))
    ids = [(await user.do("create", kind="site", name=name, properties={"seen": year}))["id"] for name, year in sites]
    await user.open_tab("Table")
    return ids


async def test_a_saved_view_follows_renames_and_their_undo_even_while_it_is_closed(opened):
    async with opened() as user:
        ids = await with_sites(user)
        await keep_only(user, KINDS, "concept/site")
        await add_column(user, "Kind")
        await column_menu(user, "seen", "Filter")
        await user.type("2000")
        await user.press("Return")
        await sort_by(user, "seen")
        await user.press("Ctrl+S")
        await user.type("Recent")
        await user.press("Return")
        shown = titles(user)
        await user.click_row(user.views_panel.list, 0)
        await user.do("desktop.rename_property", ids=ids, column="seen", to="visited")
        await user.do("desktop.change_word", name="site", new_name="place")

    async with opened() as user:
        await user.click_row(user.views_panel.list, 1)
        assert (chips(user), cells(user, "visited")) == (["place", "visited from 2000"], ["2011", "2012"])
        assert "seen" not in titles(user)
        for _ in range(2):
            await user.menu("Edit", "Undo")
        assert (chips(user), cells(user), titles(user)) == (["site", "seen from 2000"], ["Fen", "Bog"], shown)

        await user.push("Clear")
        await column_menu(user, "seen", "Rename a property")
        await user.type("year")
        await user.push("Rename")
        assert titles(user) == [title.replace("seen", "year") for title in shown]


async def test_a_kind_is_typed_in_its_cell_and_a_new_one_is_one_step(opened):
    async with opened() as user:
        await with_sites(user)
        before = await user.contents()
        for name, typed in (("Bog", "peat land"), ("Fen", "x" * 65)):
            await click_cell(user, name, "Kind")
            await user.press("F2")
            await user.type(typed)
            await user.press("Return")
        assert user.table.editor.widget.text() == "x" * 65
        await user.press("Esc")
        assert cells(user, "Kind") == ["person", "peat land", "site", "site"]
        await user.menu("Edit", "Undo")
        assert (await user.contents(), words_of(user)) == (before, ["site"])


async def test_what_is_not_filled_in_has_the_editor_of_its_type(opened):
    async with opened() as user:
        await with_sites(user)
        await user.do("create", kind="site", name="Marsh")
        for name, type_ in (("seen", "date"), ("wet", "boolean")):
            await user.do("desktop.set_property_type", name=name, type=type_)
        await click_cell(user, "Marsh", "Name")
        seen, wet = user.inspector.page.usual.fields.values()
        assert (type(seen), type(wet)) == (DateEditor, BooleanEditor)
        await user.fill(seen, "2020-03")
        await user.press("Tab", "Alt+Down")
        assert (await user.record("Marsh")).properties == {"seen": "2020-03", "wet": True}
