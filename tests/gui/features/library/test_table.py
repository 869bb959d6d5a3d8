from datetime import date

from khive_desktop.gui.features.library.table.model import PAGE_ROWS
from khive_desktop.gui.state.filters import KINDS
from khive_desktop.model.value_text import by_name
from tests.gui.features.filters.hands import keep_only
from tests.gui.features.library.hands import cells, pasted, place_of, sort_by
from tests.gui.user import SHIFT


async def test_names_sort_without_regard_to_case_or_accents(opened):
    async with opened() as user:
        await user.do("create", kind="person", items=[{"name": name} for name in ("Zoe", "émile", "Ada", "bob")])
        await user.press("Ctrl+2")
        assert cells(user) == ["Ada", "bob", "émile", "Zoe"]
        await sort_by(user, "Name")
        assert cells(user) == ["Zoe", "émile", "bob", "Ada"]
        await user.fill(user.table.sought, "EMI")
        assert cells(user) == ["émile"]


async def test_every_column_of_every_sheet_sorts(sample):
    async with sample as user:
        await user.press("Ctrl+2")
        for sheet, rows in (("Entities", 151), ("Edges", len(user.view.graph.edges)), ("Notes", 18)):
            await user.push(sheet)
            for field in reversed(user.table.model.sheet.fields):
                await sort_by(user, field.title)
                shown = cells(user, field.title)
                assert len(shown) == rows
                if field.title in ("Name", "Kind", "Edges", "From", "Relation", "To") and sheet != "Notes":
                    assert shown == sorted(shown, key=by_name), (sheet, field.title)


async def test_it_shares_selection_and_filters_with_the_map(sample):
    async with sample as user:
        table = user.table
        await user.find("Unix")
        await user.press("Ctrl+2")
        assert [index.data().lower() for index in table.grid.selectionModel().selectedRows()] == ["unix"]
        await keep_only(user, KINDS, "person")
        assert table.model.rowCount() == 47
        await user.click_row(table.grid, 2)
        assert user.inspector.record.name == cells(user)[2]
        await user.press("Return")
        assert user.map.isVisible()
        assert user.view.selection == (user.seq(cells(user)[2]),)


async def test_bulk_tag_and_delete_are_one_step_each(sample):
    async with sample as user:
        before, grid = await user.contents(), user.table.grid
        await user.press("Ctrl+2")
        await user.click_row(grid, 4)
        await user.click_row(grid, 7, modifiers=SHIFT)
        chosen = cells(user)[4:8]
        await user.click(user.table.tag_button)
        await user.type("to read")
        await user.press("Return")
        assert [
            name for name, tags in zip(cells(user), cells(user, "Tags"), strict=True) if "to read" in tags
        ] == chosen
        grid.setFocus()
        await user.press("Delete")
        assert not set(chosen) & set(cells(user))
        await user.press("Ctrl+Z", "Ctrl+Z")
        assert await user.contents() == before


async def test_records_are_read_only_as_they_come_into_sight(opened):
    async with opened() as user:
        await user.press("Ctrl+2")
        items = [{"name": f"n{number:03}", "description": f"about {number}"} for number in range(5 * PAGE_ROWS)]
        await user.do("create", kind="concept", items=items)
        table = user.table
        table.grid.viewport().repaint()
        assert list(table.model.pages) == [0]
        await user.click_row(table.grid, 0)
        await user.press("Ctrl+End")
        table.grid.viewport().repaint()
        await user.rest()
        assert list(table.model.pages) == [0, 4]
        assert table.model.index(len(items) - 1, place_of(user, "Description")).data() == "about 499"


async def test_copied_rows_are_whole_and_their_text_stays_text(opened):
    long_text = 'A "tab"\tand\r=1+1 ' + "word " * 200 + "end"
    items = [{"name": "=cmd()", "description": long_text, "tags": ["@home"]}, {"name": "007"}]
    items += [{"name": f"n{number:03}", "description": f"about {number}"} for number in range(2 * PAGE_ROWS)]
    async with opened() as user:
        await user.press("Ctrl+2")
        await user.do("create", kind="concept", items=items)
        source = await user.record("n000")
        target = await user.record("n001")
        await user.do("link", source_id=source.id, relation="extends", target_id=target.id, weight=0.12345)
        await user.click_row(user.table.grid, 1)
        await user.press("Ctrl+C")
        ((*values, updated),) = pasted()
        assert values == ["'=cmd()", "'@home", "0", long_text.replace("\r", "\n")]
        assert date.fromisoformat(updated.split()[0])

        await sort_by(user, "Name")
        await user.press("Ctrl+A", "Shift+F10")
        await user.choose("Copy the rows")
        assert [row[0].lstrip("'") for row in pasted()] == cells(user)
        assert (pasted()[0][3], pasted()[-1][0]) == ("about 199", "'007")

        await user.push("Edges")
        await user.click_row(user.table.grid, 0)
        await user.push("Copy")
        assert pasted()[0][:4] == ["n000", "extends", "n001", "0.12345"]


async def test_table_and_query_fit_half_of_a_small_window(sample):
    async with sample as user:
        user.window.resize(1280, 720)
        for title in ("Table", "Query"):
            pane = user.tab(title).open(beside=True)
            await user.rest()
            assert pane.minimumSizeHint().width() <= pane.width() < 400
