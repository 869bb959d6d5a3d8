from tests.gui.features.library.hands import cells, click_cell, place_of, sort_by


async def take(user, path, text):
    path.write_text(text)
    await user.do("desktop.import", paths=[str(path)])
    await user.press("Ctrl+2")


def flags(user, title):
    model = user.table.model
    return [model.shown(line, place_of(user, title)).misfit for line in range(model.rowCount())]


async def test_weights_above_1_are_shown_sorted_and_edited(opened, tmp_path):
    async with opened() as user:
        await take(user, tmp_path / "ties.csv", "source,target,weight,since\nA,B,31,1815\nA,C,0.5,1816\nB,C,7,1817\n")
        await user.push("Edges")
        await sort_by(user, "Weight")
        assert (cells(user, "Weight"), cells(user, "since")) == (["0.5", "7", "31"], ["1816", "1817", "1815"])
        await user.click_row(user.table.grid, 1, place_of(user, "Weight"))
        page = user.inspector.page
        assert (page.weight.edit.text(), page.properties.table.topLevelItemCount()) == ("7", 1)
        await user.fill(page.weight.edit, "40")
        await user.press("Return")
        assert cells(user, "Weight") == ["0.5", "31", "40"]
        await user.fill(page.weight.edit, "1")
        await user.press("Return")
        assert cells(user, "Weight") == ["0.5", "1", "31"]


async def test_numbers_and_dates_sort_as_their_column_writes_them(opened, tmp_path):
    rows = "name;mass;seen;price\nA;1,250;04.03.21;1,250\nB;0,5;25.12.20;980\nC;12,75;01.04.21;3\nD;;02.01.99;\n"
    async with opened() as user:
        await take(user, tmp_path / "things.csv", rows)
        await user.do("update", id="D", properties={"mass": 1.234})
        await sort_by(user, "mass")
        assert (cells(user), any(flags(user, "mass"))) == (list("BDAC"), False)
        await sort_by(user, "seen")
        assert cells(user) == list("DBAC")
        assert ["1250 or 1.2500" in flag for flag in flags(user, "price")] == [False, False, True, False]
        await click_cell(user, "A", "Name")
        listed = user.inspector.page.properties.table
        items = map(listed.topLevelItem, range(listed.topLevelItemCount()))
        assert [item.text(0) for item in items if not item.icon(1).isNull()] == ["price"]
