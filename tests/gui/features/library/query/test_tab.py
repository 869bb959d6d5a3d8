import csv
from itertools import permutations

import openpyxl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from khive_desktop.gui.features.library.query.examples import examples_of
from khive_desktop.gui.kit import theme
from khive_desktop.model.graph import Graph
from khive_desktop.store.query import answer
from khive_desktop.store.query.recent import recent_queries
from tests.gui.user import SHIFT
from tests.packs.client import AGENT
from tests.waiting import until


def table(pane):
    model = pane.grid.model()
    return [[model.index(line, at).data() for at in range(model.columnCount())] for line in range(model.rowCount())]


async def ask(user, pane, text):
    await user.fill(pane.editor, text)
    await user.press("Ctrl+Return")


async def sort_by(user, pane, place):
    header = pane.grid.horizontalHeader()
    await user.click(header.viewport(), QPoint(header.sectionViewportPosition(place) + 20, 8))


async def test_writing_a_query_and_following_it_to_the_map(sample):
    async with sample as user:
        pane = await user.open_tab("Query")
        assert user.sees("Ask the graph a question")
        await user.type("MATCH (a:pers")
        await user.press("Return")
        await user.type(")-[:par")
        await user.press("Tab")
        await user.type("]->(b) WHERE b.name IN ['😀', 'MIT'] RETURN a.nmae")
        await user.press("Ctrl+Return")
        assert user.sees("Line 1, column 72: unknown field 'nmae'; valid: id,")
        assert [mark.cursor.selectedText() for mark in pane.editor.extraSelections()] == ["nmae"]
        assert pane.editor.document().firstBlock().layout().formats()[0].format.foreground() == theme.current().accent

        await user.press(*["Delete"] * 4, "Ctrl+Space")
        assert pane.editor.offers.isVisible()
        assert not pane.editor.extraSelections()
        await user.type("name, b.")
        await user.press("Esc")
        await user.type("name")
        await user.press("Ctrl+Return")
        assert not pane.refusal.isVisible()
        await sort_by(user, pane, 0)
        people = [name for name, _ in table(pane)]
        assert people == sorted(source for source, *rest in user.edges() if rest == ["part of", "MIT"])

        await user.click_row(pane.grid, 0, 1)
        assert user.view.selection == (user.seq("MIT"),)
        await user.click_row(pane.grid, 1, 0, SHIFT)
        assert user.view.selection == (user.seq(people[1]),)
        await user.press("Ctrl+C")
        assert QGuiApplication.clipboard().text() == f"{people[0]}\tMIT\n{people[1]}\tMIT\n"

        await user.bench.views.save_as("Mine")
        mine = user.bench.views.current
        await user.push("Show on map")
        assert user.names(user.view.shown) == sorted([*people, "MIT"])
        await user.press("Alt+Left")
        assert user.view.shows_everything
        await user.bench.views.open(mine)
        assert user.view.shown.all()

        await user.open_tab("Query")
        await user.do("update", id="MIT", name='The "Institute"')
        assert user.sees("Nothing matches")
        examples = list(examples_of(user.view.graph, user.bench.session.ontology, await pane.known.current()))
        assert len(examples) >= 8
        for example in examples:
            await user.push("Examples")
            await user.choose(example.title)
            assert (pane.editor.text(), pane.has_matches) == (example.text, True)


@pytest.fixture
def secret(kg):
    """One of nine entities that all link to each other."""
    ids = [kg.entity("=Secret()", properties={"n": [1]}, namespace="lab"), *kg.entities(*"ABCDEFGH")]
    kg.link(links=[{"source_id": a, "relation": "extends", "target_id": b} for a, b in permutations(ids, 2)])
    return ids[0]


def test_an_empty_graph_has_an_example_too(kg):
    (example,) = examples_of(Graph.empty(), kg.registry.runtime.ontology, [])
    assert kg.query(query=example.text)["rows"] == []


async def test_pages_export_stopping_and_what_is_remembered(secret, opened, tmp_path, monkeypatch):
    monkeypatch.setattr(answer, "MAX_SECONDS", 90)
    text = "MATCH (a)-[]->()-[]->(c) WHERE c.name != 'Secret' RETURN a.name, a.properties, a.entity_type LIMIT 570"
    async with opened() as user:
        pane = await user.open_tab("Query")
        await ask(user, pane, text)
        assert user.sees("Rows 1 to 500, and more")
        await user.push("Next page")
        assert user.sees("Rows 501 to 570")
        assert not user.button("Next page").isEnabled()
        await user.push("Previous page")
        await sort_by(user, pane, 0)
        await sort_by(user, pane, 0)
        assert table(pane)[0][0] == "H"
        await sort_by(user, pane, 0)
        await user.push("Export…")
        await user.pick_files(path := tmp_path / "out.csv")
        header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
        assert (header, len(rows)) == (["a_name", "a_properties", "a_entity_type"], 570)
        assert rows[0] == ["'=Secret()", '{"n":[1]}', ""]
        await user.push("Export…")
        await user.pick_files(path := tmp_path / "out.xlsx")
        sheet = openpyxl.load_workbook(path).active
        assert [cell.value for cell in sheet[1]] == header
        assert (sheet.max_row, sheet["A2"].value, sheet["A2"].data_type) == (571, "=Secret()", "s")

        endless = f"MATCH (a){'-[]-()' * 9}-[]-(z) WHERE a.name = '' OR z.name = '' RETURN a"
        await user.fill(pane.editor, endless)
        for stop in (lambda: user.press("Esc"), lambda: user.push("Stop")):
            QTest.keyClick(pane.editor, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
            assert user.sees("Running…")
            await stop()
            assert user.sees("Stopped")

    async with opened() as user:
        pane, session = await user.open_tab("Query"), user.bench.session
        assert await session.read(recent_queries) == [endless, text]
        await user.push("Recent")
        await user.choose(text[:30])
        assert table(pane)[0][0] == "=Secret()"
        session.registry.gate.trusted.add(AGENT.actor_id)
        await session.registry.dispatch_with_identity("delete", {"id": secret}, AGENT)
        await until(lambda: table(pane)[0][0] == "A")
        await user.do("desktop.erase", ids=[secret])
        assert await session.read(recent_queries) == []


@pytest.fixture
def papers(kg):
    for number, journal in enumerate(["Oikos", "Ecology", "Oikos", "Oikos", "Ecology", "Auk"]):
        kg.entity(f"P{number}", "paper", properties={"journal": journal, "year": str(2008 + number)})


async def test_counting_papers_by_journal(papers, opened, tmp_path):
    async with opened() as user:
        pane = await user.open_tab("Query")
        await user.push("Examples")
        await user.choose("Count papers by journal")
        assert table(pane) == [["Oikos", "3"], ["Ecology", "2"], ["Auk", "1"]]
        await user.click_row(pane.grid, 0, 0)
        assert user.view.selection == ()

        await user.fill(pane.editor, "MATCH (p) WHERE p.ye")
        await user.press("Return")
        await user.type(" >= 2009 RETURN p.properties.jo")
        await user.press("Tab")
        await user.type(" AS `=a, b`, count(*) AS n ORDER BY n DESC LIMIT 2")
        await user.press("Ctrl+Return")
        assert table(pane) == [["Ecology", "2"], ["Oikos", "2"]]
        # A heading sorts the query's two rows, and brings in no other.
        await sort_by(user, pane, 0)
        assert table(pane) == [["Ecology", "2"], ["Oikos", "2"]]
        await sort_by(user, pane, 0)
        await user.push("Export…")
        await user.pick_files(path := tmp_path / "out.csv")
        rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
        assert rows == [["'=a, b", "n"], ["Oikos", "2"], ["Ecology", "2"]]
        await user.click_row(pane.grid, 0, 0)
        await user.press("Shift+F10")
        await user.choose("Copy this page")
        assert QGuiApplication.clipboard().text() == "'=a, b\tn\nOikos\t2\nEcology\t2\n"
        await user.push("Show on map")
        assert user.names(user.view.shown) == ["P1", "P2", "P3", "P4"]

        await user.open_tab("Query")
        await ask(user, pane, "MATCH (p:person) RETURN count(*), max(p.name)")
        await user.click_row(pane.grid, 0, 1)
        await user.press("Return")
        assert table(pane) == [["0", ""]]


async def test_copied_rows_stay_text_in_a_spreadsheet(sample):
    async with sample as user:
        await user.bench.session.do("create", kind="concept", name="=1+1")
        pane = await user.open_tab("Query")
        await ask(user, pane, 'MATCH (a {name: "=1+1"}) RETURN a.name, a.kind')
        await user.click_row(pane.grid, 0, 0)
        await user.press("Ctrl+C")
        assert QGuiApplication.clipboard().text() == "'=1+1\tconcept\n"
        await user.press("Shift+F10")
        await user.choose("Copy this cell")
        assert QGuiApplication.clipboard().text() == "=1+1"
