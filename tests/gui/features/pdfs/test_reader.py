import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication

from benchmarks.pdf_files import write_pdf
from khive_desktop.formats.markdown import parse_page
from khive_desktop.gui.features.pdfs.feature import PdfsFeature
from khive_desktop.gui.features.pdfs.quoting import quotation
from khive_desktop.model.highlights import Box, Highlight
from khive_desktop.model.pdfs import PdfPlace, place_at
from khive_desktop.model.records import Entity
from tests.gui.features.pdfs.reading import drag, is_in_sight, pane_of, paper_with, rect_of, select
from tests.packs.blob.files import as_text
from tests.packs.desktop.pdfs.papers import BODY, SECOND, markup

QUOTE = "solvers might have difficulties in approximating"


@pytest.fixture
def book(tmp_path):
    link = "/Annots [<< /Subtype /Link /Rect [72 717 130 729] /Dest [19 0 R /XYZ 0 740 0] >>]"
    outline = "/PageLabels << /Nums [0 << /S /r >> 2 << /S /D >>] >>"
    pages = [["See the end", *BODY], *[BODY] * 3, SECOND, BODY, BODY, ["The end of the solvers"], BODY]
    return write_pdf(tmp_path / "book.pdf", *pages, extras={1: link}, catalogue=outline)


def shown(user):
    return [tab.title for tab in user.bench.places.shown_tabs]


async def test_a_sentence_is_found_highlighted_commented_and_quoted(opened, book):
    async with opened() as user:
        await paper_with(user, book, citation_key="he2016")
        await user.find("degradation problem suggests")
        pane = pane_of(user)
        reader = pane.reader
        assert shown(user) == ["Map", "PDFs"]
        assert (pane.toolbar.page.text(), reader.find_bar.count.text()) == ("3", "1 of 1")
        assert is_in_sight(user, 5, "degradation")

        await select(user, 5, "solvers", "approximating")
        await user.press("Ctrl+C")
        assert QGuiApplication.clipboard().text() == QUOTE
        await select(user, 5, "solvers", "approximating")
        await user.push("Green")
        await user.press("C")
        await user.type("Why?")
        await user.push("Red")
        await user.push("Tag the highlight…")
        await user.type("doubt")
        await user.press("Return")
        (mark,) = user.bench.feature(PdfsFeature).opened.marks
        assert mark.highlight[2:7] == (QUOTE, "Why?", "red", "highlight", "3")
        assert (mark.tags, len(mark.highlight.boxes)) == (["doubt"], 2)
        inked = (
            reader.view.viewport()
            .grab()
            .toImage()
            .pixelColor(rect_of(user, 5, "might have").topLeft().toPoint() + QPointF(4, 1).toPoint())
        )
        assert inked.red() > inked.green() + 40

        await user.do("create", kind="concept", name="Optimisation")
        await user.push("Link the highlight…")
        await user.type("optimis")
        await user.press("Return")
        await user.click_row(user.front.relations, 0)
        await user.push("Link")
        assert [edge[2] for edge in user.edges()].count("Optimisation") == 1

        quoted = []
        user.bench.requests.quote_in_page.connect(quoted.append)
        await user.push("Quote in a page")
        assert quoted == [f"> “{QUOTE}” [@he2016, p. 3] ([PDF](khive://pdf/{mark.id}?page=5))\n\nWhy?"]
        assert shown(user) == ["Pages", "PDF"]
        assert reader.view.isVisible()

        page = user.tab("Pages").pane
        assert quoted[0] in page.editor.toPlainText()

        await user.push("All PDFs")
        user.bench.requests.open_pdf.emit(place_at(f"khive://pdf/{mark.id}?page=5"))
        await user.rest()
        assert reader.card.mark == mark
        assert is_in_sight(user, 5, "solvers")
        await user.press("Delete")
        assert reader.card.isHidden()
        await user.press("Ctrl+Z", "N", "M")
        assert "Map" in shown(user)
        assert user.view.selection == (mark.seq,)


async def test_moving_about_and_coming_back_after_a_lock(opened, book):
    async with opened() as user:
        await paper_with(user, book)
        await user.find("resnet")
        await user.push("Read the PDF")
        pane = pane_of(user)
        view = pane.reader.view
        await user.click(view.viewport(), rect_of(user, 1, "See").center().toPoint())
        assert view.page == 8
        await user.press("Alt+Left")
        assert view.page == 1

        await user.strike("Ctrl+F")
        await user.type("SOLVERS")
        assert (pane.reader.find_bar.count.text(), view.page) == ("1 of 2", 5)
        await user.press("Return", "Return", "Esc", "Shift+Right", "U")
        assert pane.reader.card.mark.highlight[2:6] == ("solvers might", "", "yellow", "underline")
        await drag(user, QPointF(100, 300), QPointF(200, 380), Qt.KeyboardModifier.ControlModifier)
        assert pane.reader.card.mark.highlight.style == "area"
        await user.press("Esc", "Ctrl+G")
        await user.type("ii")
        await user.press("Return")
        assert view.page == 2
        await user.press("Ctrl+=", "Ctrl+=", "Space")
        left_at = view.position
        assert left_at.zoom > 0
        assert {tile.full_width for tile in view.supply.pictures} == {view.sheets.rect(2).width()}
    async with opened() as user:
        await user.open_tab("PDFs")
        assert pane_of(user).reader.view.position == left_at
        await user.do("delete", id=(await user.record("ResNet")).id)
        assert user.sees("No PDFs yet")


async def test_it_says_what_is_special_about_a_file(opened, tmp_path):
    annotated = write_pdf(tmp_path / "a.pdf", SECOND, extras={1: f"/Annots [{markup('Highlight', 72, 720, 88)}]"})
    files = {"Damaged": b"%PDF-1.4 only", "Scan": write_pdf(tmp_path / "b.pdf", []).read_bytes()}
    async with opened() as user:

        async def read(name, content):
            paper = await user.do("create", kind="paper", name=name)
            await user.do("attach", id=paper["id"], role="a.pdf", bytes=as_text(content))
            user.bench.requests.open_pdf.emit(PdfPlace(paper["id"]))
            await user.rest()

        await read("Damaged", files["Damaged"])
        assert user.sees("It is damaged")
        await read("Scan", files["Scan"])
        assert user.sees("has no text")
        await read("Annotated", annotated.read_bytes())
        assert user.sees("1 annotation of its own")
        await user.push("Make notes")
        assert not user.sees("of its own")
        assert [mark.highlight.quote for mark in user.bench.feature(PdfsFeature).opened.marks] == ["The"]
        await user.push("More for the PDF")
        await user.choose("Save a copy")
        await user.pick_files(tmp_path / "copy.pdf")
        assert (tmp_path / "copy.pdf").read_bytes().count(b"/Highlight") == 1
        await user.press("Ctrl+Z")
        assert user.sees("1 annotation of its own")

        await user.do("create", kind="paper", name="Named", properties={"file": ":b.pdf:PDF"})
        await user.find("named")
        user.bench.panels.show_inspector()
        await user.rest()
        await user.push("Attach its PDF")
        await user.push("Look in a folder…")
        await user.pick_files(tmp_path)
        assert user.button("Read the PDF")


async def test_it_asks_for_a_password(opened, data):
    async with opened() as user:
        await paper_with(user, data / "papers" / "pdf" / "libreoffice-writer-password.pdf")
        await user.find("resnet")
        await user.press("Ctrl+Shift+R")
        await user.type("guess")
        await user.press("Return")
        assert user.sees("That password is wrong")
        await user.type("openpassword")
        await user.press("Return", "F3")
        await user.type("lorem ipsum")
        assert pane_of(user).reader.find_bar.count.text().startswith("1 of ")


def test_a_papers_words_stay_words_in_a_page():
    paper = Entity(1, "id", "local", "document", "Layer Normalization", 0, 0)
    words = "see [[x]], [@y], #tag, a:: b and %%this%%"
    page = parse_page(quotation(paper, Highlight("", (Box(2, 0, 0, 1, 1),), words), "0" * 36))
    assert ([link.target for link in page.links], list(page.tags)) == (["Layer Normalization"], [])


async def test_the_list_takes_the_keyboard_and_of_twins_the_one_read_last_comes_back(opened, book):
    async with opened() as user:
        for name in ("First", "Second", "Third"):
            await paper_with(user, book, name)
        await user.find("First")
        await user.push("Read the PDF")
        for elsewhere in (user.inspector.page.name, pane_of(user).reader):
            elsewhere.setFocus()
            await user.push("All PDFs")
            assert pane_of(user).shelf.line.hasFocus()
            await user.type("second")
            await user.press("Return")
            assert pane_of(user).toolbar.title.whole == "Second"
    async with opened() as user:
        await user.open_tab("PDFs")
        assert pane_of(user).toolbar.title.whole == "Second"
