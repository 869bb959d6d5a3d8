from benchmarks.pdf_files import write_pdf
from tests.gui.features.pages.test_pages import pages
from tests.packs.desktop.test_suggestions import LIBRARY, REFERENCES

DIARY = "We saw the Great Barrier Reef & <more>. We landed on Heron Island."


async def write_pages(user):
    for name, text in (("Great Barrier Reef", "Corals."), ("Heron Island", "Turtles."), ("Diary", DIARY)):
        await user.do("desktop.save_page", name=name, text=text)


async def diary(user):
    return (await user.do("desktop.page", id="Diary"))["pages"][0]["text"]


async def test_one_key_accepts_and_one_rejects_in_the_inbox(opened):
    async with opened() as user:
        await write_pages(user)
        pane = await user.open_tab("Suggested")
        assert (user.tab("Suggested").count, user.sees("Accepting writes the link into the page.")) == (2, True)
        assert "<b>Great Barrier Reef</b> &amp;" in pane.sentence.text()
        await user.press("A", "R")
        assert await diary(user) == DIARY.replace("Great Barrier Reef", "[[Great Barrier Reef]]")
        assert user.sees("Nothing is suggested")
        await user.menu("Edit", "Undo")
        assert pane.listing.current.target.name == "Heron Island"

        await user.do("desktop.save_page", name="Letter", text="Greetings from Lady Elliot Island.")
        await user.do("create", kind="concept", name="Lady Elliot Island")
        assert "Lady Elliot Island" in [offer.target.name for offer in pane.listing.model.items]


async def test_the_open_page_has_its_own_and_shows_the_accepted_link(opened):
    async with opened() as user:
        user.window.resize(1280, 720)
        await write_pages(user)
        await user.open_tab("Suggested")
        await user.press("E")
        assert (pages(user).pane.open.title, user.sees("Suggested links  2")) == ("Diary", True)
        await user.find(">Suggest links for this")
        await user.press("R", "A", "A")
        assert pages(user).pane.editor.toPlainText() == DIARY.replace("Heron Island", "[[Heron Island]]")
        assert not user.sees("Suggested links")


async def test_they_are_dashed_on_the_map_and_listed_in_the_inspector(opened):
    async with opened() as user:
        await write_pages(user)
        await user.click_node("Diary")
        canvas = user.map.canvas
        plain = canvas.grab().toImage()
        await user.find(">Suggested links on the map")
        assert (len(canvas.suggested.pairs), canvas.grab().toImage() != plain) == (2, True)
        await user.find(">Suggest links for this")
        await user.press("A")
        assert canvas.suggested.pairs == {(user.seq("Diary"), user.seq("Heron Island"))}
        await user.find(">Suggested links on the map")
        assert not canvas.suggested.pairs


async def test_all_citations_are_accepted_as_one_step(opened, tmp_path):
    (tmp_path / "library.bib").write_text(LIBRARY)
    async with opened() as user:
        await user.do("desktop.import", paths=[str(tmp_path / "library.bib")])
        pane = await user.open_tab("Suggested")
        review = await user.record("A review of reefs")
        await user.do("desktop.attach_files", id=review.id, paths=[str(write_pdf(tmp_path / "a.pdf", REFERENCES))])
        await user.bench.session.registry.pdf_index.catch_up()
        await user.rest()
        await user.push("Accept all 2 citations")
        assert (pane.listing.current, user.bench.session.standing.undo.name) == (None, "Accept 2 citations")


async def test_words_and_links_are_in_the_bar_only_while_they_are_wanted(opened):
    async with opened() as user:
        place = user.tab("Words").place

        def in_bar():
            return [tab.title for index, tab in enumerate(place.tabs) if place.bar.isTabVisible(index)]

        await user.open_tab("Words")
        assert in_bar() == ["Proposals", "Duplicates", "Health", "Suggested", "Words"]
        await user.open_tab("Proposals")
        assert in_bar() == ["Proposals", "Duplicates", "Health", "Suggested"]


async def test_the_hint_at_the_keys_uses_the_words_of_the_buttons(opened):
    async with opened() as user:
        await write_pages(user)
        await user.open_tab("Suggested")
        assert user.sees("A: Accept · R: Reject · S: Skip · E: Open")
