"""Takes the pictures of the README and the manual, on the sample. It runs only when named."""

from pathlib import Path

from PySide6.QtCore import Qt

from tests.gui.features.pdfs.reading import pane_of, select
from tests.gui.palette_png import save_small
from tests.gui.user import launched
from tests.obsidian_list import list_vaults, vault_at
from tests.waiting import until
from tests.zotero_folder import Zotero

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


def camera(user):
    async def take(name):
        await user.rest()
        save_small(user.front.grab().toImage(), IMAGES / f"{name}.png")

    user.window.resize(1280, 720)
    return take


async def with_the_sample(user):
    take = camera(user)
    await user.do("desktop.add_sample")
    duplicates = await user.open_tab("Duplicates")
    await until(lambda: duplicates.listing.model.items)
    await user.open_tab("Suggested")
    await until(lambda: user.tab("Suggested").count)
    await user.open_tab("Map")
    return take


async def test_take_the_first_page(qtbot):
    list_vaults(vault_at("Documents/Thesis"))
    Zotero(Path.home() / "Zotero")
    async with launched() as user:
        await camera(user)("start")


async def test_take_the_readmes_pictures(qtbot, store_path, store_key, tmp_path):
    async with launched(store_path.rename(tmp_path / "Computing.khive"), secret=store_key.recovery_key) as user:
        take = await with_the_sample(user)
        await user.find("ada lovelace")
        await user.press("0")
        await take("window")

        await user.find("from the loom to the library")
        await user.open_tab("Suggested")
        await take("suggested")

        await user.open_tab("Map")
        await user.find("who wrote the first program")
        await user.open_tab("Pages")
        await user.press("Ctrl+End")
        await user.find("weaver in lyon")
        await until(lambda: pane_of(user).reader.view.supply.texts)
        await user.press("Ctrl+F", "Escape")
        await select(user, 1, "It hung", "lent or sold.")
        await user.push("Purple")
        await user.push("Quote in a page")
        await user.type("So there were programs to sell before there were computers.")
        await until(lambda: user.sees("Saved in the store"))
        await user.push("Read")
        await take("reading")


async def test_take_the_manuals_pictures(qtbot, store_path, store_key, tmp_path):
    async with launched(store_path.rename(tmp_path / "Computing.khive"), secret=store_key.recovery_key) as user:
        take = await with_the_sample(user)
        await user.click(user.bench.sidebar.buttons["Library"], modifiers=Qt.KeyboardModifier.ControlModifier)
        await user.push("Add a filter")
        await user.type("engines")
        await user.press("Return")
        await user.push("Fit")
        await user.click_row(user.table.grid, 1)
        await take("split")
        await user.push("Clear")

        await user.press("Ctrl+N")
        await user.type("Chapter 2")
        await user.press("Return")
        user.pane.editor.insertPlainText(PAGE)
        await until(lambda: any(edge[0] == "Chapter 2" for edge in user.edges()))
        await user.click_node("Chapter 2")
        await user.press("F")
        await take("page")
        await user.press("Alt+Left", "Ctrl+\\")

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
