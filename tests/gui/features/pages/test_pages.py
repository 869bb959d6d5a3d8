import pytest
from PySide6.QtCore import QObject, QUrl, Slot
from PySide6.QtGui import QDesktopServices, QImage, QTextDocument

from khive_desktop.gui.features.pages.feature import PagesFeature
from tests.folders.vault import write
from tests.waiting import until


class Desktop(QObject):
    """Stands in for the user's browser and editor."""

    def __init__(self):
        super().__init__()
        self.opened = []

    @Slot(QUrl)
    def open(self, url):
        self.opened.append(url.toString())


@pytest.fixture
def desktop(qapp):
    desktop = Desktop()
    for scheme in ("file", "https"):
        QDesktopServices.setUrlHandler(scheme, desktop, "open")
    yield desktop
    for scheme in ("file", "https"):
        QDesktopServices.unsetUrlHandler(scheme)


def pages(user):
    return next(feature for feature in user.bench.features if isinstance(feature, PagesFeature))


async def click_words(user, view, words):
    cursor = view.document().find(words)
    cursor.setPosition(cursor.selectionStart() + 1)
    await user.click(view.viewport(), view.cursorRect(cursor).center())


async def test_a_page_saves_itself_and_completes_links(opened, registry):
    await registry.dispatch("create", {"name": "Ada Lovelace", "kind": "person"})
    await registry.dispatch("create", {"name": "C#", "kind": "concept"})
    async with opened() as user:
        pane = pages(user).pane
        await user.press("Ctrl+N")
        await user.type("Plan")
        await user.press("Tab")
        for typed in ("Ask [[love", " about [[c"):
            await user.type(typed)
            await until(pane.editor.offers.isVisible)
            if typed.endswith("c"):
                assert pane.editor.offers.model().index(0, 0).data() == "C#"
            await user.press("Return")
        assert pane.editor.text().startswith("Ask [[Ada Lovelace]] about [[")
        await until(lambda: user.edges() == {("Plan", "links to", "Ada Lovelace"), ("Plan", "links to", "C#")})
        await until(lambda: user.sees("Saved in the store"))
        assert pane.preview.toPlainText() == "Ask Ada Lovelace about C#"
        await user.type(" today")
    assert (await registry.dispatch("desktop.page", {"id": "Plan"}))["pages"][0]["text"].endswith("|C#]] today")


async def test_links_lead_between_pages_and_survive_a_new_title(opened, registry):
    await registry.dispatch("desktop.save_page", {"name": "Plan", "text": "First. See [[Idea]] soon."})
    async with opened() as user:
        pane = pages(user).pane
        await user.find("Plan")
        await user.push("Edit the page")
        await click_words(user, pane.preview, "Idea")
        assert (pane.title.text(), pane.backlinks.view.toPlainText()) == ("Idea", "Plan\nSee Idea soon.")
        await user.type("Written")
        await user.fill(pane.title, "Big idea")
        await user.push("Back")
        assert (pane.title.text(), user.edges()) == ("Plan", {("Plan", "links to", "Big idea")})
        await click_words(user, pane.preview, "Idea")
        assert (pane.title.text(), pane.editor.text()) == ("Big idea", "Written")


async def test_the_open_page_follows_an_undo_and_outlives_its_deletion(opened, registry):
    page = (await registry.dispatch("desktop.save_page", {"name": "Plan", "text": "one"}))["entity"]["id"]
    await registry.dispatch("desktop.save_page", {"id": page, "text": "two"})
    async with opened() as user:
        pane = pages(user).pane
        await user.find("Plan")
        await user.press("Ctrl+Shift+O")
        await user.menu("Edit", "Undo")
        assert pane.editor.text() == "one"
        pane.editor.insertPlainText("typed ")
        await user.do("delete", id=page)
        await user.press("Ctrl+N")
        assert (pane.editor.text(), user.names()) == ("", ["Plan"])
    assert (await registry.dispatch("desktop.page", {"id": "Plan"}))["pages"][0]["text"] == "typed one"


async def test_the_inspector_renders_a_file_lists_backlinks_and_opens_the_editor(opened, registry, tmp_path, desktop):
    files = {
        "a.md": "**Bold** [[b|next]] [web](https://example.com/)\n\n![[b#Part]]",
        "b.md": "Top\n# Part\nShown ![[a]]",
    }
    await registry.dispatch("desktop.add_folder", {"path": str(write(tmp_path, files))})
    async with opened() as user:
        section, backlinks = pages(user).section, pages(user).backlinks
        await user.find("Bold")
        view = section.cards[0].view
        assert view.toPlainText().split() == ["Bold", "next", "web", "b", ">", "Part", "Part", "Shown", "a"]
        assert desktop.opened == []
        await click_words(user, view, "web")
        await user.push("Open in your editor")
        assert desktop.opened == ["https://example.com/", (tmp_path / "a.md").as_uri()]
        await click_words(user, view, "next")
        assert user.view.selection == (user.seq("b"),)
        assert backlinks.view.toPlainText().startswith("a\nBold next web")
        await user.press("Ctrl+Shift+O")
        assert not pages(user).pane.editor.isVisible()
        write(tmp_path, {"b.md": "Changed"})
        await until(lambda: pages(user).pane.preview.toPlainText() == "Changed")


async def test_a_page_loads_no_resource_and_opens_no_local_link(opened, registry, tmp_path, desktop):
    picture = tmp_path / "p.png"
    QImage(8, 8, QImage.Format.Format_RGB32).save(str(picture))
    text = f"![one]({picture.as_uri()}) ![[{picture}]] <img src='{picture}'> [local]({picture.as_uri()}) <b>kept</b>"
    await registry.dispatch("desktop.save_page", {"name": "Plan", "text": text})
    async with opened() as user:
        await user.find("Plan")
        view = pages(user).section.cards[0].view
        await click_words(user, view, "local")
        assert ("<img" in view.toHtml(), desktop.opened) == (False, [])
        assert view.document().resource(QTextDocument.ResourceType.ImageResource, QUrl(picture.as_uri())) == b" "


async def test_a_page_with_the_name_of_an_entity_says_so(opened, registry):
    await registry.dispatch("create", {"name": "Tides", "kind": "concept"})
    async with opened() as user:
        await user.press("Ctrl+N")
        await user.fill(pages(user).pane.title, "Tides")
        await until(lambda: user.sees("another entity of this name"))


async def test_a_hit_opens_at_its_words_however_they_are_written(opened, registry, tmp_path):
    root = write(tmp_path / "vault", {"Ideas.md": "🧠 On co\u00adoperation.\n\n| a |\n|---|\n| Coöperation שָׁלוֹם |"})
    await registry.dispatch("desktop.import_folder", {"path": str(root)})
    async with opened() as user:
        pane = pages(user).pane

        def lit():
            return [each.cursor.selectedText() for each in pane.preview.extraSelections()]

        await user.press("Ctrl+K")
        await user.type("cooperation")
        await user.press("Down", "Return")
        await until(lambda: user.bench.session.view.selection)
        await user.press("Ctrl+Shift+O")
        await until(lambda: lit() == ["co\u00adoperation", "Coöperation"])
        pane.find_bar.line.setText("שלום")
        assert lit() == ["שָׁלוֹם"]


async def test_a_conflicting_copy_says_so(opened, registry, tmp_path):
    root = write(tmp_path / "vault", {"Plan.md": "Beans first.", "Plan 2.md": "Peas first."})
    await registry.dispatch("desktop.import_folder", {"path": str(root)})
    async with opened() as user:
        await user.find("peas")
        await user.open_tab("Pages")
        assert user.sees("A conflicting copy of Plan.md")


async def test_what_another_program_saves_while_one_types_is_not_overwritten(opened, registry, store_key):
    await registry.dispatch("desktop.save_page", {"name": "Plan", "text": "one"})

    async def stored(name="Plan"):
        return (await registry.dispatch("desktop.page", {"id": name}))["pages"][0]["text"]

    async def clash(theirs):
        async with pane.open.lock:
            pane.editor.insertPlainText("mine ")
            await registry.dispatch("desktop.save_page", {"id": "Plan", "text": theirs})
        await user.press("Ctrl+S")
        assert (pane.ways_out.other_version.text.toPlainText(), await stored()) == (theirs, theirs)

    async with opened() as user:
        pane = pages(user).pane
        await user.find("Plan")
        await user.press("Ctrl+Shift+O")
        await clash("two")
        await user.push("Keep mine")
        assert await stored() == "mine one"
        await clash("three")
        await user.push("Keep the store's")
        assert (pane.editor.text(), await stored()) == ("three", "three")
        await clash("four")
        typed = pane.editor.text()
        await user.push("Keep both")
        assert (await stored(), await stored("Plan (my version)")) == ("four", typed)
        await user.find("Plan")
        await user.press("Ctrl+Shift+O")
        await clash("five")
        await user.strike("Ctrl+L")
        await user.unlock(store_key.recovery_key)
        await user.push("Put it back")
        await until(lambda: pages(user).pane.ways_out.other_version.text.toPlainText() == "five")
        await user.push("Keep mine")
        assert "mine" in await stored()
