"""Properties and relations as columns: sorted, grouped, edited, pasted over, filtered and saved."""

from contextlib import asynccontextmanager

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

from khive_desktop.gui.api import views
from khive_desktop.gui.features.filters.option_list import HIDE_COLUMN, Option
from khive_desktop.gui.features.library.copying import cell_text, spreadsheet_cells, spreadsheet_text
from khive_desktop.gui.state.columns.conditions import EMPTY, MISFIT
from khive_desktop.gui.state.filters import KINDS, RELATIONS, ColumnFacet
from tests.gui.features.filters.hands import chips, click_option, keep_only, offered
from tests.gui.features.library.hands import (
    add_column,
    cells,
    click_cell,
    column_menu,
    drag,
    heading_in_sight,
    paste,
    place_of,
    sort_by,
    titles,
)
from tests.gui.user import SHIFT

BIBLIOGRAPHY = """
@article{a, title={Alder}, author={Zed, Ann and Bell, Bo}, year={2018}, journal={Oikos}, volume={10}, note={Émigré}}
@article{b, title={Birch}, author={Bell, Bo}, year={2009}, journal={Ecology}, volume={9}}
@article{c, title={Cedar}, author={Cole, Cy}, year={2018}, journal={Ecology}, volume={100}}
@article{d, title={Date}, author={Cole, Cy}, year={in press}, journal={Oikos}}
@article{e, title={Elm}, author={Cole, Cy}, year={2012}}
@article{f, title={Fir}, author={Zed, Ann}, year={1999}, journal={Ecology}}
"""
YEAR, JOURNAL = ColumnFacet("properties.year"), ColumnFacet("properties.journal")


@pytest.fixture
def papers(opened, tmp_path):
    """Like `opened`, with the bibliography imported the first time."""
    (path := tmp_path / "papers.bib").write_text(BIBLIOGRAPHY)

    @asynccontextmanager
    async def with_papers():
        async with opened() as user:
            if not user.names():
                await user.do("desktop.import", paths=[str(path)])
            yield user

    return with_papers


async def list_papers(user):
    await user.press("Ctrl+2")
    await keep_only(user, KINDS, "document/paper")


def initials(user):
    return "".join(name[0] for name in cells(user))


async def properties(user, name):
    return (await user.record(name)).properties


async def test_columns_sort_by_type_group_and_are_found_in(papers):
    async with papers() as user:
        await list_papers(user)
        assert titles(user) == ["Name", "Authors", "year", "journal"]
        assert cells(user, "Authors")[0] == "Ann Zed, Bo Bell"
        await sort_by(user, "year")
        assert initials(user) == "FBEACD"
        await sort_by(user, "year")
        await sort_by(user, "journal", SHIFT)
        assert initials(user) == "CAEBFD"
        assert "not a date" in user.table.model.shown(5, place_of(user, "year")).misfit

        await add_column(user, "volume")
        await sort_by(user, "volume")
        assert cells(user, "volume") == ["9", "10", "100", "", "", ""]
        await column_menu(user, "volume", "Move left")
        await add_column(user, "to read")
        await column_menu(user, "year", "Hide")
        assert titles(user)[1:] == ["Authors", "volume", "journal", "to read"]

        headings, _ = heading_in_sight(user, "Name")
        edge = QPoint(headings.sectionSize(0) - 1, 10)
        await drag(user, headings.viewport(), edge, edge - QPoint(100, 0))
        assert user.view.table.layout.widths == {"name": edge.x() - 99}
        start, end = (QPoint(headings.sectionViewportPosition(place) + 12, 10) for place in (3, 1))
        await drag(user, headings.viewport(), start, end)
        assert (titles(user)[1:4], headings.visualIndex(3)) == (["journal", "Authors", "volume"], 3)

        for sought, found in (("zed", "AF"), ("EMIGRE", "A"), ("ecology 2018", "C"), ("volume", "")):
            await user.fill(user.table.sought, sought)
            assert initials(user) == found, sought
        await user.fill(user.table.sought, "")

        await column_menu(user, "Authors", "Group by this")
        assert cells(user)[:6] == ["Ann Zed, 2 rows", "Alder", "Fir", "Bo Bell, 2 rows", "Birch", "Alder"]
        await column_menu(user, "journal", "Group by this")
        await column_menu(user, "journal", "Fold all")
        assert cells(user) == ["Ecology, 3 rows", "Oikos, 2 rows", "(empty), 1 row"]
        await user.click_row(user.table.grid, 1)
        assert cells(user)[2:4] == ["Alder", "Date"]
        assert len(user.table.rows_meant().seqs) == 6


async def test_cells_are_edited_and_pasted_over_in_one_step_each(papers):
    async with papers() as user:
        await list_papers(user)
        before = await user.contents()
        await click_cell(user, "Date", "year")
        await user.press("F2")
        await user.type("2021")
        # A step from elsewhere must not end the typing.
        await user.do("create", kind="paper", name="Ash")
        await user.press("Tab")
        await user.type("=007")
        await user.press("Return")
        assert (await properties(user, "Date")).items() >= {"year": "2021", "journal": "=007"}.items()
        assert user.table.grid.currentIndex().siblingAtColumn(0).data() == "Elm"

        await click_cell(user, "Elm", "Name")
        await user.press("F2", "Backspace", "Return")
        assert (user.bench.session.message_is_refusal, user.table.editor.widget.hasFocus()) == (True, True)
        await user.press("Esc", "Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
        assert await user.contents() == before

        await click_cell(user, "Birch", "year")
        await paste(user, '2001\t"Two\r\nlines"\r\n\t\'007\r\n')
        assert (await properties(user, "Birch")).items() >= {"year": "2001", "journal": "Two\nlines"}.items()
        cedar = await properties(user, "Cedar")
        assert (cedar.get("year"), cedar["journal"]) == (None, "007")
        await user.press("Ctrl+Z")
        assert await user.contents() == before

        await click_cell(user, "Fir", "year")
        await paste(user, "1\n2\n")
        assert "the clipboard has 2 rows" in user.bench.session.message
        await user.press("Ctrl+A", "Ctrl+C", "Ctrl+V")
        assert await user.contents() == before
        await paste(user, QGuiApplication.clipboard().text().replace("Oikos", "Nature").replace("Cy", "Si"))
        assert user.bench.session.message == "Pasted into 2 rows. Left out, since they cannot be edited: Authors."
        await paste(user, "1990")
        assert cells(user, "year") == ["1990"] * 6

        await click_cell(user, "Elm", "journal")
        await user.press("F2")
        await user.type("Typed before the lock")
        await user.press("Ctrl+L")
    async with papers() as user:
        assert (await properties(user, "Elm"))["journal"] == "Typed before the lock"


async def test_facets_follow_each_other_and_are_saved_as_a_view(papers):
    async with papers() as user:
        await list_papers(user)
        await column_menu(user, "year", "Filter")
        picker = user.filters.column_picker
        assert offered(user, YEAR) == {MISFIT: "1", "2018": "2", "1999": "1", "2009": "1", "2012": "1", "in press": "1"}
        await user.type("soon")
        await user.press("Return")
        assert user.sees("is not a date")
        await user.press("Ctrl+A")
        await user.type("03/04/2018")
        await user.press("Return")
        assert user.sees("can be read in two ways")
        bars = picker.range.histogram
        await drag(user, bars, QPoint(bars.width() * 23 // 40, 10), QPoint(bars.width() - 1, 10))
        await user.press("Esc")
        assert (chips(user), initials(user)) == (["paper", "year from 2010"], "ACE")

        await user.push("Add a filter")
        await user.type("journal")
        await user.press("Return")
        assert offered(user, JOURNAL) == {EMPTY: "1", "Ecology": "1", "Oikos": "1"}
        await click_option(user, Option(JOURNAL, EMPTY), HIDE_COLUMN)
        assert (chips(user)[-1], initials(user)) == ("journal: not (empty)", "AC")
        await column_menu(user, "journal", "Sort up")
        await column_menu(user, "Authors", "Hide")
        await user.press("Ctrl+S")
        await user.type("Recent")
        await user.press("Return")

    async with papers() as user:
        await user.click_row(user.views_panel.list, 1)
        assert (titles(user), initials(user)) == (["Name", "year", "journal"], "CA")
        await user.do("create", kind="paper", name="Gum", properties={"year": 2020, "journal": "Auk"})
        assert initials(user) == "GCA"
        await user.press("Ctrl+1")
        assert user.names(user.view.shown) == ["Alder", "Cedar", "Gum"]
        await user.click_row(user.views_panel.list, 0)
        assert not user.view.filters

        await user.click_row(user.views_panel.list, 1)
        user.view.set_filters(user.view.filters.with_column(JOURNAL.key, kept=frozenset(["Auk", "Oikos"])))
        await user.push("Save filters")
        await user.bench.views.save()
        gum = await user.record("Gum")
        await user.do("desktop.delete", ids=[gum.id])
        await user.do("desktop.erase", ids=[gum.id])
        saved = await views.state_of(user.bench.session, user.bench.views.current)
        assert "Auk" not in str(saved.settings["filters"])
        assert (user.view.filters.kept(JOURNAL), initials(user)) == ({"(erased)", "Oikos"}, "A")


async def test_own_words_are_columns_and_filters(papers):
    async with papers() as user:
        await user.do("desktop.define_relation", name="cites", inverse="cited by")
        await user.do("desktop.define_kind", name="habitat")
        await user.do("create", kind="habitat", name="Bog")
        for name in ("Birch", "Fir"):
            source, target = await user.record("Alder"), await user.record(name)
            await user.do("link", source_id=source.id, relation="cites", target_id=target.id)
        await list_papers(user)
        await add_column(user, "cites")
        await add_column(user, "cited by")
        assert (cells(user, "cites")[0], cells(user, "cited by")[:2]) == ("Birch, Fir", ["", "Alder"])
        await keep_only(user, RELATIONS, "links_to/cites")
        await user.push("Edges")
        assert cells(user, "Relation") == ["cites", "cites"]
        await user.push("Entities")
        await user.push("Clear filters")
        await keep_only(user, KINDS, "concept/habitat")
        assert (chips(user), cells(user)) == (["habitat"], ["Bog"])


def test_what_is_copied_is_pasted_as_the_same_text():
    rows = [["=1+1", "007", '"Quoted"', "a\tb", "a\r\nb"], [None], ["'", "'=x", "2018-03-04", -1.5, ["a, b", "c"]]]
    assert spreadsheet_cells(spreadsheet_text(rows)) == [list(map(cell_text, row)) for row in rows]
    assert spreadsheet_cells('"Hello"\t"Open\t5" disk') == [['"Hello"', '"Open', '5" disk']]


async def test_a_click_on_a_box_or_a_title_turns_the_tick_whatever_was_clicked_before(papers):
    async with papers() as user:
        await user.open_tab("Table")
        await user.push("Columns…")
        listed = user.front.list
        first, second = listed.item(2), listed.item(3)

        async def click(item, across):
            await user.click(listed.viewport(), QPoint(across, listed.visualItemRect(item).center().y()))
            is_ticked = item.checkState() == Qt.CheckState.Checked
            assert (item.text() in titles(user)) == is_ticked
            return is_ticked

        box, title = 14, 150
        clicks = [(first, box), (second, title), (first, box), (second, title), (first, box), (second, box)]
        assert [await click(*each) for each in clicks] == [False, False, True, True, False, False]
        await user.press("Space")
        assert second.text() in titles(user)


async def test_a_column_that_is_unticked_stays_hidden_and_takes_its_sort_along(papers):
    async with papers() as user:
        await user.open_tab("Table")
        by_name = cells(user)
        await column_menu(user, "year", "Sort down")
        assert cells(user) != by_name
        await user.push("Columns…")
        await user.type("year")
        await user.press("Down", "Space")
        await user.push("Done")
        assert ("year" in titles(user), cells(user)) == (False, by_name)
