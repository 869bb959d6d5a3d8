"""Takes the manual's pictures by following its first hour. It runs only when named: `pytest tests/gui/pictures.py`."""

from pathlib import Path

from PySide6.QtCore import Qt

from tests.gui.user import launched
from tests.waiting import until

IMAGES = Path(__file__).parents[2] / "docs" / "images"
PAGE = """## The first program

[[Ada Lovelace]] translated the [[Sketch of the Analytical Engine]], and added notes that are longer than the text.

- The [[Analytical Engine]] took its [[Punched cards]] from the [[Jacquard loom]].
- ==How much of Note G is hers==, and how much is by [[Charles Babbage]]?
"""
TABLE = """Full name,Type,Born,Field
Mary Somerville,person,1780,Astronomy
Augustus De Morgan,person,1806,Logic
Royal Society,society,,Science
"""
QUERY = "MATCH (p:person)-[e]->(o:org) RETURN p.name, e.relation, o.name "


async def test_take_the_pictures(qtbot, store_path, store_key, tmp_path):
    async with launched(store_path.rename(tmp_path / "Computing.khive"), secret=store_key.recovery_key) as user:

        async def take(name):
            await user.rest()
            assert user.front.grab().save(str(IMAGES / f"{name}.png"))

        user.window.resize(1280, 720)
        await user.do("desktop.add_sample")
        await user.find("ada lovelace")
        await user.press("0")
        await take("window")

        await user.click(user.bench.sidebar.buttons["Library"], modifiers=Qt.KeyboardModifier.ControlModifier)
        await user.push("Add a filter")
        await user.type("project")
        await user.press("Return")
        await user.click_row(user.table.grid, 1)
        await take("split")
        await user.push("Clear")

        await user.press("Ctrl+N")
        await user.type("Chapter 2")
        await user.press("Return")
        user.pane.editor.insertPlainText(PAGE)
        await until(lambda: any(edge[0] == "Chapter 2" for edge in user.edges()))
        await take("page")
        await user.press("Ctrl+\\")

        duplicates = await user.open_tab("Duplicates")
        await until(lambda: duplicates.listing.model.items)
        await take("duplicates")
        await user.open_tab("Proposals")
        await take("review")
        await user.press("Ctrl+5", "A")
        await user.open_tab("Map")
        await user.open_history()
        await take("history")
        await user.press("Ctrl+H")

        query = await user.open_tab("Query")
        await user.fill(query.editor, QUERY)
        await user.press("Ctrl+Return")
        await take("query")

        table = tmp_path / "people.csv"
        table.write_text(TABLE)
        await user.menu("File", "Import")
        await user.pick_files(table)
        await take("import")
