import gc

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox

from khive_desktop.packs.desktop.transfer import verbs as transfer
from tests.gui.choosing import pick, shows_whole
from tests.gui.user import LEFT, NONE
from tests.waiting import until


@pytest.fixture
def write(tmp_path):
    def written(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return written


async def drop(user, *paths):
    """On the top of the canvas, where there is no record to attach them to."""
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    at, how = QPointF(user.window.rect().center().x(), 150), (Qt.DropAction.CopyAction, data, LEFT, NONE)
    for event in (QDragEnterEvent(at, *how), QDropEvent(at, *how)):
        QApplication.sendEvent(user.window.windowHandle(), event)
    await user.rest()
    return user.front


async def open_tab(user, title):
    bar = user.front.tabs.tabBar()
    [place] = [at for at in range(bar.count()) if bar.isTabVisible(at) and bar.tabText(at).startswith(title)]
    await user.click(bar, bar.tabRect(place).center())


def line_of(table, row):
    cells = (table.cellWidget(row, at) or table.item(row, at) for at in range(table.columnCount()))
    return [cell.currentText() if isinstance(cell, QComboBox) else cell.text() for cell in cells]


async def test_dropped_files_are_previewed_mapped_and_imported_as_one_step(opened, write):
    nodes = write("nodes.csv", "no,who,sort,secret\n1,<b>Thor</b>,hero,x\n2,Shield,team,y\n")
    edges = write("edges.csv", "source,target,type\n1,2,member\n1,9,member\n")
    async with opened() as user:
        dialog = await drop(user, nodes, edges)
        assert user.sees("nodes.csv: no column holds names")
        assert not user.sees("--")
        assert line_of(dialog.columns, 1) == ["1", "<b>Thor</b>", "hero", "x"]
        for column, role in enumerate(["Id", "Name", "Kind", "Leave out"]):
            await pick(user, dialog.columns.cellWidget(0, column), role)
        assert not user.sees("no column holds names")
        await pick(user, dialog.sheet, "edges.csv")
        assert line_of(dialog.columns, 0) == ["Edge from", "Edge to", "Relation"]

        await open_tab(user, "Relations")
        await pick(user, dialog.relations.cellWidget(0, 2), "owns")
        assert "the ends don't fit" in line_of(dialog.relations, 0)[4]
        await open_tab(user, "Kinds")
        assert line_of(dialog.kinds, 0) == ["hero", "1", "hero", "concept", "A new kind of your own"]
        await pick(user, dialog.kinds.cellWidget(0, 2), "person")
        assert line_of(dialog.kinds, 0) == ["hero", "1", "person", "", "The word is kept as a tag"]
        await pick(user, dialog.kinds.cellWidget(1, 3), "org")
        await user.click(dialog.kinds.cellWidget(1, 2))
        await user.press("Ctrl+A")
        await user.type("agency")
        await user.press("Return")
        assert line_of(dialog.kinds, 1) == ["team", "1", "agency", "org", "A new kind of your own"]
        await open_tab(user, "Left out  1")
        assert "edges.csv, line 3" in dialog.problems.toPlainText()
        assert user.names() == []

        predicted = dialog.report
        await user.push("Import")
        assert (dialog.report, user.sees("Undo takes back"), dialog.problems.isVisible()) == (predicted, True, True)
        await user.push("Done")
        thor = await user.record("<b>Thor</b>")
        assert (thor.kind, thor.tags, thor.properties) == ("person", ["hero"], {"source_id": "1"})
        assert (await user.record("Shield")).own_kind == "agency"
        assert [row["relation"] for row in (await user.contents()).values() if "relation" in row] == ["owns"]
        await user.press("Ctrl+Z")
        assert user.names() == []


async def test_another_mapping_of_the_same_file_is_pointed_out_and_applied_on_request(opened, write):
    path = write("a.csv", "id,name\n1,Ada\n2,Charles\n")
    async with opened() as user:
        await user.do("desktop.import", paths=[str(path)])
        dialog = await drop(user, path)
        assert (user.sees("nothing would change"), dialog.remap.isVisible()) == (True, False)
        await pick(user, dialog.kind, "person")
        assert user.sees("Left as an earlier import mapped them: 2 entities")
        await user.click(dialog.remap)
        await user.push("Import")
        assert (await user.record("Ada")).kind == "person"


async def test_an_import_leads_on_to_its_duplicates(opened, write):
    library = write("a.bib", "".join(f"@book{{{key}, title={{On Growth and Form}}, doi={{10.1/a}}}}\n" for key in "ab"))
    async with opened() as user:
        dialog = await drop(user, library)
        assert not dialog.kind.isVisible()
        await user.push("Import")
        await user.push("Find duplicates")
        assert user.sees("Merge 2 entities")


async def test_the_guessed_encoding_is_shown_and_can_be_changed(opened, write):
    async with opened() as user:
        dialog = await drop(user, write("a.csv", "name\nKurt Gödel über die Sätze\n", "cp1252"))
        assert dialog.encoding.currentText().startswith("Guessed: Western")
        await pick(user, dialog.encoding, "UTF-8")
        assert (user.sees("line 2: the text is not utf-8; choose another encoding"), dialog.report) == (True, None)
        await pick(user, dialog.encoding, "Cyrillic")
        assert line_of(dialog.columns, 1) == ["Kurt Gцdel ьber die Sдtze"]
        await user.push("Import")
        assert user.names() == ["Kurt Gцdel ьber die Sдtze"]


async def test_an_archive_that_is_already_here_asks_what_to_do(sample, tmp_path):
    async with sample as user:
        await user.do("desktop.export", path=str(tmp_path / "graph.json"))
        dialog = await drop(user, tmp_path / "graph.json")
        assert (user.sees("already in the store"), dialog.columns.isVisible()) == (True, False)
        await pick(user, dialog.on_conflict, "Take the archive's")
        await user.push("Import")
        assert (dialog.report["entities"]["added"], user.sees("nothing new")) == (0, True)


async def test_a_file_of_an_unknown_sort_is_refused(opened, write):
    async with opened() as user:
        await drop(user, write("picture.png", ""))
        assert user.sees("Cannot import picture.png")


async def test_a_complete_export_opens_with_each_node_where_it_was(sample, opened, tmp_path):
    async with sample as user:
        user.view.place(user.seq("Ada Lovelace"), (1234.0, 5678.0))
        await user.rest()
        await user.bench.views.save()
        await user.do("desktop.export", path=str(tmp_path / "all.zip"))
    async with opened() as user:
        await drop(user, tmp_path / "all.zip")
        await user.push("Import")
        await user.push("Done")
        assert user.view.position(user.seq("Ada Lovelace")) == (1234.0, 5678.0)


async def test_a_wide_table_makes_only_the_lists_in_sight(opened, write):
    async with opened() as user:
        table = (
            await drop(user, write("a.csv", "name" + "".join(f",c{n}" for n in range(900)) + "\nA" + ",x" * 900))
        ).columns
        assert len(table.findChildren(QComboBox)) < 20
        table.scrollTo(table.model().index(0, 900))
        assert table.cellWidget(0, 900).currentText() == "Property"


async def test_cancel_stops_an_import_that_shows_its_progress(opened, write, monkeypatch, caplog):
    monkeypatch.setattr(transfer, "_CHILD_FROM_BYTES", 0)
    path = write("many.csv", "name\nA\n")
    async with opened() as user:
        dialog = await drop(user, path)
        write("many.csv", "name\n" + "".join(f"n{n}\n" for n in range(100_000)))
        QTest.mouseClick(user.button("Import"), LEFT, NONE, QPoint(8, 8))
        await until(lambda: dialog.bar.isVisible() and dialog.bar.value() > 0)
        assert not dialog.columns.isEnabled()
        await user.push("Cancel")
        await until(lambda: user.bench.session.long_job is None)
        assert await user.contents() == {}
    gc.collect()
    assert not caplog.records


async def test_it_asks_whose_ids_the_edges_use(opened, write):
    async with opened() as user:
        for path in (write("people.csv", "id,name\n0,Ana\n1,Tom\n"), write("planets.csv", "id,name\n0,Mars\n1,Venus")):
            await user.do("desktop.import", paths=[str(path)])
        dialog = await drop(user, write("edges.csv", "source,target\n0,1\n"))
        assert (user.sees("the ids of 2 earlier imports. Choose one."), dialog.report) == (True, None)
        await pick(user, dialog.ends_from, dialog.ends_from.itemText(2))
        assert dialog.ends_from.currentText().startswith("people.csv")
        await user.push("Import")
        await user.push("Done")
        assert user.edges() == {("Ana", "links to", "Tom")}


async def test_a_dropped_folders_missing_ends_are_matched_or_created(opened, write, tmp_path):
    (tmp_path / "data").mkdir()
    write("data/nodes.csv", "name\nAna Ruiz\nTom Weber\n")
    write("data/edges.csv", "source,target\nAna Riuz,Tom Weber\nAna Riuz,Li Na\n")
    async with opened() as user:
        dialog = await drop(user, tmp_path / "data")
        assert user.sees("“Ana Riuz” names no entity, which leaves out 2 edges")
        await user.push("Create or match…")
        table = dialog.missing_ends.table
        assert line_of(table, 0) == ["Ana Riuz", "2", "Ana Ruiz", "Leave its rows out"]
        await user.push("Match all to the nearest name")
        await pick(user, table.cellWidget(1, 3), "Create it")
        assert not user.sees("names no entity")
        await user.push("Import")
        await user.push("Done")
        assert user.edges() == {("Ana Ruiz", "links to", "Li Na"), ("Ana Ruiz", "links to", "Tom Weber")}


async def test_a_folder_is_chosen_in_a_dialog_and_its_renames_are_listed(opened, write, tmp_path):
    (tmp_path / "data").mkdir()
    people = "id,name,born\n1,Ana Ruiz,1970\n2,Tom {},1980\n".format
    async with opened() as user:
        await user.do("desktop.import", paths=[str(write("data/people.csv", people("Weber")))])
        write("data/people.csv", people("Webber"))
        await user.menu("File", "Import a folder…")
        await user.pick_files(tmp_path / "data")
        await open_tab(user, "Renames  1")
        assert line_of(user.front.renames, 0) == ["Tom Weber", "Tom Webber", "people.csv, line 3"]


async def test_the_guessed_encoding_is_shown_whole(opened, tmp_path):
    (path := tmp_path / "cafes.csv").write_text("name\nCafé “Zoë”\nCrème brûlée\n", "cp1252")
    async with opened() as user:
        await user.press("Ctrl+I")
        await user.pick_files(path)
        assert user.front.encoding.currentText() == "Guessed: Western (Windows)"
        await until(lambda: shows_whole(user.front.encoding))
