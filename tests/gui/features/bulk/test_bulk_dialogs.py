import openpyxl
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.gui.choosing import pick
from tests.gui.features.library.hands import click_cell, column_menu
from tests.gui.user import LEFT

PAPERS = """id,name,journal,place
1,one  paper,Ecology Letters,"Oslo, Norway"
2,Two,Ecology Letters,
3,Three,Ecol. Lett.,
4,Four,Conservation Biology,
5,Five,Conservation Ecology,
"""


async def with_papers(user, tmp_path):
    (tmp_path / "papers.csv").write_text(PAPERS)
    await user.do("desktop.import", paths=[str(tmp_path / "papers.csv")])
    await user.open_tab("Table")


async def start(user, title, column=None):
    await user.menu("Curate", "Change many", title)
    dialog = user.front
    if column:
        dialog.column.setFocus()
        await user.type(column)
        assert dialog.column.currentText() == column
    return dialog


def previewed(dialog):
    model = dialog.preview.model()
    return sorted([model.index(line, place).data() for place in range(3)] for line in range(model.rowCount()))


async def value(user, name, key):
    return ((await user.record(name)).properties or {}).get(key)


async def test_cells_are_previewed_changed_and_undone(opened, tmp_path):
    async with opened() as user:
        await with_papers(user, tmp_path)
        before = await user.contents()

        dialog = await start(user, "Trim and change case")
        assert previewed(dialog) == [["one  paper", "one··paper", "one paper"]]
        assert user.sees("1 entity would change, 4 unchanged")
        assert await user.contents() == before
        await user.push("Apply")

        dialog = await start(user, "Find and replace")
        await user.push("Regular expression")
        await user.fill(dialog.sought, "(Two")
        assert user.sees("no regular expression")
        await user.type("|Three)")
        assert previewed(dialog)[0][1] == "It would be left without a name."
        await user.fill(dialog.replacement, "$1")
        await user.fill(dialog.sought, "Two|T(hree)")
        await user.push("Replace")
        assert user.sees("1 entity changed, 3 unchanged, 1 cannot be changed")
        await user.push("Done")

        dialog = await start(user, "Split cells", "place")
        await user.fill(dialog.separator, ",")
        await user.fill(dialog.into, "city, country")
        await user.push("Split")
        dialog = await start(user, "Rename a property", "city")
        await user.fill(dialog.name, "town")
        await user.push("Rename")
        await start(user, "Clear a column", "place")
        await user.push("Clear")
        dialog = await start(user, "Set a value")
        await user.type("code")
        await user.fill(dialog.value, "007")
        await user.press("Return")
        values = [await value(user, "one paper", key) for key in ("place", "town", "country", "code")]
        assert values == [None, "Oslo", "Norway", "007"]
        await user.press(*["Ctrl+Z"] * 6)
        assert await user.contents() == before


async def test_journals_are_unified_linked_and_exported(opened, tmp_path):
    async with opened() as user:
        await with_papers(user, tmp_path)
        dialog = await start(user, "Unify spellings", "journal")
        sure, doubtful = map(dialog.tree.topLevelItem, range(2))
        assert (sure.text(1), doubtful.checkState(0)) == ("3", Qt.CheckState.Unchecked)
        assert previewed(dialog) == [["Three", "Ecol. Lett.", "Ecology Letters"]]
        await user.click(dialog.tree.viewport(), dialog.tree.visualItemRect(sure.child(1)).center())
        await user.push("Use this spelling")
        assert [line[2] for line in previewed(dialog)] == ["Ecol. Lett."] * 2
        await user.push("Type a spelling")
        await user.type("Letters")
        await user.press("Return")
        await user.push("Unify")
        assert [await value(user, name, "journal") for name in ("Three", "Four")] == ["Letters", "Conservation Biology"]

        dialog = await start(user, "Turn a column into", "journal")
        await user.fill(dialog.kind.line, "journal")
        await user.fill(dialog.relation.line, "appears in")
        assert user.sees("3 new, 0 already there")
        await user.push("Link")
        assert ("Two", "appears in", "Letters") in user.edges()
        assert "out.appears in" in user.view.table.layout.columns

        user.view.select([user.seq("Two"), user.seq("Four")])
        dialog = await start(user, "Change kind")
        await user.type("preprint")
        await user.push("Change")
        assert [(await user.record(name)).own_kind for name in ("Two", "Three")] == ["preprint", None]
        await start(user, "Link all to one record")
        await user.type("Five")
        await user.press("Return")
        await user.push("Link")
        assert {("Two", "links to", "Five"), ("Four", "links to", "Five")} <= user.edges()

        await user.menu("File", "Export these rows")
        QTest.mouseClick(user.button("Export…"), LEFT)
        await user.pick_files(tmp_path / "rows")
        names = [row[1].value for row in openpyxl.load_workbook(tmp_path / "rows.xlsx").active.rows]
        assert sorted(names) == ["Four", "Two", "name"]


async def test_one_selected_row_does_not_narrow_unify_and_each_dialog_offers_all_rows(opened, tmp_path):
    async with opened() as user:
        await with_papers(user, tmp_path)
        await click_cell(user, "Two", "journal")
        await column_menu(user, "journal", "Unify spellings")
        dialog = user.front
        assert previewed(dialog) == [["Three", "Ecol. Lett.", "Ecology Letters"]]
        await pick(user, dialog.scope, "1 entity selected")
        assert previewed(dialog) == []
        assert user.sees("Only the selection was compared")
        await user.press("Esc")

        await column_menu(user, "Name", "Trim and change case")
        assert user.sees("0 entities would change, 1 unchanged")
        await pick(user, user.front.scope, "5 entities listed")
        await user.push("Apply")
        assert "one paper" in user.names()

        await click_cell(user, "Two", "journal")
        await user.press("F2", "Esc")
        assert user.view.selection
        await user.press("Esc")
        assert not user.view.selection
